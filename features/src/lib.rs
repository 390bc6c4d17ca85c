//! Mention properties and pair features: a [`Document`](corefgym_corpus::Document) becomes an
//! [`Instance`](corefgym_env::Instance).
//!
//! An [`Analysis`] gives each mention its [`Properties`], once. A [`PairFeature`] compares two of
//! them, and an [`Extractor`] packs the chosen features of the candidate pairs into an instance.
//!
//! ```no_run
//! use corefgym_features::Extractor;
//!
//! let extractor = Extractor::default();
//! for document in &corefgym_corpus::read("gum/dev")?.documents {
//!     let instance = extractor.instance(document)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod analysis;
mod candidates;
mod config;
mod error;
mod extractor;
mod feature;
mod items;
pub mod lexicon;
mod matrices;
mod paper;
mod relations;

pub use analysis::{
    Agreement, Analysis, Animacy, Bookkeeping, Form, Gender, Ids, Number, Participant, Pronoun,
    Properties, Role, SemanticType, Span,
};
pub use candidates::{CandidateRule, SparseRule};
pub use config::FeatureConfig;
pub use error::FeatureError;
pub use extractor::Extractor;
pub use feature::PairFeature;
pub use matrices::PairMatrices;
