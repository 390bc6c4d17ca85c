//! A phrase's senses, semantic type, gender, number and animacy.

use super::phrase::{Phrase, spell};
use super::tokens::Token;
use super::vocabulary::{
    self, is_company_suffix, is_currency, is_percent, is_title, month, noun_gender, noun_type,
};
use super::{Animacy, Gender, Ids, Number, Pronoun, SemanticType};
use crate::lexicon::{Synset, first_name_gender, name_senses, noun_senses};

pub(super) fn senses(phrase: &Phrase) -> Ids<Synset> {
    let head = phrase.head;
    if phrase.pronoun.is_some() || !matches!(head.upos, "NOUN" | "PROPN" | "VERB") {
        return Ids::default();
    }
    let of_name: Ids<Synset> = name_senses(&spell(phrase.name)).collect();
    if !of_name.is_empty() || is_personal_name(phrase) {
        return of_name;
    }
    let of_noun: Ids<Synset> = noun_senses(&head.lemma).collect();
    if of_noun.is_empty() { name_senses(&head.lemma).collect() } else { of_noun }
}

/// Whether the name has a title or a first name, or is a row of proper nouns with no structure
/// and no meaning: *Dr Okafor*, *Rose Hill*, *Chinua Achebe*.
fn is_personal_name(phrase: &Phrase) -> bool {
    let [first, rest @ ..] = phrase.name else { return false };
    let meanings = noun_senses(&first.word).len();
    let first_name = first_name_gender(&first.word).is_some();
    let Some(second) = rest.first() else { return first_name && meanings < 2 };
    let flat = second.relation == "flat" && second.upos == "PROPN";
    let titled = is_title(&first.word) && (flat || first.relation == "nmod");
    titled || flat && (first_name || meanings == 0)
}

fn type_of_sense(sense: Synset) -> SemanticType {
    match sense.class().name() {
        "person" => SemanticType::Person,
        "group" => SemanticType::Organization,
        "location" => SemanticType::Location,
        "time" => SemanticType::Date,
        "animal" => SemanticType::Animal,
        "artifact" | "body" | "food" | "object" | "plant" | "substance" => SemanticType::Object,
        "act" | "event" | "process" => SemanticType::Event,
        _ => SemanticType::Abstract,
    }
}

fn is_year(token: &Token) -> bool {
    token.word.len() == 4 && token.word.parse().is_ok_and(|year: u32| (1000..2200).contains(&year))
}

pub(super) fn is_month(token: &Token) -> bool {
    token.upos == "PROPN" && month(&token.word).is_some()
}

pub(super) fn semantic_type(phrase: &Phrase, sense: Option<Synset>) -> SemanticType {
    let head = phrase.head;

    let numeral = head.upos == "NUM" || vocabulary::number(&head.word).is_some();
    match phrase.pronoun {
        Some(Pronoun::I | Pronoun::We | Pronoun::You | Pronoun::He | Pronoun::She) => {
            SemanticType::Person
        }
        Some(Pronoun::There) => SemanticType::Location,
        Some(_) => SemanticType::Unknown,
        None if is_currency(&head.lemma) && head.counted => SemanticType::Money,
        None if is_percent(&head.lemma) => SemanticType::Percent,
        None if is_year(head) || numeral && phrase.words.iter().any(is_month) => SemanticType::Date,
        None if is_month(head) && phrase.dependents().all(|token| token.relation != "flat") => {
            SemanticType::Date
        }
        None if head.upos == "NUM" => SemanticType::Number,
        None if matches!(head.upos, "VERB" | "AUX") => SemanticType::Event,
        None if phrase.name.iter().any(|token| is_company_suffix(&token.word)) => {
            SemanticType::Organization
        }
        None => {
            let by_sense = sense.map(type_of_sense);
            // *Paris* and *Sunday* are first names too, but seldom meant so.
            let otherwise = matches!(by_sense, Some(SemanticType::Location | SemanticType::Date));
            if is_personal_name(phrase) && !otherwise {
                return SemanticType::Person;
            }
            let coordinated_pronoun =
                (head.upos == "PRON" && phrase.conjunction).then_some(SemanticType::Person);
            noun_type(&head.lemma)
                .or(by_sense)
                .or(coordinated_pronoun)
                .unwrap_or(SemanticType::Unknown)
        }
    }
}

pub(super) fn gender(phrase: &Phrase, kind: SemanticType) -> Gender {
    match (phrase.pronoun, kind) {
        (Some(Pronoun::He), _) => Gender::Masculine,
        (Some(Pronoun::She), _) => Gender::Feminine,
        (Some(Pronoun::It | Pronoun::This), _) => Gender::Neuter,
        (Some(_), SemanticType::Person) => Gender::Either,
        (None, SemanticType::Person) if phrase.conjunction => Gender::Either,
        (None, SemanticType::Person) => {
            let by_title = phrase.name.first().and_then(|title| noun_gender(&title.word));
            let given_name = phrase.name.iter().find(|token| !is_title(&token.word));
            let by_name = given_name.and_then(|name| first_name_gender(&name.word));
            by_title.or(noun_gender(&phrase.head.lemma)).or(by_name).unwrap_or(Gender::Either)
        }
        (_, SemanticType::Unknown | SemanticType::Animal | SemanticType::Number) => Gender::Unknown,
        _ => Gender::Neuter,
    }
}

pub(super) fn number(phrase: &Phrase, kind: SemanticType) -> Number {
    let head = phrase.head;
    // Without Penn tags, a noun that differs from its lemma is taken to be inflected.
    let plural = matches!(head.xpos, "NNS" | "NNPS")
        || head.word == "people"
        || head.upos == "NOUN" && !head.xpos.starts_with("NN") && head.word != head.lemma;
    match phrase.pronoun {
        Some(Pronoun::We | Pronoun::They | Pronoun::These) => Number::Plural,
        Some(Pronoun::You | Pronoun::There) => Number::Unknown,
        Some(_) => Number::Singular,
        None if phrase.conjunction => Number::Plural,
        None if kind == SemanticType::Date && !plural => Number::Singular,
        None if kind == SemanticType::Location && head.upos == "PROPN" => Number::Singular,
        None if plural => Number::Plural,
        None if kind == SemanticType::Organization => Number::Unknown,
        None if matches!(head.upos, "NOUN" | "PROPN" | "VERB") || head.word == "one" => {
            Number::Singular
        }
        None => Number::Unknown,
    }
}

pub(super) fn animacy(phrase: &Phrase, kind: SemanticType) -> Animacy {
    match (phrase.pronoun, kind) {
        (Some(Pronoun::It | Pronoun::This), _) => Animacy::Inanimate,
        (_, SemanticType::Person | SemanticType::Animal) => Animacy::Animate,
        (_, SemanticType::Organization | SemanticType::Number | SemanticType::Unknown) => {
            Animacy::Unknown
        }
        _ => Animacy::Inanimate,
    }
}
