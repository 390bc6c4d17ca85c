//! The files in `cases/` read or fail as `cases/expected.json` says, however they are saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use corefgym_corpus::{Document, Error, LinkKind, Mention, Problem, Reader, Source, read};
use serde_json::{Value, json};

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

/// What a document says, in the terms of `expected.json`.
fn reading(document: &Document) -> Value {
    let mut entities: BTreeMap<u32, Vec<&Mention>> = BTreeMap::new();
    document.mentions.iter().for_each(|it| entities.entry(it.entity).or_default().push(it));
    let grouped = |value: &dyn Fn(&Mention) -> Value| -> Vec<Vec<Value>> {
        entities.values().map(|mentions| mentions.iter().map(|it| value(it)).collect()).collect()
    };
    let each = |value: &dyn Fn(&Mention) -> Option<Value>| -> Vec<Value> {
        document.mentions.iter().filter_map(value).collect()
    };
    let span = |it: &Mention| json!([it.start, it.end]);
    let pieces = |it: &Mention| -> Vec<_> {
        it.pieces().map(|piece| [piece.start().position(), piece.end().position() + 1]).collect()
    };
    let (mut split_antecedents, mut bridges) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for link in document.links() {
        match link.kind {
            LinkKind::SplitAntecedent => split_antecedents.entry(link.anaphor).or_default().push(link.antecedent),
            LinkKind::Bridge => bridges
                .push(json!({"antecedent": link.antecedent, "anaphor": link.anaphor, "relation": link.relation})),
        }
    }
    json!({
        "id": document.origin.as_ref().unwrap().named.then_some(&document.id),
        "part": document.part,
        "tokens": document.words.len(),
        "words": document.words.iter().map(|word| &word.form).collect::<Vec<_>>(),
        "clusters": grouped(&span),
        "heads": grouped(&|it| it.head.into()),
        "empty_nodes": document.empty_nodes.len(),
        "discontinuous": each(&|it| (pieces(it).len() > 1).then(|| json!({"span": span(it), "pieces": pieces(it)}))),
        "min_spans": each(&|it| it.minimal.as_ref().map(|min| json!({"span": span(it), "min": [min.start, min.end]}))),
        "optional": each(&|it| it.optional.then(|| span(it))),
        "split_antecedents": split_antecedents,
        "bridges": bridges,
    })
}

fn check(name: &str, content: &[u8], expected: &Value, same_lines: bool) {
    let outcome = Reader::default().parse(content, name);
    let Some(documents) = expected["documents"].as_array() else {
        let Err(Error::Malformed { line, problem, .. }) = outcome else {
            panic!("{name} was read")
        };
        assert_eq!(problem.to_string(), expected["error"]["cause"], "{name}");
        assert!(!same_lines || line == expected["error"]["line"], "{name}: line {line}");
        return;
    };
    let found = outcome.unwrap().documents;
    assert_eq!(found.len(), documents.len(), "{name}");
    for (found, expected) in found.iter().map(reading).zip(documents) {
        for (key, value) in expected.as_object().unwrap() {
            let unordered = |it: &Value| {
                it.as_array().unwrap().iter().map(Value::to_string).collect::<BTreeSet<_>>()
            };
            match key.as_str() {
                "clusters" => assert_eq!(unordered(&found[key]), unordered(value), "{name}"),
                _ => assert_eq!(&found[key], value, "{name}: {key}"),
            }
        }
    }
}

#[test]
fn each_case_reads_as_expected_however_it_is_saved() {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(case("expected.json")).unwrap()).unwrap();
    for (name, expected) in expected["cases"].as_object().unwrap() {
        let original = std::fs::read_to_string(case(name)).unwrap();
        check(name, original.as_bytes(), expected, true);
        let text = original.trim_start_matches('\u{feff}').replace('\r', "");
        let windows = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        check(name, windows.as_bytes(), expected, true);
        check(
            name,
            &windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
            expected,
            true,
        );
        check(name, text.replace('\n', "\t\n").as_bytes(), expected, true);
        check(
            name,
            format!("\n \n{}\n\n", text.replace("\n\n", "\n\n\n")).as_bytes(),
            expected,
            false,
        );
    }
}

#[test]
fn a_span_in_two_entities_is_a_warning_and_gold_gives_it_to_the_first() {
    let corpus = read(case("span-in-two-entities.conll")).unwrap();
    let [warning] = &corpus.warnings[..] else { panic!("{:?}", corpus.warnings) };
    assert_eq!(
        (warning.line, &warning.problem),
        (Some(7), &Problem::SharedSpan("0".into(), "1".into()))
    );
    let mut document = corpus.documents[0].clone();
    assert_eq!(document.gold().1.ids(), [0, 1, 0]);
    document.mentions.iter_mut().for_each(|mention| mention.entity = 1 - mention.entity);
    document.mentions.swap(2, 3);
    assert_eq!(document.gold().1.ids(), [0, 1, 0]);
}

#[test]
fn gold_leaves_out_mentions_without_words() {
    let (mentions, clustering) = read(case("empty-nodes.conllu")).unwrap().documents[0].gold();
    assert_eq!(
        mentions.iter().map(|it| (it.span(), it.head)).collect::<Vec<_>>(),
        [(0..1, 0), (2..5, 4), (7..9, 8)]
    );
    assert_eq!(clustering.ids(), [0, 1, 1]);
}

fn conll(cells: &[&str]) -> String {
    let rows: String =
        (0..).zip(cells).map(|(index, cell)| format!("d\t0\t{index}\tword\t{cell}\n")).collect();
    format!("#begin document (d); part 0\n{rows}#end document\n")
}

fn conllu(cells: &[&str]) -> String {
    let rows = (1..)
        .zip(cells)
        .map(|(id, cell)| format!("{id}\tword\t_\t_\t_\t_\t_\t_\t_\tEntity={cell}\n"));
    format!("# global.Entity = eid-etype-head\n{}", rows.collect::<String>())
}

#[test]
fn a_malformed_mention_is_an_error_or_is_dropped_with_a_warning() {
    let muc = |second: &str| format!("<DOC><TXT>\n<COREF ID=1>a</COREF>\n{second}\n</TXT></DOC>");
    for (text, line, cause) in [
        (conll(&["(1)", "(2"]), 3, "never closed"),
        (conll(&["(1)", "2)"]), 3, "never opened"),
        (conll(&["(1)", "2"]), 3, "malformed bracket"),
        (conll(&["(1)", "()"]), 3, "malformed bracket"),
        (conll(&["(1)", "(ARG0*)"]), 3, "malformed bracket"),
        (conllu(&["(e1)", "e2"]), 3, "malformed bracket"),
        (conllu(&["(e1)", "(e2--2)"]), 3, "not a position"),
        (conllu(&["(e1)", "(e2[1/2])"]), 3, "lacks a piece"),
        (conllu(&["(e1)", "(e2[2/2])"]), 3, "lacks a piece"),
        (r#"{"sentences": [["a"]], "clusters": [[[0, 0], [0, 1]]]}"#.into(), 1, "not a span"),
        (r#"{"cased_words": ["a"], "clusters": [[[0, 1], [0, 0]]]}"#.into(), 1, "not a span"),
        (muc("<COREF ID=2>b"), 3, "never closed"),
        (muc("<COREF ID=2> </COREF>"), 3, "no words"),
    ] {
        let error = Reader::default().parse(&text, "file").unwrap_err().to_string();
        assert!(error.starts_with(&format!("file:{line}: ")) && error.contains(cause), "{error}");
        let corpus = Reader { lenient: true, ..Reader::default() }.parse(&text, "file").unwrap();
        assert_eq!(corpus.documents[0].mentions.len(), 1, "{text}");
        assert_eq!(corpus.warnings[0].to_string(), error + " (dropped)");
    }
}

#[test]
fn muc_decodes_three_entities_and_keeps_other_ampersands() {
    let text = "<DOC><TXT>R&D &lt;b&gt; &amp;lt; <COREF ID=1 MIN=\"AT&amp;T\">AT&AMP;T Inc.</COREF>\
        </TXT></DOC>";
    let document = &Reader::default().parse(text, "file").unwrap().documents[0];
    let forms = Vec::from_iter(document.words.iter().map(|word| word.form.as_str()));
    assert_eq!(forms, ["R&D", "<b>", "&lt;", "AT&T", "Inc."]);
    assert_eq!(document.mentions[0].minimal, Some(3..4));
}

#[test]
fn a_broken_file_is_an_error_even_for_a_lenient_reader() {
    let row = |id: &str, head: &str| format!("{id}\tword\t_\t_\t_\t_\t{head}\tdep\t_\t_\n");
    for (text, cause) in [
        (
            conll(&["(1)"]).replace("#end document", ""),
            "file:1: the document that starts here is never ended",
        ),
        (row("1", "0") + &row("3", "1"), "file:2: ID \"3\" is out of sequence"),
        (row("1", "0") + &row("2", "3"), "file:2: HEAD \"3\""),
        (row("1", "2") + &row("2", "1"), "file:2: this word is its own ancestor"),
        (r#"{"doc_key": "a", "clusters": []}"#.into(), "file:1: the document has neither"),
        (
            r#"{"sentences": [["[CLS]", "a", "[SEP]"]]}"#.into(),
            "file:1: the document has word pieces",
        ),
        (conll(&["(1)"]).replace('\n', "\r"), "file:1: lines end in a lone carriage return"),
        (conll(&["(1)"]).replacen('\n', "\n\0", 1), "file:2: there is a NUL character"),
        (r#"[{"sentences": [["a"]]}"#.into(), "file:1: expected a comma or the end of the array"),
        ("[\n{\n\"sentences\": 1}]".into(), "file:2: expected a JSON document"),
        ("Plain text.".into(), "file:1: this is not CoNLL-U"),
        ("\n".into(), "file holds no documents"),
    ] {
        let error = Reader { lenient: true, ..Reader::default() }.parse(text, "file").unwrap_err();
        assert!(error.to_string().starts_with(cause), "{error}");
    }
    let error = Reader::default().parse(b"# ok\n# caf\xe9\n", "file").unwrap_err();
    assert!(matches!(error, Error::Malformed { line: 2, problem: Problem::Encoding(_), .. }));
}

#[test]
fn fields_may_come_in_any_order() {
    let text = conllu(&["(2-place-7", "7)"]).replace("eid-etype-head", "head-etype-GRP");
    let document = &Reader::default().parse(text, "file").unwrap().documents[0];
    let mention = &document.mentions[0];
    assert_eq!((mention.span(), mention.head, mention.entity_type.as_str()), (0..2, 1, "place"));
    assert_eq!(document.attribute(mention, "GRP"), Some("7"));
}

#[test]
fn a_folder_is_read_recursively_and_a_repeated_document_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let put = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("inner")).unwrap();
    put("inner/a.v4_gold_conll", &conll(&["(1)"]));
    put("b.conllu", &conllu(&["(e1)"]));
    put("notes.txt", "not a corpus");
    put(".hidden.conll", "not a corpus");
    let corpus = read(folder.path()).unwrap();
    assert_eq!(corpus.documents.iter().map(|it| it.name()).collect::<Vec<_>>(), ["b", "d_0"]);
    assert_eq!(
        corpus.warnings.iter().map(|it| &it.problem).collect::<Vec<_>>(),
        [&Problem::SkippedFile]
    );
    put("c.conll", &conll(&["-"]));
    assert!(read(folder.path()).unwrap_err().to_string().contains("d_0 was already read"));
}

#[test]
fn conll_2012_keywords_may_have_capitals() {
    let text = "#Begin Document (d); Part 002\n0 a (1)\n#END DOCUMENT\n";
    assert_eq!(Reader::default().parse(text, "file").unwrap().documents[0].name(), "d_2");
}

#[test]
fn a_corpus_without_an_extension_is_not_taken_for_prose() {
    let is_corpus = |content: &[u8]| {
        let source = Source::new(content, Path::new("stdin"), Reader::default()).unwrap();
        matches!(source, Source::Corpus(_))
    };
    for name in
        ["empty-nodes.conllu", "bom-crlf.conll", "exclusive-ends.jsonlines", "muc-links.sgml"]
    {
        assert!(is_corpus(&std::fs::read(case(name)).unwrap()), "{name}");
    }
    for prose in ["1. First", "# Title\n{a, b} is a set", "<b>Bold</b>", "[1] A note", ""] {
        assert!(!is_corpus(prose.as_bytes()), "{prose}");
    }
}
