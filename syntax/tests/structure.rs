//! Markup, speakers, headings, broken words and other languages.

use corefgym_corpus::{Sentence, read};
use corefgym_syntax::{Error, OtherLanguages, Parser, Role, Text, other_language};
use proptest::prelude::*;

/// Each sentence's words, after its speaker and its role.
fn outline_of(text: &Text) -> String {
    let document = Parser::english().parse(text).unwrap().document;
    let line = |sentence: &Sentence| {
        let speaker = sentence.speaker.as_ref().map(|name| format!("{name}> ")).unwrap_or_default();
        let words = document.text(sentence.words.clone());
        match Role::of(sentence) {
            Role::Body => format!("{speaker}{words}"),
            Role::Speaker => format!("({words})"),
            role => format!("{role:?}({words})"),
        }
    };
    document.sentences.iter().map(line).collect::<Vec<_>>().join(" | ")
}

/// Windows' line ends and byte-order mark must change nothing.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (text, expected) in cases {
        for text in [text.to_string(), format!("\u{FEFF}{}", text.replace('\n', "\r\n"))] {
            let found = outline_of(&Text::new(&text));
            wrong.extend((found != *expected).then(|| format!("{text:?} gave {found:?}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn speakers_are_read_from_labels_with_or_without_times() {
    let expected = "(Nora) | Nora> I sold it | (Jan Lee) | Jan Lee> I know.";
    check(
        &[
            "Nora: I sold it\nJan Lee: I know.",
            "Nora:\nI sold it\n\nJan Lee:\nI know.",
            "**Nora:** I sold it\n\n**Jan Lee**: I know.",
            "- Nora: I sold it\n- Jan Lee: I know.",
            "[10:32] Nora: I sold it\n[10:33:05] Jan Lee: I know.",
            "1/2/24, 10:32 AM - Nora: I sold it\n1/2/24, 10:33 AM - Jan Lee: I know.",
            "[2024-01-02T10:32:00Z] Nora: I sold it\n[2024-01-02T10:33:00Z] Jan Lee: I know.",
            "Nora (00:01:02): I sold it\nJan Lee [00:01:09]: I know.",
            "Nora (laughing): I sold it\nJan Lee: I know.",
            "Nora  10:32 AM\nI sold it\nJan Lee — Today at 10:33 AM\nI know.",
            "10:32 <Nora> I sold it\n10:33 <Jan Lee> I know.",
            "[Nora]: I sold it\n[Jan Lee]: I know.",
            "00:01.000 --> 00:04.000\nNora: I sold it\n\n00:04.000 --> 00:06.000\nJan Lee: I know.",
        ]
        .map(|text| (text, expected)),
    );
    check(&[(
        "Speaker 1: Go on.\n\nIt is late.\nDr. J. Ode: Why?\nSpeaker 1: Look.",
        "(Speaker 1) | Speaker 1> Go on. | Speaker 1> It is late. | (Dr. J. Ode) | \
         Dr. J. Ode> Why? | (Speaker 1) | Speaker 1> Look.",
    )]);
}

#[test]
fn other_colons_name_no_speaker() {
    for text in [
        "Note: you must pay.\nWarning: we may call.",
        "Colour: red\nWeight: two pounds",
        "She had one thought as she walked up the long road to the house of\nMary: I must go.",
        "We meet at\n10:30 in the hall.",
    ] {
        let document = Parser::english().parse(&Text::new(text)).unwrap().document;
        assert!(document.sentences.iter().all(|it| it.speaker.is_none()), "{text}");
    }
}

#[test]
fn each_message_of_an_email_has_its_writer() {
    check(&[
        (
            "I can.\n\nLaura\n\nOn Mon, 3 May 2021 at 10:02, Mark Osei <mo@example.org>\nwrote:\n\
             > I am away\n> on Friday.\n>\n> Ida Roy wrote:\n>> I am not.\nI see.",
            "Laura> I can. | (Laura) | (Mark Osei) | Mark Osei> I am away on Friday. | (Ida Roy) | \
             Ida Roy> I am not. | Laura> I see.",
        ),
        (
            "I agree.\n\nFrom: Mark Osei <mo@example.org>\nTo: Ida\nSubject: The boat\n\nI sold it.",
            "I agree. | (Mark Osei) | Metadata(To: Ida) | Heading(The boat) | Mark Osei> I sold it.",
        ),
        ("> I ask Greg\n> Holt.\nI do not.", "quotation 1> I ask Greg Holt. | I do not."),
    ]);
}

#[test]
fn markdown_gives_only_its_prose() {
    check(&[
        (
            "# The *tool*\nIt is **small**, and [free](http://a.b \"it\").",
            "Heading(The tool) | It is small, and free.",
        ),
        ("Run it:\n```\nfor x in it: he\n```\nIt ends.", "Run it: | It ends."),
        ("Run it:\n\n    for x in it:\n        print(x)\n\nIt ends.", "Run it: | It ends."),
        ("We call `it . x` twice.", "We call `it . x` twice."),
        ("- red apples\n- [x] green pears\n\n1. figs", "red apples | green pears | figs"),
        ("| who | what |\n|--|--|\n| ann | her cat |", "who | what | ann | her cat"),
        ("See [it][1].\n\n[1]: https://example.org/it", "See it."),
    ]);
    let text = "---\ntitle: it\n---\n<p>We <b>ran</b> far.</p>\n\n<!-- it -->\n\n    make it\n";
    assert_eq!(outline_of(&Text { markdown: true, ..Text::new(text) }), "We ran far.");
}

#[test]
fn plain_text_that_resembles_code_is_still_read() {
    for text in [
        "It began.\n\n    She walked home.\n\n\tShe slept.",
        "It began.\n\n~~~\n\nShe walked home.\n\n~~~\n\nIt ended.",
        "`Go,' he said. She walked home. `No,' he said.",
        "<p>She walked home.</p>",
    ] {
        let words = Parser::english().parse(&Text::new(text)).unwrap().document.words;
        assert!(words.iter().any(|word| word.form == "walked"), "{text}");
    }
}

#[test]
fn headings_and_datelines_stand_apart() {
    check(&[
        ("Chapter 1\nIt rained.", "Metadata(Chapter 1) | It rained."),
        ("Early life\nShe grew up here.", "Heading(Early life) | She grew up here."),
        ("PAYMENT TERMS\nTenant pays rent.", "Heading(PAYMENT TERMS) | Tenant pays rent."),
        ("OSLO, May 4 (Reuters) - Acme fell.", "Metadata(OSLO, May 4 (Reuters) -) | Acme fell."),
        ("NEW YORK—Acme fell.", "Metadata(NEW YORK—) | Acme fell."),
        ("Alan\nWhitford said so.", "Alan Whitford said so."),
        ("She wrote to\nThe Times.", "She wrote to The Times."),
        ("NASA - the agency - agreed.", "NASA - the agency - agreed."),
    ]);
}

#[test]
fn broken_words_are_joined() {
    check(&[
        ("We saw Ann Thorn-\nton re-\n  turn.", "We saw Ann Thornton return."),
        ("It is a hy\u{AD}phen\u{AD}\nated word.", "It is a hyphenated word."),
        ("It is a red-\nbearded Anglo-\nSaxon.", "It is a red-bearded Anglo-Saxon."),
        ("> It is the com-\n> mittee.", "quotation 1> It is the committee."),
    ]);
    let text = "Ann Thorn-\nton left.";
    let parsed = Parser::english().parse(&Text::new(text)).unwrap();
    assert_eq!(&text[parsed.offsets[1].clone()], "Thorn-\nton");
}

#[test]
fn other_languages_are_refused_by_name() {
    for (text, language) in [
        ("María compró un libro. Yo he leído el libro y he hablado con ella.", "Spanish"),
        ("Elle a perdu sa clé dans le jardin, et elle a pleuré toute la journée.", "French"),
        ("Sie kam gestern her und hat ihren Schlüssel nicht wieder gefunden.", "German"),
        ("Она потеряла свой ключ и долго искала его, но ничего не нашла.", "Russian"),
        ("彼女は鍵をなくして泣きました。", "Japanese"),
    ] {
        let parse =
            |other_languages| Parser::english().parse(&Text { other_languages, ..Text::new(text) });
        let refusal = parse(OtherLanguages::Refuse).unwrap_err().to_string();
        assert!(refusal.contains(language) && refusal.contains("English"), "{refusal}");
        assert!(parse(OtherLanguages::Skip).unwrap().offsets.is_empty());
        assert!(!parse(OtherLanguages::Read).unwrap().offsets.is_empty());
    }
    for text in [
        "José María Aznar, Álvaro Núñez, Begoña Gómez",
        "lol ok brb gonna grab sum pizza 2nite",
        "She said \"yo he leído el libro\" and left the room with it.",
        "Run it.\n\n```\nel libro y he hablado con ella porque quería leerlo también\n```",
    ] {
        assert!(Parser::english().parse(&Text::new(text)).is_ok(), "{text}");
    }
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn english_sentences_are_hardly_ever_refused() {
    let data = std::path::PathBuf::from(std::env::var_os("COREFGYM_DATA").unwrap());
    let documents =
        ["gum/train", "ewt/train.conllu"].map(|it| read(data.join(it)).unwrap().documents).concat();
    let texts =
        documents.iter().flat_map(|it| it.sentences.iter().map(|s| it.text(s.words.clone())));
    let (refused, read): (Vec<_>, Vec<_>) = texts.partition(|it| other_language(it).is_some());
    println!("{} refused and {} read: {refused:#?}", refused.len(), read.len());
    assert!(refused.len() * 1000 < read.len());
}

#[test]
fn a_callers_words_sentences_and_mentions_are_kept() {
    let words = Some(vec![0..8, 9..14, 14..15, 16..18, 19..22]);
    let text =
        Text { words, mentions: Some(vec![16..18, 1..3]), ..Text::new("New York can't. It *is") };
    assert_eq!(
        outline_of(&Text { sentence_starts: vec![0, 4], ..text.clone() }),
        "New York can't. It | *is"
    );
    let mentions = Parser::english().parse(&text).unwrap().document.mentions;
    assert_eq!(Vec::from_iter(mentions.iter().map(|it| it.span())), [0..1, 3..4]);

    for (text, message) in [
        (Text { words: Some(vec![0..3, 2..5]), ..text.clone() }, "word at index 1 starts before"),
        (Text { words: Some(vec![0..3, 3..4]), ..text.clone() }, "word at index 1 is blank"),
        (Text { sentence_starts: vec![0, 5], ..text.clone() }, "sentence at index 1"),
        (Text { mentions: Some(vec![0..3, 8..9]), ..text.clone() }, "mention at index 1"),
        (Text { speakers: vec![(0..99, "A".into())], ..text.clone() }, "speaker at index 0"),
    ] {
        let error = Parser::english().parse(&text).unwrap_err();
        assert!(
            matches!(error, Error::Given { .. }) && error.to_string().contains(message),
            "{error}"
        );
    }
}

#[test]
fn repeated_markup_takes_linear_time() {
    for piece in [
        "> ",
        "a-\n",
        "`a`",
        "A: b\n",
        "[",
        "*a ",
        "x wrote:\n",
        "1:",
        "\u{AD}",
        "A wrote:\n>\n",
        "é-",
    ] {
        let (text, start) = (piece.repeat(40_000), std::time::Instant::now());
        Parser::english()
            .parse(&Text { other_languages: OtherLanguages::Read, ..Text::new(&text) })
            .unwrap();
        assert!(start.elapsed().as_secs() < 30, "{piece:?}");
    }
}

proptest! {
    #[test]
    fn words_are_slices_of_any_text_in_order(
        content in r"(\PC|[ \n\r\t>*_`#|:<\[\]()\-\u{AD}]|\n\n|    |```|Ann|é|10:32|From: |To: |On | wrote:\n| I |&amp;|OSLO - |---\n){0,40}",
        markdown: bool,
    ) {
        let text = Text { markdown, other_languages: OtherLanguages::Read, ..Text::new(&content) };
        let parsed = Parser::english().parse(&text).unwrap();
        prop_assert!(parsed.offsets.is_sorted_by(|a, b| a.end <= b.start));
        for (word, bytes) in parsed.document.words.iter().zip(parsed.offsets) {
            prop_assert_eq!(content[bytes].chars().next(), word.form.chars().next());
        }
    }
}
