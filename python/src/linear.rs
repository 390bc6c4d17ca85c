//! The linear agents, trained on instances of any features.

use std::sync::Arc;

use corefgym::agents::{LearnedValues, LinearQ, SearchParams, StopRule, TrainedPolicy, Trainer};
use corefgym::env::{self, Rules, Schema};
use corefgym::resolver::{AgentKind, Config};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::background;
use crate::error::{Error, Result};
use crate::instances::{Instance, Labels, inner, resolve_all};
use crate::model::Settings;
use crate::policy::Policy;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    schema: Arc<Schema>,
    q: LinearQ,
    stop: StopRule,
    #[serde(default)]
    search: Option<SearchParams>,
}

fn read(stored: &str) -> Result<TrainedPolicy> {
    let Stored { version, schema, q, stop, search } = serde_json::from_str(stored)?;
    if version != VERSION {
        Err(env::Error::Version { what: "policy", found: version, supported: VERSION })?;
    }
    Ok(TrainedPolicy { space: schema.into(), values: LearnedValues::Linear(q), stop, search })
}

/// The stored policy as JSON, and its named weights.
#[pyfunction]
pub fn fit_linear(
    py: Python<'_>,
    train: Vec<Instance>,
    dev: Vec<Instance>,
    settings: Settings,
    on_epoch: Py<PyAny>,
) -> Result<(String, Vec<(String, f32)>)> {
    let (config, train, dev) = (settings.config()?, inner(&train), inner(&dev));
    if matches!(config.agent, AgentKind::FittedQ | AgentKind::Perceptron | AgentKind::Pairwise) {
        return Err(Error::value("the agent must be sarsa, q-lambda, policy-gradient or search"));
    }
    let default = Config::default();
    if (&config.features, config.mentions, config.learned_inputs)
        != (&default.features, default.mentions, default.learned_inputs)
    {
        let message = "features, mentions and learned_inputs would have no effect, as fit_linear \
            takes the instances as they are: remove them";
        return Err(Error::value(message));
    }
    let schema = Arc::clone(train.first().ok_or(env::Error::NoInstances)?.schema());
    background::run_training(py, Some(&on_epoch), move |observer| {
        let agent = config.agent_config();
        agent.check_reward()?;
        let trainer = Trainer::new(&agent, config.rules()?, &train).dev(&dev);
        let TrainedPolicy { values, stop, search, .. } =
            trainer.observe(|it| observer.observe(it)).run()?;
        let LearnedValues::Linear(q) = values else { unreachable!("these agents are linear") };
        let weights = q.named_weights(&schema);
        let stored = Stored { version: VERSION, schema, q, stop, search };
        Ok((serde_json::to_string(&stored)?, weights))
    })
}

#[pyfunction]
pub fn run_linear<'py>(
    py: Python<'py>,
    stored: &str,
    instances: Vec<Instance>,
) -> Result<Vec<Labels<'py>>> {
    let trained = read(stored)?;
    resolve_all(py, instances, move |schema| {
        trained.space.check(&schema.into()).and_then(|()| trained.policy::<Rules>())
    })
}

#[pyfunction]
pub fn linear_policy(stored: &str) -> Result<Policy> {
    Ok(read(stored)?.into())
}
