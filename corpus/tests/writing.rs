//! Writers follow a document's current fields, and say what they lose.

use corefgym_corpus::{Document, Format, Mention, MultiwordToken, Reader, Sentence, Word, write};
use corefgym_metrics::Clustering;

const BARGE: &str = include_str!("cases/bridge-splitante.conllu");
const DIARY: &str = include_str!("cases/empty-nodes.conllu");
const PARCEL: &str = include_str!("cases/discontinuous.conllu");
const TAILOR: &str = include_str!("cases/multiword-token.conllu");

fn parse(text: &str) -> Vec<Document> {
    Reader::default().parse(text, "file").unwrap().documents
}

/// The text, and what was lost.
fn written(documents: &[Document], format: Format) -> (String, String) {
    let mut bytes = Vec::new();
    let losses = write(documents, format, &mut bytes).unwrap();
    (String::from_utf8(bytes).unwrap(), losses.to_string())
}

#[test]
fn valid_conllu_comes_back_unchanged() {
    let unusual_order = TAILOR
        .replace("Entity=(e1-person-1)", "Z=1|Entity=(e1-person-1)(e2-x-1|A=1")
        .replace("aux\t_", "aux\tEntity=e2)");
    let nameless = TAILOR.replace("# newdoc id = tailor\n", "");
    let inherited = DIARY
        .replace("# global.Entity = eid-etype-head-other\n", "")
        .replace("e1", "e8")
        .replace("e2", "e9");
    for text in
        [BARGE, DIARY, PARCEL, TAILOR, &unusual_order, &nameless, &format!("{TAILOR}{inherited}")]
    {
        assert_eq!(written(&parse(text), Format::Conllu), (text.into(), String::new()));
    }
}

#[test]
fn a_document_built_in_code_gets_its_comments() {
    let mut document = Document {
        id: "made".into(),
        words: ["I", "'m", "here", ".", "Hi"].map(Word::new).into(),
        sentences: vec![
            Sentence::new(0..4),
            Sentence { paragraph: 1, speaker: Some("Ann".into()), ..Sentence::new(4..5) },
        ],
        multiword_tokens: vec![MultiwordToken { words: 0..2, token: Word::new("I'm") }],
        mentions: vec![Mention::new(0..3, 2)],
        ..Document::default()
    };
    document.words[2].set_space_after(false);
    let expected = "# newdoc id = made\n# global.Entity = eid-etype-head-other\n# newpar\n\
        # sent_id = made-1\n# text = I'm here.\n1-2 I'm _\n1 I Entity=(e1--3\n2 'm _\n\
        3 here Entity=e1)|SpaceAfter=No\n4 . _\n\n\
        # newpar\n# sent_id = made-2\n# speaker = Ann\n# text = Hi\n1 Hi _\n\n";
    let text = written(&[document], Format::Conllu).0;
    assert_eq!(text.replace(&"\t_".repeat(7), "").replace('\t', " "), expected);
}

#[test]
fn edits_replace_what_the_file_said() {
    let mut documents = parse(TAILOR);
    let document = &mut documents[0];
    document.words.iter_mut().for_each(|word| word.parent = None);
    document.sentences.push(Sentence { words: 4..9, ..document.sentences[0].clone() });
    document.sentences[0].words.end = 4;
    document.mentions[0].head = 0;
    document.mentions[1].entity = 5;
    let text = written(&documents, Format::Conllu).0;
    assert!(text.contains("# text = The tailor's late\n"), "{text}");
    assert!(text.contains("\n\n# sent_id = tailor-2\n# text = but she'll come.\n1\tbut"), "{text}");
    assert!(
        text.contains("Entity=(e1-person-1\n") && text.contains("Entity=(e2-person-1)"),
        "{text}"
    );
}

#[test]
fn regrouping_leaves_no_gold() {
    let document = &parse(BARGE)[0];
    let (mentions, _) = document.gold();
    let clustering = Clustering::from_labels([0, 1, 0, 1, 2]);
    let (text, lost) = written(&[document.regrouped(&mentions, &clustering)], Format::Conllu);
    assert!(["person", "Bridge", "SplitAnte"].iter().all(|gold| !text.contains(gold)), "{text}");
    assert_eq!((parse(&text)[0].gold().1, lost.as_str()), (clustering, ""));
}

#[test]
fn ids_are_unique_in_the_file_and_links_follow_them() {
    let back = parse(&written(&parse(&format!("{TAILOR}{BARGE}")), Format::Conllu).0);
    assert_eq!(back[1].entity_ids, ["e2", "e3", "e4", "e5", "e6"]);
    let links: Vec<_> = back[1].links().iter().map(|it| (it.antecedent, it.anaphor)).collect();
    assert_eq!(links, [("e2", "e5"), ("e3", "e5"), ("e4", "e6")]);
}

#[test]
fn losses_are_named() {
    let awkward = r#"{"sentences": [["a b", "c"], ["d"]], "clusters": [[[0, 1], [1, 2]]]}"#;
    let crossing = r#"{"sentences": [["a", "b", "c", "d"]], "clusters": [[[0, 2], [1, 3]]]}"#;
    for (text, format, loss) in [
        (DIARY, Format::Conll2012, "zero mentions (1)"),
        (PARCEL, Format::Jsonlines, "the gaps in discontinuous mentions (1)"),
        (BARGE, Format::Jsonlines, "Bridge and SplitAnte links"),
        (include_str!("cases/spaces-and-parts.conll"), Format::Conll2012, "OntoNotes' parse"),
        (include_str!("cases/muc-links.sgml"), Format::Conllu, "MIN spans"),
        (awkward, Format::Conllu, "sentence boundaries inside a mention (1)"),
        (awkward, Format::Conll2012, "white space inside words"),
        (crossing, Format::Conll2012, "mentions that cross another of their entity (1)"),
    ] {
        let lost = written(&parse(text), format).1;
        assert!(lost.contains(loss), "{lost:?} lacks {loss:?}");
    }
    assert_eq!(written(&parse(crossing), Format::Jsonlines).1, "");
}

#[test]
fn sentences_are_joined_for_a_mention_that_ends_on_the_next_ones_empty_node() {
    let text = DIARY
        .replace("punct\t_\n\n#", "punct\tEntity=(e3\n\n#")
        .replace("1:nsubj\tEntity=", "1:nsubj\tEntity=e3)");
    let late_header = "# global.Entity = eid-etype-other\n# sent_id = diary-2";
    let text = text
        .replace("# global.Entity = eid-etype-head-other\n", "")
        .replace("# sent_id = diary-2", late_header);
    let back = &parse(&written(&parse(&text), Format::Conllu).0)[0];
    assert_eq!((back.sentences.len(), back.label_fields.as_str()), (1, "eid-etype-other"));
}
