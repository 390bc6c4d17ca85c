//! The three tasks behind one type, since a Python class cannot be generic.

use std::sync::Arc;

use corefgym::env::tasks::multicut::{self, Multicut, MulticutView};
use corefgym::env::tasks::stream::{Stream, StreamView};
use corefgym::env::{self, EnvConfig, GraphView, IndexedEnv, Rules, Singletons, View};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::error::{Error, Result, settings};
use crate::instances::{Instance, inner};
use crate::multicut::MulticutInstance;

/// A value of a type that depends on the task.
#[derive(Clone)]
pub enum ByTask<C, S, M> {
    Coref(C),
    Stream(S),
    Multicut(M),
}

/// Evaluates the same expression on what any [`ByTask`] holds.
macro_rules! each {
    ($value:expr, $held:pat => $body:expr) => {
        match $value {
            $crate::tasks::ByTask::Coref($held) => $body,
            $crate::tasks::ByTask::Stream($held) => $body,
            $crate::tasks::ByTask::Multicut($held) => $body,
        }
    };
}
pub(crate) use each;

pub type AnyEnv = ByTask<
    IndexedEnv<Rules, GraphView<View>>,
    IndexedEnv<Stream, StreamView>,
    IndexedEnv<Multicut, GraphView<MulticutView>>,
>;

/// What an environment is played on.
#[derive(Clone, FromPyObject, IntoPyObject)]
pub enum Instances {
    Clustering(Vec<Instance>),
    Multicut(Vec<MulticutInstance>),
    /// A new multicut instance of so many items for each episode.
    Generated(usize),
}

/// The instances, the task's settings as JSON, the padded view's prior and cap, and whether an illegal
/// action is an error.
pub type Arguments = (Instances, String, Option<(Vec<f32>, usize)>, bool);

#[derive(Deserialize)]
struct StreamSettings {
    slots: u8,
    singletons: Singletons,
    step_limit: u32,
}

#[derive(Deserialize)]
struct MulticutSettings {
    reject_action: bool,
    step_limit: u32,
}

impl AnyEnv {
    pub fn new(arguments: &Arguments, task: &str, has_nodes: bool) -> Result<Self> {
        let (instances, json, padding, is_strict) = arguments;
        Ok(match (task, instances, padding) {
            ("coref", Instances::Clustering(instances), _) => {
                let first = instances.first().ok_or(env::Error::NoInstances)?;
                let schema = Arc::clone(first.inner.schema());
                let view = match padding {
                    Some((prior, cap)) => View::top(schema, prior, *cap)?,
                    None => View::all(schema),
                };
                let rules = settings::<EnvConfig>(json)?.rules()?;
                let view = GraphView::new(view).with_nodes(has_nodes);
                Self::Coref(IndexedEnv::new(rules, &inner(instances), view)?.lenient(!is_strict))
            }
            ("stream", Instances::Clustering(instances), None) => {
                let StreamSettings { slots, singletons, step_limit } = settings(json)?;
                let task = Stream { slots, singletons };
                let env = IndexedEnv::new(task, &inner(instances), StreamView::default())?;
                Self::Stream(env.step_limit(step_limit).lenient(!is_strict))
            }
            ("multicut", _, Some((_, cap))) => {
                let MulticutSettings { reject_action, step_limit } = settings(json)?;
                let task = Multicut { reject_action };
                let view = GraphView::new(MulticutView::new(*cap)?).with_nodes(has_nodes);
                let env = match *instances {
                    Instances::Generated(items) => {
                        let generate =
                            move |seed| multicut::MulticutInstance::generate(items, seed);
                        IndexedEnv::generated(task, generate, view)?
                    }
                    _ => IndexedEnv::new(task, &instances.multicut()?, view)?,
                };
                Self::Multicut(env.step_limit(step_limit).lenient(!is_strict))
            }
            _ => return Err(Error::value(format!("these are not instances of the {task} task"))),
        })
    }
}

impl Instances {
    pub fn multicut(&self) -> Result<Vec<multicut::MulticutInstance>> {
        match self {
            Self::Multicut(instances) => Ok(instances.iter().map(|it| it.0.clone()).collect()),
            _ => Err(Error::value("these are not instances of the multicut task")),
        }
    }
}
