//! Each task's instances, baseline and best known score.

use corefgym_common::try_map;

use super::{Benchmark, Error, TaskName};
use crate::agents::{
    AgentConfig, HeaviestMerge, LeastRecentlyUsed, Oracle, Policy, Trainable, evaluate_each, play,
    same_head, seeded,
};
use crate::env::tasks::multicut::{Multicut, MulticutInstance};
use crate::env::tasks::stream::Stream;
use crate::env::{
    self, BadParameter, EnvConfig, EpisodeEnd, Instance, MeanReturn, Metric, RewardSpec, Rules,
    Task,
};

/// The seed of multicut's training instances, which no test may have.
const TRAINING_SEED: u64 = u64::MAX;

/// Multicut's test instances.
const TEST_INSTANCES: usize = 100;

/// How many training instances multicut has: up to 400, with 10,000 items together at most.
pub(super) fn multicut_training_instances(items: usize) -> usize {
    (10_000 / items.clamp(1, 10_000)).min(400)
}

/// A [`Task`] of the benchmark.
pub trait BenchmarkTask: Task<Env: Trainable> {
    /// The task that an agent with these settings plays.
    fn configured(&self, _config: &AgentConfig) -> Result<Self, env::Error> {
        Ok(self.clone())
    }

    /// The policy with its choice of what to forget overruled, if the task has that choice.
    fn least_recently_used(policy: impl Policy<Self::Env>) -> impl Policy<Self::Env> {
        policy
    }
}

impl BenchmarkTask for Rules {
    fn configured(&self, config: &AgentConfig) -> Result<Self, env::Error> {
        config.env.rules()
    }
}

impl BenchmarkTask for Stream {
    fn least_recently_used(policy: impl Policy<Self::Env>) -> impl Policy<Self::Env> {
        LeastRecentlyUsed(policy)
    }
}

impl BenchmarkTask for Multicut {}

impl Benchmark<Rules> {
    /// `coref` or `coref-terminal` on some instances. `plain` has the test documents with the paper's
    /// features, on which the baseline and the oracle play. Those may be `test` itself.
    pub fn coref(
        name: TaskName,
        [train, test]: [Vec<Instance>; 2],
        plain: &[Instance],
    ) -> Result<Self, Error> {
        let reward = match name {
            TaskName::Coref => RewardSpec::PairShare,
            TaskName::CorefTerminal => RewardSpec::Terminal(Metric::Conll),
            _ => return Err(Error::WrongData { task: name, needs: "another environment" }),
        };
        let task = EnvConfig { reward, ..EnvConfig::default() }.rules()?;
        let schema = plain.first().ok_or(Error::NoTestInstances)?.schema();
        let baseline = evaluate_each(|| same_head(schema), &task, plain, 0)?;
        let oracle = oracle_scores(&task, plain)?;
        Self::new(name, task, [train, test], Some(baseline), oracle)
    }
}

impl Benchmark<Stream> {
    /// `coref-stream` on some training and test instances.
    pub fn stream([train, test]: [Vec<Instance>; 2]) -> Result<Self, Error> {
        let oracle = oracle_scores(&Stream::default(), &test)?;
        Self::new(TaskName::CorefStream, Stream::default(), [train, test], None, oracle)
    }
}

impl Benchmark<Multicut> {
    /// Multicut with so many items. The training instances are always the same, and `test_seed`
    /// picks 100 others to test on.
    pub fn multicut(items: usize, test_seed: u64) -> Result<Self, Error> {
        let allowed = "less than 2⁶⁴ − 1, which is the training instances' seed";
        BadParameter::unless(
            test_seed != TRAINING_SEED,
            "the test seed",
            test_seed as f64,
            allowed,
        )?;
        let test = MulticutInstance::generate_many(items, TEST_INSTANCES, test_seed)?;
        let count = multicut_training_instances(items);
        let train = MulticutInstance::generate_many(items, count, TRAINING_SEED)?;
        let task = Multicut::default();
        let baseline = evaluate_each(|| Ok(HeaviestMerge), &task, &test, 0)?;
        let oracle = try_map(&test, |it| {
            Ok::<_, Error>(MeanReturn::of(it.weight_inside(&it.best_known())))
        })?;
        Self::new(TaskName::Multicut(items), task, [train, test], Some(baseline), oracle)
    }
}

/// The oracle needs gold, so it plays training episodes.
fn oracle_scores<T: Task<Env: env::Env<Instance = Instance>>>(
    task: &T,
    instances: &[Instance],
) -> Result<Vec<T::Score>, env::Error>
where
    Oracle: Policy<T::Env>,
{
    try_map(instances, |instance| {
        let mut env = task.env(instance)?;
        let total = play(&mut Oracle, &mut env, &mut seeded(0, 0))?;
        task.score(instance, &EpisodeEnd::of(&env, total))
    })
}
