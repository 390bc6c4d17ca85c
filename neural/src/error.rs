//! What can go wrong in training or applying the networks.

/// Why the networks could not be trained or applied.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error(transparent)]
    Env(#[from] corefgym_env::Error),

    #[error(transparent)]
    Features(#[from] corefgym_features::FeatureError),

    #[error("the mention vectors {problem}")]
    Vectors { problem: String },
}

impl Error {
    pub(crate) fn check_dimensions(found: usize, expected: usize) -> Result<(), Self> {
        if found == expected {
            return Ok(());
        }
        let problem = format!("have {found} values, where the model reads {expected}");
        Err(Self::Vectors { problem })
    }
}
