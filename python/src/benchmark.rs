//! The benchmark's splits and reports.

use std::sync::Arc;

use corefgym::benchmark::{self, AnyBenchmark, Data};
use corefgym::env::{self, Clustering};
use pyo3::prelude::*;

use crate::documents::Document;
use crate::error::{Result, choice};
use crate::instances::Instance;
use crate::model::Settings;
use crate::multicut::MulticutInstance;
use crate::tasks::Instances;
use crate::{background, preload};

#[pyclass(frozen, module = "corefgym._core")]
pub struct Benchmark {
    inner: Arc<AnyBenchmark>,
    /// The training and the test documents.
    splits: [Vec<Document>; 2],
}

#[pymethods]
impl Benchmark {
    #[new]
    fn new(
        py: Python<'_>,
        task: &str,
        splits: [Vec<Document>; 2],
        features: &str,
        test_seed: u64,
    ) -> Result<Self> {
        let (task, features) = (task.parse()?, choice(features)?);
        preload::models(py)?;
        background::run(py, move |_| {
            let [train, test] = splits
                .each_ref()
                .map(|split| Vec::from_iter(split.iter().map(|it| (*it.0).clone())));
            let inner =
                AnyBenchmark::new(task, Data { train: &train, test: &test, features, test_seed })?;
            Ok(Self { inner: inner.into(), splits })
        })
    }

    /// The training and the test instances.
    fn instances(&self) -> [Instances; 2] {
        let of_documents = |splits: [&[env::Instance]; 2]| {
            [0, 1].map(|split| {
                let pairs = self.splits[split].iter().zip(splits[split]);
                Instances::Clustering(
                    pairs.map(|(it, inner)| Instance::of(it, inner.clone())).collect(),
                )
            })
        };
        match &*self.inner {
            AnyBenchmark::Coref(it) => of_documents([it.train(), it.test()]),
            AnyBenchmark::Stream(it) => of_documents([it.train(), it.test()]),
            AnyBenchmark::Multicut(it) => [it.train(), it.test()].map(|split| {
                Instances::Multicut(split.iter().cloned().map(MulticutInstance).collect())
            }),
        }
    }

    /// A built-in agent's report, as JSON.
    fn run(
        &self,
        py: Python<'_>,
        agent: &str,
        settings: Settings,
        gamma: Option<f64>,
        seeds: u32,
    ) -> Result<String> {
        let (inner, agent, toml) = (Arc::clone(&self.inner), agent.parse()?, settings.toml()?);
        background::run(py, move |_| {
            let toml = Some(toml.as_str()).filter(|it| !it.is_empty());
            let report = inner.run(agent, benchmark::Settings { toml, gamma }, seeds)?;
            Ok(serde_json::to_string(&report)?)
        })
    }

    /// The report on each run's labels for each test instance, as JSON.
    fn report(&self, py: Python<'_>, agent: String, runs: Vec<Vec<Vec<i64>>>) -> Result<String> {
        let inner = Arc::clone(&self.inner);
        background::run(py, move |_| {
            let runs =
                runs.into_iter().map(|run| run.into_iter().map(Clustering::from_labels).collect());
            Ok(serde_json::to_string(&inner.report(&agent, &Vec::from_iter(runs))?)?)
        })
    }
}
