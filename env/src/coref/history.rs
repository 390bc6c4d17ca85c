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
        let cannot_link = self.now.dynamics.cannot_link.pairs().collect();
        State {
            clustering: self.clustering(),
            steps: self.now.steps,
            stopped: self.now.stopped,
            cannot_link,
        }
    }

    /// Moves to a state of the current instance.
    pub fn restore(&mut self, state: &State) -> Result<(), Error> {
        let (instance, ids) = (self.instance(), state.clustering.ids());
        state.check(instance.len())?;
        let mut restored = Self::new(self.rules.clone(), &instance);
        let is_broken = |pair: &Pair| ids[pair.first as usize] == ids[pair.second as usize];
        if instance.cannot_link().iter().any(is_broken) {
            let problem = "one of its clusters holds a cannot-link pair";
            return Err(Error::Stored { what: "state", problem });
        }
        for Pair { first, second } in state.merges() {
            restored.take(Action::Merge(first, second));
        }
        state.cannot_link.iter().for_each(|&pair| restored.now.dynamics.reject(pair));
        (restored.now.steps, restored.now.stopped, restored.now.dynamics.last) =
            (state.steps, state.stopped, None);
        *self = restored;
        Ok(())
    }
}
