//! Choosing a stopping rule on held-out instances.

use corefgym_common::try_map;
use corefgym_env::{Env, EpisodeEnd, Score, Task, Valued};
use serde::{Deserialize, Serialize};

use crate::{Error, Greedy, InstanceOf, StopRule, ValueFunction};

/// Settings tried for each kind of rule.
const GRID: usize = 50;

/// A [`StopRule`] whose number is yet to be tuned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the variants are those of StopRule")]
pub enum StopKind {
    Threshold,
    Gap,
    Fraction,
}

impl StopKind {
    /// The rule of this kind under which [`Greedy`] scores best on `instances`, and that score.
    pub fn tune<T: Task, V: ValueFunction<T::Env>>(
        self,
        values: impl Fn() -> Result<V, Error> + Sync,
        task: &T,
        instances: &[InstanceOf<T>],
    ) -> Result<(StopRule, T::Score), Error> {
        let sweep = self.sweep(values, task, instances)?;
        // Of a run of equally good rules, the middle one is the least likely to be luck.
        let best = sweep.iter().map(|(_, score)| score.figure()).max_by(f64::total_cmp);
        let is_best =
            |score: &T::Score| best.is_some_and(|it| it.total_cmp(&score.figure()).is_eq());
        let tied = Vec::from_iter(sweep.into_iter().filter(|(_, score)| is_best(score)));
        Ok(tied[tied.len() / 2])
    }

    /// The scores on `instances` of a grid of rules of this kind, in ascending order.
    ///
    /// A rule only cuts the greedy episode short, so each instance is valued once.
    pub fn sweep<T: Task, V: ValueFunction<T::Env>>(
        self,
        values: impl Fn() -> Result<V, Error> + Sync,
        task: &T,
        instances: &[InstanceOf<T>],
    ) -> Result<Vec<(StopRule, T::Score)>, Error> {
        let episodes = try_map(instances, |instance| {
            let (mut env, mut steps) = (task.test_env(instance)?, Vec::new());
            let mut policy = Greedy::new(values()?, StopRule::NEVER);
            while let Some(best) = policy.next_action(&env)? {
                steps.push(best);
                if env.step(best.action)?.truncated {
                    break;
                }
            }
            Ok::<_, Error>(steps)
        })?;
        let values = episodes.iter().map(|steps| steps.iter().map(|it| it.value).collect());
        let rules = self.grid(&Vec::from_iter(values));
        let scored = try_map((instances, &episodes), |(instance, steps)| {
            cut_short(task, instance, steps, &rules)
        })?;
        let total = |at: usize| scored.iter().map(|scores| scores[at]).sum();
        Ok(rules.iter().enumerate().map(|(at, &rule)| (rule, total(at))).collect())
    }

    /// Thresholds are quantiles of the values met. Only a drop larger than all before it in its
    /// episode can end one, so gaps are quantiles of those.
    fn grid(self, episodes: &[Vec<f32>]) -> Vec<StopRule> {
        let quantiles = |mut values: Vec<f32>| {
            values.push(0.0);
            values.sort_unstable_by(f32::total_cmp);
            let mut grid: Vec<_> =
                (0..=GRID).map(|step| values[(values.len() - 1) * step / GRID]).collect();
            grid.dedup();
            grid.into_iter()
        };
        let record_drops = |values: &Vec<f32>| {
            let mut record = 0.0;
            let drops = values.windows(2).map(|pair| pair[0] - pair[1]);
            let is_record = |&drop: &f32| {
                let beats = drop > record;
                record = drop.max(record);
                beats
            };
            drops.filter(is_record).collect::<Vec<_>>()
        };
        match self {
            Self::Threshold => quantiles(episodes.iter().flatten().copied().collect())
                .map(StopRule::Threshold)
                .collect(),
            Self::Gap => quantiles(episodes.iter().flat_map(record_drops).collect())
                .map(StopRule::Gap)
                .collect(),
            Self::Fraction => {
                (0..=GRID).map(|step| StopRule::Fraction(step as f64 / GRID as f64)).collect()
            }
        }
    }
}

/// The score at the point of an episode where each rule first fires.
fn cut_short<T: Task>(
    task: &T,
    instance: &InstanceOf<T>,
    steps: &[Valued<<T::Env as Env>::Action>],
    rules: &[StopRule],
) -> Result<Vec<T::Score>, Error> {
    let (mut env, mut scores) = (task.test_env(instance)?, vec![None; rules.len()]);
    let (mut previous, mut total) = (None, 0.0);
    for step in steps {
        for (rule, score) in rules.iter().zip(&mut scores) {
            if let Some(stop) = T::Env::STOP
                && score.is_none()
                && rule.fires(&env, step.value, previous)
            {
                let last = if env.can_stop() { crate::values::reward_of(&env, stop)? } else { 0.0 };
                *score = Some(task.score(instance, &EpisodeEnd::of(&env, total + last))?);
            }
        }
        previous = Some(step.value);
        total += env.step(step.action)?.reward;
    }
    let at_end = task.score(instance, &EpisodeEnd::of(&env, total))?;
    Ok(scores.into_iter().map(|score| score.unwrap_or(at_end)).collect())
}
