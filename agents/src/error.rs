//! What can go wrong in training.

/// Why training or acting failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error(transparent)]
    Env(#[from] corefgym_env::Error),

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
}
