//! Raw text through the resolver's formats and `corefgym resolve`.
#![cfg(feature = "resolver")]

use std::ops::Range;

use corefgym::corpus::Reader;
use corefgym::resolver::{Resolution, Resolver, Span};

const BLANK: &str = include_str!("texts/blank.txt");
const UNICODE: &str = include_str!("texts/unicode-offsets.txt");
const LONG_SEED: &str = include_str!("texts/long-seed.txt");
const ADA: &str = "Ada lost her key. She cried.\n";

fn resolve(text: &str) -> Resolution<'_> {
    Resolver::default().resolve(text).unwrap()
}

/// A resolution with these clusters, whatever the model thinks.
fn with_clusters<'a>(text: &'a str, clusters: &[&[Range<usize>]]) -> Resolution<'a> {
    let span = |bytes: &Range<usize>| Span {
        bytes: bytes.clone(),
        text: &text[bytes.clone()],
        mention: 0,
        confidence: 1.0,
    };
    let clusters = clusters.iter().map(|cluster| cluster.iter().map(span).collect()).collect();
    Resolution { clusters, ..resolve(text) }
}

#[test]
fn blank_text_has_no_entities_and_is_rewritten_as_it_is() {
    for text in [BLANK, ""] {
        let resolution = resolve(text);
        assert!(resolution.document.words.is_empty());
        assert!(resolution.to_json().starts_with(r#"{"clusters":[],"entities":[],"edits":[],"#));
        assert_eq!(resolution.to_rewritten(), text);
        assert_eq!(resolution.to_conllu("blank"), "");
    }
}

#[test]
fn the_first_and_second_person_of_a_quotation_stay_apart() {
    let text = "\"You saved my life,\" Tom told Maria.\n\n\
        Maria smiled at him. \"I did what you would have done,\" she said. \"You know me.\"";
    let clusters = resolve(text).clusters;
    let entity = |start| clusters.iter().position(|it| it.iter().any(|it| it.bytes.start == start));
    let [you, my] = [1, 11].map(entity);
    assert!(my.is_some() && you != my, "{clusters:?}");
}

#[test]
fn only_a_reflexive_object_is_its_own_subject() {
    for text in ["Peter saw him.", "Mary thanked her.", "The men attacked them."] {
        assert_eq!(resolve(text).to_bracketed(), text);
    }
    assert_eq!(resolve("Peter saw himself.").to_bracketed(), "[Peter]₁ saw [himself]₁.");
}

#[test]
fn people_whose_names_share_no_word_stay_apart() {
    let names = ["Eliza", "Georgiana", "Katharine", "Miss Bessie", "Miss Jane"];
    let visit = |name| format!("{name} came in. She took off her hat, and she sat in her chair. ");
    let text = names.map(visit).concat().repeat(4);
    let names_in = |cluster: &Vec<Span>| {
        names.iter().filter(|&&name| cluster.iter().any(|it| it.text == name)).count()
    };
    assert_eq!(resolve(&text).clusters.iter().map(names_in).max(), Some(1));
}

/// The entity of the first mention with this text.
fn entity_of(clusters: &[Vec<Span>], text: &str) -> Option<usize> {
    clusters.iter().position(|cluster| cluster.iter().any(|it| it.text == text))
}

#[test]
fn a_books_characters_keep_their_names_and_genders() {
    let scene = "Nora Vane came in, and she sat down. Mr. Vane looked up from his book. \
        Miss Vane opened her letter. Nora and Tom Hardy went out. Mr. Vane shook his head.\n\n";
    let text = scene.repeat(150);
    let clusters = resolve(&text).clusters;
    let [nora, miss, mister] =
        ["Nora Vane", "Miss Vane", "Mr. Vane"].map(|it| entity_of(&clusters, it));
    assert!(nora.is_some() && nora == miss && nora != mister);
    assert!(clusters[nora.unwrap()].iter().all(|it| it.text != "his"));
    assert!(clusters[mister.unwrap()].iter().all(|it| it.text != "she" && it.text != "her"));
}

#[test]
fn a_callers_aliases_join_and_its_namesakes_stay_apart() {
    let text = "Margaret Hale came in. Daisy was tired. Miss Hale sat down. Margaret Hale left.";
    let group = |names: [&str; 2]| [Vec::from(names.map(String::from))];
    let known = corefgym::resolver::KnownNames::new(
        &group(["Daisy", "Margaret Hale"]),
        &group(["Miss Hale", "Margaret Hale"]),
    );
    let resolver = Resolver::default().with_names(known.unwrap()).unwrap();
    let clusters = resolver.resolve(text).unwrap().clusters;
    let [margaret, daisy, miss] =
        ["Margaret Hale", "Daisy", "Miss Hale"].map(|it| entity_of(&clusters, it));
    assert!(margaret.is_some() && margaret == daisy && margaret != miss, "{clusters:?}");
}

#[test]
fn offsets_slice_the_untouched_text() {
    let resolution = resolve(UNICODE);
    let chars: Vec<char> = UNICODE.chars().collect();
    let counted = resolution.char_clusters().concat();
    let mut found = Vec::new();
    for (span, counted) in resolution.clusters.iter().flatten().zip(counted) {
        assert_eq!(&UNICODE[span.bytes.clone()], span.text);
        assert_eq!(String::from_iter(&chars[counted.start..counted.end]), span.text);
        assert!(chars[counted.start] != '\u{301}' && chars[counted.end] != '\u{301}');
        found.push((span.bytes.clone(), counted.start..counted.end));
    }
    assert!(found.contains(&(63..79, 50..65)), "{found:?}");
}

#[test]
fn brackets_nest_and_colours_return_to_the_outer_mention() {
    let resolution = with_clusters(ADA, &[&[0..3, 9..12], &[9..16, 18..21]]);
    assert_eq!(resolution.to_bracketed(), "[Ada]₁ lost [[her]₁ key]₂. [She]₂ cried.\n");
    assert!(resolution.to_coloured().contains("\x1b[31m[\x1b[34m[her]₁\x1b[31m key]₂\x1b[0m."));
    let crossing = with_clusters(ADA, &[&[0..8, 4..12]]);
    assert!(crossing.to_bracketed().starts_with("[Ada [lost]₁]₁ her key."));
}

#[test]
fn control_characters_are_spelled_out() {
    let shown = with_clusters("a\x1b[2J\u{9b}b\u{202e}\r\n\tc\rd", &[]).to_coloured();
    assert_eq!(shown, "a\\u{1b}[2J\\u{9b}b\\u{202e}\n\tc\nd");
}

#[test]
fn markup_stays_text_in_the_page() {
    let text = "Ada lost her key.\n\n<b onclick=\"x\">Oh</b> &amp; </script><script>x()</script>";
    let page = resolve(text).to_html("</title><img src=x>");
    assert_eq!(page.matches("<script").count(), 1);
    assert!(!page.contains("<img") && !page.contains("<b on") && page.contains("&amp;amp;"));
    assert!(page.contains(">Ada</mark>"));
}

#[test]
fn conllu_reads_back_with_the_same_entities() {
    let resolution = resolve(ADA);
    let read = Reader::default().parse(resolution.to_conllu("ada"), "ada.conllu").unwrap();
    assert_eq!(read.documents[0].id, "ada");
    assert_eq!(read.documents[0].gold().1, resolution.document.gold().1);
    assert!(read.documents[0].mentions.len() >= 3);
}

#[test]
#[ignore = "slow"]
fn a_name_is_one_entity_through_a_long_text() {
    let text = LONG_SEED.repeat(10_000);
    let captains =
        |cluster: &Vec<Span>| cluster.iter().filter(|it| it.text == "Captain Orvane").count();
    assert_eq!(resolve(&text).clusters.iter().map(captains).max(), Some(20_000));
}

#[test]
#[ignore = "slow"]
fn one_huge_sentence_is_resolved_to_its_end() {
    let text = LONG_SEED.replace('.', "").replace('\n', " ").repeat(10_000);
    let last = resolve(&text).clusters.iter().flatten().map(|span| span.bytes.end).max();
    assert!(last.unwrap() > text.len() - LONG_SEED.len());
}

#[cfg(feature = "cli")]
mod command {
    use std::fs::{self, File};
    use std::process::Command;

    use super::*;

    /// Stdout, or stderr on failure, of `resolve` in a folder of files. The first is also stdin.
    fn run(files: &[(&str, &str)], flags: &str) -> Result<String, String> {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let output = Command::new(env!("CARGO_BIN_EXE_corefgym"))
            .current_dir(&folder)
            .stdin(File::open(folder.path().join(files[0].0)).unwrap())
            .arg("resolve")
            .args(flags.split_whitespace())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        assert!(output.status.success() || output.stdout.is_empty());
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    #[test]
    fn stdin_becomes_plain_brackets_in_a_pipe() {
        assert_eq!(run(&[("a", ADA)], "").unwrap(), "[Ada]₁ lost [her]₁ key. [She]₁ cried.\n");
    }

    #[test]
    fn documents_keep_their_places() {
        let files = [("c.txt", UNICODE), ("a.txt", ADA), ("b.txt", BLANK), ("d.jsonl", "{}")];
        let lines = |texts: [&str; 3]| texts.map(|text| resolve(text).to_json() + "\n").concat();
        assert_eq!(run(&files, ". --format json").unwrap(), lines([ADA, BLANK, UNICODE]));
        assert_eq!(
            run(&files, "b.txt - a.txt --format json").unwrap(),
            lines([BLANK, UNICODE, ADA])
        );
        assert!(
            run(&files, "a.txt --format json --with-path").unwrap().contains(r#""path":"a.txt""#)
        );
        assert_eq!(run(&files, ". --format html").unwrap().matches("<section").count(), 3);
        let conllu = run(&files, ". --format conllu").unwrap();
        assert_eq!(Reader::default().parse(conllu, "all.conllu").unwrap().documents.len(), 2);
    }

    #[test]
    fn a_byte_order_mark_is_counted_and_kept() {
        let files = [("a.txt", "\u{FEFF}Ada lost her key.\r\n")];
        assert!(
            run(&files, "--format json").unwrap().contains(r#""start":1,"end":4,"text":"Ada""#)
        );
        assert_eq!(run(&files, "--format rewritten").unwrap(), "\u{FEFF}Ada lost Ada's key.\r\n");
    }

    #[test]
    fn bad_input_is_named_and_nothing_is_written() {
        let files = [("a.txt", ADA), ("b.txt", "Fine.\n\0"), ("c", &resolve(ADA).to_conllu("c"))];
        assert!(run(&files, "a.txt b.txt").unwrap_err().contains("b.txt:2"));
        assert!(run(&files, "a.txt c").unwrap_err().contains("c is a corpus"));
        assert!(run(&files, "a.txt a.txt").unwrap_err().contains("already read"));
    }
}
