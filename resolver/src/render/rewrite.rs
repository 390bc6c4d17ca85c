//! The text with its pronouns replaced by what they refer to.

use std::collections::BTreeMap;
use std::ops::Range;

use corefgym_corpus::{Document, Word};
use corefgym_syntax::{ParsedText, Parser};

use super::phrase::Phrase;
use crate::Resolution;

/// Why a text could not be rewritten with given clusters.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RewriteError {
    /// A mention is out of bounds, splits a character or holds no word.
    #[error("bytes {0:?} are not words of the text")]
    Span(Range<usize>),
    /// The text could not be parsed.
    #[error(transparent)]
    Syntax(#[from] corefgym_syntax::Error),
}

/// [Replaces pronouns](Resolution::to_rewritten) by clusters of your own, given as byte ranges.
///
/// ```
/// let rewritten = corefgym_resolver::rewrite("Ada lost her key.", &[vec![0..3, 9..12]])?;
/// assert_eq!(rewritten, "Ada lost Ada's key.");
/// # Ok::<(), corefgym_resolver::RewriteError>(())
/// ```
pub fn rewrite(text: &str, clusters: &[Vec<Range<usize>>]) -> Result<String, RewriteError> {
    let ParsedText { document, offsets } = Parser::english().parse(&text.into())?;
    let words_of = |bytes: &Range<usize>| {
        let start = offsets.partition_point(|word| word.end <= bytes.start) as u32;
        let end = offsets.partition_point(|word| word.start < bytes.end) as u32;
        let is_sound = start < end && text.get(bytes.clone()).is_some_and(|it| !it.is_empty());
        if is_sound { Ok(start..end) } else { Err(RewriteError::Span(bytes.clone())) }
    };
    let clusters: Result<Vec<_>, _> =
        clusters.iter().map(|cluster| cluster.iter().map(words_of).collect()).collect();
    Ok(Rewriter::new(text, &document, &offsets, &clusters?).rewritten())
}

impl Resolution<'_> {
    /// The text with each third-person pronoun replaced by its entity's name or noun phrase, with
    /// the pronoun's capital and possessive. Reflexives, and every other byte, stay as they are.
    pub fn to_rewritten(&self) -> String {
        let clusters: Vec<Vec<_>> = (self.clusters.iter())
            .map(|spans| spans.iter().map(|it| self.document.mentions[it.mention].span()).collect())
            .collect();
        Rewriter::new(self.text, &self.document, &self.offsets, &clusters).rewritten()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Plain,
    Possessive,
    PluralPossessive,
}

impl Case {
    /// The case of a pronoun that a noun phrase can replace without a change to its verb.
    fn of(word: &Word) -> Option<Self> {
        match word.form.to_lowercase().as_str() {
            "it" if word.form == "IT" && word.upos != "PRON" => None,
            "her" if word.xpos == "PRP$" => Some(Self::Possessive),
            "he" | "him" | "she" | "her" | "it" | "they" | "them" => Some(Self::Plain),
            "his" | "hers" | "its" => Some(Self::Possessive),
            "their" | "theirs" => Some(Self::PluralPossessive),
            _ => None,
        }
    }
}

struct Rewriter<'a> {
    text: &'a str,
    document: &'a Document,
    offsets: &'a [Range<usize>],
    phrases: Vec<Phrase>,
    /// For each word to replace, its case and the index of its phrase.
    pronouns: BTreeMap<u32, (Case, usize)>,
    apostrophe: char,
}

impl<'a> Rewriter<'a> {
    fn new(
        text: &'a str,
        document: &'a Document,
        offsets: &'a [Range<usize>],
        clusters: &[Vec<Range<u32>>],
    ) -> Self {
        let (mut phrases, mut pronouns) = (Vec::new(), BTreeMap::new());
        for cluster in clusters {
            let Some(phrase) = Phrase::choose(document, cluster) else { continue };
            for word in cluster.iter().filter(|words| words.len() == 1).map(|words| words.start) {
                let case = Case::of(&document.words[word as usize]);
                if let Some(case) = case.filter(|_| !phrase.words.contains(&word)) {
                    pronouns.entry(word).or_insert((case, phrases.len()));
                }
            }
            phrases.push(phrase);
        }
        let is_curly = text.matches('’').count() > text.matches('\'').count();
        let apostrophe = if is_curly { '’' } else { '\'' };
        Self { text, document, offsets, phrases, pronouns, apostrophe }
    }

    fn rewritten(&self) -> String {
        let (mut out, mut done) = (String::with_capacity(self.text.len()), 0);
        for (&word, &(case, phrase)) in &self.pronouns {
            let bytes = self.offsets[word as usize].clone();
            out += &self.text[done..bytes.start];
            out += &capitalised_like(&self.text[bytes.clone()], self.spell(case, phrase, true));
            done = bytes.end;
        }
        out + &self.text[done..]
    }

    /// A phrase on one line. Its own pronouns are replaced one level deep, since "his wife" and
    /// "her husband" could otherwise expand for ever.
    fn spell(&self, case: Case, phrase: usize, expands: bool) -> String {
        let (phrase, mut out) = (&self.phrases[phrase], String::new());
        for word in phrase.words.clone() {
            let (bytes, is_first) = (&self.offsets[word as usize], word == phrase.words.start);
            if !is_first && self.offsets[word as usize - 1].end < bytes.start {
                out.push(' ');
            }
            match self.pronouns.get(&word) {
                Some(&(case, inner)) if expands => out += &self.spell(case, inner, false),
                _ if is_first => out += &phrase.opening(self.document),
                _ => out += &self.text[bytes.clone()],
            }
        }
        if case != Case::Plain {
            let last = &self.document.words[phrase.words.end as usize - 1];
            let is_plural = case == Case::PluralPossessive || last.xpos.ends_with('S');
            let has_ending = is_plural && out.ends_with(['s', 'S']);
            out.push(self.apostrophe);
            out.extend((!has_ending).then_some('s'));
        }
        out
    }
}

fn capitalised_like(pronoun: &str, phrase: String) -> String {
    // As in "iPhone" and "eBay".
    let has_own_case = phrase.chars().nth(1).is_some_and(char::is_uppercase);
    if pronoun.chars().all(char::is_uppercase) {
        phrase.to_uppercase()
    } else if pronoun.starts_with(char::is_uppercase) && !has_own_case {
        let mut chars = phrase.chars();
        chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
    } else {
        phrase
    }
}
