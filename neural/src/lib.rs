//! Learned inputs: small networks turn a parsed [`Document`](corefgym_corpus::Document) into an
//! [`Instance`](corefgym_env::Instance) whose columns are link probabilities.
//!
//! A [`Detector`] finds mentions. [`Networks`] holds a type classifier and an antecedent scorer,
//! and a [`Featurizer`] says what they read. Training is cross-fitted: each training document is
//! scored by networks that have not seen it, so an agent learns from realistic mistakes.
//!
//! ```no_run
//! use corefgym_neural::{Featurizer, Mentions, NetworkParams, Networks};
//!
//! let [train, dev] = ["gum/train", "gum/dev"].map(corefgym_corpus::read);
//! let (train, dev, featurizer) = (train?.documents, dev?.documents, Featurizer::default());
//! let train: Vec<_> = train.iter().map(|document| (document, Mentions::gold(document))).collect();
//!
//! let (folds, seed) = (5, 0);
//! let (networks, out_of_fold) =
//!     Networks::train(&NetworkParams::default(), folds, &featurizer, &train, seed)?;
//! let held_out = networks.instance(&featurizer, &dev[0], &Mentions::gold(&dev[0]))?;
//! assert_eq!(held_out.schema(), out_of_fold[0].schema());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod cast;
mod classifier;
mod columns;
mod confidence;
mod constraints;
mod detector;
mod encoder;
mod encoding;
mod error;
mod excerpts;
mod featurizer;
mod fitting;
mod folds;
mod hint;
mod mentions;
mod names;
mod networks;
mod partition;
mod pass;
mod passages;
mod prior;
mod scored;
mod scorer;
mod sparse;
mod training;

pub use cast::{KnownNames, NamesError};
pub use classifier::EntityType;
pub use columns::{BEST_LINK_FIELD, schema};
pub use confidence::Calibrator;
pub use detector::{Detector, DetectorParams};
pub use encoder::{
    EncodedDocument, Encoder, EncoderConfig, EncoderError, EncoderLoader, key_words,
};
pub use error::Error;
pub use excerpts::{GenderSwap, Occupations, excerpts, sources};
pub use featurizer::{Featurizer, MentionVectors, WordClusters};
pub use fitting::NetParams;
pub use hint::Hint;
pub use mentions::Mentions;
pub use networks::{NetworkParams, Networks};
pub use passages::Merge;
pub use scored::ScoredDocument;
pub use training::Auxiliary;
