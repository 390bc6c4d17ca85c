//! Files as users have them are read as they are meant, or refused with the cause.

use std::path::Path;

use corefgym_corpus::{
    Clusters, Document, Error, Format, Mismatch, Reader, Scoring, read, score, write, write_file,
};

const WORDS: &str = r#""sentences": [["a", "b", "c"]]"#;
const GOLD: &str = r#""clusters": [[[0, 0]]]"#;

/// The start of the first mention of a document with these keys, or the error.
fn first_mention(keys: &str, clusters: Clusters) -> Result<u32, String> {
    let corpus =
        Reader { clusters, ..Reader::default() }.parse(format!("{{{WORDS}, {keys}}}"), "f");
    corpus.map(|it| it.documents[0].mentions[0].start).map_err(|error| error.to_string())
}

fn parse(text: &str) -> Vec<Document> {
    Reader::default().parse(text, "file").unwrap().documents
}

#[test]
fn the_role_of_a_file_chooses_its_clusters() {
    for key in ["predicted_clusters", "span_clusters"] {
        let both = format!(r#"{GOLD}, "{key}": [[[1, 1]]], "word_clusters": [[0, 1]]"#);
        assert_eq!(first_mention(&both, Clusters::Gold), Ok(0));
        assert_eq!(first_mention(&both, Clusters::Predicted), Ok(1));
        assert!(first_mention(&both, Clusters::Only).unwrap_err().contains(key));
        assert_eq!(first_mention(&format!(r#""{key}": [[[1, 1]]]"#), Clusters::Only), Ok(1));
    }
    let harmless =
        format!(r#"{GOLD}, "ner": [[[0, 0, "PER"]]], "constituents": [], "cluster_id": 3"#);
    assert_eq!(first_mention(&harmless, Clusters::Only), Ok(0));
    let named = format!(r#"{GOLD}, "gold_clusters": [[[2, 2]]]"#);
    assert!(first_mention(&named, Clusters::Gold).is_err());
    assert_eq!(first_mention(&named, Clusters::Key("gold_clusters".into())), Ok(2));
    assert!(first_mention(GOLD, Clusters::Key("typo".into())).unwrap_err().contains("typo"));
}

#[test]
fn gold_is_never_taken_for_a_doubtful_answer() {
    for (key, value) in [
        ("predicted_clusters", "null"),
        ("pred_clusters", "[]"),
        ("mine", "[[[1, 1]]]"),
        ("prediction", r#"{"clusters": []}"#),
    ] {
        for clusters in [Clusters::Only, Clusters::Predicted] {
            let error =
                first_mention(&format!(r#"{GOLD}, "{key}": {value}"#), clusters).unwrap_err();
            assert!(error.contains(key) && error.contains("--clusters"), "{error}");
        }
    }
}

#[test]
fn every_file_of_a_response_needs_its_predictions() {
    let folder = tempfile::tempdir().unwrap();
    for (name, more) in [("a.json", ""), ("b.json", r#", "predicted_clusters": []"#)] {
        std::fs::write(folder.path().join(name), format!("{{{WORDS}, {GOLD}{more}}}")).unwrap();
    }
    let reader = Reader { clusters: Clusters::Predicted, ..Reader::default() };
    let error = reader.read_all([folder.path()]).unwrap_err().to_string();
    assert!(error.contains("a.json:1: the document has no \"predicted_clusters\""), "{error}");
}

#[test]
fn json_may_be_indented_or_in_an_array() {
    let one = format!("{{\r\n {WORDS},\r\n {GOLD}\r\n}}");
    for (text, lines) in [
        (format!("{one}\n{one}"), [1, 5]),
        (format!("[\n{one},\n{one}\n]\n"), [2, 6]),
        (format!("[{one}]\n[]\n\u{feff}[{one}]"), [1, 6]),
    ] {
        let found = parse(&text).into_iter().map(|it| (it.origin.unwrap().line, it.mentions.len()));
        assert_eq!(Vec::from_iter(found), lines.map(|line| (line, 1)), "{text}");
    }
}

#[test]
fn gzip_is_written_and_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("story.jsonl.gz");
    write_file(&path, |out| write!(out, "{{{WORDS}, {GOLD}}}")).unwrap();
    assert_eq!(read(folder.path()).unwrap().documents[0].id, "story");
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 4]).unwrap();
    assert!(matches!(read(&path), Err(Error::Gzip { .. })));
}

#[test]
fn any_spelling_of_newdoc_starts_a_document() {
    let file = |line: &str| {
        let document =
            |id| format!("{}\n1\tHi\t_\t_\t_\t_\t0\troot\t_\t_\n\n", line.replace('@', id));
        document("a") + &document("b")
    };
    for line in
        ["# newdoc_id = @", "#NEWDOC ID=@", "# newdoc id: @", "# new_doc id @", "# newdoc @"]
    {
        let documents = parse(&file(line));
        assert_eq!(Vec::from_iter(documents.iter().map(|it| &*it.id)), ["a", "b"], "{line}");
        let mut written = Vec::new();
        write(&documents, Format::Conllu, &mut written).unwrap();
        assert_eq!(String::from_utf8(written).unwrap(), file("# newdoc id = @"));
    }
    for line in ["# newdoc_title = @", "# new documents follow @", "# newdoc idea = @"] {
        assert_eq!(parse(&file(line)).len(), 1, "{line}");
    }
}

#[test]
fn odd_characters_are_written_so_that_they_can_be_read() {
    for odd in ["\0", "\n", "\r", "\t", " ", "#", "\u{feff}", "\u{85}", "\u{2028}", "[CLS]"] {
        for text in [odd.to_owned(), format!("a{odd}b")] {
            let mut document = parse(&format!("{{{WORDS}, {GOLD}}}")).remove(0);
            (document.id, document.words[0].form) = (text.clone(), text.as_str().into());
            document.sentences[0].speaker = Some(text.as_str().into());
            for format in [Format::Conllu, Format::Conll2012, Format::Jsonlines] {
                let mut written = Vec::new();
                write(std::slice::from_ref(&document), format, &mut written).unwrap();
                let back = Reader::default().parse_as(None, &written, Path::new("file"));
                let back = back.unwrap_or_else(|error| panic!("{text:?} in {format}: {error}"));
                assert_eq!(
                    (back.documents[0].words.len(), back.documents[0].mentions.len()),
                    (3, 1)
                );
            }
        }
    }
}

#[test]
fn a_key_without_links_says_why_it_scores_nothing() {
    let key = parse(&format!("{{{WORDS}, {GOLD}}}"));
    assert_eq!(score(&key, &key, Scoring::default()).unwrap().warnings, [Mismatch::NoLinks]);
}

#[test]
fn a_file_that_could_not_be_read_again_is_refused() {
    let blank = vec![Document::default(); 500_001];
    assert!(corefgym_corpus::check_file_limits(&blank[1..]).is_ok());
    let error = corefgym_corpus::check_file_limits(&blank).unwrap_err();
    assert!(error.to_string().contains("500000 documents"), "{error}");
}

#[test]
fn errors_show_no_control_characters() {
    let odd = parse(&format!(r#"{{"doc_key": "\u001b", {WORDS}, {GOLD}}}"#));
    let plain = parse(&format!(r#"{{"doc_key": "a", {WORDS}, {GOLD}}}"#));
    let unpaired = score(&plain, &odd, Scoring::default()).unwrap_err().to_string();
    for message in [unpaired, read("absent\x1b").unwrap_err().to_string()] {
        assert!(message.contains(r"\u001b") && !message.contains('\x1b'), "{message}");
    }
}
