//! A padded view of any environment.

use super::offer::check_cap;
use crate::{Env, Error, FeatureSpace, Layout, Observations, Observer};

/// Shows any [`Env`]: action `i` is the `i`th of its legal actions, and row `i` has its features.
#[derive(Clone, Debug)]
pub struct ListView<E: Env> {
    cap: usize,
    space: FeatureSpace,
    actions: Vec<E::Action>,
}

impl<E: Env> ListView<E> {
    /// A view with room for `cap` actions. A state that has more is an error.
    pub fn new(cap: usize) -> Result<Self, Error> {
        check_cap(cap)?;
        Ok(Self { cap, space: FeatureSpace::new(0, 0), actions: Vec::new() })
    }
}

impl<E: Env> Observer for ListView<E> {
    type Env = E;

    fn prepare(&mut self, env: &E, _: &[E::Instance]) -> Result<(), Error> {
        self.space = env.feature_space();
        Ok(())
    }

    fn action_count(&self) -> usize {
        self.cap
    }

    fn layout(&self) -> Layout {
        let (width, state) = (self.space.action_width(), self.space.state_width());
        Layout { rows: self.cap, width, actions: self.cap, state, ..Layout::default() }
    }

    fn update(&mut self, env: &E) -> Result<(), Error> {
        self.space.check(&env.feature_space())?;
        self.actions = env.legal_actions();
        let found = self.actions.len();
        self.actions.truncate(self.cap);
        if found > self.cap { Err(Error::TooManyActions { found, cap: self.cap }) } else { Ok(()) }
    }

    fn action(&self, _: &E, index: usize) -> Option<E::Action> {
        self.actions.get(index).copied()
    }

    fn observe(&self, env: &E, out: &mut Observations<'_>) {
        out.features.fill(0.0);
        out.mask.fill(false);
        out.mask[self.cap - 1] = self.actions.is_empty();
        let width = self.space.action_width();
        for (row, &action) in self.actions.iter().enumerate() {
            env.action_features(action, &mut out.features[row * width..][..width]);
            out.mask[row] = true;
        }
        env.state_features(out.state);
    }
}
