//! The spellings by which a name, a date or an amount may come up again.
//!
//! Each mention has a canonical spelling and a list of spellings that may stand for it. Two
//! mentions are aliases if one's canonical spelling is in the other's list, so *Smith* is an alias
//! of both *Ann Smith* and *Bob Smith*, and they are not aliases of each other.

use super::ids::Interner;
use super::meaning::is_month;
use super::phrase::{Phrase, spell};
use super::tokens::Token;
use super::vocabulary::{is_company_suffix, is_title, joins_name, month, number, scale};
use super::{Ids, SemanticType};
use crate::lexicon::name_senses;

/// The canonical spellings, and all that may stand for the phrase. The functions below give the
/// latter, with the canonical one first.
pub(super) fn spellings(phrase: &Phrase, kind: SemanticType, strings: &mut Interner) -> (Ids, Ids) {
    let spellings = match kind {
        _ if phrase.conjunction && phrase.name.len() < phrase.words.len() - 1 => Vec::new(),
        SemanticType::Date if phrase.name.is_empty() || phrase.words.iter().any(is_month) => {
            of_date(phrase)
        }
        SemanticType::Money | SemanticType::Percent | SemanticType::Number => {
            Vec::from_iter(of_amount(phrase))
        }
        _ if phrase.head.upos == "NOUN" && phrase.head.is_acronym() => {
            vec![phrase.head.word.replace('.', "")]
        }
        _ => of_name(phrase, kind),
    };
    // WordNet knows that *America* is *the United States*; its people are too often namesakes.
    let known = kind != SemanticType::Person && !spellings.is_empty();
    let sense = name_senses(&spell(phrase.name)).next().filter(|_| known);
    let sense = sense.map(|sense| strings.id(&format!("#synset {}", u32::from(sense))));
    let ids: Ids = spellings.iter().map(|spelling| strings.id(spelling)).chain(sense).collect();
    (ids.as_slice().first().copied().into_iter().chain(sense).collect(), ids)
}

fn of_date(phrase: &Phrase) -> Vec<String> {
    let numbers = || phrase.words.iter().filter_map(|token| number(&token.word));
    let year = numbers().find(|&year| year >= 1000.0);
    let day = numbers().find(|&day| day <= 31.0);
    let month = phrase.words.iter().find(|token| is_month(token)).and_then(|it| month(&it.word));
    match (year, month, day) {
        (Some(y), Some(m), Some(d)) => vec![format!("#{y}-{m}-{d}"), format!("#-{m}-{d}")],
        (None, Some(m), Some(d)) => vec![format!("#-{m}-{d}")],
        (Some(y), Some(m), None) => vec![format!("#{y}-{m}-")],
        (Some(y), None, None) if phrase.head.upos == "NUM" => vec![format!("#{y}--")],
        (None, Some(m), None) => vec![format!("#-{m}-")],
        _ => Vec::new(),
    }
}

/// *$2 million* and *two million dollars* are both `#2000000 dollar`.
fn of_amount(phrase: &Phrase) -> Option<String> {
    let (mut total, mut group) = (0.0, 0.0_f64);
    let mut unit = "";
    for token in phrase.words {
        match (number(&token.word), scale(&token.word)) {
            (Some(value), _) => group += value,
            (_, Some(100.0)) => group = group.max(1.0) * 100.0,
            (_, Some(factor)) => (total, group) = (total + group.max(1.0) * factor, 0.0),
            _ if std::ptr::eq(token, phrase.head) => unit = &token.lemma,
            _ if token.is_content() && token.upos != "ADV" => return None,
            _ => {}
        }
    }
    let unit = match unit {
        "$" | "buck" => "dollar",
        "£" => "pound",
        "€" => "euro",
        "¥" => "yen",
        "%" => "percent",
        other => other,
    };
    // A bare *one* is nearly always a pronoun.
    (total + group != 1.0 || !unit.is_empty()).then(|| format!("#{} {unit}", total + group))
}

fn initials<'a>(words: impl Iterator<Item = &'a Token<'a>>) -> Option<String> {
    let letters: String = (words.filter(|token| token.is_content() && !joins_name(&token.word)))
        .filter_map(|token| token.word.chars().next())
        .collect();
    (letters.chars().count() > 1).then_some(letters)
}

fn of_name(phrase: &Phrase, kind: SemanticType) -> Vec<String> {
    let person = kind == SemanticType::Person;
    let titles = phrase.name.iter().take_while(|token| person && is_title(&token.word)).count();
    let words = &phrase.name[titles.min(phrase.name.len().saturating_sub(1))..];
    let core = || words.iter().filter(|token| !is_company_suffix(&token.word));
    let (Some(first), Some(last)) = (core().next(), core().next_back()) else { return Vec::new() };
    let mut spellings = vec![spell(core()).replace('.', "")];
    let flat = std::ptr::eq(phrase.head, &phrase.name[0])
        && phrase.name[1..].iter().all(|token| token.relation == "flat");
    if person || flat && kind == SemanticType::Unknown {
        spellings.extend([last.word.clone(), first.word.clone(), spell([first, last])]);
    } else {
        spellings.extend(initials(core()));
        spellings.extend(initials(words.iter()));
    }

    spellings
}
