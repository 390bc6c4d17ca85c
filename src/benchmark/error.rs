//! What can go wrong in a benchmark.

use super::{AgentName, TaskName};

/// Why a benchmark could not be set up or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error(transparent)]
    Env(#[from] crate::env::Error),
    #[error(transparent)]
    Training(#[from] crate::agents::TrainingError),
    #[error(transparent)]
    Parameter(#[from] crate::env::BadParameter),
    #[cfg(feature = "resolver")]
    #[error(transparent)]
    Documents(#[from] crate::resolver::Error),

    #[error("there is no {kind} named {name:?}: choose from {known}")]
    UnknownName { kind: &'static str, name: String, known: String },
    #[error("{agent} does not play {task}: choose from {known}")]
    WrongAgent { task: TaskName, agent: AgentName, known: String },
    #[error("{task} is played on {needs}")]
    WrongData { task: TaskName, needs: &'static str },
    #[error("{agent} has no {setting} to set")]
    NoSetting { agent: AgentName, setting: &'static str },
    #[error("`{setting}` is a part of the task {task}, and cannot be changed: remove it")]
    FixedSetting { task: TaskName, setting: &'static str },
    #[error("there are no test instances")]
    NoTestInstances,
    #[error("the test instances have no links to find, so every agent would score 0")]
    NothingToFind,
    #[error("expected results for {expected} {what}, and found {found}")]
    Incomplete { what: &'static str, expected: usize, found: usize },
    #[cfg(feature = "reproduce")]
    #[error("cannot draw the curves: {0}")]
    Plot(#[from] plotters::drawing::DrawingAreaErrorKind<std::io::Error>),
}
