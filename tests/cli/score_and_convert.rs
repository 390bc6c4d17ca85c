//! `score`, `convert` and `data` as a user runs them.

use std::path::Path;

use crate::Folder;

/// A folder with a key of three documents, as `key.jsonl` and as `gum:dev`, and a worse response.
fn folder() -> Folder {
    let corpus = |cluster: &str| {
        let line = |name| {
            format!(
                r#"{{"doc_key":"{name}","sentences":[["x","y","z"]],"clusters":[[{cluster}]]}}"#
            )
        };
        ["a", "b", "c"].map(line).join("\n")
    };
    Folder::with(&[
        ("key.jsonl", corpus("[0,0],[1,1],[2,2]")),
        ("gum/dev/all.jsonl", corpus("[0,0],[1,1],[2,2]")),
        ("worse.jsonl", corpus("[0,0],[1,1]")),
        ("broken.jsonl", corpus("[0,0],[1,1],[2,9]")),
    ])
}

#[test]
fn settings_are_printed_and_flags_override_like() {
    let folder = folder();
    let table = folder.ok("score gum:dev worse.jsonl");
    assert!(table.starts_with("documents: 3, match: exact, singletons: drop\n"), "{table}");
    let scores = folder.json("score key.jsonl worse.jsonl --like corefud --singletons keep");
    assert_eq!([&scores["match"], &scores["singletons"]], ["head", "keep"]);
    assert_eq!(scores["muc"]["recall"], 0.5);
}

#[test]
fn documents_intervals_and_comparisons_are_added_on_request() {
    let scores =
        folder().json("score key.jsonl key.jsonl --per-document --bootstrap --compare worse.jsonl");
    assert_eq!(scores["per_document"][1]["document"], "b");
    assert_eq!(scores["intervals"]["conll"]["low"], 1.0);
    assert!((scores["comparison"]["muc"]["difference"].as_f64().unwrap() - 1.0 / 3.0).abs() < 1e-9);
}

#[test]
fn a_converted_key_scores_fully() {
    let folder = folder();
    for (format, file) in
        [("conllu", "out.conllu"), ("conll2012", "out.conll"), ("jsonl", "out.jsonl")]
    {
        folder.ok(&format!("convert key.jsonl --output {file}"));
        let printed = folder.ok(&format!("convert key.jsonl --to {format}"));
        assert_eq!(folder.read(file).unwrap(), printed.as_bytes());
        assert_eq!(folder.json(&format!("score key.jsonl {file}"))["conll"], 1.0);
    }
}

#[test]
fn bad_input_names_its_line_and_leaves_the_output_alone() {
    let folder = folder();
    let before = folder.read("key.jsonl");
    folder.fails("convert broken.jsonl --output key.jsonl", "broken.jsonl:1: ");
    assert_eq!(folder.read("key.jsonl"), before);
    assert_eq!(folder.json("score worse.jsonl broken.jsonl --lenient")["conll"], 1.0);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = folder();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("convert key.jsonl --to conllu").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn corpora_come_from_the_data_folder() {
    let folder = folder();
    folder.fails("score gum:test key.jsonl", "corefgym data fetch gum");
    folder.fails("score gum:valid key.jsonl", "choose from train, dev, test");
    let (_, path, notes) = folder.run("data fetch gum --mirror unused");
    assert_eq!(Path::new(path.trim_end()), folder.path().join("gum"));
    assert!(notes.contains("CC BY 4.0"));
}
