//! A batch of environments.

use std::sync::Arc;

use corefgym::env::tasks::multicut::{Multicut, MulticutView};
use corefgym::env::tasks::stream::{Stream, StreamView};
use corefgym::env::{
    Autoreset, Batch, GraphView, IndexedEnv, Observer, Outcome, Reset, Rules, VecEnv, View,
};
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::ThreadPool;

use crate::background;
use crate::env::{End, Env, action_index, current_labels, last_end, mask, step_error};
use crate::error::{Error, Result};
use crate::instances::Labels;
use crate::observations::Arrays;
use crate::tasks::{ByTask, each};

type AnyBatch = ByTask<
    VecEnv<Rules, GraphView<View>>,
    VecEnv<Stream, StreamView>,
    VecEnv<Multicut, GraphView<MulticutView>>,
>;

/// The environment to copy, the copies, Gymnasium's name of the autoreset mode, and the threads.
type Arguments = (Env, usize, String, usize);

type Column<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(module = "corefgym._core")]
#[derive(Clone)]
pub struct VectorEnv {
    inner: AnyBatch,
    keeps_final: bool,
    /// With the process that it belongs to.
    pool: Option<(u32, Arc<ThreadPool>)>,
    arguments: Arc<Arguments>,
}

/// One step's arrays, as a dictionary.
#[derive(IntoPyObject)]
struct Stepped<'py> {
    observations: Bound<'py, PyDict>,
    /// Only the places of episodes that ended are written.
    final_observations: Option<Bound<'py, PyDict>>,
    reward: Column<'py, f64>,
    terminated: Column<'py, bool>,
    truncated: Column<'py, bool>,
    illegal: Column<'py, bool>,
    instance: Column<'py, i64>,
}

impl VectorEnv {
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        let layout = each!(&self.inner, batch => batch.envs()[0].view().layout());
        Arrays::new(py, layout, Some(self.arguments.1))
    }

    fn run(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut AnyBatch) -> Result<()> + Send,
    ) -> Result<()> {
        let (threads, process) = (self.arguments.3, std::process::id());
        if threads != 1 && self.pool.as_ref().is_none_or(|(owner, _)| *owner != process) {
            // A pool inherited through a fork has no threads, and its locks may be held.
            std::mem::forget(self.pool.replace((process, background::pool(threads)?.into())));
        }
        py.detach(|| match &self.pool {
            Some((_, pool)) => pool.install(|| work(&mut self.inner)),
            None => work(&mut self.inner),
        })
    }
}

#[pymethods]
impl VectorEnv {
    #[new]
    fn new(arguments: Arguments, seed: u64) -> Result<Self> {
        let (env, count, mode, threads) = &arguments;
        let autoreset = match mode.as_str() {
            "NextStep" => Autoreset::NextStep,
            "SameStep" => Autoreset::SameStep,
            "Disabled" => Autoreset::Disabled,
            _ => return Err(Error::value(format!("{mode} is not an autoreset mode"))),
        };
        macro_rules! copies {
            ($env:ident) => {
                VecEnv::new($env, *count, autoreset, seed)?.parallel(*threads != 1)
            };
        }
        let inner = match &env.inner {
            ByTask::Coref(env) => ByTask::Coref(copies!(env)),
            ByTask::Stream(env) => ByTask::Stream(copies!(env)),
            ByTask::Multicut(env) => ByTask::Multicut(copies!(env)),
        };
        let keeps_final = autoreset == Autoreset::SameStep;
        Ok(Self { inner, keeps_final, pool: None, arguments: Arc::new(arguments) })
    }

    fn __getnewargs__(&self) -> (Arguments, u64) {
        ((*self.arguments).clone(), 0)
    }

    fn __getstate__(&self) -> Result<Vec<u8>> {
        Ok(each!(&self.inner, batch => {
            postcard::to_vec(&Vec::from_iter(batch.envs().iter().map(IndexedEnv::snapshot)))
        })?)
    }

    fn __setstate__(&mut self, py: Python<'_>, stored: &[u8]) -> Result<()> {
        py.detach(|| {
            each!(&mut self.inner, batch => Ok(batch.restore(&postcard::from_bytes::<Vec<_>>(stored)?)?))
        })
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    fn seed(&mut self, seed: u64) {
        each!(&mut self.inner, batch => batch.seed(seed));
    }

    /// Resets each environment that has a seed and an instance, either of which may be `None`.
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        resets: Vec<Option<(Option<u64>, Option<usize>)>>,
    ) -> Result<Bound<'py, PyDict>> {
        let reset = |(seed, instance)| Reset { seed, instance };
        let resets: Vec<_> = resets.into_iter().map(|it| it.map(reset)).collect();
        let arrays = self.arrays(py)?;
        arrays
            .fill(|out| self.run(py, |envs| Ok(each!(envs, it => it.reset_each(&resets, out))?)))?;
        arrays.into_dict(true)
    }

    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'_, i64>,
    ) -> Result<Stepped<'py>> {
        let given = actions.as_array().to_vec();
        let actions: Vec<_> = given.iter().copied().map(action_index).collect();
        let step = |envs: &mut AnyBatch, batch: Batch<'_>| {
            each!(envs, envs => envs.step(&actions, batch))
                .map_err(|error| step_error(error, |index| given[index]))
        };
        let mut outcomes = vec![Outcome::default(); self.arguments.1];
        let arrays = self.arrays(py)?;
        let last = self.keeps_final.then(|| self.arrays(py)).transpose()?;
        arrays.fill(|observations| {
            let batch = Batch { observations, outcomes: &mut outcomes, final_observations: None };
            match &last {
                None => self.run(py, |envs| step(envs, batch)),
                Some(last) => last.fill(|last| {
                    let batch = Batch { final_observations: Some(last), ..batch };
                    self.run(py, |envs| step(envs, batch))
                }),
            }
        })?;
        Ok(Stepped {
            observations: arrays.into_dict(true)?,
            final_observations: last.map(|last| last.into_dict(true)).transpose()?,
            reward: column(py, &outcomes, |it| it.reward),
            terminated: column(py, &outcomes, |it| it.terminated),
            truncated: column(py, &outcomes, |it| it.truncated),
            illegal: column(py, &outcomes, |it| it.illegal),
            instance: column(py, &outcomes, |it| it.instance as i64),
        })
    }

    fn current<'py>(&self, py: Python<'py>) -> Column<'py, i64> {
        each!(&self.inner, batch => column(py, batch.envs(), |env| env.current() as i64))
    }

    /// How the last finished episode of one environment ended.
    fn last_end<'py>(&self, py: Python<'py>, index: usize) -> Result<End<'py>> {
        let absent = || Error::value(format!("there is no environment {index}"));
        each!(&self.inner, batch => last_end(py, batch.envs().get(index).ok_or_else(absent)?))
    }

    /// Every environment's mask, end to end.
    fn action_masks<'py>(&self, py: Python<'py>) -> Column<'py, bool> {
        each!(&self.inner, batch => PyArray1::from_iter(py, batch.envs().iter().flat_map(mask)))
    }

    fn oracle_actions(&self, py: Python<'_>) -> Result<Vec<Option<usize>>> {
        py.detach(|| {
            each!(&self.inner, it => it.envs().iter().map(|env| Ok(env.oracle_action()?)).collect())
        })
    }

    fn labels<'py>(&self, py: Python<'py>) -> Vec<Labels<'py>> {
        each!(&self.inner, batch => {
            batch.envs().iter().map(|env| current_labels(py, env.episode())).collect()
        })
    }

    fn render(&self) -> Vec<String> {
        let ByTask::Coref(batch) = &self.inner else { return Vec::new() };
        batch.envs().iter().map(|env| env.episode().to_string()).collect()
    }
}

fn column<'py, R, T: Element>(py: Python<'py>, rows: &[R], field: fn(&R) -> T) -> Column<'py, T> {
    PyArray1::from_iter(py, rows.iter().map(field))
}
