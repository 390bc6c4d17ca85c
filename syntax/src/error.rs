//! What can go wrong in loading, training and parsing.

use corefgym_corpus::Limit;

use crate::Templates;

/// An error in loading, training or parsing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as a parser model does.
    #[error("this is not a corefgym parser model")]
    NotAModel,
    /// The model has another format version.
    #[error("the parser model has format version {found}, and this build reads {expected}")]
    Version {
        /// The model's version.
        found: u8,
        /// The version that this build reads.
        expected: u8,
    },
    /// The model is cut short or altered.
    #[error("the parser model is damaged")]
    Damaged,
    /// The training documents hold no dependency arc.
    #[error("there are no dependency trees to train on")]
    NoTrees,
    /// A sentence of the training data cannot be learned from.
    #[error("{document}, sentence {sentence}: {problem}")]
    BadSentence {
        /// The document's file and line, or else its name.
        document: String,
        /// The sentence's `sent_id`, or else its number in the document, from 1.
        sentence: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A text has too many bytes or words.
    #[error("line {line}: over the limit of {limit}")]
    TooLong {
        /// The line at which it passes the limit, from 1.
        line: usize,
        /// The limit.
        limit: Limit,
    },
    /// A text is clearly in another language.
    #[error("the text seems to be in {language}, and only English can be read")]
    NotEnglish {
        /// The English name of the likeliest language.
        language: &'static str,
    },
    /// Something that the caller gave with a [`Text`](crate::Text) does not fit it.
    #[error("the {what} at index {index} {problem}")]
    Given {
        /// A speaker, word, sentence or mention.
        what: &'static str,
        /// Its place in its list, from 0.
        index: usize,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A treebank or a setting is outside its limits.
    #[error("the number of {what} is {found}, and must be from {least} to {most}")]
    OutOfRange {
        /// What was counted.
        what: &'static str,
        /// The count.
        found: usize,
        /// The lower limit.
        least: usize,
        /// The upper limit.
        most: usize,
    },
    /// Training would not fit in memory.
    #[error("training on {words} words needs {shortage}: use fewer sentences or fewer epochs")]
    Memory {
        /// The words of the treebank.
        words: usize,
        /// The estimate.
        shortage: corefgym_common::memory::Shortage,
    },
    /// No feature template has this name.
    #[error("no template is named {0:?}; there are {all}", all = Templates::ALL.names().collect::<Vec<_>>().join(", "))]
    UnknownTemplate(String),
}

pub(crate) fn check_range(
    what: &'static str,
    found: usize,
    least: usize,
    most: usize,
) -> Result<(), Error> {
    let within = (least..=most).contains(&found);
    within.then_some(()).ok_or(Error::OutOfRange { what, found, least, most })
}
