//! Storing an episode, and coming back to it.

use serde::de::DeserializeOwned;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::versioned::{self, FirstVersion};
use crate::{CorefEnv, Env, Error, IndexedEnv, Observer, Rng, State, Task};

const VERSION: u32 = 2;

/// An environment whose state can be stored apart from its instance.
pub trait Restore: Env {
    /// All that an episode has done to its instance.
    type State: Clone + Serialize + DeserializeOwned + Send + Sync;

    /// The current state.
    fn state(&self) -> Self::State;

    /// Moves to a state of the current instance. An error changes nothing.
    fn restore(&mut self, state: &Self::State) -> Result<(), Error>;
}

impl Restore for CorefEnv {
    type State = State;

    fn state(&self) -> State {
        self.state()
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        self.restore(state)
    }
}

/// All that an [`IndexedEnv`] has done since it was made, its sampler included.
#[derive(Clone, Debug)]
pub struct Snapshot<S = State> {
    place: Place<S>,
    /// The episode's steps, and the sum of its rewards.
    totals: (u32, f64),
}

#[derive(Clone, Debug, Deserialize)]
struct Place<S> {
    version: u32,
    state: S,
    sampler: Rng,
    current: usize,
    needs_reset: bool,
}

impl<S: DeserializeOwned> FirstVersion for Place<S> {
    const NAME: &str = "snapshot";
    const FIELDS: &[&str] = &["version", "state", "sampler", "current", "needs_reset", "added"];

    fn version(&self) -> u32 {
        self.version
    }
}

impl<T: Serialize> Serialize for Snapshot<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields =
            serializer.serialize_struct(Place::<()>::NAME, Place::<()>::FIELDS.len())?;
        fields.serialize_field("version", &self.place.version.max(VERSION))?;
        fields.serialize_field("state", &self.place.state)?;
        fields.serialize_field("sampler", &self.place.sampler)?;
        fields.serialize_field("current", &self.place.current)?;
        fields.serialize_field("needs_reset", &self.place.needs_reset)?;
        fields.serialize_field("added", &self.totals)?;
        fields.end()
    }
}

impl<'de, S: DeserializeOwned> Deserialize<'de> for Snapshot<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        versioned::read(deserializer).map(|(place, totals)| Self { place, totals })
    }
}

impl<T: Task<Env: Restore>, O: Observer<Env = T::Env>> IndexedEnv<T, O> {
    /// What must be kept to come back here.
    pub fn snapshot(&self) -> Snapshot<<T::Env as Restore>::State> {
        let Self { current, needs_reset, steps, total_reward, .. } = *self;
        let (state, sampler) = (self.env.state(), self.sampler.clone());
        let place = Place { version: VERSION, state, sampler, current, needs_reset };
        Snapshot { place, totals: (steps, total_reward) }
    }

    /// Moves to the snapshot of an environment that was made as this one was.
    pub fn restore(
        &mut self,
        snapshot: &Snapshot<<T::Env as Restore>::State>,
    ) -> Result<(), Error> {
        let Snapshot { place, totals } = snapshot;
        Error::require_version("snapshot", place.version, VERSION)?;
        let instance = self.source.get(place.current)?;
        let mut env = self.task.env(&instance)?;
        env.restore(&place.state)?;
        (self.env, self.instance, self.sampler) = (env, instance, place.sampler.clone());
        (self.current, self.needs_reset) = (place.current, place.needs_reset);
        (self.steps, self.total_reward) = *totals;
        self.view.start(&self.env)
    }
}
