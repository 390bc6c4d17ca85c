//! A trained policy, and its file.

use std::path::Path;

use corefgym_common::{FileProblem, Frame, Header};
use corefgym_env::{FeatureSpace, Task};
use serde::{Deserialize, Serialize};

use super::learner::BoxedValues;
use crate::{
    Error, Greedy, InstanceOf, LearnedValues, Search, SearchParams, StopRule, Stopping, Trainable,
    TrainingError,
};

const FILE: Frame =
    Frame { kind: "policy", magic: b"corefgym policy\0", version: 1, header: Header::WithLength };

/// What a [`Trainer`](crate::Trainer) gives: learned values, and how to act on them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrainedPolicy {
    /// The features that it reads.
    pub space: FeatureSpace,
    /// Its action values.
    pub values: LearnedValues,
    /// When it stops.
    pub stop: StopRule,
    /// How it looks ahead, if it does.
    pub search: Option<SearchParams>,
}

impl TrainedPolicy {
    /// Its values on the task `T`, under any search.
    pub fn value_function<T: Task<Env: Trainable>>(&self) -> Result<BoxedValues<T::Env>, Error> {
        let values = self.values.function(&self.space)?;
        Ok(match self.search {
            None => values,
            Some(params) if T::HIDES_REWARDS => Box::new(Search::by_values(values, params)),
            Some(params) => Box::new(Search::by_rewards(values, params)),
        })
    }

    /// Its policy for episodes of the task `T`.
    pub fn policy<T: Task<Env: Trainable>>(&self) -> Result<Greedy<BoxedValues<T::Env>>, Error> {
        Ok(Greedy::new(self.value_function::<T>()?, self.stop))
    }

    /// Sets when it stops. If the rule is tuned, that is on `instances`, whose score it returns.
    pub fn set_stop<T: Task<Env: Trainable>>(
        &mut self,
        stopping: Stopping,
        task: &T,
        instances: &[InstanceOf<T>],
    ) -> Result<Option<T::Score>, Error> {
        let (rule, score) = match stopping {
            Stopping::Fixed(rule) => (rule, None),
            Stopping::Tune(kind) => {
                self.values.forget_stop(&self.space);
                let (rule, score) = kind.tune(|| self.value_function::<T>(), task, instances)?;
                (rule, Some(score))
            }
        };
        self.stop = rule;
        Ok(score)
    }

    /// Writes its file, replacing any old one whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), TrainingError> {
        let path = path.as_ref();
        FILE.write(path, self).map_err(|problem| TrainingError::File { path: path.into(), problem })
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        FILE.seal(self)
    }

    /// Reads the bytes of its file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileProblem> {
        FILE.decode(FILE.open(bytes)?.1)
    }

    /// Reads a file that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, TrainingError> {
        let path = path.as_ref();
        let policy = FILE.read(path).and_then(|bytes| Self::from_bytes(&bytes));
        policy.map_err(|problem| TrainingError::File { path: path.into(), problem })
    }
}
