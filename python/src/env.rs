//! One environment.

use std::sync::Arc;

use corefgym::env::tasks::multicut;
use corefgym::env::{self, Env as _, IndexedEnv, Layout, Observer, Outcome, Reset, Task, View};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::background;
use crate::error::{Error, Result};
use crate::instances::{Labels, labels};
use crate::multicut::MulticutInstance;
use crate::observations::Arrays;
use crate::tasks::{AnyEnv, Arguments, ByTask, each};

/// Observations of more rows than this take long enough to be worth releasing the GIL for.
const MANY_ROWS: usize = 1024;

#[pyclass(from_py_object, module = "corefgym._core")]
#[derive(Clone)]
pub struct Env {
    pub inner: AnyEnv,
    /// With the name of the task, and whether observations have nodes.
    arguments: Arc<(Arguments, String, bool)>,
}

/// An action's number, or two items whose clusters are to merge.
#[derive(Clone, Copy, FromPyObject, IntoPyObject)]
pub enum Choice {
    Number(i64),
    Merge(i64, i64),
}

/// The reward, and whether the step terminated, was truncated, and was illegal.
type Stepped = (f64, bool, bool, bool);

/// The scores of an episode as JSON, unless it had no gold, and its last clusters.
pub type End<'py> = (Option<String>, Labels<'py>);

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
pub fn mask<T: Task, O: Observer<Env = T::Env>>(
    env: &IndexedEnv<T, O>,
) -> impl Iterator<Item = bool> {
    (0..=env.stop()).map(|action| env.offers(action))
}

/// The current clusters.
pub fn current_labels<'py>(py: Python<'py>, env: &impl env::Env) -> Labels<'py> {
    labels(py, &env.partition().map(env::Partition::clustering).unwrap_or_default())
}

/// How the last finished episode ended.
pub fn last_end<'py, T: Task, O: Observer<Env = T::Env>>(
    py: Python<'py>,
    env: &IndexedEnv<T, O>,
) -> Result<End<'py>> {
    let clustering = env.last_end().and_then(|end| end.clustering.as_ref());
    let scores = match env.last_score() {
        Err(env::Error::NoGold) => None,
        scores => Some(serde_json::to_string(&scores?)?),
    };
    Ok((scores, labels(py, clustering.ok_or(env::Error::NeedsReset)?)))
}

fn take(env: &mut AnyEnv, choice: Choice) -> Result<Stepped> {
    let item = |index: i64| u32::try_from(index).unwrap_or(u32::MAX);
    let Outcome { reward, terminated, truncated, illegal, .. } = match (choice, env) {
        (Choice::Number(action), env) => each!(env, env => env.step(action_index(action)))
            .map_err(|error| step_error(error, |_| action))?,
        (Choice::Merge(a, b), ByTask::Coref(env)) => env.merge_items(item(a), item(b))?,
        (Choice::Merge(a, b), ByTask::Multicut(env)) => env.merge_items(item(a), item(b))?,
        (_, ByTask::Stream(_)) => return Err(Error::value("the stream's actions are numbers")),
    };
    Ok((reward, terminated, truncated, illegal))
}

impl Env {
    fn layout(&self) -> Layout {
        each!(&self.inner, env => env.view().layout())
    }

    fn take(&mut self, py: Python<'_>, choice: Choice) -> Result<Stepped> {
        match self.layout().rows {
            ..=MANY_ROWS => take(&mut self.inner, choice),
            _ => py.detach(|| take(&mut self.inner, choice)),
        }
    }

    fn coref(&self) -> Result<&IndexedEnv<env::Rules, env::GraphView<View>>> {
        match &self.inner {
            ByTask::Coref(env) => Ok(env),
            _ => Err(Error::value("only the coreference task has this")),
        }
    }
}

#[pymethods]
impl Env {
    #[new]
    #[pyo3(signature = (arguments, task="coref", has_nodes=false))]
    fn new(arguments: Arguments, task: &str, has_nodes: bool) -> Result<Self> {
        let inner = AnyEnv::new(&arguments, task, has_nodes)?;
        Ok(Self { inner, arguments: Arc::new((arguments, task.into(), has_nodes)) })
    }

    fn __getnewargs__(&self) -> (Arguments, String, bool) {
        (*self.arguments).clone()
    }

    fn __getstate__(&self) -> Result<Vec<u8>> {
        Ok(each!(&self.inner, env => postcard::to_vec(&env.snapshot()))?)
    }

    fn __setstate__(&mut self, py: Python<'_>, stored: &[u8]) -> Result<()> {
        let foreign = |_| Error::value("that is not a state of this task");
        py.detach(|| {
            each!(&mut self.inner, env => {
                Ok(env.restore(&postcard::from_bytes(stored).map_err(foreign)?)?)
            })
        })
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    #[getter]
    fn stop(&self) -> usize {
        each!(&self.inner, env => env.stop())
    }

    #[getter]
    fn current(&self) -> usize {
        each!(&self.inner, env => env.current())
    }

    /// The names of the columns of an observation's features, of its state and of its nodes.
    fn names(&self) -> [Vec<String>; 3] {
        let owned = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
        let nodes = |items: Vec<String>| ["size".into()].into_iter().chain(items).collect();
        match &self.inner {
            ByTask::Coref(env) => [
                env.instance().schema().dense_names(),
                owned(&env::STATE_NAMES),
                nodes(env.instance().item_feature_names()),
            ],
            ByTask::Stream(env) => {
                [env.episode().action_names(), env.episode().state_names(), vec![]]
            }
            ByTask::Multicut(_) => {
                [owned(&multicut::ACTION_NAMES), owned(&multicut::STATE_NAMES), nodes(vec![])]
            }
        }
    }

    fn seed(&mut self, seed: u64) {
        each!(&mut self.inner, env => env.seed(seed));
    }

    fn reset(&mut self, py: Python<'_>, seed: Option<u64>, instance: Option<usize>) -> Result<()> {
        Ok(py.detach(|| each!(&mut self.inner, env => env.reset(Reset { seed, instance })))?)
    }

    fn observe<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let layout = self.layout();
        let arrays = Arrays::new(py, layout, None)?;
        arrays.fill(|out| {
            let observe = || each!(&self.inner, env => env.observe(out));
            Ok(if layout.rows <= MANY_ROWS { observe() } else { py.detach(observe) }?)
        })?;
        arrays.into_dict(each!(&self.inner, env => env.view().is_padded()))
    }

    fn step(&mut self, py: Python<'_>, action: i64) -> Result<Stepped> {
        self.take(py, Choice::Number(action))
    }

    fn merge(&mut self, py: Python<'_>, first: i64, second: i64) -> Result<Stepped> {
        self.take(py, Choice::Merge(first, second))
    }

    /// The reward of each action in turn. An error changes nothing.
    fn replay(&mut self, py: Python<'_>, actions: Vec<Choice>) -> Result<Vec<f64>> {
        py.detach(|| {
            let mut trial = self.inner.clone();
            let rewards = actions.into_iter().map(|choice| Ok(take(&mut trial, choice)?.0));
            rewards.collect::<Result<_>>().inspect(|_| self.inner = trial)
        })
    }

    fn last_end<'py>(&self, py: Python<'py>) -> Result<End<'py>> {
        each!(&self.inner, env => last_end(py, env))
    }

    fn action_masks<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        each!(&self.inner, env => PyArray1::from_iter(py, mask(env)))
    }

    fn oracle_action(&self) -> Result<Option<usize>> {
        Ok(each!(&self.inner, env => env.oracle_action())?)
    }

    fn reward_of(&self, action: i64) -> Result<f64> {
        let absent = || Error::value("that action is not on offer");
        let (index, mut next_state) = (action_index(action), vec![0.0; self.layout().state]);
        if let Ok(env) = self.coref() {
            return Ok(env.episode().reward_of(env.action(index).ok_or_else(absent)?)?);
        }
        each!(&self.inner, env => {
            Ok(env.episode().preview(env.action(index).ok_or_else(absent)?, &mut next_state)?.reward)
        })
    }

    fn labels<'py>(&self, py: Python<'py>) -> Labels<'py> {
        each!(&self.inner, env => current_labels(py, env.episode()))
    }

    /// The instance of a multicut episode.
    fn multicut_instance(&self) -> Option<MulticutInstance> {
        let ByTask::Multicut(env) = &self.inner else { return None };
        Some(MulticutInstance(env.instance().clone()))
    }

    /// For each slot of a stream's memory, the id of the cluster in it.
    fn remembered(&self) -> Vec<Option<u32>> {
        let ByTask::Stream(env) = &self.inner else { return Vec::new() };
        env.episode().remembered().collect()
    }

    /// The current mention of a stream.
    fn position(&self) -> Option<u32> {
        if let ByTask::Stream(env) = &self.inner { Some(env.episode().position()) } else { None }
    }

    fn render(&self) -> Result<String> {
        Ok(self.coref()?.episode().to_string())
    }

    /// The oracle's scores in this view, and with every merge on offer.
    fn ceilings(&self, py: Python<'_>) -> Result<String> {
        let env = self.coref()?.clone();
        background::run(py, move |interrupt| {
            let (singletons, view) = (env.task().singletons(), env.view().edges());
            let ceiling = |view: &View| -> Result<corefgym::metrics::Scores> {
                let one = |it: &env::Instance| Ok(view.ceiling(it, singletons)?);
                Ok(interrupt.map(env.instances(), one)?.into_iter().sum())
            };
            let all = View::all(Arc::clone(view.schema()));
            Ok(serde_json::to_string(&[ceiling(view)?, ceiling(&all)?])?)
        })
    }
}
