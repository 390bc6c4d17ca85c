//! Short and varied copies of training documents.
//!
//! A corpus has long, edited documents, and people also bring single sentences and text in one
//! case. An *excerpt* has its document's id and a part number, which keeps the two in one fold.

mod genders;
mod variations;

use std::ops::Range;

use corefgym_common::Rng;
use corefgym_corpus::{Document, Mention, Sentence, Word};
use hashbrown::{HashMap, HashSet};
use rand::RngExt;

pub use genders::{GenderSwap, Occupations};

/// The most sentences in an excerpt.
const LONGEST: f32 = 24.0;

/// For each document, the index of the document that it is an excerpt of, or else its own.
pub fn sources(documents: &[&Document]) -> Vec<usize> {
    let whole = documents.iter().enumerate().filter(|(_, it)| it.part.is_none());
    let by_id: HashMap<&str, usize> = whole.map(|(at, it)| (it.id.as_str(), at)).collect();
    let source = |it: &Document| it.part.and(by_id.get(it.id.as_str()).copied());
    documents.iter().enumerate().map(|(at, it)| source(it).unwrap_or(at)).collect()
}

/// Cuts an annotated, parsed document into excerpts of 1 to 24 sentences, most of them short.
///
/// Only those that can be read alone are kept: each *he*, *she*, *it* and *they* has its referent
/// inside. Some are recased or reworded, so parse them again afterwards.
/// None has addressees, since raw text does not either.
pub fn excerpts(document: &Document, rng: &mut Rng) -> Vec<Document> {
    let (mut excerpts, mut start, roles) = (Vec::new(), 0, variations::roles(document));
    while start < document.sentences.len() {
        let length = LONGEST.powf(rng.random::<f32>().powf(1.5)).round() as usize;
        let sentences = start..document.sentences.len().min(start + length);
        let mut excerpt = cut(document, sentences.clone());
        if !stands_alone(&excerpt) {
            start += 1;
            continue;
        }
        start = sentences.end;
        variations::vary(&mut excerpt, &roles, rng);
        excerpts.push(Document { part: Some(sentences.start as u32), ..excerpt });
    }
    excerpts.retain(|excerpt| excerpt.mentions.len() > 1);
    excerpts
}

fn cut(document: &Document, sentences: Range<usize>) -> Document {
    let sentences = &document.sentences[sentences];
    let (start, end) = (sentences[0].words.start, sentences[sentences.len() - 1].words.end);
    let word = |it: &Word| Word {
        parent: it.parent.map(|parent| parent - start),
        deps: Default::default(),
        ..it.clone()
    };
    let sentence = |it: &Sentence| Sentence {
        paragraph: it.paragraph - sentences[0].paragraph,
        speaker: it.speaker.clone(),
        ..Sentence::new(it.words.start - start..it.words.end - start)
    };
    let is_inside = |it: &&Mention| start <= it.start && it.start < it.end && it.end <= end;
    let mention = |it: &Mention| Mention {
        entity: it.entity,
        entity_type: it.entity_type.clone(),
        ..Mention::new(it.start - start..it.end - start, it.head - start)
    };
    let mut mentions: Vec<_> = document.mentions.iter().filter(is_inside).map(mention).collect();
    // A corpus that marks no singletons would not mark those that the cut has made.
    if !marks_singletons(&[document]) {
        let sizes = entity_sizes(&mentions);
        mentions.retain(|it| sizes[&it.entity] > 1 || is_third_person(document, it.head + start));
    }
    Document {
        id: document.id.clone(),
        words: document.words[start as usize..end as usize].iter().map(word).collect(),
        sentences: sentences.iter().map(sentence).collect(),
        mentions,
        ..Document::default()
    }
}

fn entity_sizes(mentions: &[Mention]) -> HashMap<u32, usize> {
    let mut sizes = HashMap::new();
    mentions.iter().for_each(|it| *sizes.entry(it.entity).or_default() += 1);
    sizes
}

/// Whether more than a tenth of the entities have one mention.
pub(crate) fn marks_singletons(documents: &[&Document]) -> bool {
    let sizes = documents.iter().flat_map(|it| entity_sizes(&it.mentions).into_values());
    let sizes: Vec<_> = sizes.collect();
    10 * sizes.iter().filter(|&&size| size == 1).count() > sizes.len()
}

fn is_third_person(document: &Document, word: u32) -> bool {
    let forms = "he him his she her hers it its they them their theirs";
    forms.split(' ').any(|form| document.words[word as usize].form.eq_ignore_ascii_case(form))
}

fn stands_alone(excerpt: &Document) -> bool {
    let is_pronoun = |it: &&Mention| is_third_person(excerpt, it.head);
    let introduced: HashSet<u32> =
        excerpt.mentions.iter().filter(|it| !is_pronoun(it)).map(|it| it.entity).collect();
    excerpt.mentions.iter().filter(is_pronoun).all(|it| introduced.contains(&it.entity))
}
