//! Raw text in, entities out.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use corefgym_corpus::Document;
use corefgym_syntax::{ParsedText, Parser, Text};
use serde::{Deserialize, Serialize};

use crate::{
    EntityType, Error, Extensions, KnownNames, MentionSource, Merge, Model, limits, structure,
};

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

    /// The shipped model of this scheme that reads a pretrained encoder, and was trained for these
    /// mentions. Its 500 MB of base weights are downloaded if need be, and each call loads them again.
    #[cfg(feature = "encoder")]
    pub fn accurate_model(
        self,
        mentions: MentionSource,
        extensions: Extensions,
    ) -> Result<Model, Error> {
        use corefgym_model_accurate::{GUM, ONTONOTES};
        let [predicted, given] = if self == Self::Gum { GUM } else { ONTONOTES };
        Model::from_bytes(
            if mentions == MentionSource::Gold { given } else { predicted },
            extensions,
        )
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
    names: Arc<KnownNames>,
}

/// What a [`Resolver`] made of a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Resolution<'a> {
    /// The text, untouched.
    pub text: &'a str,
    /// The entities of more than one mention, each in order, by their first mentions.
    pub clusters: Vec<Vec<Span<'a>>>,
    /// The type of each of those entities, or `None` if the model's corpus had no types.
    pub types: Vec<Option<EntityType>>,
    /// The agent's merges, in order.
    pub merges: Vec<Merge>,
    /// The words, trees and mentions, with any singletons that the scheme marks.
    pub document: Document,
    /// For each of the document's words, its bytes in the text.
    pub offsets: Vec<Range<usize>>,
}

/// A mention in a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Span<'a> {
    /// Its bytes in the text.
    pub bytes: Range<usize>,
    /// Those bytes.
    pub text: &'a str,
    /// Its index among the [document](Resolution::document)'s mentions.
    pub mention: usize,
    /// The probability that it belongs to its entity: that it refers to the same thing as the
    /// entity's main name or noun. A model without learned inputs always gives 1.
    pub confidence: f32,
}

impl Resolver {
    /// A resolver with a shipped model.
    pub fn new(scheme: Scheme) -> Self {
        Self { model: scheme.model(), names: Arc::default() }
    }

    /// A resolver with a shipped [accurate model](Scheme::accurate_model).
    #[cfg(feature = "encoder")]
    pub fn accurate(scheme: Scheme) -> Result<Self, Error> {
        Self::with_model(scheme.accurate_model(MentionSource::Predicted, Extensions::default())?)
    }

    /// A resolver with a model of your own, which must have been trained on predicted mentions.
    pub fn with_model(model: impl Into<Arc<Model>>) -> Result<Self, Error> {
        let model = model.into();
        model.detector.as_ref().ok_or(Error::NoDetector)?;
        Ok(Self { model, names: Arc::default() })
    }

    /// The same resolver, told which names are aliases and which belong to different people.
    ///
    /// # Errors
    /// If its model has no learned inputs, and so cannot use them.
    pub fn with_names(self, names: KnownNames) -> Result<Self, Error> {
        if !names.is_empty() && self.model.inputs.networks.is_none() {
            return Err(Error::UnusedNames);
        }
        Ok(Self { names: names.into(), ..self })
    }

    /// Its model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Resolves a text as one document. A blank line ends a paragraph.
    ///
    /// # Errors
    /// If it is clearly not English, or has more than 750,000 words and punctuation marks, or
    /// 300,000 mentions.
    pub fn resolve<'a>(&self, text: &'a str) -> Result<Resolution<'a>, Error> {
        self.resolve_text(&text.into())
    }

    /// Like [`resolve`](Self::resolve), for a text whose speakers, words or mentions are known.
    pub fn resolve_text<'a>(&self, given: &Text<'a>) -> Result<Resolution<'a>, Error> {
        let text = given.content;
        limits::check_text(text)?;
        let ParsedText { document, offsets } = Parser::english().parse(given)?;
        let source =
            given.mentions.as_ref().map_or(MentionSource::Predicted, |_| MentionSource::Gold);
        let prediction =
            structure::predict(&document, source, |it| self.model.run(it, source, &self.names))?;
        let span = |index: u32| {
            let mention = &prediction.mentions[index as usize];
            let bytes =
                offsets[mention.start as usize].start..offsets[mention.end as usize - 1].end;
            let confidence = prediction.confidences[index as usize];
            Span { text: &text[bytes.clone()], bytes, mention: index as usize, confidence }
        };
        let mut linked = prediction.clustering.clusters();
        linked.retain(|cluster| cluster.len() > 1);
        Ok(Resolution {
            text,
            types: linked.iter().map(|cluster| prediction.types[cluster[0] as usize]).collect(),
            clusters: linked.into_iter().map(|it| it.into_iter().map(span).collect()).collect(),
            document: prediction.annotate(&document),
            merges: prediction.merges,
            offsets,
        })
    }
}

impl Default for Resolver {
    fn default() -> Self {
        Self::new(Scheme::default())
    }
}
