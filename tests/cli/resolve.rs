//! The inputs and outputs of `corefgym resolve`, as a user runs it.

use serde_json::{Value, json};

use crate::Folder;

const ADA: &str = "Ada lost her key, and \"cried\".\nThe end.";

fn lines(folder: &Folder, arguments: &str) -> Vec<Value> {
    let out = folder.ok(&format!("resolve {arguments} --format json"));
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn column(lines: &[Value], key: &str) -> Value {
    lines.iter().map(|line| line[key].clone()).collect()
}

#[test]
fn each_row_is_a_document_however_the_file_is_saved() {
    let quoted = format!("\"{}\"", ADA.replace('"', "\"\""));
    let [first, second] =
        [("a", ADA), ("b", "She left.")].map(|(id, text)| json!({"id": id, "text": text}));
    let files = [
        ("plain.csv", format!("id,text\na,{quoted}\nb,She left.\n")),
        (
            "excel.csv",
            format!("\u{FEFF}sep=;\r\nID;Text ;\r\na;{quoted};\r\n;;\r\nb;She left.;\r\n"),
        ),
        ("titled.tsv", format!("Notes, 2024\n\ntext\tid\n{quoted}\ta\nShe left.\tb")),
        ("rows.jsonl", format!("{first}\r\n\r\n{second}\r\n")),
        ("array.json", format!("{:#}", json!([first, second]))),
        ("nameless", format!("{first}\n{second}")),
    ];
    let folder = Folder::with(&files);
    for (name, _) in files {
        let found = lines(&folder, name);
        assert_eq!(column(&found, "id"), json!(["a", "b"]), "{name}");
        assert_eq!(column(&found, "rewritten"), json!([ADA.replace("her", "Ada's"), "She left."]));
    }
    assert!(folder.ok("resolve plain.csv").ends_with("==> b <==\nShe left.\n\n"));
    assert!(folder.ok("resolve rows.jsonl --format conllu").contains("# newdoc id = b\n"));
}

#[test]
fn fields_can_be_named_and_rows_without_ids_are_numbered() {
    let folder = Folder::with(&[
        (
            "a.jsonl",
            "{\"n\": 7, \"body\": \"I ran.\", \"by\": \"Nora\"}\n{\"n\": 9, \"body\": \"\", \"by\": null}",
        ),
        ("a.txt", "text\nIt rained.\n"),
    ]);
    assert_eq!(column(&lines(&folder, "a.jsonl --text-field body"), "id"), json!([1, 2]));
    assert_eq!(
        column(&lines(&folder, "a.jsonl --text-field body --id-field n"), "id"),
        json!([7, 9])
    );
    let conllu = folder.ok("resolve a.jsonl --text-field body --speaker-field by --format conllu");
    assert!(conllu.contains("# speaker = Nora\n"));
    assert_eq!(
        column(&lines(&folder, "a.txt --input-format csv"), "rewritten"),
        json!(["It rained."])
    );
    folder.fails("resolve a.txt --text-field body", "has no fields");
}

#[test]
fn a_bad_row_is_named_with_its_line() {
    for (name, content, cause) in [
        (
            "a.csv",
            "id,body\n1,Hi.",
            "a.csv:1: there is no field \"text\", only [\"id\", \"body\"]: name the text field with --text-field",
        ),
        ("a.csv", "id,text\r\n1,\"a\r\nb\"\r\n2,Hi, Ada.", "a.csv:4: the row has 3 fields"),
        ("a.csv", "id,text\n1,\"Hi.\n2,Bye.\n", "a.csv:2: a field that opens with a quote"),
        ("a.csv", "text,text\na,b", "a.csv:1: several columns"),
        ("a.jsonl", "{\"text\": \"a\"}\n\n{\"text\": null}", "a.jsonl:3: \"text\" is not a string"),
        ("a.jsonl", "{\"text\": \"a\"}\n{\"text\": \"b", "a.jsonl:2: this is not JSON"),
        ("a.jsonl", "{\"text\": \"a\", \"id\": 1.5}", "not a string or an integer"),
        ("a.jsonl", "\"a\"", "a.jsonl:1: expected a JSON object"),
        ("a.jsonl", "{\"sentences\": [[\"a\"]], \"clusters\": []}", "is a corpus"),
    ] {
        Folder::with(&[(name, content)]).fails(&format!("resolve {name}"), cause);
    }
}

#[test]
fn another_language_is_refused_at_its_row_or_skipped() {
    let spanish = "Yo he leído el libro y he hablado con ella.";
    let folder = Folder::with(&[("a.csv", format!("text\nAda lost her key.\n{spanish}\n"))]);
    folder.fails("resolve a.csv", "a.csv:3: the text seems to be in Spanish");
    let found = lines(&folder, "a.csv --other-languages skip");
    assert_eq!(column(&found, "rewritten"), json!(["Ada lost Ada's key.", spanish]));
}

#[test]
fn a_folder_gives_its_markdown_whose_code_is_left_alone() {
    let markdown = "**Ada** lost her key.\n\n    give her it\n";
    let folder = Folder::with(&[("in/a.md", markdown), ("in/b.txt", "Hi."), ("in/c.csv", "x")]);
    let found = lines(&folder, "in");
    assert_eq!(column(&found, "rewritten"), json!([markdown.replacen("her", "Ada's", 1), "Hi."]));
    assert_eq!(found[0]["clusters"][0][0], json!({"start": 2, "end": 5, "text": "Ada"}));
    let conllu = folder.ok("parse in");
    assert!(conllu.contains("# text = Ada lost her key.\n") && !conllu.contains("give"));
}

#[test]
fn json_and_conllu_have_names_types_and_confidences() {
    let folder = Folder::with(&[("a.txt", "Zoë Lee lost her key.")]);
    let found = &lines(&folder, "a.txt")[0];
    let (entity, edit) = (&found["entities"][0], &found["edits"][0]);
    assert_eq!([&entity["name"], &entity["type"]], ["Zoë Lee", "person"]);
    let confidence = &entity["confidences"][1];
    let expected = json!({"start": 13, "end": 16, "text": "her", "replacement": "Zoë Lee's", "entity": 0, "confidence": confidence});
    assert_eq!(*edit, expected);
    let label =
        format!("(e1-person-1-confidence:{:.2},name:Zoë%20Lee)", confidence.as_f64().unwrap());
    let conllu = folder.ok("resolve a.txt --format conllu");
    assert!(conllu.contains(&label), "{conllu}");
}

#[test]
fn min_confidence_holds_back_replacements() {
    let folder = Folder::with(&[("a.txt", ADA)]);
    assert_eq!(folder.ok("resolve a.txt --format rewritten --min-confidence 1"), ADA);
    assert_eq!(lines(&folder, "a.txt --min-confidence 1")[0]["edits"], json!([]));
    folder.fails("resolve a.txt --min-confidence 0.5", "needs --format rewritten or json");
    assert_eq!(folder.run("resolve a.txt --format json --min-confidence 90").0, Some(2));
}

#[test]
fn each_speakers_label_name_and_first_person_are_one_entity() {
    let chat = "[9:01] Nora Pike: I sold the boat.\n[9:02] Omar: Well done, Nora. I quit.\n[9:05] Nora Pike: Why?\n";
    let folder = Folder::with(&[("chat.txt", chat)]);
    let expected = "[9:01] [Nora Pike]₁: [I]₁ sold the boat.\n[9:02] [Omar]₂: Well done, [Nora]₁. [I]₂ quit.\n\
        [9:05] [Nora Pike]₁: Why?\n";
    assert_eq!(folder.ok("resolve chat.txt"), expected);
    assert_eq!(folder.ok("resolve chat.txt --scheme ontonotes"), expected);
}

#[test]
fn a_dateline_is_in_no_entity() {
    let folder = Folder::with(&[("a.txt", "OSLO (AP) - It is the largest firm in Oslo.")]);
    assert!(folder.ok("resolve a.txt").starts_with("OSLO (AP) - "));
}
