//! A benchmark whose task is chosen by name, as on the command line and in Python.

use serde::{Deserialize, Serialize};

use super::{AgentName, Benchmark, Error, Report, Settings, TaskName};
use crate::corpus::Document;
use crate::env::tasks::multicut::Multicut;
use crate::env::tasks::stream::Stream;
use crate::env::{Clustering, Instance, Rules};
use crate::resolver::{AgentKind, Config, Training};

/// What describes a pair of mentions in the coreference tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Features {
    /// The paper's features, on all pairs.
    #[default]
    Paper,
    /// Learned link scores, on sparse candidates. Those of a training document come from networks
    /// that were trained without it.
    Learned,
}

corefgym_common::by_name!(Features);

impl Features {
    /// The training and test instances of some documents' gold mentions.
    pub fn instances(
        self,
        train: &[Document],
        test: &[Document],
    ) -> Result<[Vec<Instance>; 2], Error> {
        let config = match self {
            Self::Paper => Config::new(AgentKind::Sarsa),
            Self::Learned => Config::new(AgentKind::FittedQ),
        };
        Ok(Training::new(config, train).dev(test).instances()?)
    }
}

/// What the tasks are played on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Data<'a> {
    /// The coreference tasks' documents to learn from.
    pub train: &'a [Document],
    /// Their documents to report on.
    pub test: &'a [Document],
    /// Their features.
    pub features: Features,
    /// Picks multicut's test instances.
    pub test_seed: u64,
}

/// A [`Benchmark`] of any of the built-in tasks.
#[derive(Debug)]
#[allow(missing_docs, reason = "each variant's type says what it is")]
pub enum AnyBenchmark {
    Coref(Benchmark<Rules>),
    Stream(Benchmark<Stream>),
    Multicut(Benchmark<Multicut>),
}

impl AnyBenchmark {
    /// Makes the task's instances, and scores its baseline and its oracle.
    pub fn new(
        task: TaskName,
        Data { train, test, features, test_seed }: Data<'_>,
    ) -> Result<Self, Error> {
        if let TaskName::Multicut(items) = task {
            return Benchmark::multicut(items, test_seed).map(Self::Multicut);
        } else if test.is_empty() {
            return Err(Error::NoTestInstances);
        }
        let splits = features.instances(train, test)?;
        if task == TaskName::CorefStream {
            return Benchmark::stream(splits).map(Self::Stream);
        }
        let plain = match features {
            Features::Paper => splits[1].clone(),
            Features::Learned => Features::Paper.instances(test, &[])?.concat(),
        };
        Benchmark::coref(task, splits, &plain).map(Self::Coref)
    }

    /// See [`Benchmark::run`].
    pub fn run(
        &self,
        agent: AgentName,
        settings: Settings<'_>,
        seeds: u32,
    ) -> Result<Report, Error> {
        match self {
            Self::Coref(benchmark) => benchmark.run(agent, settings, seeds),
            Self::Stream(benchmark) => benchmark.run(agent, settings, seeds),
            Self::Multicut(benchmark) => benchmark.run(agent, settings, seeds),
        }
    }

    /// See [`Benchmark::report`].
    pub fn report(&self, agent: &str, runs: &[Vec<Clustering>]) -> Result<Report, Error> {
        match self {
            Self::Coref(benchmark) => benchmark.report(agent, runs),
            Self::Stream(benchmark) => benchmark.report(agent, runs),
            Self::Multicut(benchmark) => benchmark.report(agent, runs),
        }
    }
}
