//! What can go wrong in an environment.

use crate::Action;

/// A refused schema, instance, configuration, action or state. Nothing changes on an error.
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
    Memory { count: usize, what: &'static str, shortage: corefgym_memory::Shortage },

    #[error("{name} is {value}, but must be {allowed}")]
    Parameter { name: &'static str, value: f64, allowed: &'static str },

    #[error(
        "a level reward pays an agent never to stop: turn the Stop action off, or use a difference"
    )]
    LevelRewardWithStop,

    #[error("{action} is illegal: {reason}")]
    IllegalAction { action: Action, reason: Illegal },

    #[error("action {action} is illegal: the mask rules it out, and {merges} merges are on offer")]
    NotOffered { action: usize, merges: usize },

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
    #[error("{0} is not a cluster's id (its first item)")]
    NoSuchCluster(u32),
    #[error("a cluster cannot merge with itself")]
    SameCluster,
    #[error("no candidate pair joins these clusters")]
    NotCandidates,
}

impl Error {
    /// Passes if `holds`, and otherwise names the parameter, its value and what is allowed.
    pub fn require(
        holds: bool,
        name: &'static str,
        value: f64,
        allowed: &'static str,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Parameter { name, value, allowed }) }
    }

    /// Passes if `value` is from 0 to 1.
    pub fn require_fraction(name: &'static str, value: f64) -> Result<(), Self> {
        Self::require((0.0..=1.0).contains(&value), name, value, "from 0 to 1")
    }

    pub(crate) fn require_memory(count: usize, what: &'static str, bytes: u64) -> Result<(), Self> {
        corefgym_memory::require(bytes).map_err(|shortage| Self::Memory { count, what, shortage })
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
