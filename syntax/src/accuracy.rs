//! Scores against a treebank, as the CoNLL 2018 shared task defines them.

use corefgym_corpus::{Document, Word};
use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use crate::tagset::universal;
use crate::tokenizer::is_blank;
use crate::{Error, Parser};

/// F1 scores as fractions, punctuation included. With gold words they are accuracies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Accuracy {
    /// Words with the right characters.
    pub words: f64,
    /// Sentences with the right characters.
    pub sentences: f64,
    /// Universal tags.
    pub upos: f64,
    /// The treebank's own tags.
    pub xpos: f64,
    /// Lemmas. Any lemma is right where the treebank has none.
    pub lemmas: f64,
    /// Heads.
    pub uas: f64,
    /// Heads with their relations, subtypes aside.
    pub las: f64,
    /// Heads with their relations and subtypes.
    pub las_subtypes: f64,
}

impl Accuracy {
    /// Scores `parser` given the words and sentences of `gold`.
    pub fn from_gold_words(parser: &Parser, gold: &[Document]) -> Self {
        let parse = |gold: &Document| {
            let mut parsed = gold.clone();
            parser.annotate(&mut parsed);
            parsed
        };
        Self::compare(gold, &gold.par_iter().map(parse).collect::<Vec<_>>())
    }

    /// Scores `parser` given only each document's text, with a blank line between paragraphs.
    ///
    /// # Errors
    /// As [`Parser::parse_text`].
    pub fn from_raw_text(parser: &Parser, gold: &[Document]) -> Result<Self, Error> {
        let parse = |gold: &Document| {
            let paragraphs = gold.sentences.chunk_by(|a, b| a.paragraph == b.paragraph);
            let texts =
                paragraphs.map(|it| gold.text(it[0].words.start..it[it.len() - 1].words.end));
            Ok(parser.parse_text(&texts.collect::<Vec<_>>().join("\n\n"))?.document)
        };
        Ok(Self::compare(gold, &gold.par_iter().map(parse).collect::<Result<Vec<_>, Error>>()?))
    }

    fn compare(gold: &[Document], parsed: &[Document]) -> Self {
        let mut right = Self::default();
        let (mut words, mut sentences) = (0, 0);
        for (gold, parsed) in gold.iter().zip(parsed) {
            let (gold_places, parsed_places) = (places(gold), places(parsed));
            let counterparts: HashMap<_, _> = gold_places.iter().zip(&gold.words).collect();
            for (word, place) in parsed.words.iter().zip(&parsed_places) {
                if let Some(truth) = counterparts.get(place) {
                    let head = word.parent.map(|head| parsed_places[head as usize]);
                    right.count(
                        word,
                        truth,
                        head == truth.parent.map(|head| gold_places[head as usize]),
                    );
                }
            }
            let extents = |document: &Document, places: &[Place]| -> HashSet<_> {
                let ranges =
                    document.sentences.iter().map(|it| &it.words).filter(|it| !it.is_empty());
                ranges
                    .map(|it| (places[it.start as usize].0, places[it.end as usize - 1].1))
                    .collect()
            };
            right.sentences +=
                (&extents(gold, &gold_places) & &extents(parsed, &parsed_places)).len() as f64;
            words += gold.words.len() + parsed.words.len();
            sentences += gold.sentences.len() + parsed.sentences.len();
        }
        let f1 = |right: f64, both_sides: usize| 2.0 * right / both_sides.max(1) as f64;
        Self {
            words: f1(right.words, words),
            sentences: f1(right.sentences, sentences),
            upos: f1(right.upos, words),
            xpos: f1(right.xpos, words),
            lemmas: f1(right.lemmas, words),
            uas: f1(right.uas, words),
            las: f1(right.las, words),
            las_subtypes: f1(right.las_subtypes, words),
        }
    }

    fn count(&mut self, word: &Word, truth: &Word, attached: bool) {
        self.words += 1.0;
        self.upos += f64::from(word.upos == truth.upos);
        self.xpos += f64::from(word.xpos == truth.xpos);
        self.lemmas += f64::from(word.lemma == truth.lemma || truth.lemma.is_empty());
        self.uas += f64::from(attached);
        self.las += f64::from(attached && universal(&word.deprel) == universal(&truth.deprel));
        self.las_subtypes += f64::from(attached && word.deprel == truth.deprel);
    }
}

/// A word's start and end among the visible characters of the text. The words of a token that they
/// do not spell, as "de el" does not spell "del", share its extent and are numbered from 1.
type Place = (usize, usize, usize);

fn places(document: &Document) -> Vec<Place> {
    let width = |word: &Word| word.form.chars().filter(|&c| !is_blank(c)).count();
    let mut tokens = document.multiword_tokens.iter().peekable();
    let (mut places, mut start) = (Vec::new(), 0);
    while let Some(word) = document.words.get(places.len()) {
        let spelled = |words: &std::ops::Range<u32>| -> usize {
            words.clone().map(|at| width(&document.words[at as usize])).sum()
        };
        let token = tokens.next_if(|token| token.words.start as usize == places.len());
        let fused = token.filter(|token| spelled(&token.words) != width(&token.token));
        let end = start + width(fused.map_or(word, |token| &token.token));
        let numbers = fused.map_or(0..=0, |token| 1..=token.words.len());
        places.extend(numbers.map(|number| (start, end, number)));
        start = end;
    }
    places
}
