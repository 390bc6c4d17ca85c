//! REINFORCE, with the mean of several episodes on one instance as the baseline.
//!
//! Instances differ far more in their scores than a change of policy does. Comparing episodes of the
//! same instance cancels that, which is what lets a single final score teach hundreds of actions.

use corefgym_common::try_map;
use corefgym_env::{BadParameter, Env, FeatureSpace, LinearWeights, Valued, dot};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use serde::{Deserialize, Serialize};

use crate::values::write_state;
use crate::{
    Agent, Decay, Epoch, Error, Greedy, LinearQ, Policy, Rng, Schedule, Stats, StopRule, seeded,
};

/// The parameters of [`PolicyGradientAgent`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyGradientParams {
    /// Adam's step size.
    pub learning_rate: Schedule,
    /// The discount, γ.
    pub gamma: f64,
    /// The episodes that are played on an instance for one update.
    pub episodes: u32,
    /// The softmax is over this many of the best actions, and `Stop`.
    pub choices: u32,
    /// It is also over this many random ones. A feature that all the best share is not learned.
    pub random_choices: u32,
    /// Above 0, `Stop` is not a choice: it is taken once the clusters number this share of the items.
    /// Under a final score alone, a new policy does best by merging everything, and then all its
    /// episodes score alike and it learns no more.
    pub stop_fraction: f64,
}

impl Default for PolicyGradientParams {
    fn default() -> Self {
        let learning_rate = Schedule::Moving { from: 0.03, to: 0.003, decay: Decay::Linear };
        Self {
            learning_rate,
            gamma: 1.0,
            episodes: 8,
            choices: 32,
            random_choices: 4,
            stop_fraction: 0.0,
        }
    }
}

impl PolicyGradientParams {
    /// Passes if every parameter is in range.
    pub fn check(&self) -> Result<(), BadParameter> {
        let Self { learning_rate, gamma, episodes, choices, random_choices, stop_fraction } = *self;
        learning_rate.check("learning_rate")?;
        BadParameter::unless_fraction("gamma", gamma)?;
        BadParameter::unless(
            (2..=1024).contains(&episodes),
            "episodes",
            episodes,
            "from 2 to 1,024",
        )?;
        BadParameter::unless_fraction("stop_fraction", stop_fraction)?;
        BadParameter::unless(
            random_choices <= 4096,
            "random_choices",
            random_choices,
            "at most 4,096",
        )?;
        BadParameter::unless((2..=4096).contains(&choices), "choices", choices, "from 2 to 4,096")
    }
}

/// A softmax policy that is linear in an environment's features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PolicyGradientAgent {
    space: FeatureSpace,
    params: PolicyGradientParams,
    /// Laid out as in [`LinearQ`].
    weights: Vec<f32>,
    /// Adam's running means of each weight's gradient, and of its square.
    moments: Vec<[f32; 2]>,
    /// The same running means of a constant 1, which correct their bias toward 0.
    seen: [f32; 2],
    knows_stop: bool,
}

/// One sampled episode.
struct Episode {
    /// For each step, the gradient of the log-probability of its action.
    gradients: Vec<Vec<f32>>,
    /// For each step, the discounted sum of the rewards from it on.
    returns: Vec<f32>,
    stats: Stats,
}

impl PolicyGradientAgent {
    /// A uniform policy, for environments of this schema or [`FeatureSpace`].
    pub fn new(
        params: PolicyGradientParams,
        space: impl Into<FeatureSpace>,
    ) -> Result<Self, Error> {
        params.check()?;
        let space = space.into();
        let weights = vec![0.0; space.action_width() + 1 + space.state_width()];
        let moments = vec![[0.0; 2]; weights.len()];
        Ok(Self { space, params, weights, moments, seen: [0.0; 2], knows_stop: false })
    }

    /// The logits of its policy so far, as action values.
    pub fn q(&self) -> LinearQ {
        LinearQ { weights: self.weights.clone() }
    }

    fn stop_rule(&self) -> Option<StopRule> {
        let fraction = self.params.stop_fraction;
        (fraction > 0.0).then_some(StopRule::Fraction(fraction))
    }

    fn sample<E: Env>(&self, mut env: E, rng: &mut Rng) -> Result<Episode, Error> {
        let (own, stop_weights) = self.weights.split_at(self.space.action_width());
        let (mut weights, mut choices) = (LinearWeights::new(own), Vec::new());
        let (mut row, mut state) = (vec![0.0; own.len()], vec![0.0; stop_weights.len()]);
        let (mut gradients, mut returns, mut stats) = (Vec::new(), Vec::new(), Stats::episode());

        let mut is_over = env.is_terminated();
        while !is_over {
            env.best_actions(&mut weights, self.params.choices as usize, &mut choices)?;
            for action in (0..self.params.random_choices).filter_map(|_| env.random_action(rng)) {
                if choices.iter().all(|it| it.action != action) {
                    choices.push(Valued { action, value: weights.value(&env, action) });
                }
            }
            let must_stop = self.stop_rule().is_some_and(|rule| rule.fires(&env, 0.0, None));
            let may_stop = must_stop || choices.is_empty() || self.stop_rule().is_none();
            if let Some(action) = E::STOP.filter(|_| may_stop && env.can_stop()) {
                choices.retain(|_| !must_stop);
                write_state(&env, &mut state);
                choices.push(Valued { action, value: dot(stop_weights, &state) });
            }
            let greatest = choices.iter().map(|it| it.value).fold(f32::MIN, f32::max);
            let odds =
                Vec::from_iter(choices.iter().map(|it| (it.value - greatest).max(-30.0).exp()));
            let total: f32 = odds.iter().sum();
            let taken = rng.sample(WeightedIndex::new(&odds).map_err(|_| Error::NonFiniteWeights)?);

            // ∇ log π is the features of the action taken, less their expectation.
            let mut gradient = vec![0.0; self.weights.len()];
            for (index, (choice, odds)) in choices.iter().zip(odds).enumerate() {
                let factor = f32::from(index == taken) - odds / total;
                if Some(choice.action) == E::STOP {
                    add_scaled(&mut gradient[own.len()..], &state, factor);
                } else {
                    env.action_features(choice.action, &mut row);
                    add_scaled(&mut gradient, &row, factor);
                }
            }
            let result = env.step(choices[taken].action)?;
            gradients.push(gradient);
            returns.push(result.reward as f32);
            stats.add_step(result.reward);
            is_over = result.terminated || result.truncated;
        }
        for step in (1..returns.len()).rev() {
            returns[step - 1] += self.params.gamma as f32 * returns[step];
        }
        Ok(Episode { gradients, returns, stats })
    }

    /// The policy gradient of some episodes on one instance.
    fn gradient(&self, episodes: &[Episode], stats: &mut Stats) -> Vec<f32> {
        let (mut gradient, mut squares) = (vec![0.0; self.weights.len()], Vec::new());
        for step in 0..episodes.iter().map(|it| it.returns.len()).max().unwrap_or(0) {
            // An episode that has ended stands in with its last return, such as its final score.
            let returns =
                episodes.iter().filter_map(|it| it.returns.get(step).or(it.returns.last()));
            let baseline = returns.sum::<f32>() / episodes.len() as f32;
            for episode in episodes.iter().filter(|it| step < it.returns.len()) {
                let advantage = episode.returns[step] - baseline;
                add_scaled(&mut gradient, &episode.gradients[step], advantage);
                squares.push(advantage * advantage);
                stats.add_td_error(advantage);
                stats.add_value(baseline);
            }
        }
        // Every instance counts alike, however long it is and however much its returns vary.
        let scale = squares.iter().sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        gradient.iter().map(|slope| slope / scale).collect()
    }

    /// A step of Adam.
    fn ascend(&mut self, gradient: &[f32], learning_rate: f32) {
        const DECAYS: [f32; 2] = [0.9, 0.999];
        self.seen = [0, 1].map(|at| self.seen[at] + (1.0 - DECAYS[at]) * (1.0 - self.seen[at]));
        let seen = self.seen;
        for ((weight, [mean, square]), slope) in
            self.weights.iter_mut().zip(&mut self.moments).zip(gradient)
        {
            *mean += (1.0 - DECAYS[0]) * (slope - *mean);
            *square += (1.0 - DECAYS[1]) * (slope * slope - *square);
            // The floor keeps rounding noise, in a feature that all actions share, from adding up.
            *weight += learning_rate * (*mean / seen[0]) / ((*square / seen[1]).sqrt() + 1e-3);
        }
    }
}

fn add_scaled(sums: &mut [f32], values: &[f32], factor: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

impl<E: Env> Agent<E> for PolicyGradientAgent {
    fn learn(&mut self, epoch: &Epoch<'_, E>, rng: &mut Rng) -> Result<Stats, Error> {
        self.q().ranker(&self.space)?;
        self.knows_stop = epoch.env.can_stop();
        epoch.for_each_episode(|env, progress| {
            self.space.check(&env.feature_space())?;
            let (seed, mut stats) = (rng.random(), Stats::default());
            let episodes = try_map(0..self.params.episodes, |index| {
                self.sample(env.clone(), &mut seeded(seed, index.into()))
            })?;
            episodes.iter().for_each(|episode| stats += episode.stats);
            let gradient = self.gradient(&episodes, &mut stats);
            self.ascend(&gradient, self.params.learning_rate.at(progress) as f32);
            Ok(stats)
        })
    }

    fn policy(&self) -> Result<Box<dyn Policy<E> + '_>, Error> {
        let rule = self.stop_rule().unwrap_or(StopRule::own(self.knows_stop));
        Ok(Box::new(Greedy::new(self.q().ranker(&self.space)?, rule)))
    }
}
