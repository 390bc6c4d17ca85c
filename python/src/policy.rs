//! A trained policy that acts in a Python environment, a step at a time.

use std::path::PathBuf;

use corefgym::agents::{Greedy, Policy as _, Trainable, TrainedPolicy, ValueFunction, seeded};
use corefgym::env::tasks::multicut::{Multicut, MulticutEnv};
use corefgym::env::tasks::stream::{Stream, StreamEnv};
use corefgym::env::{Action, CorefEnv, Env as _, MergingEnv, Rules, Task};
use pyo3::prelude::*;

use crate::env::{Choice, Env};
use crate::error::Result;
use crate::tasks::ByTask;

/// Made at the first step, and kept since it remembers the values of the actions that do not change.
type Actor<E> = Option<Greedy<Box<dyn ValueFunction<E> + Send + Sync>>>;

#[pyclass(module = "corefgym._core")]
pub struct Policy {
    trained: TrainedPolicy,
    coref: Actor<CorefEnv>,
    stream: Actor<StreamEnv>,
    multicut: Actor<MulticutEnv>,
}

impl From<TrainedPolicy> for Policy {
    fn from(trained: TrainedPolicy) -> Self {
        Self { trained, coref: None, stream: None, multicut: None }
    }
}

/// The policy's action, or `None` after termination.
fn choose<T: Task<Env: Trainable>>(
    trained: &TrainedPolicy,
    actor: &mut Actor<T::Env>,
    env: &T::Env,
) -> Result<Option<<T::Env as corefgym::env::Env>::Action>> {
    trained.space.check(&env.feature_space())?;
    let actor = match actor {
        Some(actor) => actor,
        none => none.insert(trained.policy::<T>()?),
    };
    Ok((!env.is_terminated()).then(|| actor.act(env, &mut seeded(0, 0))).transpose()?)
}

/// The number of a merge or of `Stop` or, where the view does not offer it, the merge's clusters.
fn numbered(action: Option<Action>, stop: usize, find: impl Fn(Action) -> Option<usize>) -> Choice {
    let Some([a, b]) = action.and_then(Action::clusters) else {
        return Choice::Number(stop as i64);
    };
    let index = find(Action::Merge(a, b)).or_else(|| find(Action::Merge(b, a)));
    index.map_or(Choice::Merge(a.into(), b.into()), |index| Choice::Number(index as i64))
}

#[pymethods]
impl Policy {
    #[new]
    fn new(stored: &[u8]) -> Result<Self> {
        Ok(TrainedPolicy::from_bytes(stored)?.into())
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.trained.to_bytes(),)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        Ok(py.detach(|| TrainedPolicy::load(path))?.into())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        Ok(py.detach(|| self.trained.save(path))?)
    }

    /// Built-in agents are trained without `Reject`, and so they are shown the episode without it.
    fn act(&mut self, py: Python<'_>, env: &Env) -> Result<Choice> {
        let Self { trained, coref, stream, multicut } = self;
        py.detach(|| match &env.inner {
            ByTask::Coref(env) => {
                let episode = env.episode().without_gold().without_reject();
                let action = choose::<Rules>(trained, coref, &episode)?;
                Ok(numbered(action, env.stop(), |it| env.index_of(it)))
            }
            ByTask::Multicut(env) => {
                let episode = env.episode().clone().without_reject();
                let action = choose::<Multicut>(trained, multicut, &episode)?;
                Ok(numbered(action, env.stop(), |it| env.index_of(it)))
            }
            ByTask::Stream(env) => {
                let action = choose::<Stream>(trained, stream, env.episode())?;
                let index = action.and_then(|it| env.index_of(it)).unwrap_or(env.stop());
                Ok(Choice::Number(index as i64))
            }
        })
    }
}
