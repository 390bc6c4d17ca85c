//! Raw text to a document with paragraphs, sentences and words.

use std::ops::Range;

use corefgym_corpus::{Document, Limit, MultiwordToken, Sentence, Word};
use rayon::prelude::*;

use crate::Error;
use crate::lexeme::Lexeme;
use crate::splitter::Splitter;
use crate::tokenizer::{Gap, Span, continues, is_abbreviation, tokenize};

/// A document made from raw text, and where its words are in that text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParsedText {
    /// The words, sentences and trees. Its `id` is empty.
    pub document: Document,
    /// For each word, the bytes of the text that it was read from.
    pub offsets: Vec<Range<usize>>,
}

/// The error for a text that passes a limit at some byte.
pub fn too_long(text: &str, limit: Limit, at: usize) -> Error {
    Error::TooLong { line: text.as_bytes()[..at].split(|&byte| byte == b'\n').count(), limit }
}

pub fn check_bytes(text: &str) -> Result<(), Error> {
    let limit = Limit::TextBytes;
    if text.len() > limit.most() { Err(too_long(text, limit, limit.most())) } else { Ok(()) }
}

/// The words and sentences of `text`, as yet without annotation. The error is the byte at which it
/// has too many words.
pub fn segment(text: &str, splitter: &Splitter) -> Result<ParsedText, usize> {
    let spans = tokenize(text, Limit::DocumentWords.most())?;
    let paragraphs: Vec<&[Span]> = spans.chunk_by(|_, next| next.gap != Gap::Paragraph).collect();
    let split = |spans: &&[Span]| {
        let form = |at: usize| &text[spans[at].bytes.clone()];
        let may_start = |at: usize| {
            let run_on = || {
                form(at - 1).ends_with(['.', '!', '?']) && form(at).starts_with(char::is_uppercase)
            };
            let apart = spans[at].gap == Gap::Space || spans[at].gap == Gap::Nothing && run_on();
            apart && !continues(form(at - 1), form(at))
        };
        splitter.starts(&Lexeme::all((0..spans.len()).map(form)), may_start)
    };
    let starts: Vec<Vec<usize>> = paragraphs.par_iter().map(split).collect();

    let mut parsed = ParsedText::default();
    parsed.document.words.reserve(spans.len() + spans.len() / 64);
    for (paragraph, (spans, starts)) in (0..).zip(paragraphs.into_iter().zip(starts)) {
        let ends = starts.iter().skip(1).copied().chain([spans.len()]);
        for (&start, end) in starts.iter().zip(ends) {
            let first = parsed.offsets.len() as u32;
            parsed.push_sentence(text, &spans[start..end]);
            let words = first..parsed.offsets.len() as u32;
            parsed.document.sentences.push(Sentence { paragraph, ..Sentence::new(words) });
        }
    }
    Ok(parsed)
}

impl ParsedText {
    /// The words that some bytes of the parsed `text` touch, if they are a slice of it and touch any.
    pub fn words_in(&self, text: &str, bytes: &Range<usize>) -> Option<Range<u32>> {
        let start = self.offsets.partition_point(|word| word.end <= bytes.start) as u32;
        let end = self.offsets.partition_point(|word| word.start < bytes.end) as u32;
        (start < end && !text.get(bytes.clone())?.is_empty()).then_some(start..end)
    }

    fn push_sentence(&mut self, text: &str, spans: &[Span]) {
        let mut tokens = spans.chunk_by(|_, next| next.gap == Gap::Contraction).peekable();
        while let Some(token) = tokens.next() {
            let bytes = token[0].bytes.start..token[token.len() - 1].bytes.end;
            if token[0].gap == Gap::Nothing {
                self.last_token().set_space_after(false);
            }
            let stem = text[bytes.clone()].strip_suffix('.');
            if tokens.peek().is_none() && stem.is_some_and(|stem| is_abbreviation(stem, "")) {
                // One stop ends both the abbreviation and the sentence, and the sentence gets it.
                self.push_word(text, bytes.start..bytes.end - 1);
                self.last_token().set_space_after(false);
                self.push_word(text, bytes.end - 1..bytes.end);
                continue;
            }
            let first = self.offsets.len() as u32;
            token.iter().for_each(|word| self.push_word(text, word.bytes.clone()));
            if token.len() > 1 {
                let (words, token) = (first..self.offsets.len() as u32, Word::new(&text[bytes]));
                self.document.multiword_tokens.push(MultiwordToken { words, token });
            }
        }
    }

    fn push_word(&mut self, text: &str, bytes: Range<usize>) {
        self.document.words.push(Word::new(&text[bytes.clone()]));
        self.offsets.push(bytes);
    }

    /// The row that records the spacing after the last word: its own, or its multiword token's.
    fn last_token(&mut self) -> &mut Word {
        let words = self.document.words.len();
        match self.document.multiword_tokens.last_mut() {
            Some(whole) if whole.words.end as usize == words => &mut whole.token,
            _ => &mut self.document.words[words - 1],
        }
    }
}
