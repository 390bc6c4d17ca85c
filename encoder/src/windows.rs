//! Turns a document's words into subword tokens, in overlapping windows that fit a transformer.

use std::ops::Range;

use corefgym_corpus::Document;
use hashbrown::HashMap;
use tokenizers::EncodeOptions;

use crate::Error;

/// A word keeps its first characters and tokens only, so that a URL cannot fill a window.
const LONGEST_WORD: usize = 64;
const WORD_TOKENS: usize = 12;

/// The most tokens in a window, and how many of them repeat the end of the one before.
const LONGEST_WINDOW: usize = 512;
const OVERLAP: usize = 48;

/// The tokens that a transformer reads at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// Their ids, with the special ones at both ends.
    pub tokens: Vec<u32>,
    /// Which of them make up each word. Every word is in one window, and the next may repeat its
    /// tokens as context.
    pub words: Vec<Range<usize>>,
}

pub(crate) struct Tokenizer {
    subwords: tokenizers::Tokenizer,
    /// The tokens that start and end every window.
    ends: [u32; 2],
    longest: usize,
}

impl Tokenizer {
    pub fn parse(json: &[u8], vocabulary: usize, longest: usize) -> tokenizers::Result<Self> {
        let subwords = tokenizers::from_bytes(json)?;
        let options = EncodeOptions::default().without_padding();
        let &[start, _, end] = subwords.encode("a", &options).wait()?[0].ids() else {
            return Err("it must put one special token at each end of a text".into());
        };
        if subwords.get_vocab(true).any(|(_, id)| id as usize >= vocabulary) {
            return Err("it has more tokens than the model".into());
        }
        Ok(Self { subwords, ends: [start, end], longest: longest.min(LONGEST_WINDOW) })
    }

    /// At least one token for some text, even if it is invisible.
    fn tokenize(&self, text: &str, has_space: bool) -> Result<Vec<u32>, Error> {
        let word = String::from_iter(
            has_space.then_some(' ').into_iter().chain(text.chars()).take(LONGEST_WORD),
        );
        let options =
            EncodeOptions::no_specials().with_encode_special_tokens(true).without_padding();
        let encoded = self.subwords.encode(word.as_str(), &options).wait();
        let encoded = encoded.map_err(|cause| Error::Word { word, cause })?;
        let tokens = Vec::from_iter(encoded[0].ids().iter().copied().take(WORD_TOKENS));
        Ok(if tokens.is_empty() { vec![self.ends[1]] } else { tokens })
    }

    /// Only the words, the sentence breaks and the speakers are read.
    pub fn windows(&self, document: &Document) -> Result<Vec<Window>, Error> {
        let (mut tokens, mut words, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        let mut push = |tokens: &mut Vec<u32>, text, has_space| {
            let start = tokens.len();
            if !known.contains_key(&(text, has_space)) {
                known.insert((text, has_space), self.tokenize(text, has_space)?);
            }
            tokens.extend(&known[&(text, has_space)]);
            Ok(start..tokens.len())
        };
        let (mut speaker, mut spacing) = (None, Spacing::default());
        for sentence in &document.sentences {
            let previous = std::mem::replace(&mut speaker, sentence.speaker.as_deref());
            if let Some(name) = speaker.filter(|_| speaker != previous) {
                push(&mut tokens, name, true)?;
                push(&mut tokens, ":", false)?;
            }
            for word in sentence.words.clone() {
                let form = document.words[word as usize].form.as_str();
                let is_first = word == sentence.words.start;
                words.push(push(&mut tokens, form, spacing.before(form, is_first))?);
            }
        }
        let starts_sentence = |word| {
            document.sentences.binary_search_by_key(&(word as u32), |it| it.words.start).is_ok()
        };
        let window = |own: Range<usize>| {
            let start = own.start.checked_sub(1).map_or(0, |before| words[before].end);
            let (start, end) = (start.saturating_sub(OVERLAP), words[own.end - 1].end);
            let place = |word: &Range<usize>| word.start - start + 1..word.end - start + 1;
            Window {
                tokens: [&self.ends[..1], &tokens[start..end], &self.ends[1..]].concat(),
                words: words[own].iter().map(place).collect(),
            }
        };
        let ends = Vec::from_iter(words.iter().map(|word| word.end));
        Ok(split(&ends, self.longest - OVERLAP - 2, starts_sentence).map(window).collect())
    }
}

/// Splits words, given where their tokens end, into runs of about equal length and at most `room`
/// tokens. A run ends between sentences if it can.
fn split(
    ends: &[usize],
    room: usize,
    starts_sentence: impl Fn(usize) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0_usize;
    std::iter::from_fn(move || {
        let done = start.checked_sub(1).map_or(0, |before| ends[before]);
        let left = ends[start..].last()? - done;
        let mut end = ends.len();
        if left > room {
            let even = left / left.div_ceil(room * 15 / 16);
            let words_within = |tokens| ends.partition_point(|&end| end <= done + tokens);
            let breaks = (words_within(even / 2).max(start + 1)..=words_within(room))
                .filter(|&word| starts_sentence(word));
            let nearest = breaks.min_by_key(|&word| (ends[word - 1] - done).abs_diff(even));
            end = nearest.unwrap_or(words_within(even).max(start + 1));
        }
        Some(std::mem::replace(&mut start, end)..end)
    })
}

/// Puts spaces back between words, as the encoder met them in pretraining. Corpora do not all keep
/// theirs.
#[derive(Default)]
struct Spacing {
    joins_next: bool,
    is_in_quotation: bool,
}

impl Spacing {
    fn before(&mut self, word: &str, starts_sentence: bool) -> bool {
        let is_opening_quote = word == "\"" && (starts_sentence || !self.is_in_quotation);
        if word == "\"" {
            self.is_in_quotation = is_opening_quote;
        }
        let is_clitic = word.starts_with(['\'', '’']) && word.chars().count() <= 3
            || ["n't", "n’t"].contains(&word);
        let joins_last = is_clitic
            || word == "\"" && !is_opening_quote
            || [",", ".", ";", ":", "!", "?", ")", "]", "”", "%", "-", "/"].contains(&word);
        let joins_next = is_opening_quote || ["(", "[", "“", "‘", "$", "-", "/"].contains(&word);
        let is_joined = std::mem::replace(&mut self.joins_next, joins_next) || joins_last;
        starts_sentence || !is_joined
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cover_the_words_fit_the_room_and_prefer_sentence_breaks() {
        let ends = Vec::from_iter((1..=1000).map(|word| 2 * word));
        for sentence in [7, 40, 5000] {
            let runs = Vec::from_iter(split(&ends, 300, |word| word % sentence == 0));
            assert!(runs.iter().cloned().flatten().eq(0..1000));
            assert!(runs.iter().all(|run| (40..=150).contains(&run.len())), "{runs:?}");
            assert!(sentence > 150 || runs.iter().all(|run| run.start % sentence == 0));
        }
        assert_eq!(split(&[], 300, |_| true).count(), 0);
    }

    #[test]
    fn spaces_return_to_where_a_writer_puts_them() {
        let (mut spacing, mut text) = (Spacing::default(), String::new());
        for word in "Ann 's ( well - known ) \" friend \" did n't pay $ 5 .".split(' ') {
            text += if spacing.before(word, text.is_empty()) { " " } else { "" };
            text += word;
        }
        assert_eq!(text, " Ann's (well-known) \"friend\" didn't pay $5.");
    }
}
