//! Going back: undo, replay and stored states.

use super::{CorefEnv, Step};
use crate::{Action, Error, Pair, State};

impl CorefEnv {
    /// Takes an action that [`undo`](Self::undo) can take back, at the added cost of a clone.
    pub fn apply(&mut self, action: Action) -> Result<Step<'_>, Error> {
        self.check(action)?;
        self.applied.push(self.now.clone());
        Ok(self.take(action))
    }

    /// Takes back the latest [`apply`](Self::apply), and tells whether there was one.
    pub fn undo(&mut self) -> bool {
        self.applied.pop().map(|before| self.now = before).is_some()
    }

    /// Takes each action in turn, and returns their rewards.
    pub fn replay(&mut self, actions: impl IntoIterator<Item = Action>) -> Result<Vec<f64>, Error> {
        let mut trial = self.clone();
        let rewards = actions
            .into_iter()
            .map(|action| Ok(trial.step(action)?.reward))
            .collect::<Result<_, Error>>()?;
        *self = trial;
        Ok(rewards)
    }

    /// The state, which is all that must be kept to come back here.
    pub fn state(&self) -> State {
        State { clustering: self.clustering(), steps: self.now.steps, stopped: self.now.stopped }
    }

    /// Moves to a state of the current instance.
    pub fn restore(&mut self, state: &State) -> Result<(), Error> {
        let (instance, ids) = (self.instance(), state.clustering.ids());
        Error::require_length("items in the state", instance.len(), ids.len())?;
        let mut restored = Self::new(self.rules.clone(), &instance);
        let to_first: Vec<_> = (0..).zip(ids).map(|(item, &id)| Pair::new(id, item)).collect();
        for pair in instance.sparse_pairs().unwrap_or(&to_first) {
            let (a, b) = (restored.cluster_of(pair.first), restored.cluster_of(pair.second));
            if a != b && ids[a as usize] == ids[b as usize] {
                restored.take(Action::Merge(a, b));
            }
        }
        if restored.cluster_count() != state.clustering.cluster_count() {
            return Err(Error::Stored {
                what: "state",
                problem: "candidate pairs do not connect its clusters",
            });
        }
        (restored.now.steps, restored.now.stopped, restored.now.dynamics.last) =
            (state.steps, state.stopped, None);
        *self = restored;
        Ok(())
    }
}
