//! Linear action values.

use std::sync::Arc;

use crate::{ActionQueue, Env, Error, LinearScorer, Schema};

/// An action and its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Valued<A> {
    /// The action.
    pub action: A,
    /// Its value.
    pub value: f32,
}

/// A weight for each feature of an action, with what [`Env::best_actions`] remembers between calls.
#[derive(Clone, Debug)]
pub struct LinearWeights {
    values: Vec<f32>,
    /// Room for one action's features.
    features: Vec<f32>,
    scorer: Option<LinearScorer>,
    /// Whether the scorer has older weights than these.
    is_scorer_stale: bool,
    /// `None` once the weights have moved, since a queue's values then all go out of date.
    queue: Option<ActionQueue>,
}

impl LinearWeights {
    /// These weights.
    pub fn new(values: &[f32]) -> Self {
        Self {
            values: values.to_vec(),
            features: vec![0.0; values.len()],
            scorer: None,
            is_scorer_stale: false,
            queue: Some(ActionQueue::default()),
        }
    }

    /// The weights.
    #[inline]
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The weights, to change. It is cheap enough to call at every step.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [f32] {
        self.is_scorer_stale = true;
        self.queue = None;
        &mut self.values
    }

    /// The scorer of packed rows under these weights, and the queue if they have never moved.
    #[inline]
    pub(crate) fn scorer(
        &mut self,
        schema: &Arc<Schema>,
    ) -> Result<(&mut LinearScorer, Option<&mut ActionQueue>), Error> {
        let scorer = match &mut self.scorer {
            Some(scorer) => scorer,
            none => none.insert(LinearScorer::new(Arc::clone(schema), &self.values)?),
        };
        if self.is_scorer_stale {
            scorer.set_weights(&self.values)?;
            self.is_scorer_stale = false;
        }
        Ok((scorer, self.queue.as_mut()))
    }

    /// The dot product with the features of a legal action.
    #[inline]
    pub fn value<E: Env>(&mut self, env: &E, action: E::Action) -> f32 {
        env.action_features(action, &mut self.features);
        dot(&self.values, &self.features)
    }

    /// [`Env::best_actions`], by valuing every action.
    pub fn scan<E: Env>(
        &mut self,
        env: &E,
        k: usize,
        out: &mut Vec<Valued<E::Action>>,
    ) -> Result<(), Error> {
        Error::require_length("weights", env.feature_space().action_width(), self.values.len())?;
        let mut top = TopActions::new(k, out);
        for action in env.actions_except_stop() {
            top.offer(action, self.value(env, action));
        }
        Ok(())
    }
}

/// Keeps the `k` best of the actions offered to it, best first. The earlier wins a tie.
#[derive(Debug)]
pub struct TopActions<'a, A> {
    k: usize,
    threshold: f32,
    best: &'a mut Vec<Valued<A>>,
}

impl<'a, A> TopActions<'a, A> {
    /// Empties `best`, in which it keeps them.
    pub fn new(k: usize, best: &'a mut Vec<Valued<A>>) -> Self {
        best.clear();
        Self { k, threshold: if k == 0 { f32::INFINITY } else { f32::NEG_INFINITY }, best }
    }

    /// The value that an action must exceed to be kept.
    #[inline(always)]
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    /// Keeps an action if it is among the best so far.
    #[inline]
    pub fn offer(&mut self, action: A, value: f32) {
        if value > self.threshold {
            self.best.truncate(self.k - 1);
            let place = self.best.partition_point(|kept| kept.value >= value);
            self.best.insert(place, Valued { action, value });
            self.threshold = self.best.get(self.k - 1).map_or(self.threshold, |last| last.value);
        }
    }
}

/// A dot product, summed in one fixed order that vectorises.
#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    let quarter: [f32; 4] =
        std::array::from_fn(|at| (lanes[at] + lanes[at + 4]) + (lanes[at + 8] + lanes[at + 12]));
    quarter.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
