//! The linear agents, trained on instances of any features.

use std::sync::Arc;

use corefgym::agents::{Experiment, Greedy, LinearAgent, LinearQ, Method, StopRule};
use corefgym::env::{self, Schema};
use corefgym::resolver::{AgentKind, Config, Stopping};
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
    let method = [(AgentKind::Sarsa, Method::Sarsa), (AgentKind::QLambda, Method::QLambda)]
        .into_iter()
        .find_map(|(kind, method)| (kind == config.agent).then_some(method))
        .ok_or_else(|| Error::value("the agent must be sarsa or q-lambda"))?;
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
        let (rules, epochs) = (config.env.rules()?, config.epochs);
        let experiment = Experiment { rules, train: &train, dev: &[], epochs };
        let mut agent = LinearAgent::new(method, config.linear, Arc::clone(&schema))?;
        for epoch in 0..epochs {
            interrupt.check();
            experiment.epoch(&mut agent, config.seed, epoch)?;
        }
        let (q, tuning) = (agent.q(), if dev.is_empty() { &train } else { &dev });
        let stop = match config.stop {
            Stopping::Fixed(rule) => rule,
            Stopping::Tune(kind) => {
                kind.tune(|| q.ranker(&schema), tuning, config.env.singletons)?.0
            }
        };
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
        false => Err(env::Error::SchemaMismatch.into()),
    })
}
