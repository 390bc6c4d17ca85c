//! Training documents, checked and turned into numbers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use corefgym_corpus::{Document, Sentence, Word};

use crate::easy_first::{Arc, in_order_ranks};
use crate::error::{Error, check_range};
use crate::lexeme::Lexeme;
use crate::tagset::{MAX_RELATIONS, MAX_TAG_VALUES, Relation, Tag};

/// Training on a sentence takes quadratic time.
const MAX_SENTENCE: usize = 2_000;
const MAX_UPOS: usize = 64;

/// A sentence with its gold annotation.
pub struct Example {
    pub words: Vec<Lexeme>,
    pub tags: Vec<usize>,
    pub arcs: Vec<Arc>,
    /// Each word's place in the tree's in-order walk.
    pub ranks: Vec<usize>,
}

pub struct Treebank {
    pub examples: Vec<Example>,
    pub tags: Vec<Tag>,
    pub relations: Vec<Relation>,
}

impl Treebank {
    pub fn new(documents: &[&Document]) -> Result<Self, Error> {
        let words = || documents.iter().flat_map(|document| &document.words);
        let attached = words().filter(|word| word.parent.is_some());
        let relations = numbered(attached.map(|word| &*word.deprel));
        if relations.is_empty() {
            return Err(Error::NoTrees);
        }
        check_range("relations", relations.len(), 1, MAX_RELATIONS)?;
        let upos = numbered(words().map(|word| &*word.upos)).len();
        check_range("UPOS tags", upos, 1, MAX_UPOS)?;
        let xpos = commonest(words().map(|word| &*word.xpos), MAX_TAG_VALUES - upos - 1);
        let tag_of =
            |word: &Word| (xpos.get(&*word.xpos).copied().unwrap_or(""), word.upos.clone());
        let tags = numbered(words().map(tag_of));

        let example = |document: &Document, sentence: &Sentence| {
            let start = sentence.words.start as usize;
            let words = &document.words[start..sentence.words.end as usize];
            if words.len() > MAX_SENTENCE {
                return Err("it has more than 2,000 words, the limit in training");
            }
            let arc = |word: &Word| {
                Some(((word.parent? as usize).wrapping_sub(start), relations[&*word.deprel]))
            };
            let arcs: Vec<Arc> = words.iter().map(arc).collect();
            Ok(Example {
                ranks: in_order_ranks(&arcs).ok_or("its heads do not form one tree")?,
                words: Lexeme::all(words.iter().map(|word| &*word.form)),
                tags: words.iter().map(|word| tags[&tag_of(word)]).collect(),
                arcs,
            })
        };
        let mut examples = Vec::new();
        for document in documents {
            for (number, sentence) in (1..).zip(&document.sentences) {
                examples.push(example(document, sentence).map_err(|problem| {
                    Error::BadSentence {
                        document: document
                            .origin
                            .as_ref()
                            .map_or(document.id.clone(), |it| it.to_string()),
                        sentence: sentence
                            .comment("sent_id")
                            .map_or(u32::to_string(&number), Into::into),
                        problem,
                    }
                })?);
            }
        }
        Ok(Self {
            examples,
            tags: tags
                .keys()
                .map(|(xpos, upos)| [xpos.to_string(), upos.to_string()].into())
                .collect(),
            relations: relations.keys().map(|name| name.to_string().into()).collect(),
        })
    }
}

/// The distinct values, numbered in order.
fn numbered<T: Ord>(values: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut distinct = BTreeSet::new();
    distinct.extend(values);
    distinct.into_iter().zip(0..).collect()
}

fn commonest<'a>(values: impl Iterator<Item = &'a str>, limit: usize) -> BTreeSet<&'a str> {
    let mut counts = BTreeMap::<_, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter().take(limit).map(|(value, _)| value).collect()
}
