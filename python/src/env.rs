//! One environment.

use std::sync::Arc;

use corefgym::env::{self, EnvConfig, IndexedEnv, Reset, View};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::background;
use crate::error::{Error, Result, settings};
use crate::instances::{Instance, Labels, inner, labels};
use crate::observations::Arrays;

/// Observations of more rows than this take long enough to be worth releasing the GIL for.
const MANY_ROWS: usize = 1024;

/// The instances, the settings as JSON, the padded view's prior and cap, and whether it is strict.
type Arguments = (Vec<Instance>, String, Option<(Vec<f32>, usize)>, bool);

#[pyclass(from_py_object, module = "corefgym._core")]
#[derive(Clone)]
pub struct Env {
    pub inner: IndexedEnv,
    arguments: Arc<Arguments>,
}

/// The action that a number stands for. A negative one is as illegal as one that is too large.
pub fn action_index(action: i64) -> usize {
    usize::try_from(action).unwrap_or(usize::MAX)
}

/// The error of a step, naming a negative action as it was given. `actions` has one for each
/// environment.
pub fn step_error(error: env::Error, actions: impl Fn(usize) -> i64) -> Error {
    let (place, index, cause) = match &error {
        env::Error::InBatch { index, cause } => {
            (format!("environment {index}: "), *index, &**cause)
        }
        other => (String::new(), 0, other),
    };
    match (cause, actions(index)) {
        (env::Error::NotOffered { .. }, action @ ..0) => {
            Error::value(format!("{place}action {action} is illegal: actions are numbered from 0"))
        }
        _ => error.into(),
    }
}

/// Whether each of an environment's actions is on offer.
pub fn mask(env: &IndexedEnv) -> impl Iterator<Item = bool> {
    (0..=env.stop()).map(|action| env.offers(action))
}

#[pymethods]
impl Env {
    #[new]
    fn new(arguments: Arguments) -> Result<Self> {
        let (instances, config, padding, is_strict) = &arguments;
        let schema = Arc::clone(instances.first().ok_or(env::Error::NoInstances)?.inner.schema());
        let view = match padding {
            Some((prior, cap)) => View::top(schema, prior, *cap)?,
            None => View::all(schema),
        };
        let rules = settings::<EnvConfig>(config)?.rules()?;
        let inner = IndexedEnv::new(rules, &inner(instances), view)?.lenient(!is_strict);
        Ok(Self { inner, arguments: Arc::new(arguments) })
    }

    fn __getnewargs__(&self) -> (Arguments,) {
        ((*self.arguments).clone(),)
    }

    fn __getstate__(&self) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(&self.inner.snapshot())?)
    }

    fn __setstate__(&mut self, py: Python<'_>, stored: &[u8]) -> Result<()> {
        py.detach(|| Ok(self.inner.restore(&postcard::from_bytes(stored)?)?))
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    #[getter]
    fn stop(&self) -> usize {
        self.inner.stop()
    }

    #[getter]
    fn current(&self) -> usize {
        self.inner.current()
    }

    fn seed(&mut self, seed: u64) {
        self.inner.seed(seed);
    }

    fn reset(&mut self, py: Python<'_>, seed: Option<u64>, instance: Option<usize>) -> Result<()> {
        Ok(py.detach(|| self.inner.reset(Reset { seed, instance }))?)
    }

    fn observe<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let env = &self.inner;
        let arrays = Arrays::new(py, env.view(), None)?;
        arrays.fill(|out| match env.view().rows() {
            ..=MANY_ROWS => Ok(env.observe(out)?),
            _ => Ok(py.detach(|| env.observe(out))?),
        })?;
        arrays.into_dict(env.view().cap().is_some())
    }

    /// The reward, and whether it terminated, was truncated, and was illegal.
    fn step(&mut self, py: Python<'_>, action: i64) -> Result<(f64, bool, bool, bool)> {
        let outcome = match self.inner.view().rows() {
            ..=MANY_ROWS => self.inner.step(action_index(action)),
            _ => py.detach(|| self.inner.step(action_index(action))),
        }
        .map_err(|error| step_error(error, |_| action))?;
        Ok((outcome.reward, outcome.terminated, outcome.truncated, outcome.illegal))
    }

    fn action_masks<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_iter(py, mask(&self.inner))
    }

    fn oracle_action(&self) -> Result<Option<usize>> {
        Ok(self.inner.oracle_action()?)
    }

    fn reward_of(&self, action: i64) -> Result<f64> {
        let (env, index) = (&self.inner, action_index(action));
        let action =
            env.action(index).ok_or_else(|| Error::value("that action is not on offer"))?;
        Ok(env.episode().reward_of(action)?)
    }

    fn labels<'py>(&self, py: Python<'py>) -> Labels<'py> {
        labels(py, &self.inner.episode().clustering())
    }

    fn render(&self) -> String {
        self.inner.episode().to_string()
    }

    /// The oracle's scores in this view, and with every merge on offer.
    fn ceilings(&self, py: Python<'_>) -> Result<String> {
        let env = self.inner.clone();
        background::run(py, move |interrupt| {
            let singletons = env.episode().rules().singletons();
            let ceiling = |view: &View| -> Result<corefgym::metrics::Scores> {
                let one = |it: &env::Instance| Ok(view.ceiling(it, singletons)?);
                Ok(interrupt.map(env.instances(), one)?.into_iter().sum())
            };
            let all = View::all(Arc::clone(env.view().schema()));
            Ok(serde_json::to_string(&[ceiling(env.view())?, ceiling(&all)?])?)
        })
    }
}
