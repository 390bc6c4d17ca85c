//! Counterfactual copies of documents, which keep a model from guessing gender by occupation.

use std::collections::BTreeSet;

use corefgym_common::Rng;
use corefgym_corpus::{Document, Sentence, Word};
use corefgym_features::Gender;
use corefgym_features::lexicon::{first_name_gender, noun_senses};
use hashbrown::{HashMap, HashSet};
use rand::seq::IndexedRandom;

use super::variations::replace;
use crate::names::is_person_noun;

const COUNTERPARTS: &str = "he/she himself/herself man/woman men/women boy/girl boys/girls \
    father/mother fathers/mothers dad/mom daddy/mommy son/daughter sons/daughters brother/sister \
    brothers/sisters husband/wife husbands/wives uncle/aunt nephew/niece boyfriend/girlfriend \
    grandfather/grandmother grandpa/grandma grandson/granddaughter king/queen prince/princess \
    emperor/empress gentleman/lady gentlemen/ladies guy/gal sir/madam mr./mrs. mr/mrs mr./ms. mr/ms \
    male/female actor/actress spokesman/spokeswoman chairman/chairwoman";

/// The first names of a corpus's people, to draw new ones from.
#[derive(Clone, Debug)]
pub struct GenderSwap {
    /// The masculine ones, and the feminine ones.
    names: [Vec<String>; 2],
}

impl GenderSwap {
    /// Collects the names of documents that have entity types, as GUM's do.
    pub fn new(documents: &[Document]) -> Self {
        let mut names = [Vec::new(), Vec::new()];
        for (word, is_feminine) in documents.iter().flat_map(first_names) {
            names[usize::from(is_feminine)].push(word.form.to_string());
        }
        for names in &mut names {
            names.sort_unstable();
            names.dedup();
        }
        Self { names }
    }

    /// A copy in which pronouns, first names and words such as *sister* have the other gender.
    /// Each word keeps its place, so the annotation stays true.
    pub fn apply(&self, document: &Document, rng: &mut Rng) -> Document {
        let mut renamed = HashMap::new();
        for (word, is_feminine) in first_names(document) {
            let others = &self.names[usize::from(!is_feminine)];
            renamed.entry(word.form.as_str()).or_insert_with(|| others.choose(rng));
        }
        let new_name = |name: &str| renamed.get(name).copied().flatten();
        let mut copy = document.clone();
        for word in &mut copy.words {
            if let Some(form) = new_name(&word.form).cloned().or_else(|| counterpart(word)) {
                word.form = form.into();
            }
        }
        for speaker in copy.sentences.iter_mut().flat_map(|it| &mut it.speaker) {
            *speaker = new_name(speaker).map_or(speaker.clone(), Into::into);
        }
        copy
    }
}

/// Nouns for occupations, to call people by whatever their gender.
#[derive(Clone, Debug)]
pub struct Occupations(Vec<String>);

impl Occupations {
    /// Collects those of some tagged documents.
    pub fn new<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Self {
        let kinds =
            ["worker", "professional", "expert", "creator", "businessperson", "administrator"];
        let kinds = kinds.map(|kind| noun_senses(kind).take(2).collect::<Vec<_>>()).concat();
        let is_occupation = |noun: &str| {
            let is_gendered =
                ["man", "ess", "boy", "girl", "maid", "wife"].iter().any(|it| noun.ends_with(it));
            let mut ancestors = noun_senses(noun).take(1).flat_map(|sense| sense.ancestors());
            !is_gendered && is_person_noun(noun) && ancestors.any(|it| kinds.contains(&it))
        };
        let nouns = documents.into_iter().flat_map(|it| &it.words).filter(|it| it.upos == "NOUN");
        let nouns = BTreeSet::from_iter(nouns.map(|it| it.lemma.as_str()));
        Self(nouns.into_iter().filter(|it| is_occupation(it)).map(Into::into).collect())
    }

    /// A copy in which each named person is *the nurse*, *the plumber* or the like, at random. It is
    /// `None` if nobody is named.
    pub fn apply(&self, document: &Document, rng: &mut Rng) -> Option<Document> {
        let is_name = |word: &Word| word.upos == "PROPN";
        let (mut of_entity, mut of_word) = (HashMap::new(), HashMap::new());
        for mention in document.mentions.iter().filter(|it| it.entity_type == "person") {
            let words = &document.words[mention.head as usize..mention.end as usize];
            for word in words.iter().take_while(|it| is_name(it)) {
                let noun = *of_entity.entry(mention.entity).or_insert(self.0.choose(rng)?);
                of_word.entry(&word.form).or_insert(noun);
            }
        }
        // From the end, so that the words still to be replaced keep their places.
        let mut copy = document.clone();
        for Sentence { words, .. } in document.sentences.iter().rev() {
            let mut end = words.end;
            let sentence = &document.words[words.start as usize..words.end as usize];
            for run in sentence.chunk_by(|a, b| is_name(a) && is_name(b)).rev() {
                let start = end - run.len() as u32;
                if let Some(noun) = run.iter().find_map(|it| of_word.get(&it.form)) {
                    replace(
                        &mut copy,
                        start..end,
                        &[if start == words.start { "The" } else { "the" }, noun],
                    );
                }
                end = start;
            }
        }
        (!of_word.is_empty()).then_some(copy)
    }
}

/// The first names that head a mention of a person, and whether each is feminine.
fn first_names(document: &Document) -> impl Iterator<Item = (&Word, bool)> {
    let people = document.mentions.iter().filter(|it| it.entity_type == "person");
    let heads: HashSet<u32> = people.map(|it| it.head).collect();
    (0..).zip(&document.words).filter_map(move |(at, word)| {
        let follows_title = word.deprel == "flat"
            && word.parent.is_some_and(|it| {
                it + 1 == at
                    && heads.contains(&it)
                    && counterpart(&document.words[it as usize]).is_some()
            });
        let is_name = word.upos == "PROPN" && (heads.contains(&at) || follows_title);
        let gender = first_name_gender(&word.form.to_lowercase())
            .filter(|&it| is_name && it != Gender::Either)?;
        counterpart(word).is_none().then_some((word, gender == Gender::Feminine))
    })
}

fn counterpart(word: &Word) -> Option<String> {
    let form = word.form.to_lowercase();
    let other = match (form.as_str(), word.xpos == "PRP$") {
        ("her", true) | ("hers", _) => "his",
        ("her", false) => "him",
        ("his", false) => "hers",
        ("his" | "him", _) => "her",
        _ => COUNTERPARTS
            .split(' ')
            .filter_map(|pair| pair.split_once('/'))
            .find_map(|(a, b)| if form == a { Some(b) } else { (form == b).then_some(a) })?,
    };
    let is_capital = word.form.starts_with(char::is_uppercase);
    Some(if is_capital { other[..1].to_uppercase() + &other[1..] } else { other.into() })
}

#[cfg(test)]
mod tests {
    use corefgym_common::seeded;
    use corefgym_corpus::Mention;

    use super::*;

    #[test]
    fn genders_change_together_and_names_become_occupations() {
        let word = |(at, form): (usize, &str)| Word {
            upos: if [0, 2].contains(&at) { "PROPN" } else { "X" }.into(),
            xpos: if at == 4 { "PRP$" } else { "X" }.into(),
            ..Word::new(form)
        };
        let person = |at| Mention { entity_type: "person".into(), ..Mention::new(at..at + 1, at) };
        let document = Document {
            words: "Mary saw Peter with her brother . He thanked her"
                .split(' ')
                .enumerate()
                .map(word)
                .collect(),
            sentences: vec![Sentence::new(0..10)],
            mentions: vec![person(0), person(2)],
            ..Document::default()
        };
        let copy =
            GenderSwap::new(std::slice::from_ref(&document)).apply(&document, &mut seeded(0, 0));
        let forms = Vec::from_iter(copy.words.iter().map(|it| it.form.as_str()));
        assert_eq!(forms.join(" "), "Peter saw Mary with his sister . She thanked him");

        let copy = Occupations(vec!["nurse".into()]).apply(&document, &mut seeded(0, 0)).unwrap();
        let forms = Vec::from_iter(copy.words.iter().map(|it| it.form.as_str()));
        assert_eq!(forms[..6].join(" "), "The nurse saw the nurse with");
        assert_eq!(Vec::from_iter(copy.mentions.iter().map(|it| it.head)), [1, 4]);
    }
}
