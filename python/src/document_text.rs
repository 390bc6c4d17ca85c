//! What an agent may read of a document.

use corefgym::corpus::Document;
use corefgym::env;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::Result;

const VERSION: u32 = 1;

/// A document's words, syntax, speakers and mentions, with nothing of its entities. Ranges of words
/// are (start, end), end excluded.
#[pyclass(frozen, eq, get_all, from_py_object, module = "corefgym")]
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct DocumentText {
    /// The document's name.
    name: String,
    /// Its words.
    words: Vec<String>,
    /// Each word's lemma.
    lemmas: Vec<String>,
    /// Each word's universal part of speech.
    tags: Vec<String>,
    /// The word on which each word depends, or None.
    parents: Vec<Option<u32>>,
    /// Each word's relation to its parent.
    relations: Vec<String>,
    /// The words of each sentence.
    sentences: Vec<(u32, u32)>,
    /// The speaker of each sentence, or None.
    speakers: Vec<Option<String>>,
    /// The words of each mention. These are an instance's items.
    mentions: Vec<(u32, u32)>,
    /// The head word of each mention.
    heads: Vec<u32>,
}

impl From<&Document> for DocumentText {
    fn from(document: &Document) -> Self {
        let (words, sentences) = (&document.words, &document.sentences);
        let mentions = document.gold().0;
        Self {
            name: document.name().into(),
            words: words.iter().map(|it| it.form.to_string()).collect(),
            lemmas: words.iter().map(|it| it.lemma.to_string()).collect(),
            tags: words.iter().map(|it| it.upos.to_string()).collect(),
            parents: words.iter().map(|it| it.parent).collect(),
            relations: words.iter().map(|it| it.deprel.to_string()).collect(),
            sentences: sentences.iter().map(|it| (it.words.start, it.words.end)).collect(),
            speakers: sentences.iter().map(|it| it.speaker.as_deref().map(Into::into)).collect(),
            mentions: mentions.iter().map(|it| (it.start, it.end)).collect(),
            heads: mentions.iter().map(|it| it.head).collect(),
        }
    }
}

#[pymethods]
impl DocumentText {
    /// For pickle.
    #[new]
    fn new(stored: &[u8]) -> Result<Self> {
        match postcard::take_from_bytes(stored)? {
            (VERSION, rest) => Ok(postcard::from_bytes(rest)?),
            (found, _) => Err(env::Error::Version { what: "text", found, supported: VERSION })?,
        }
    }

    fn __getnewargs__(&self) -> Result<(Vec<u8>,)> {
        Ok((postcard::to_vec(&(VERSION, self))?,))
    }

    fn __repr__(&self) -> String {
        let (words, mentions) = (self.words.len(), self.mentions.len());
        format!("<DocumentText {:?}: {words} words, {mentions} mentions>", self.name)
    }
}
