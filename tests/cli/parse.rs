//! `corefgym parse` and `corefgym train-parser`, as a user runs them.

use crate::Folder;

const TEXT: &str = "Ada didn't stay.\nHer train left early.\n\nWe waved.\n";

#[test]
fn text_becomes_conllu_that_parses_to_itself() {
    let folder = Folder::with(&[("story.txt", TEXT)]);
    let conllu = folder.ok("parse .");
    assert!(conllu.contains("# text = Ada didn't stay.\n") && conllu.contains("\n2-3\tdidn't\t"));
    assert!(conllu.contains("\n1\tHer\ther\tPRON\tPRP$\t_\t2\tnmod:poss\t"));
    assert_eq!(conllu.matches("# newpar").count(), 2);
    folder.write("saved", &conllu);
    assert_eq!(folder.ok("parse saved"), conllu);
}

#[test]
fn an_outputs_extension_chooses_its_format() {
    let folder = Folder::with(&[("story.txt", TEXT)]);
    for (command, file, start) in [
        ("parse", "trees", "# newdoc"),
        ("parse", "words.jsonl", "{"),
        ("resolve", "entities.JSON", "{"),
        ("resolve", "page.html", "<"),
        ("resolve", "entities.conll", "#begin document"),
        ("resolve --format json", "entities.out", "{"),
    ] {
        folder.ok(&format!("{command} story.txt --output {file}"));
        assert!(folder.read(file).unwrap().starts_with(start.as_bytes()), "{command} {file}");
    }
    for (line, cause) in [
        ("resolve story.txt --format json -o page.html", "names another format"),
        ("resolve story.txt -o a.csv", "cannot tell the format"),
        ("resolve story.txt -o a.sgml", "names another format"),
        ("parse story.txt -o a.txt", "cannot tell the format"),
        ("convert words.jsonl --to jsonl -o a.conllu", "names another format"),
        ("convert words.jsonl --to jsonl -o a.jsonl.xz", "only compression"),
        ("train words.jsonl --out model.conllu", "names another format"),
    ] {
        folder.fails(line, cause);
    }
    folder.fails("resolve story.txt --with-path", "needs --format json");
}

#[test]
fn encodings_give_the_same_result_or_name_the_line() {
    let windows = format!("\u{FEFF}{}", TEXT.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = |content: &[u8]| Folder::with(&[("a.txt", content)]);
    let parse = |content| folder(content).ok("parse a.txt");
    let clean = parse(TEXT.as_bytes());
    assert_eq!(parse(windows.as_bytes()), clean);
    assert_eq!(parse(&utf16), clean);
    assert_eq!(parse(b""), "");
    folder(b"Fine.\nCaf\xE9.").fails("parse a.txt", "a.txt:2: the text is not valid UTF-8");
}

#[test]
fn a_trained_model_is_saved_scored_and_used() {
    let folder = Folder::with(&[("story.txt", TEXT.repeat(20))]);
    folder.ok("parse story.txt --output trees.conllu");
    let scores = folder.ok("train-parser trees.conllu --out model --test trees.conllu --json");
    let json: serde_json::Value = serde_json::from_str(&scores).unwrap();
    assert_eq!(json["gold_words"]["las"], 1.0);
    assert_eq!(folder.ok("train-parser --model model --test trees.conllu --json"), scores);
    assert!(folder.ok("parse story.txt --model model").contains("nmod:poss"));

    for (line, cause) in [
        ("parse story.txt --model story.txt", "not a corefgym parser model"),
        ("parse story.txt story.txt", "already read"),
        ("train-parser trees.conllu --out model --epochs 0", "epochs is 0"),
        ("train-parser trees.conllu --out model --without nothing", "no template is named"),
        ("train-parser trees.conllu --out missing/model", "cannot write"),
    ] {
        folder.fails(line, cause);
    }
}
