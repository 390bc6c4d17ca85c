//! What must hold for any bytes at all. The fuzz targets share it.

use std::collections::BTreeMap;
use std::path::Path;

use corefgym_corpus::{Document, Format, Like, Matching, Reader, Scoring, score, write};

/// Reads `content`. Whatever is read must score, and keep its clusters through every writer unless
/// the writer says that it dropped a mention.
pub fn exercise(format: Format, content: &[u8]) {
    let path = Path::new("file");
    let reader = Reader { lenient: true, ..Reader::default() };
    let Ok(corpus) = reader.parse_as(Some(format), content, path) else { return };
    let documents = corpus.documents;
    let partial = Scoring { matching: Matching::Partial, ..Scoring::default() };
    for scoring in [partial, Scoring::like(Like::Conll2012), Scoring::like(Like::Corefud)] {
        let report = score(&documents, &documents, scoring);
        assert!(report.is_err() || report.is_ok_and(|report| report.total.conll().is_finite()));
    }
    for format in [Format::Conllu, Format::Conll2012, Format::Jsonlines] {
        let mut written = Vec::new();
        let lost = write(&documents, format, &mut written).unwrap().to_string();
        if lost.contains("cross another") || written.is_empty() {
            continue;
        }
        let shown = String::from_utf8_lossy(&written);
        let back =
            Reader::default().parse(&written, path).unwrap_or_else(|it| panic!("{it}\n{shown}"));
        assert_eq!(clusters(&back.documents), clusters(&documents), "{shown}");
    }
}

fn clusters(documents: &[Document]) -> Vec<Vec<Vec<(u32, u32)>>> {
    let of = |document: &Document| {
        let mut entities: BTreeMap<u32, Vec<_>> = BTreeMap::new();
        for mention in document.mentions.iter().filter(|it| it.start < it.end) {
            entities.entry(mention.entity).or_default().push((mention.start, mention.end));
        }
        let mut clusters: Vec<_> = entities.into_values().collect();
        clusters.sort();
        clusters
    };
    documents.iter().filter(|document| !document.words.is_empty()).map(of).collect()
}
