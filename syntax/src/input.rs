//! A text together with what its caller already knows about it.

use std::ops::Range;

use corefgym_corpus::{Document, Mention, Sentence, Word};

use crate::tokenizer::breaks_paragraph;
use crate::{Error, ParsedText};

/// A text to [parse](crate::Parser::parse). Every range counts bytes of `content`.
///
/// ```
/// use corefgym_syntax::{Parser, Text};
///
/// let speakers = vec![(0..10, "Nora".into()), (11..23, "Omar".into())];
/// let text = Text { speakers, ..Text::new("I sold it. I bought it.") };
/// let sentences = Parser::english().parse(&text)?.document.sentences;
/// assert_eq!(sentences[1].speaker.as_deref(), Some("Omar"));
/// # Ok::<(), corefgym_syntax::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text<'a> {
    /// The text itself.
    pub content: &'a str,
    /// Whether it is known to be Markdown. Otherwise, markup that plain text could have by accident,
    /// such as an indented paragraph, is read as prose.
    pub markdown: bool,
    /// Who says which part, in order. Without any, speakers are looked for in the text.
    pub speakers: Vec<(Range<usize>, String)>,
    /// The caller's own words, in order. The text is then not tokenized or searched for structure.
    pub words: Option<Vec<Range<usize>>>,
    /// The index in `words` of each sentence's first word. Without any, sentences are predicted.
    pub sentence_starts: Vec<usize>,
    /// The caller's own mentions. Each is widened to whole words.
    pub mentions: Option<Vec<Range<usize>>>,
    /// What to do if the text is clearly not English.
    pub other_languages: OtherLanguages,
}

/// What to do with a text that is clearly not English.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OtherLanguages {
    /// Fail with [`Error::NotEnglish`].
    #[default]
    Refuse,
    /// Find no words in it.
    Skip,
    /// Read it as English.
    Read,
}

impl std::str::FromStr for OtherLanguages {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "refuse" => Ok(Self::Refuse),
            "skip" => Ok(Self::Skip),
            "read" => Ok(Self::Read),
            _ => Err("expected refuse, skip or read"),
        }
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(content: &'a str) -> Self {
        Self::new(content)
    }
}

impl<'a> Text<'a> {
    /// A text of which nothing else is known.
    pub fn new(content: &'a str) -> Self {
        Self { content, ..Self::default() }
    }

    /// Fails unless the speakers, words and sentences are in order and within the text.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.check_ranges("speaker", self.speakers.iter().map(|(bytes, _)| bytes))?;
        let words = self.words.as_deref().unwrap_or_default();
        self.check_ranges("word", words)?;
        let is_blank = |bytes: &Range<usize>| self.content[bytes.clone()].trim().is_empty();
        if let Some(index) = words.iter().position(is_blank) {
            return Err(Error::Given { what: "word", index, problem: "is blank" });
        }
        let starts = &self.sentence_starts;
        let is_misplaced =
            |&at: &usize| starts[at] >= words.len() || at > 0 && starts[at] <= starts[at - 1];
        match (0..starts.len()).find(is_misplaced) {
            Some(index) => Err(Error::Given { what: "sentence", index, problem: "has no words" }),
            None => Ok(()),
        }
    }

    fn check_ranges<'r>(
        &self,
        what: &'static str,
        ranges: impl IntoIterator<Item = &'r Range<usize>>,
    ) -> Result<(), Error> {
        let mut end = 0;
        for (index, bytes) in ranges.into_iter().enumerate() {
            if self.content.get(bytes.clone()).is_none() {
                return Err(Error::Given { what, index, problem: "is not a part of the text" });
            }
            if std::mem::replace(&mut end, bytes.end) > bytes.start {
                return Err(Error::Given { what, index, problem: "starts before the last ends" });
            }
        }
        Ok(())
    }

    /// A document of the caller's `words`. A sentence begins at each of `starts`, and wherever the
    /// speaker or the paragraph changes.
    pub(crate) fn with_words(&self, words: &[Range<usize>], starts: &[usize]) -> ParsedText {
        let (mut document, mut paragraph) = (Document::default(), 0);
        for (index, bytes) in words.iter().enumerate() {
            let mut word = Word::new(&self.content[bytes.clone()]);
            word.set_space_after(words.get(index + 1).is_none_or(|next| next.start > bytes.end));
            document.words.push(word);

            let turn = self.speakers.partition_point(|(turn, _)| turn.end <= bytes.start);
            let turn = self.speakers.get(turn).filter(|(turn, _)| turn.start <= bytes.start);
            let speaker = turn.map(|(_, name)| name.into());
            let gap = words[..index].last().map_or("", |last| &self.content[last.end..bytes.start]);
            paragraph += u32::from(breaks_paragraph(gap));
            let continues = starts.binary_search(&index).is_err() && !breaks_paragraph(gap);
            let index = index as u32;
            match document.sentences.last_mut() {
                Some(last) if continues && last.speaker == speaker => last.words.end = index + 1,
                _ => document.sentences.push(Sentence {
                    speaker,
                    paragraph,
                    ..Sentence::new(index..index + 1)
                }),
            }
        }
        ParsedText { document, offsets: words.to_vec() }
    }

    /// Gives a parsed document the caller's mentions, each as an entity of its own.
    pub(crate) fn add_mentions(&self, parsed: &mut ParsedText) -> Result<(), Error> {
        let mut spans = Vec::new();
        for (index, bytes) in self.mentions.iter().flatten().enumerate() {
            let problem = "holds no word of the text";
            let words = parsed.words_in(self.content, bytes);
            spans.push(words.ok_or(Error::Given { what: "mention", index, problem })?);
        }
        spans.sort_by_key(|words| (words.start, std::cmp::Reverse(words.end)));
        spans.dedup();
        let mention = |(entity, words): (u32, Range<u32>)| Mention {
            entity,
            ..Mention::new(words.clone(), parsed.document.head_of(words))
        };
        parsed.document.mentions = (0..).zip(spans).map(mention).collect();
        Ok(())
    }
}
