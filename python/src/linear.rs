//! The linear agents, trained on instances of any features.

use std::sync::Arc;

use corefgym::agents::{Greedy, LearnedValues, LinearQ, StopRule, TrainedPolicy, Trainer};
use corefgym::env::{self, Schema};
use corefgym::resolver::{AgentKind, Config};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::background;
use crate::error::{Error, Result};
use crate::instances::{Instance, Labels, inner, resolve_all};
use crate::model::Settings;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    schema: Arc<Schema>,
    q: LinearQ,
    stop: StopRule,
}

/// The stored policy as JSON, and its named weights.
#[pyfunction]
pub fn fit_linear(
    py: Python<'_>,
    train: Vec<Instance>,
    dev: Vec<Instance>,
    settings: Settings,
) -> Result<(String, Vec<(String, f32)>)> {
    let (config, train, dev) = (settings.config()?, inner(&train), inner(&dev));
    if !matches!(config.agent, AgentKind::Sarsa | AgentKind::QLambda) {
        return Err(Error::value("the agent must be sarsa or q-lambda"));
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
    background::run(py, move |interrupt| {
        let agent = config.agent_config();
        agent.check_reward()?;
        let trainer = Trainer::new(&agent, config.rules()?, &train).dev(&dev);
        let TrainedPolicy { values, stop, .. } = trainer.observe(|_| interrupt.check()).run()?;
        let LearnedValues::Linear(q) = values else { unreachable!("both agents are linear") };
        let weights = q.named_weights(&schema);
        Ok((serde_json::to_string(&Stored { version: VERSION, schema, q, stop })?, weights))
    })
}

#[pyfunction]
pub fn run_linear<'py>(
    py: Python<'py>,
    stored: &str,
    instances: Vec<Instance>,
) -> Result<Vec<Labels<'py>>> {
    let Stored { version, schema, q, stop } = serde_json::from_str(stored)?;
    if version != VERSION {
        Err(env::Error::Version { what: "policy", found: version, supported: VERSION })?;
    }
    resolve_all(py, instances, move |theirs| match *theirs == schema {
        true => Ok(Greedy::new(q.ranker(&schema)?, stop)),
        false => Err(env::Error::SchemaMismatch),
    })
}
