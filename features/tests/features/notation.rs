//! Small parsed documents, written tersely.
//!
//! A line is a sentence, and an empty line starts a paragraph. `Ann>Bob:` names the speaker and
//! the addressee. A word is `form/XPOS/deprel/parent`, where `form=lemma` gives a lemma other than
//! the form, and `parent` is the form of the nearest such word. Brackets mark the mentions.

use corefgym_corpus::{Document, Mention, Sentence, Word};
use corefgym_features::{Analysis, Properties};

fn upos(xpos: &str, deprel: &str) -> &'static str {
    match (xpos, deprel) {
        (_, "punct") => "PUNCT",
        (_, "cop" | "aux") => "AUX",
        ("NN" | "NNS", _) => "NOUN",
        ("NNP" | "NNPS", _) => "PROPN",
        ("DT", "det") => "DET",
        ("PRP" | "PRP$" | "DT", _) => "PRON",
        ("JJ", _) => "ADJ",
        ("RB", _) => "ADV",
        ("CD", _) => "NUM",
        ("IN", _) => "ADP",
        ("CC", _) => "CCONJ",
        ("POS", _) => "PART",
        ("$" | "SYM", _) => "SYM",
        _ => "VERB",
    }
}

fn add_sentence(document: &mut Document, line: &str, paragraph: u32) {
    let (voices, line) = line.split_once(": ").unwrap_or(("", line));
    let start = document.words.len() as u32;
    let (mut parents, mut open, mut spans) = (Vec::new(), Vec::new(), Vec::new());
    for (at, token) in (start..).zip(line.split_whitespace()) {
        open.extend(token.matches('[').map(|_| at));
        spans.extend(token.matches(']').map(|_| open.pop().unwrap()..at + 1));
        let fields: Vec<_> = token.trim_matches(['[', ']']).split('/').collect();
        let (form, lemma) = fields[0].split_once('=').unwrap_or((fields[0], fields[0]));
        let (xpos, deprel) = (fields[1], fields.get(2).copied().unwrap_or("root"));
        parents.push(fields.get(3).copied());
        document.words.push(Word {
            lemma: lemma.into(),
            upos: upos(xpos, deprel).into(),
            xpos: xpos.into(),
            deprel: deprel.into(),
            ..Word::new(form)
        });
    }
    let words = start..document.words.len() as u32;
    for (at, parent) in words.clone().zip(parents) {
        document.words[at as usize].parent = parent.map(|form| {
            let named =
                words.clone().filter(|&it| it != at && document.words[it as usize].form == form);
            named.min_by_key(|it| it.abs_diff(at)).unwrap_or_else(|| panic!("no {form} in {line}"))
        });
    }
    for span in spans {
        let (head, entity) = (document.head_of(span.clone()), document.mentions.len() as u32);
        document.mentions.push(Mention { entity, ..Mention::new(span, head) });
    }
    let (speaker, addressee) = voices.split_once('>').map(|(a, b)| (a.into(), b.into())).unzip();
    document.sentences.push(Sentence { paragraph, speaker, addressee, ..Sentence::new(words) });
}

pub fn document(text: &str) -> Document {
    let mut document = Document { id: "test".into(), ..Document::default() };
    let mut paragraph = 0;
    for line in text.trim().lines().map(str::trim) {
        match line {
            "" => paragraph += 1,
            _ => add_sentence(&mut document, line, paragraph),
        }
    }
    document.mentions = document.gold().0;
    document
}

pub fn analyse(text: &str) -> Analysis {
    let document = document(text);
    Analysis::new(&document, &document.mentions).unwrap()
}

/// The mention with this text: the first, or with `text#2` the second.
pub fn find<'a>(analysis: &'a Analysis, text: &str) -> &'a Properties {
    let (label, nth) = text.split_once('#').unwrap_or((text, "1"));
    let mut found =
        analysis.mentions().iter().filter(|it| analysis.labels()[it.index as usize] == label);
    found.nth(nth.parse::<usize>().unwrap() - 1).unwrap_or_else(|| panic!("no mention `{text}`"))
}

/// A text with something for every feature.
pub const STORY: &str = r#"
    [Mary/NNP/nsubj/bought Smith/NNP/flat/Mary] ,/,/punct/doctor [a/DT/det/doctor doctor/NN/appos/Mary] ,/,/punct/bought bought/VBD [a/DT/det/car red/JJ/amod/car car/NN/obj/bought]
    [She/PRP/nsubj/washed] washed/VBD [the/DT/det/car car/NN/obj/washed] for/IN/case/brother [[her/PRP$/nmod:poss/brother] brother/NN/obl/washed]
    [He/PRP/nsubj/pilot] is/VBZ/cop/pilot [a/DT/det/pilot pilot/NN]
    [The/DT/det/pilot pilot/NN/nsubj/thanked] thanked/VBD [him/PRP/obj/thanked]
    [He/PRP/nsubj/cut] cut/VBD [himself/PRP/obj/cut]

    [Smith/NNP/nsubj/left] left/VBD [the/DT/det/Bank World/NNP/compound/Bank Bank/NNP/obj/left]
    [WB/NNP/nsubj/reported] reported/VBD [a/DT/det/loss loss/NN/obj/reported of/IN/case/$ [$/$/nmod/loss 2/CD/compound/million million/CD/nummod/$]]
    [The/DT/det/owner owner/NN/nsubj/sold of/IN/case/automobile [this/DT/det/automobile blue/JJ/amod/automobile automobile/NN/nmod/owner]] sold/VBD [two/CD/nummod/dogs dogs=dog/NNS/obj/sold]
    "/``/punct/like [I/PRP/nsubj/like] like/VBP/ccomp/said [animals=animal/NNS/obj/like] "/''/punct/like said=say/VBD [John/NNP/nsubj/said]
    [Mary/NNP/nsubj/saw Smith/NNP/flat/Mary] saw/VBD [the/DT/det/car car/NN/obj/saw] in/IN/case/Paris [Paris/NNP/obl/saw]
"#;
