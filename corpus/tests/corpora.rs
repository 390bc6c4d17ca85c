//! Checks on the released corpora, in the folder that `COREFGYM_DATA` names.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use corefgym_corpus::{Document, Format, Reader, read, write};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("COREFGYM_DATA").expect("COREFGYM_DATA is set")).join(path)
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn gum_has_its_published_counts() {
    for (split, expected) in [
        ("gum/train", [177, 177_410, 49_649, 25_758]),
        ("gum/dev", [30, 28_119, 7_897, 3_940]),
        ("gum/test", [30, 28_397, 7_927, 4_319]),
    ] {
        let documents = read(data(split)).unwrap().documents;
        let sum = |count: fn(&Document) -> usize| documents.iter().map(count).sum::<usize>();
        let entities = sum(|it| it.mentions.iter().map(|m| m.entity).collect::<HashSet<_>>().len());
        let found =
            [documents.len(), sum(|it| it.words.len()), sum(|it| it.mentions.len()), entities];
        assert_eq!(found, expected, "{split}");
    }
}

/// Each document's entities as sets of spans.
fn clusters(documents: &[Document]) -> Vec<BTreeSet<Vec<(u32, u32)>>> {
    let of = |document: &Document| {
        let mut entities: HashMap<u32, Vec<_>> = HashMap::new();
        for mention in &document.mentions {
            entities.entry(mention.entity).or_default().push((mention.start, mention.end));
        }
        entities.into_values().collect()
    };
    documents.iter().map(of).collect()
}

fn written(documents: &[Document], format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(documents, format, &mut bytes).unwrap();
    bytes
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn conllu_comes_back_byte_for_byte() {
    let mut files = 0;
    for folder in
        ["gum", "ontogum", "ewt", "format-cases", "scorer-cases/gum-dev", "scorer-cases/corefud"]
    {
        for entry in walkdir::WalkDir::new(data(folder)) {
            let path = entry.unwrap().into_path();
            let extension = path.extension().and_then(|it| it.to_str());
            if matches!(extension, Some("conllu" | "key" | "response"))
                && !path.ends_with("short-row.conllu")
            {
                let text =
                    String::from_utf8(written(&read(&path).unwrap().documents, Format::Conllu))
                        .unwrap();
                let original = std::fs::read_to_string(&path).unwrap();
                let changed = text.lines().zip(original.lines()).find(|(new, old)| new != old);
                assert_eq!(changed, None, "{}", path.display());
                assert!(text == original, "{}", path.display());
                files += 1;
            }
        }
    }
    assert!(files > 474);
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn every_corpus_keeps_its_clusters_and_speakers_through_every_writer() {
    let speakers = |documents: &[Document]| -> Vec<_> {
        let sentences = documents.iter().flat_map(|document| &document.sentences);
        sentences.filter_map(|it| Some(it.speaker.as_ref()?.replace(' ', "_"))).collect()
    };
    for corpus in [
        "gum/train",
        "gum/dev",
        "gum/test",
        "gum/dev-conll",
        "ontogum/train",
        "ontogum/dev",
        "ontogum/test",
        "ontogum/dev-conll",
        "litbank/train",
        "litbank/dev",
        "ewt",
    ] {
        let documents = read(data(corpus)).unwrap().documents;
        for format in [Format::Conllu, Format::Conll2012, Format::Jsonlines] {
            let back =
                Reader::default().parse(written(&documents, format), "back").unwrap().documents;
            assert!(clusters(&back) == clusters(&documents), "{corpus} as {format}");
            assert!(speakers(&back) == speakers(&documents), "{corpus} as {format}");
        }
    }
}
