//! Environments as Gymnasium sees them: numbered actions, observations in flat arrays, and batches.

mod batch;
mod buffers;
mod graph;
mod indexed;
mod listed;
pub(crate) mod offer;
pub(crate) mod row;
mod snapshot;
mod source;
mod view;

pub use self::batch::{Autoreset, Batch, VecEnv};
pub use self::buffers::{Layout, ObservationBuffers, Observations};
pub use self::graph::{GraphView, MergingEnv};
pub use self::indexed::{IndexedEnv, Outcome, Reset};
pub use self::listed::ListView;
pub use self::row::Row;
pub use self::snapshot::{Restore, Snapshot};
pub use self::view::View;
use crate::{Env, Error, StepResult};

/// Numbers the actions of an environment, and writes its observations.
///
/// [`ListView`] does so for any [`Env`]. Each built-in task has a view of its own, and
/// [`GraphView`] adds the clusters to one.
pub trait Observer: Clone + Send + Sync {
    /// The environment that it shows.
    type Env: Env;

    /// Checks that it can show episodes like `env`'s on each of `instances`, and fits itself to them.
    fn prepare(
        &mut self,
        env: &Self::Env,
        instances: &[<Self::Env as Env>::Instance],
    ) -> Result<(), Error>;

    /// The size of the action space.
    fn action_count(&self) -> usize;

    /// The lengths of the current observation's arrays.
    fn layout(&self) -> Layout;

    /// Whether the layout is the same in every state.
    fn is_padded(&self) -> bool {
        true
    }

    /// Takes in the state of `env` after a reset or a restore.
    fn start(&mut self, env: &Self::Env) -> Result<(), Error> {
        self.update(env)
    }

    /// Takes in the state of `env` after a step.
    fn update(&mut self, env: &Self::Env) -> Result<(), Error>;

    /// The action with this number, if it is on offer.
    fn action(&self, env: &Self::Env, index: usize) -> Option<<Self::Env as Env>::Action>;

    /// Writes an observation of the state that it last took in. `out` has its [layout](Self::layout).
    fn observe(&self, env: &Self::Env, out: &mut Observations<'_>);

    /// The number of an action that the gold answer calls for, if one is on offer.
    fn oracle_action(&self, _env: &Self::Env) -> Result<Option<usize>, Error> {
        Err(Error::NoGold)
    }

    /// Spends a step on an action that was not on offer.
    fn idle(env: &mut Self::Env) -> StepResult {
        StepResult { terminated: env.is_terminated(), ..StepResult::default() }
    }

    /// About the bytes that an episode on `instance` takes, by which too large a batch is refused.
    fn episode_bytes(_instance: &<Self::Env as Env>::Instance) -> u64 {
        0
    }

    /// Asks for what the action `index` will read to be loaded into cache. In a batch, the other
    /// environments have pushed this one out since its last step.
    fn prefetch(&self, _env: &Self::Env, _index: usize) {}
}
