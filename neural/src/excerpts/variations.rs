//! Rewordings that give an excerpt what the corpora lack, and keep its annotation true.

use std::ops::Range;

use corefgym_common::Rng;
use corefgym_corpus::{Document, Mention, Sentence, Word};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::names::is_person_noun;

/// The shares of excerpts that get each variation, if they have a use for it.
const LOWER_CASE: f32 = 0.2;
const UPPER_CASE: f32 = 0.04;
const SINGULAR_THEY: f32 = 0.15;
const DUMMY_IT: f32 = 0.1;
const TITLE: f32 = 0.3;
const DEFINED_TERM: f32 = 0.2;

/// Applies some variations at random. `roles` are the nouns that a defined term is drawn from.
pub(super) fn vary(excerpt: &mut Document, roles: &[String], rng: &mut Rng) {
    if rng.random::<f32>() < SINGULAR_THEY {
        use_singular_they(excerpt);
    } else if rng.random::<f32>() < TITLE {
        use_title(excerpt, rng);
    }
    if rng.random::<f32>() < DUMMY_IT {
        add_dummy_it(excerpt, rng);
    }
    let case = rng.random::<f32>();
    if case < LOWER_CASE {
        excerpt.words.iter_mut().for_each(|word| word.form = word.form.to_lowercase());
    } else if case < LOWER_CASE + UPPER_CASE {
        excerpt.words.iter_mut().for_each(|word| word.form = word.form.to_uppercase());
    } else if let Some(term) = roles.choose(rng).filter(|_| case > 1.0 - DEFINED_TERM) {
        use_defined_term(excerpt, term, rng);
    }
}

/// A document's nouns for kinds of people, capitalised.
pub(super) fn roles(document: &Document) -> Vec<String> {
    let nouns = document
        .words
        .iter()
        .filter(|it| it.upos == "NOUN" && it.lemma.is_ascii() && is_person_noun(&it.lemma));
    nouns.map(|it| it.lemma[..1].to_uppercase() + &it.lemma[1..]).collect()
}

/// Ends the excerpt with a remark on the weather or the hour, whose *it* refers to nothing.
fn add_dummy_it(excerpt: &mut Document, rng: &mut Rng) {
    let verb = ["was", "is", "was still", "had been", "will be"][rng.random_range(0..5)];
    let state =
        ["raining", "snowing", "sunny", "windy", "late", "midnight"][rng.random_range(0..6)];
    let start = excerpt.words.len() as u32;
    excerpt.words.extend(format!("It {verb} {state} .").split(' ').map(Word::new));
    let last = excerpt.sentences[excerpt.sentences.len() - 1].clone();
    excerpt.sentences.push(Sentence { words: start..excerpt.words.len() as u32, ..last });
}

/// Calls the first *he* or *she* by a title and a surname, as novels do.
fn use_title(excerpt: &mut Document, rng: &mut Rng) {
    let head = |mention: &Mention| &excerpt.words[mention.head as usize];
    let Some(pronoun) = excerpt.mentions.iter().find(|it| neutral(head(it)).is_some()) else {
        return;
    };
    let titles = match head(pronoun).form.to_lowercase().as_str() {
        "he" | "him" | "his" | "himself" => ["Mr.", "Mr.", "Mr", "Captain", "Sir", "Uncle"],
        _ => ["Miss", "Miss", "Mrs.", "Mrs", "Lady", "Aunt"],
    };
    let is_name =
        |span: &Range<u32>| span.clone().all(|at| excerpt.words[at as usize].upos == "PROPN");
    let own = excerpt.mentions.iter().filter(|it| it.entity == pronoun.entity);
    let mut names = Vec::from_iter(own.map(Mention::span).filter(is_name));
    names.dedup_by(|inner, outer| inner.start < outer.end);
    let title = titles[rng.random_range(0..titles.len())];
    let surname = names.first().map(|name| excerpt.words[name.end as usize - 1].form.clone());
    for span in names.into_iter().rev() {
        replace(excerpt, span, &[title, surname.as_deref().unwrap_or_default()]);
    }
}

/// Calls the first recurring name by `term`, as a contract does: *Acme (the "Seller")*, and from then
/// on *Seller*. Some excerpts lack the definition, as a single clause of a contract does.
fn use_defined_term(excerpt: &mut Document, term: &str, rng: &mut Rng) {
    let head = |mention: &Mention| &excerpt.words[mention.head as usize];
    let is_name = |it: &&Mention| {
        head(it).xpos == "NNP"
            && head(it).deprel != "compound"
            && excerpt.words[it.end as usize - 1].xpos != "POS"
    };
    let is_impersonal = |entity| {
        !excerpt.mentions.iter().any(|it| it.entity == entity && neutral(head(it)).is_some())
    };
    let recurs = |first: &&Mention| {
        excerpt.mentions.iter().any(|it| it.entity == first.entity && it.start > first.end)
    };
    let mut names = excerpt.mentions.iter().filter(is_name);
    let Some(first) = names.by_ref().filter(recurs).find(|it| is_impersonal(it.entity)).cloned()
    else {
        return;
    };
    let mut later = Vec::from_iter(
        names.filter(|it| it.entity == first.entity && it.start > first.end).map(Mention::span),
    );
    later.dedup_by(|inner, outer| inner.start < outer.end);
    if first.end == excerpt.sentences[excerpt.sentence_of(first.head)].words.end {
        return;
    }

    let article = if rng.random_bool(0.4) { &["the"][..] } else { &[] };
    for span in later.into_iter().rev() {
        replace(excerpt, span, &[article, &[term]].concat());
    }
    if rng.random_bool(0.3) {
        return replace(excerpt, first.span(), &[article, &[term]].concat());
    }
    let [open, close] = if rng.random() { ["“", "”"] } else { ["\"", "\""] };
    let definition = [&["("], article, &[open, term, close, ")"]].concat();
    replace(excerpt, first.end..first.end, &definition);
    let at = first.end + definition.len() as u32 - 3;
    let place = excerpt.mentions.partition_point(|it| it.start < at);
    excerpt.mentions.insert(place, Mention { start: at, end: at + 1, head: at, ..first });
}

/// Puts new words in the place of some, within one sentence. A mention of just those words now has the
/// new ones, and the mentions inside it are dropped.
pub(super) fn replace(excerpt: &mut Document, old: Range<u32>, forms: &[&str]) {
    let end = old.start + forms.len() as u32;
    let moved = |at: u32, inside: u32| match at {
        _ if at >= old.end => at - old.end + end,
        _ if at >= old.start => inside,
        _ => at,
    };
    let moved_span =
        |span: Range<u32>| moved(span.start, old.start)..moved(span.end - 1, end - 1) + 1;
    excerpt.mentions.retain(|it| it.span() == old || it.start < old.start || it.end > old.end);
    for mention in &mut excerpt.mentions {
        let span = moved_span(mention.span());
        (mention.start, mention.end, mention.head) =
            (span.start, span.end, moved(mention.head, end - 1));
    }
    excerpt.sentences.iter_mut().for_each(|it| it.words = moved_span(it.words.clone()));
    excerpt.words.iter_mut().for_each(|it| it.parent = it.parent.map(|at| moved(at, end - 1)));
    let words = forms.iter().map(|&form| Word::new(form));
    excerpt.words.splice(old.start as usize..old.end as usize, words);
}

/// The form of *they* that stands for a form of *he* or *she*.
fn neutral(word: &Word) -> Option<&'static str> {
    Some(match (word.form.to_lowercase().as_str(), word.xpos == "PRP$") {
        ("he" | "she", _) => "they",
        ("his" | "her", true) => "their",
        ("him" | "her", false) => "them",
        ("his" | "hers", false) => "theirs",
        ("himself" | "herself", _) => "themselves",
        _ => return None,
    })
}

/// Calls the first *he* or *she* of an excerpt *they* throughout, and makes the verbs agree.
fn use_singular_they(excerpt: &mut Document) {
    let Document { words, mentions, .. } = excerpt;
    let first = mentions.iter().find(|it| neutral(&words[it.head as usize]).is_some());
    let Some(entity) = first.map(|it| it.entity) else { return };
    for head in mentions.iter().filter(|it| it.entity == entity).map(|it| it.head as usize) {
        let Some(form) = neutral(&words[head]) else { continue };
        let is_capital = words[head].form.starts_with(char::is_uppercase);
        words[head].form = if is_capital { form.replacen('t', "T", 1).into() } else { form.into() };
        let Some(predicate) = words[head].parent.filter(|_| form == "they") else { continue };
        let is_of_clause =
            |&at: &usize| at == predicate as usize || words[at].parent == Some(predicate);
        let mut clause = (head..words.len()).take(8).filter(is_of_clause);
        if let Some(verb) = clause.find(|&at| words[at].xpos == "VBZ" || words[at].form == "was") {
            words[verb].form = match (words[verb].form.as_str(), words[verb].lemma.as_str()) {
                ("was", _) => "were".into(),
                (_, "be") => "are".into(),
                (_, lemma) => lemma.into(),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use corefgym_common::seeded;

    use super::*;

    /// *Ada Lee saw Acme . She left Acme .*, with its two entities.
    fn excerpt() -> Document {
        let word = |form: &str| {
            let is_name = form.starts_with(['A', 'L']);
            let (upos, xpos) = if is_name { ("PROPN", "NNP") } else { ("X", "XX") };
            Word { upos: upos.into(), xpos: xpos.into(), ..Word::new(form) }
        };
        let mention = |(span, entity): (Range<u32>, u32)| Mention {
            entity,
            ..Mention::new(span.clone(), span.start)
        };
        Document {
            words: "Ada Lee saw Acme . She left Acme .".split(' ').map(word).collect(),
            sentences: vec![Sentence::new(0..5), Sentence::new(5..9)],
            mentions: [(0..2, 0), (3..4, 1), (5..6, 0), (7..8, 1)].map(mention).into(),
            ..Document::default()
        }
    }

    fn phrases(excerpt: &Document, entity: u32) -> Vec<&str> {
        assert_eq!(excerpt.sentences[0].words.end, excerpt.sentences[1].words.start);
        assert_eq!(excerpt.sentences[1].words.end as usize, excerpt.words.len());
        let own = excerpt.mentions.iter().filter(|it| it.entity == entity);
        own.map(|it| excerpt.words[it.head as usize].form.as_str()).collect()
    }

    #[test]
    fn rewording_keeps_each_mention_on_its_entity() {
        let mut defined = 0;
        for seed in 0..20 {
            let (mut excerpt, mut rng) = (excerpt(), seeded(seed, 0));
            use_defined_term(&mut excerpt, "Buyer", &mut rng);
            use_title(&mut excerpt, &mut rng);
            assert_eq!(phrases(&excerpt, 0), ["Lee", "She"]);
            let company = phrases(&excerpt, 1);
            assert!(company.ends_with(&["Buyer", "Buyer"]), "{company:?}");
            defined += usize::from(company[0] == "Acme");
        }
        assert!(0 < defined && defined < 20);
    }
}
