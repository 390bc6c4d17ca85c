//! Greedy policies, and the rules that tell them when to stop.

use corefgym_env::{
    Action, CorefEnv, Instance, Rules, Scored, Singletons, Slot, clusters_at_fraction,
};
use corefgym_metrics::Scores;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::policy::score;
use crate::{Error, Policy, Rng};

/// Finds the best merge.
pub trait Ranker {
    /// The first merge of greatest value, or `None` after termination. Where `Stop` has a value of
    /// its own, the merge's is given relative to it.
    fn best(&mut self, env: &CorefEnv) -> Result<Option<Scored>, Error>;

    /// Passes over the merge in a slot until its row changes, and says whether it could. An
    /// [`Agenda`](crate::Agenda) and fitted-Q's ranker can.
    fn discard(&mut self, _slot: Slot) -> bool {
        false
    }
}

impl<R: Ranker + ?Sized> Ranker for Box<R> {
    fn best(&mut self, env: &CorefEnv) -> Result<Option<Scored>, Error> {
        (**self).best(env)
    }

    fn discard(&mut self, slot: Slot) -> bool {
        (**self).discard(slot)
    }
}

/// When a [`Greedy`] policy stops.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopRule {
    /// When no merge is worth more than this. At 0 the agent's own values decide.
    Threshold(f32),
    /// When the best value falls by more than this from one step to the next.
    Gap(f32),
    /// When the clusters number this share of the items.
    Fraction(f64),
}

/// A [`StopRule`] whose number is yet to be tuned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the variants are those of StopRule")]
pub enum StopKind {
    Threshold,
    Gap,
    Fraction,
}

impl StopRule {
    /// Goes on while there are merges.
    pub const NEVER: Self = Self::Fraction(0.0);

    /// Passes if its number is in range.
    pub fn check(self) -> Result<(), corefgym_env::Error> {
        use corefgym_env::Error;
        match self {
            Self::Threshold(value) => {
                Error::require(value.is_finite(), "the threshold", value.into(), "finite")
            }
            Self::Gap(gap) => Error::require(gap >= 0.0, "the gap", gap.into(), "at least 0"),
            Self::Fraction(fraction) => Error::require_fraction("the fraction", fraction),
        }
    }

    fn fires(self, env: &CorefEnv, value: f32, previous: Option<f32>) -> bool {
        match self {
            Self::Threshold(threshold) => value <= threshold,
            Self::Gap(gap) => previous.is_some_and(|previous| previous - value > gap),
            Self::Fraction(fraction) => {
                env.cluster_count() <= clusters_at_fraction(env.item_count(), fraction)
            }
        }
    }
}

/// Takes the best merge until a rule says to stop.
#[derive(Clone, Debug)]
pub struct Greedy<R> {
    ranker: R,
    rule: StopRule,
    previous: Option<f32>,
}

impl<R: Ranker> Greedy<R> {
    /// The policy of a ranker and a rule.
    pub fn new(ranker: R, rule: StopRule) -> Self {
        Self { ranker, rule, previous: None }
    }

    /// The next merge with its value, or `None` to stop. If its ranker [can](Ranker::discard), it
    /// passes over the merges that are barred.
    pub fn next_merge(
        &mut self,
        env: &CorefEnv,
        is_barred: impl Fn(Action) -> bool,
    ) -> Result<Option<Scored>, Error> {
        let best = loop {
            let Some(best) = self.ranker.best(env)? else { return Ok(None) };
            if !(is_barred(best.action) && self.ranker.discard(best.slot)) {
                break best;
            }
        };
        let previous = self.previous.replace(best.value).filter(|_| env.steps() > 0);
        Ok((!self.rule.fires(env, best.value, previous)).then_some(best))
    }
}

impl<R: Ranker> Policy for Greedy<R> {
    fn act(&mut self, env: &CorefEnv, _: &mut Rng) -> Result<Action, Error> {
        Ok(self.next_merge(env, |_| false)?.map_or(Action::Stop, |best| best.action))
    }
}

/// Settings tried for each kind of rule.
const GRID: usize = 50;

impl StopKind {
    /// The rule of this kind with the best CoNLL score on `instances`, and its scores.
    pub fn tune<R: Ranker>(
        self,
        ranker: impl Fn() -> Result<R, Error> + Sync,
        instances: &[Instance],
        singletons: Singletons,
    ) -> Result<(StopRule, Scores), Error> {
        let sweep = self.sweep(ranker, instances, singletons)?;
        // Of a run of equally good rules, the middle one is the least likely to be luck.
        let best = sweep.iter().map(|(_, scores)| scores.conll()).fold(0.0, f64::max);
        let tied: Vec<_> = sweep.into_iter().filter(|(_, scores)| scores.conll() == best).collect();
        Ok(tied[tied.len() / 2])
    }

    /// The scores on `instances` of a grid of rules of this kind, in ascending order.
    ///
    /// A rule only cuts the greedy episode short, so each instance is played once.
    pub fn sweep<R: Ranker>(
        self,
        ranker: impl Fn() -> Result<R, Error> + Sync,
        instances: &[Instance],
        singletons: Singletons,
    ) -> Result<Vec<(StopRule, Scores)>, Error> {
        let play = |instance: &Instance| {
            let (mut env, mut ranker) =
                (CorefEnv::new(Rules::default(), &instance.without_gold()), ranker()?);
            let mut merges = Vec::new();
            while let Some(best) = ranker.best(&env)? {
                merges.push(best);
                env.step(best.action)?;
            }
            Ok(merges)
        };
        let episodes = instances.par_iter().map(play).collect::<Result<Vec<_>, Error>>()?;
        let rules = self.grid(&episodes);
        let scored = instances
            .par_iter()
            .zip(&episodes)
            .map(|(instance, merges)| cut_short(instance, merges, &rules, singletons));
        let scored = scored.collect::<Result<Vec<_>, Error>>()?;
        Ok(rules
            .iter()
            .enumerate()
            .map(|(at, &rule)| (rule, scored.iter().map(|scores| scores[at]).sum()))
            .collect())
    }

    /// Thresholds are quantiles of the values met. Only a drop larger than all before it in its
    /// episode can end one, so gaps are quantiles of those.
    fn grid(self, episodes: &[Vec<Scored>]) -> Vec<StopRule> {
        let quantiles = |mut values: Vec<f32>| {
            values.push(0.0);
            values.sort_unstable_by(f32::total_cmp);
            let mut grid: Vec<_> =
                (0..=GRID).map(|step| values[(values.len() - 1) * step / GRID]).collect();
            grid.dedup();
            grid.into_iter()
        };
        let record_drops = |merges: &Vec<Scored>| {
            let mut record = 0.0;
            let drops = merges.windows(2).map(|pair| pair[0].value - pair[1].value);
            let is_record = |&drop: &f32| {
                let beats = drop > record;
                record = drop.max(record);
                beats
            };
            drops.filter(is_record).collect::<Vec<_>>()
        };
        match self {
            Self::Threshold => {
                quantiles(episodes.iter().flatten().map(|best| best.value).collect())
                    .map(StopRule::Threshold)
                    .collect()
            }
            Self::Gap => quantiles(episodes.iter().flat_map(record_drops).collect())
                .map(StopRule::Gap)
                .collect(),
            Self::Fraction => {
                (0..=GRID).map(|step| StopRule::Fraction(step as f64 / GRID as f64)).collect()
            }
        }
    }
}

/// The scores at the point of an episode where each rule first fires.
fn cut_short(
    instance: &Instance,
    merges: &[Scored],
    rules: &[StopRule],
    singletons: Singletons,
) -> Result<Vec<Scores>, Error> {
    let (mut env, mut scores) =
        (CorefEnv::new(Rules::default(), &instance.without_gold()), vec![None; rules.len()]);
    let mut previous = None;
    for merge in merges {
        for (rule, scores) in rules.iter().zip(&mut scores) {
            if scores.is_none() && rule.fires(&env, merge.value, previous) {
                *scores = Some(score(instance, &env.clustering(), singletons)?);
            }
        }
        previous = Some(merge.value);
        env.step(merge.action)?;
    }
    let at_end = score(instance, &env.clustering(), singletons)?;
    Ok(scores.into_iter().map(|scores| scores.unwrap_or(at_end)).collect())
}
