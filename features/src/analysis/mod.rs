//! The analysis of a document's mentions, made once and read by every feature.

mod aliases;
mod antecedents;
mod categories;
mod constructions;
mod ids;
mod meaning;
mod phrase;
mod properties;
mod tokens;
pub(crate) mod vocabulary;
mod voices;

use std::ops::Range;

use corefgym_corpus::{Document, Mention};

use crate::FeatureError;
use crate::error::locate;
use antecedents::Namesakes;
pub use categories::{
    Agreement, Animacy, Form, Gender, Number, Participant, Pronoun, Role, SemanticType,
};
use constructions::Headed;
pub use ids::Ids;
use ids::Interner;
use phrase::Phrase;
pub use properties::{Properties, Span};

/// The properties of a document's mentions.
///
/// It is made from spans, words, lemmas, tags, trees, paragraphs and speakers. It keeps no
/// reference to the document, so a feature that reads it cannot see the gold entities.
#[derive(Clone, Debug)]
pub struct Analysis {
    document: String,
    mentions: Vec<Properties>,
    labels: Vec<String>,
    quotations: Vec<Range<u32>>,
    strings: Interner,
}

/// The paper's three bookkeeping features, which name a pair and never reach a learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bookkeeping<'a> {
    /// `DocNo`: the document's name.
    pub doc_no: &'a str,
    /// `ID1`: the index of the earlier mention.
    pub id1: u32,
    /// `ID2`: the index of the later mention.
    pub id2: u32,
}

impl Analysis {
    /// Analyses the mentions at `spans`, which must be in order of their first words. Only their
    /// extents and heads are read, and nothing of the document's own mentions.
    ///
    /// Time is linear in the words and the mentions.
    ///
    /// # Errors
    /// If the document has no syntax, or a span is out of order or out of bounds.
    pub fn new(document: &Document, spans: &[Mention]) -> Result<Self, FeatureError> {
        Self::with(document, spans, Namesakes::Joined)
    }

    /// As [`new`](Self::new), but a name takes nothing from a coordination that it was part of, or
    /// from a namesake of the other gender. Stories are full of both: *Emma and Harriet*, *Mr. and
    /// Mrs. Weston*.
    ///
    /// # Errors
    /// As `new`.
    pub fn with_namesakes_apart(
        document: &Document,
        spans: &[Mention],
    ) -> Result<Self, FeatureError> {
        Self::with(document, spans, Namesakes::Apart)
    }

    fn with(
        document: &Document,
        spans: &[Mention],
        namesakes: Namesakes,
    ) -> Result<Self, FeatureError> {
        let tokens = tokens::tokens(document)?;
        let mut strings = Interner::default();
        let mut mentions: Vec<Properties> = Vec::with_capacity(spans.len());
        let mut labels = Vec::with_capacity(spans.len());
        for (index, span) in (0..).zip(spans.iter().map(Span::from)) {
            if !span.has_word(span.head) || span.end as usize > tokens.len() {
                return Err(FeatureError::BadSpan { document: locate(document), span });
            }
            if mentions.last().is_some_and(|before| before.span.start > span.start) {
                return Err(FeatureError::UnorderedSpan { document: locate(document), span });
            }
            let phrase = Phrase::new(&tokens, span);
            let paragraph = document.sentences[phrase.head.sentence as usize].paragraph;
            mentions.push(phrase.properties(index, paragraph, &tokens, &mut strings));
            labels.push(phrase.label());
        }
        let headed = Headed::new(tokens.len(), &mentions);
        constructions::nest(&mut mentions);
        constructions::relate(&tokens, &headed, &mut mentions);
        let quotations = voices::attribute(document, &tokens, &headed, &mut strings, &mut mentions);
        antecedents::resolve(&mut mentions, namesakes, |it| {
            tokens[it.span.head as usize].relation == "expl"
        });
        Ok(Self { document: document.name().into_owned(), mentions, labels, quotations, strings })
    }

    /// Each mention's properties, in the order of the spans.
    pub fn mentions(&self) -> &[Properties] {
        &self.mentions
    }

    /// Each mention's words as written, cut with an ellipsis 32 words from its head.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The words between each pair of quotation marks, in order.
    pub fn quotations(&self) -> &[Range<u32>] {
        &self.quotations
    }

    /// The lower-cased text behind an id in this analysis's [`Properties`].
    ///
    /// # Panics
    /// May panic on an id from another analysis.
    pub fn string(&self, id: u32) -> &str {
        self.strings.string(id)
    }

    /// The bookkeeping features of two of this document's mentions.
    pub fn bookkeeping(&self, first: &Properties, second: &Properties) -> Bookkeeping<'_> {
        Bookkeeping { doc_no: &self.document, id1: first.index, id2: second.index }
    }
}
