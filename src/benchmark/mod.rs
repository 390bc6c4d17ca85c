//! The benchmark: tasks with fixed splits, on which any agent is scored over seeds against a baseline.
//!
//! ```
//! use corefgym::agents::{LinearAgent, Method, TdParams};
//! use corefgym::benchmark::{AgentName, Benchmark, Settings};
//!
//! let benchmark = Benchmark::multicut(10, 0)?;
//! let greedy = benchmark.run(AgentName::Greedy, Settings::default(), 1)?;
//! assert_eq!(greedy.normalized.mean, 0.0);
//!
//! // Any `Agent` can compete: here, for 3 epochs under each of 2 seeds.
//! let new_agent = |space| LinearAgent::new(Method::QLambda, TdParams::default(), space);
//! println!("{}", benchmark.run_agent("mine", 3, 2, new_agent)?);
//! # Ok::<(), corefgym::benchmark::Error>(())
//! ```

#[cfg(feature = "resolver")]
mod any;
#[cfg(feature = "reproduce")]
mod curves;
mod error;
mod names;
mod report;
mod settings;
mod table;
mod tasks;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use corefgym_common::try_map;

#[cfg(feature = "resolver")]
pub use self::any::{AnyBenchmark, Data, Features};
#[cfg(feature = "reproduce")]
pub use self::curves::curves_svg;
pub use self::error::Error;
pub use self::names::{AgentName, TaskName};
use self::report::Trial;
pub use self::report::{CurvePoint, Estimate, Report, Run};
pub use self::settings::Settings;
pub use self::table::markdown_table;
pub use self::tasks::BenchmarkTask;
use crate::agents::{
    Agent, AgentConfig, Experiment, Progress, Random, StopRule, Stopping, Trainer, evaluate_each,
};
use crate::env::{self, BadParameter, Clustering, Env, EpisodeEnd, FeatureSpace, Task};

type Instances<T> = Vec<<<T as Task>::Env as Env>::Instance>;

/// A task with its training and test instances. No choice in a run depends on the test ones.
pub struct Benchmark<T: Task> {
    name: TaskName,
    task: T,
    train: Instances<T>,
    test: Instances<T>,
    /// The scores of a baseline that learns nothing.
    fixed_baseline: Option<Vec<T::Score>>,
    /// The scores of a baseline that learns, for the seeds that it has been trained with.
    trained_baseline: Mutex<HashMap<u64, Vec<T::Score>>>,
    oracle: Vec<T::Score>,
}

impl<T: BenchmarkTask> Benchmark<T> {
    fn new(
        name: TaskName,
        task: T,
        [train, test]: [Instances<T>; 2],
        fixed_baseline: Option<Vec<T::Score>>,
        oracle: Vec<T::Score>,
    ) -> Result<Self, Error> {
        if test.is_empty() {
            return Err(Error::NoTestInstances);
        } else if oracle.len() != test.len() {
            return Err(Error::Incomplete {
                what: "test instances",
                expected: test.len(),
                found: oracle.len(),
            });
        } else if report::total(&oracle) == 0.0 {
            return Err(Error::NothingToFind);
        }
        Ok(Self {
            name,
            task,
            train,
            test,
            fixed_baseline,
            trained_baseline: Mutex::default(),
            oracle,
        })
    }

    /// Its task, which makes environments and scores episodes.
    pub fn task(&self) -> &T {
        &self.task
    }

    /// The instances to learn from.
    pub fn train(&self) -> &[<T::Env as Env>::Instance] {
        &self.train
    }

    /// The instances to report on.
    pub fn test(&self) -> &[<T::Env as Env>::Instance] {
        &self.test
    }

    /// Trains and tests a built-in agent under so many seeds, in parallel. The first is the
    /// configuration's, which is 0 by default.
    pub fn run(
        &self,
        agent: AgentName,
        settings: Settings<'_>,
        seeds: u32,
    ) -> Result<Report, Error> {
        let config = self.name.config(agent, settings)?;
        let trials = for_each_seed(seeds, |seed| match (&config, agent) {
            (Some(config), _) => self.train_and_test(agent, config, seed),
            (None, AgentName::Random) => {
                Ok(evaluate_each(|| Ok(Random), &self.task, &self.test, seed)?.into())
            }
            (None, AgentName::Oracle) => Ok(self.oracle.clone().into()),
            (None, _) => Ok(self.baseline(seed)?.into()),
        })?;
        Ok(Report { config, ..self.summarize(&agent.to_string(), &trials)? })
    }

    /// Trains and tests an agent of your own under so many seeds, in parallel.
    pub fn run_agent<A: Agent<T::Env>>(
        &self,
        name: &str,
        epochs: u32,
        seeds: u32,
        new_agent: impl Fn(FeatureSpace) -> Result<A, env::Error> + Sync,
    ) -> Result<Report, Error> {
        let Self { task, train, test, .. } = self;
        let experiment = Experiment { rules: task.clone(), train, dev: test, epochs };
        let trials = for_each_seed(seeds, |seed| {
            let run =
                experiment.train(new_agent(task.test_env(&test[0])?.feature_space())?, seed)?;
            Ok(Trial {
                scores: evaluate_each(|| run.agent.policy(), task, test, seed)?,
                curve: run.curve,
            })
        })?;
        self.summarize(name, &trials)
    }

    /// The report on test episodes that were played elsewhere. Each of the `runs` has the final
    /// clusters of every test instance, in order.
    pub fn report(&self, agent: &str, runs: &[Vec<Clustering>]) -> Result<Report, Error> {
        let score = |(instance, clustering): (_, &Clustering)| {
            let items =
                self.task.test_env(instance)?.partition().map_or(0, |it| it.items() as usize);
            if clustering.len() != items {
                return Err(Error::Incomplete {
                    what: "items",
                    expected: items,
                    found: clustering.len(),
                });
            }
            let end = EpisodeEnd { total_reward: 0.0, clustering: Some(clustering.clone()) };
            Ok(self.task.score(instance, &end)?)
        };
        let trial = |run: &Vec<Clustering>| match [self.test.len(), run.len()] {
            [expected, found] if expected != found => {
                Err(Error::Incomplete { what: "test instances", expected, found })
            }
            _ => {
                self.test.iter().zip(run).map(score).collect::<Result<Vec<_>, _>>().map(Trial::from)
            }
        };
        self.summarize(agent, &try_map(runs, trial)?)
    }

    fn summarize(&self, agent: &str, trials: &[Trial<T::Score>]) -> Result<Report, Error> {
        let baseline = for_each_seed(trials.len() as u32, |seed| self.baseline(seed))?;
        Ok(Report::new(self.name, agent.into(), trials, &baseline, report::total(&self.oracle)))
    }

    fn baseline(&self, seed: u64) -> Result<Vec<T::Score>, Error> {
        let trained = || self.trained_baseline.lock().unwrap_or_else(PoisonError::into_inner);
        let known = self.fixed_baseline.clone().or_else(|| trained().get(&seed).cloned());
        let agent = self.name.baseline();
        match (known, self.name.config(agent, Settings::default())?) {
            (None, Some(config)) => {
                let scores = self.train_and_test(agent, &config, seed)?.scores;
                trained().insert(seed, scores.clone());
                Ok(scores)
            }
            (known, _) => Ok(known.unwrap_or_default()),
        }
    }

    fn train_and_test(
        &self,
        agent: AgentName,
        config: &AgentConfig,
        seed: u64,
    ) -> Result<Trial<T::Score>, Error> {
        let (task, mut curve) = (self.task.configured(config)?, Vec::new());
        // A trainer would tune the stop on the instances of its curve, which here are the test's.
        let (seed, stop) = (config.seed.wrapping_add(seed), Stopping::Fixed(StopRule::NEVER));
        let untuned = AgentConfig { seed, stop, ..config.clone() };
        let is_lru = agent == AgentName::Lru;
        let mut trained = Trainer::new(&untuned, task.clone(), &self.train)
            .dev(if is_lru { &[] } else { &self.test })
            .observe(|progress| {
                if let Progress::Epoch(point) = progress {
                    curve.push(*point);
                }
            })
            .run()?;
        trained.set_stop(config.stop, &task, &self.train)?;

        let policy = || trained.policy::<T>();
        let scores = match is_lru {
            true => {
                evaluate_each(|| policy().map(T::least_recently_used), &task, &self.test, seed)?
            }
            false => evaluate_each(policy, &task, &self.test, seed)?,
        };
        Ok(Trial { scores, curve })
    }
}

fn for_each_seed<U: Send>(
    seeds: u32,
    run: impl Fn(u64) -> Result<U, Error> + Send + Sync,
) -> Result<Vec<U>, Error> {
    BadParameter::unless(
        (1..=1000).contains(&seeds),
        "the number of seeds",
        seeds,
        "from 1 to 1,000",
    )?;
    try_map(0..u64::from(seeds), run)
}

impl<T: Task> std::fmt::Debug for Benchmark<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Benchmark")
            .field("name", &self.name)
            .field("train", &self.train.len())
            .field("test", &self.test.len())
            .finish_non_exhaustive()
    }
}
