//! Raw text in, entities out.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use corefgym_corpus::Document;
use corefgym_syntax::{ParsedText, Parser};
use serde::{Deserialize, Serialize};

use crate::prediction::Outcome;
use crate::{Error, Extensions, MentionSource, Model, limits};

/// The annotation scheme of a shipped model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scheme {
    /// GUM's: every referring phrase is a mention, and a predicate corefers with its subject.
    #[default]
    Gum,
    /// OntoNotes', as OntoGUM applies it: no singletons, predicates or indefinite anaphors.
    OntoNotes,
}

corefgym_common::by_name!(Scheme);

impl Scheme {
    /// The shipped model of this scheme, loaded on first use.
    pub fn model(self) -> Arc<Model> {
        fn load(bytes: &[u8]) -> Arc<Model> {
            Arc::new(
                Model::from_bytes(bytes, Extensions::default())
                    .expect("the shipped model is sound"),
            )
        }
        static GUM: LazyLock<Arc<Model>> = LazyLock::new(|| load(corefgym_model_gum::MODEL));
        static ONTONOTES: LazyLock<Arc<Model>> =
            LazyLock::new(|| load(corefgym_model_ontonotes::MODEL));
        Arc::clone(if self == Self::Gum { &GUM } else { &ONTONOTES })
    }
}

/// Finds the entities of English text. Threads can share one, and clones are cheap.
///
/// ```
/// let resolver = corefgym_resolver::Resolver::default();
/// let resolution = resolver.resolve("Ada lost her key. She found it later.")?;
/// let ada: Vec<_> = resolution.clusters[0].iter().map(|mention| mention.text).collect();
/// assert_eq!(ada, ["Ada", "her", "She"]);
/// # Ok::<(), corefgym_resolver::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Resolver {
    model: Arc<Model>,
}

/// What a [`Resolver`] made of a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Resolution<'a> {
    /// The text, untouched.
    pub text: &'a str,
    /// The entities of more than one mention, each in order, by their first mentions.
    pub clusters: Vec<Vec<Span<'a>>>,
    /// The agent's merges, in order.
    pub merges: Vec<Merge>,
    /// The words, trees and mentions, with any singletons that the scheme marks.
    pub document: Document,
    /// For each of the document's words, its bytes in the text.
    pub offsets: Vec<Range<usize>>,
}

/// A mention in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span<'a> {
    /// Its bytes in the text.
    pub bytes: Range<usize>,
    /// Those bytes.
    pub text: &'a str,
    /// Its index among the [document](Resolution::document)'s mentions.
    pub mention: usize,
}

/// One step of the agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    /// The two clusters, each by the index of its first mention among the document's.
    pub clusters: [usize; 2],
    /// How much more than stopping the agent thought it was worth. The joins between a book's
    /// passages are made by rule, come last, and have 0.
    pub value: f32,
}

impl Resolver {
    /// A resolver with a shipped model.
    pub fn new(scheme: Scheme) -> Self {
        Self { model: scheme.model() }
    }

    /// A resolver with a model of your own, which must have been trained on predicted mentions.
    pub fn with_model(model: impl Into<Arc<Model>>) -> Result<Self, Error> {
        let model = model.into();
        model.detector.as_ref().ok_or(Error::NoDetector)?;
        Ok(Self { model })
    }

    /// Its model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Resolves a text as one document. A blank line ends a paragraph.
    ///
    /// # Errors
    /// If it has more than 750,000 words and punctuation marks, or 300,000 mentions.
    pub fn resolve<'a>(&self, text: &'a str) -> Result<Resolution<'a>, Error> {
        limits::check_text(text)?;
        let ParsedText { document, offsets } = Parser::english().parse(&text.into())?;
        let Outcome { mentions, clustering, merges } =
            self.model.run(&document, MentionSource::Predicted)?;
        let span = |index: u32| {
            let mention = &mentions[index as usize];
            let bytes =
                offsets[mention.start as usize].start..offsets[mention.end as usize - 1].end;
            Span { text: &text[bytes.clone()], bytes, mention: index as usize }
        };
        let linked = clustering.clusters().into_iter().filter(|cluster| cluster.len() > 1);
        Ok(Resolution {
            text,
            clusters: linked.map(|cluster| cluster.into_iter().map(span).collect()).collect(),
            merges,
            document: document.regrouped(&mentions, &clustering),
            offsets,
        })
    }
}

impl Default for Resolver {
    fn default() -> Self {
        Self::new(Scheme::default())
    }
}
