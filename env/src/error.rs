//! What can go wrong in an environment, or in learning from one.

use std::sync::Arc;

use corefgym_common::{BadParameter, memory};

use crate::Action;
use crate::tasks::stream::StreamAction;

/// The error of environments and agents alike. A refused action or state changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error("column `{column}` {problem}")]
    Column { column: String, problem: &'static str },

    #[error("column `{column}` is {value} for items {first} and {second}, but must be {allowed}")]
    Value { column: String, first: u32, second: u32, value: f32, allowed: String },

    #[error("({first}, {second}) is not a pair of two of the {items} items")]
    Candidate { first: u32, second: u32, items: usize },

    #[error("the pair ({first}, {second}) is given twice")]
    RepeatedPair { first: u32, second: u32 },

    #[error("expected {expected} {what}, found {found}")]
    Length { what: &'static str, expected: usize, found: usize },

    #[error(
        "all pairs of {items} items need up to {} MiB, over the limit of {} MiB: \
         use sparse candidates, or fewer items",
        needed >> 20, limit >> 20
    )]
    TooLarge { items: usize, needed: u64, limit: u64 },

    #[error("{count} {what} need {shortage}: use fewer")]
    Memory { count: usize, what: &'static str, shortage: memory::Shortage },

    #[error(transparent)]
    Parameter(#[from] BadParameter),

    #[error(
        "a level reward pays an agent never to stop: turn the Stop action off, or use a difference"
    )]
    LevelRewardWithStop,

    #[error("{action} is illegal: {reason}")]
    IllegalAction { action: Action, reason: Illegal },

    #[error("action {action} is illegal: the mask rules it out, and allows {offered} others")]
    NotOffered { action: usize, offered: usize },

    #[error("{action:?} is illegal at mention {position}")]
    IllegalStreamAction { action: StreamAction, position: u32 },

    #[error("a state has {found} legal actions, and the view has room for {cap}")]
    TooManyActions { found: usize, cap: usize },

    #[error("no episode is under way: reset the environment first")]
    NeedsReset,

    #[error("environment {index}: {cause}")]
    InBatch { index: usize, cause: Box<Error> },

    #[error("a batch needs observations of one size: use the padded view")]
    RaggedBatch,

    #[error("there are no instances to play")]
    NoInstances,

    #[error("there is no instance {index}: there are {count}, numbered from 0")]
    NoSuchInstance { index: usize, count: usize },

    #[error("instance {index} has other feature columns than the environment")]
    MixedSchemas { index: usize },

    #[error("the instance has no gold clusters, so there is no reward or oracle")]
    NoGold,

    #[error("the instance's feature columns are not the ones that the weights were made for")]
    SchemaMismatch,

    #[error("the weights are not finite")]
    NonFiniteWeights,

    #[error("the stored {what} is not valid: {problem}")]
    Stored { what: &'static str, problem: &'static str },

    #[error(
        "the stored {what} has format version {found}, and this release reads up to {supported}"
    )]
    Version { what: &'static str, found: u32, supported: u32 },

    #[error(
        "the weights diverged at step {step}: an action's value reached {value:e}, far beyond what \
         the rewards allow. Lower alpha, or set normalize_alpha"
    )]
    Diverged { step: u64, value: f32 },

    #[error(
        "there is nothing to learn from: no training document has two mentions that could merge"
    )]
    NothingToLearn,

    #[error("a sample's target is {target}, so a reward or a fitted value is not finite")]
    NonFiniteTarget { target: f32 },

    #[error("the regressor diverged, and its values are not finite: lower its rate")]
    NonFiniteFit,

    #[error("the guide `{name}` is not a field of the schema")]
    UnknownGuide { name: String },

    #[error("the schema has no nominal column `{column}` with a value `{value}`")]
    MissingColumn { column: &'static str, value: &'static str },

    #[error(transparent)]
    Custom(CustomError),
}

/// An error of your own, from [`Error::custom`]. It equals only its clones.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct CustomError(Arc<dyn std::error::Error + Send + Sync>);

impl PartialEq for CustomError {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Why an action is illegal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant means")]
pub enum Illegal {
    #[error("the episode is over")]
    EpisodeOver,
    #[error("the Stop action is turned off")]
    StopDisabled,
    #[error("the Reject action is turned off")]
    RejectDisabled,
    #[error("a cannot-link constraint keeps these clusters apart")]
    CannotLink,
    #[error("{0} is not a cluster's id (its first item)")]
    NoSuchCluster(u32),
    #[error("a cluster cannot merge with itself")]
    SameCluster,
    #[error("no candidate pair joins these clusters")]
    NotCandidates,
}

impl Error {
    /// Wraps an error of your own, such as one from your environment or agent. It passes through the
    /// runner unchanged, and [`downcast_ref`](Self::downcast_ref) gives it back.
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Custom(CustomError(error.into().into()))
    }

    /// The error that [`custom`](Self::custom) wrapped, if it has this type.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        match self {
            Self::Custom(CustomError(error)) => error.downcast_ref(),
            Self::InBatch { cause, .. } => cause.downcast_ref(),
            _ => None,
        }
    }

    pub(crate) fn require_memory(count: usize, what: &'static str, bytes: u64) -> Result<(), Self> {
        memory::require(bytes).map_err(|shortage| Self::Memory { count, what, shortage })
    }

    pub(crate) fn require_length(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }

    pub(crate) fn require_version(
        what: &'static str,
        found: u32,
        supported: u32,
    ) -> Result<(), Self> {
        if (1..=supported).contains(&found) {
            Ok(())
        } else {
            Err(Self::Version { what, found, supported })
        }
    }
}
