//! No command scores gold as an answer, loses a file, or refuses an ordinary one.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Output;

use crate::{Folder, HELD_OUT, TRAIN};

fn document(name: &str, more: &str) -> String {
    let words = r#""sentences": [["Ada", "lost", "her", "key"]]"#;
    format!(r#"{{"doc_key": "{name}", {words}, "clusters": [[[0, 0], [2, 2]]]{more}}}"#) + "\n"
}

fn with_stdin(folder: &Folder, line: &str, file: &str) -> Output {
    folder.command(line).stdin(File::open(folder.path().join(file)).unwrap()).output().unwrap()
}

#[test]
fn no_route_scores_gold_as_the_answer() {
    let wrong = r#", "predicted_clusters": [[[1, 1], [3, 3]]]"#;
    let file = |a, b| document("a", a) + &document("b", b);
    let folder = Folder::with(&[
        ("key.jsonl", file("", "")),
        ("sys.jsonl", file(wrong, wrong)),
        ("missing.jsonl", file("", wrong)),
        ("null.jsonl", file(wrong, r#", "predicted_clusters": null"#)),
        (
            "goldless.jsonl",
            file(wrong, wrong).replacen("\"clusters\": [[[0, 0], [2, 2]]], ", "", 1),
        ),
        ("other.jsonl", file(wrong, wrong).replace("predicted_", "pred_")),
    ]);
    for line in [
        "convert sys.jsonl --to conllu",
        "parse sys.jsonl",
        "score key.jsonl missing.jsonl",
        "score key.jsonl null.jsonl",
        "score goldless.jsonl sys.jsonl",
        "score key.jsonl other.jsonl",
        "score key.jsonl sys.jsonl --compare other.jsonl",
    ] {
        folder.fails(line, "--clusters KEY");
    }
    folder.ok("convert sys.jsonl --clusters predicted_clusters -o sys.conllu");
    for line in [
        "score key.jsonl sys.jsonl",
        "score sys.jsonl sys.jsonl",
        "score key.jsonl sys.conllu",
        "score key.jsonl other.jsonl --clusters pred_clusters",
        "score other.jsonl key.jsonl --key-clusters pred_clusters",
    ] {
        assert_eq!(folder.json(line)["conll"], 0.0, "{line}");
    }
}

#[test]
fn no_output_replaces_an_input_or_a_read_only_file() {
    let files = [
        ("gum/dev/gold.conllu", HELD_OUT),
        ("stories/a.txt", "Ada left."),
        ("settings", "epochs = 1"),
        ("kept.conllu", "Mine."),
        ("README.md", "Mine."),
    ];
    let folder = Folder::with(&files);
    let path = |name| folder.path().join(name);
    symlink("gum/dev/gold.conllu", path("soft.conllu")).unwrap();
    fs::hard_link(path("gum/dev/gold.conllu"), path("hard.conllu")).unwrap();
    fs::set_permissions(path("kept.conllu"), Permissions::from_mode(0o444)).unwrap();
    for line in [
        "eval gum:dev -o soft.conllu",
        "convert gum -o hard.conllu",
        "parse soft.conllu -o gum/../gum/dev/gold.conllu",
        "resolve stories -o stories/a.txt",
        "train gum:dev --config settings --out settings",
        "train kept.conllu --dev gum:dev --out hard.conllu",
        "train-parser gum:dev --out soft.conllu",
    ] {
        folder.fails(line, "would replace the input");
    }
    assert!(!with_stdin(&folder, "convert - -o soft.conllu", "hard.conllu").status.success());
    folder.fails("convert gum:dev -o kept.conllu", "read-only");
    folder.fails(
        "reproduce --train gum:dev --dev gum:dev --test gum:dev --out .",
        "README.md is not",
    );
    for (name, content) in files {
        assert_eq!(folder.read(name).unwrap(), content.as_bytes());
    }
}

#[test]
fn every_command_reads_stdin_and_gzip() {
    let folder = Folder::with(&[("a.conllu", HELD_OUT)]);
    folder.ok("convert a.conllu -o a.conllu.gz");
    assert_eq!(folder.read("a.conllu.gz").unwrap()[..2], [0x1f, 0x8b]);
    for line in [
        "convert @ --to jsonl",
        "score a.conllu @",
        "eval @",
        "parse @",
        "train-parser --test @ --json",
        "features @ --npz out",
    ] {
        let expected = folder.ok(&line.replace('@', "a.conllu")).replace("a.conllu", "-");
        assert_eq!(
            folder.ok(&line.replace('@', "a.conllu.gz")).replace("a.conllu.gz", "-"),
            expected
        );
        let piped = with_stdin(&folder, &line.replace('@', "-"), "a.conllu.gz");
        assert!(piped.status.success() && piped.stdout == expected.as_bytes(), "{line}");
    }
    let log = with_stdin(&folder, "train - --out m", "a.conllu").stdout;
    let last = String::from_utf8(log).unwrap().lines().last().unwrap().to_owned();
    assert!(last.contains(r#""train":"#) && !last.contains("dev"), "{last}");
    folder.fails("score - -", "stdin is read once");
}

#[test]
fn a_txt_file_is_text_and_a_flag_says_otherwise() {
    let table = "# Sales\n1\t1\t2\t3\t4\t5\t6\t7\t8\t9\n\nAda lost her key.\n";
    let folder = Folder::with(&[("table.txt", table), ("table", table), ("corpus.txt", TRAIN)]);
    folder.fails("parse table", "--input-format text");
    assert_eq!(folder.ok("resolve table --input-format text"), folder.ok("resolve table.txt"));
    assert_eq!(folder.ok("parse table --input-format text"), folder.ok("parse table.txt"));
    assert_eq!(folder.ok("parse corpus.txt --input-format conllu").matches("# newdoc").count(), 12);
}

#[test]
fn empty_nodes_are_written_only_with_an_enhanced_graph() {
    let corpus = |zero: &str| {
        format!(
            "# global.Entity = eid-etype-head-other\n\
             1\tAda\tAda\tPROPN\tNNP\t_\t2\tnsubj\t2:nsubj\tEntity=(e1--1)\n\
             2\tleft\tleave\tVERB\tVBD\t_\t0\troot\t0:root\t_\n\
             2.1\tshe\tshe\tPRON\tPRP\t_\t_\t_\t2:obj\t{zero}\n\n"
        )
    };
    let folder = Folder::with(&[("a.conllu", corpus("_")), ("b.conllu", corpus("Entity=(e1--1)"))]);
    folder.ok("eval a.conllu --reparse -o out.conllu");
    assert!(!String::from_utf8(folder.read("out.conllu").unwrap()).unwrap().contains("\n2.1\t"));
    let kept = folder.ok("parse b.conllu");
    assert!(kept.contains("\n2.1\t") && kept.contains("\t0\troot\t0:root\t"), "{kept}");
    assert!(folder.ok("convert a.conllu --to conll2012").contains("\tAda\tNNP\t*\t"));
}

#[test]
fn control_characters_in_names_are_escaped() {
    let folder = Folder::with(&[
        ("a.jsonl", document(r"a\u001b[2J\u009b\r", "")),
        ("b\x1b\n.jsonl", document("b", "")),
        ("c\x1b\u{9b}.txt", "Ada left.".into()),
        ("d.txt", "Bo left.".into()),
    ]);
    for line in [
        "score a.jsonl a.jsonl --per-document",
        "score a.jsonl a.jsonl --per-document --json",
        "score a.jsonl b\x1b\n.jsonl",
        "convert absent\x1b --to jsonl",
        "convert . -o out.conllu",
        "resolve c\x1b\u{9b}.txt d.txt",
        "resolve c\x1b\u{9b}.txt --format json --with-path",
    ] {
        let (_, out, errors) = folder.run(line);
        let shown = out + &errors;
        assert!(!shown.contains(|it: char| it.is_control() && it != '\n'), "{shown:?}");
        assert!(shown.contains(r"\u001b"), "{shown}");
    }
}

#[test]
fn the_program_carries_its_notices() {
    let notices = Folder::with(&[("unused", "")]).ok("licenses");
    for phrase in
        ["Princeton University", "Leland Stanford", "by-nc-sa", "Apache License", "Explosion"]
    {
        assert!(notices.contains(phrase), "{phrase}");
    }
}
