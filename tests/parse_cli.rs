//! `corefgym parse` and `corefgym train-parser`, as a user runs them.
#![cfg(feature = "cli")]

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const TEXT: &str = "Ada didn't stay.\nHer train left early.\n\nWe waved.\n";

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
    folder
}

/// Stdout on success. On failure stderr, and there must be no stdout.
fn run(folder: &TempDir, line: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_corefgym"));
    let output = command.current_dir(folder).args(line.split(' ')).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success() || out.is_empty());
    if output.status.success() { Ok(out) } else { Err(errors) }
}

#[test]
fn text_becomes_conllu_that_parses_to_itself() {
    let folder = folder(&[("story.txt", TEXT.as_bytes())]);
    let conllu = run(&folder, "parse .").unwrap();
    assert!(conllu.contains("# text = Ada didn't stay.\n") && conllu.contains("\n2-3\tdidn't\t"));
    assert!(conllu.contains("\n1\tHer\ther\tPRON\tPRP$\t_\t2\tnmod:poss\t"));
    assert_eq!(conllu.matches("# newpar").count(), 2);
    fs::write(folder.path().join("saved"), &conllu).unwrap();
    assert_eq!(run(&folder, "parse saved").unwrap(), conllu);
}

#[test]
fn encodings_give_the_same_result_or_name_the_line() {
    let windows = format!("\u{FEFF}{}", TEXT.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let parse = |content: &[u8]| run(&folder(&[("a.txt", content)]), "parse a.txt");
    let clean = parse(TEXT.as_bytes());
    assert_eq!(parse(windows.as_bytes()), clean);
    assert_eq!(parse(&utf16), clean);
    assert_eq!(parse(b"").unwrap(), "");
    assert!(
        parse(b"Fine.\nCaf\xE9.").unwrap_err().contains("a.txt:2: the text is not valid UTF-8")
    );
}

#[test]
fn a_trained_model_is_saved_scored_and_used() {
    let folder = folder(&[("story.txt", TEXT.repeat(20).as_bytes())]);
    run(&folder, "parse story.txt --output trees.conllu").unwrap();
    let scores =
        run(&folder, "train-parser trees.conllu --out model --test trees.conllu --json").unwrap();
    let json: serde_json::Value = serde_json::from_str(&scores).unwrap();
    assert_eq!(json["gold_words"]["las"], 1.0);
    assert_eq!(
        run(&folder, "train-parser --model model --test trees.conllu --json").unwrap(),
        scores
    );
    assert!(run(&folder, "parse story.txt --model model").unwrap().contains("nmod:poss"));

    for (line, cause) in [
        ("parse story.txt --model story.txt", "not a corefgym parser model"),
        ("parse story.txt story.txt", "already read"),
        ("train-parser trees.conllu --out model --epochs 0", "epochs is 0"),
        ("train-parser trees.conllu --out model --without nothing", "no template is named"),
        ("train-parser trees.conllu --out missing/model", "cannot write"),
    ] {
        assert!(run(&folder, line).unwrap_err().contains(cause), "{line}");
    }
}
