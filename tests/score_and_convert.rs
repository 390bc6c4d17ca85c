//! `score`, `convert` and `data` as a user runs them.
#![cfg(feature = "cli")]

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A folder with a key of three documents, as `key.jsonl` and as `gum:dev`, and a worse response.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let corpus = |cluster: &str| {
        let line = |name| {
            format!(
                r#"{{"doc_key":"{name}","sentences":[["x","y","z"]],"clusters":[[{cluster}]]}}"#
            )
        };
        ["a", "b", "c"].map(line).join("\n")
    };
    fs::create_dir_all(folder.path().join("gum/dev")).unwrap();
    for name in ["key.jsonl", "gum/dev/all.jsonl"] {
        fs::write(folder.path().join(name), corpus("[0,0],[1,1],[2,2]")).unwrap();
    }
    fs::write(folder.path().join("worse.jsonl"), corpus("[0,0],[1,1]")).unwrap();
    fs::write(folder.path().join("broken.jsonl"), corpus("[0,0],[1,1],[2,9]")).unwrap();
    folder
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_corefgym"));
    command.current_dir(folder).env("COREFGYM_DATA", folder).args(arguments.split(' '));
    command
}

fn run(folder: &TempDir, arguments: &str) -> (bool, String, String) {
    let Output { status, stdout, stderr } = command(folder.path(), arguments).output().unwrap();
    (status.success(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

fn json(folder: &TempDir, arguments: &str) -> Value {
    let (_, stdout, stderr) = run(folder, &format!("score --json {arguments}"));
    serde_json::from_str(&stdout).expect(&stderr)
}

#[test]
fn settings_are_printed_and_flags_override_like() {
    let folder = folder();
    let (_, table, _) = run(&folder, "score gum:dev worse.jsonl");
    assert!(table.starts_with("documents: 3, match: exact, singletons: drop\n"), "{table}");
    let scores = json(&folder, "key.jsonl worse.jsonl --like corefud --singletons keep");
    assert_eq!([&scores["match"], &scores["singletons"]], ["head", "keep"]);
    assert_eq!(scores["muc"]["recall"], 0.5);
}

#[test]
fn documents_intervals_and_comparisons_are_added_on_request() {
    let scores =
        json(&folder(), "key.jsonl key.jsonl --per-document --bootstrap --compare worse.jsonl");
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
        assert!(run(&folder, &format!("convert key.jsonl --output {file}")).0);
        let printed = run(&folder, &format!("convert key.jsonl --to {format}")).1;
        assert_eq!(fs::read_to_string(folder.path().join(file)).unwrap(), printed);
        assert_eq!(json(&folder, &format!("key.jsonl {file}"))["conll"], 1.0);
    }
}

#[test]
fn bad_input_names_its_line_and_leaves_the_output_alone() {
    let folder = folder();
    let before = fs::read(folder.path().join("key.jsonl")).unwrap();
    let (succeeded, stdout, stderr) = run(&folder, "convert broken.jsonl --output key.jsonl");
    assert!(!succeeded && stdout.is_empty() && stderr.contains("broken.jsonl:1: "), "{stderr}");
    assert_eq!(fs::read(folder.path().join("key.jsonl")).unwrap(), before);
    assert_eq!(json(&folder, "worse.jsonl broken.jsonl --lenient")["conll"], 1.0);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = folder();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = command(folder.path(), "convert key.jsonl --to conllu");
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn corpora_come_from_the_data_folder() {
    let folder = folder();
    assert!(run(&folder, "score gum:test key.jsonl").2.contains("corefgym data fetch gum"));
    assert!(run(&folder, "score gum:valid key.jsonl").2.contains("choose from train, dev, test"));
    let (_, path, notes) = run(&folder, "data fetch gum --mirror unused");
    assert_eq!(Path::new(path.trim_end()), folder.path().join("gum"));
    assert!(notes.contains("CC BY 4.0"));
}
