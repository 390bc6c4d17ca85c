//! The built-in agents behind one type, in training and trained.

use std::sync::Arc;

use corefgym_agents::{
    Agent, Error, FittedAgent, FittedParams, FittedQ, LinearAgent, LinearQ, Method, PairwiseAgent,
    PerceptronAgent, Ranker, SingleLink,
};
use corefgym_env::Schema;
use corefgym_neural::BEST_LINK_FIELD;
use serde::{Deserialize, Serialize};

use crate::{AgentKind, Config};

/// An agent in training.
#[derive(Serialize, Deserialize)]
pub(crate) enum Learner {
    Linear(LinearAgent),
    Fitted(Box<FittedAgent>),
    Perceptron(PerceptronAgent),
    Pairwise(PairwiseAgent),
}

/// What a trained agent needs in order to act. New variants go last: files hold their positions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Values {
    Linear(LinearQ),
    Fitted(FittedQ),
    SingleLink(SingleLink),
}

impl Learner {
    pub fn new(config: &Config, schema: &Arc<Schema>) -> Result<Self, Error> {
        let linear =
            |method| LinearAgent::new(method, config.linear, Arc::clone(schema)).map(Self::Linear);
        match config.agent {
            AgentKind::Sarsa => linear(Method::Sarsa),
            AgentKind::QLambda => linear(Method::QLambda),
            AgentKind::FittedQ => {
                let guide = config
                    .fitted
                    .guide
                    .clone()
                    .or(config.learned_inputs.then(|| BEST_LINK_FIELD.into()));
                FittedAgent::new(
                    FittedParams { guide, ..config.fitted.clone() },
                    Arc::clone(schema),
                )
                .map(|agent| Self::Fitted(agent.into()))
            }
            AgentKind::Perceptron => {
                PerceptronAgent::new(config.perceptron, Arc::clone(schema)).map(Self::Perceptron)
            }
            AgentKind::Pairwise => {
                PairwiseAgent::new(config.perceptron, Arc::clone(schema)).map(Self::Pairwise)
            }
        }
    }

    pub fn agent(&mut self) -> &mut dyn Agent {
        match self {
            Self::Linear(agent) => agent,
            Self::Fitted(agent) => agent.as_mut(),
            Self::Perceptron(agent) => agent,
            Self::Pairwise(agent) => agent,
        }
    }

    pub fn values(&self) -> Values {
        match self {
            Self::Linear(agent) => Values::Linear(agent.q()),
            Self::Fitted(agent) => Values::Fitted(agent.q()),
            Self::Perceptron(agent) => Values::Linear(agent.q()),
            Self::Pairwise(agent) => Values::SingleLink(agent.q()),
        }
    }
}

impl Values {
    pub fn ranker(&self, schema: &Arc<Schema>) -> Result<Box<dyn Ranker + '_>, Error> {
        Ok(match self {
            Self::Linear(q) => Box::new(q.ranker(schema)?),
            Self::Fitted(q) => Box::new(q.ranker(schema)?),
            Self::SingleLink(q) => Box::new(q.ranker(schema)?),
        })
    }

    pub fn named_weights(&self, schema: &Schema) -> Option<Vec<(String, f32)>> {
        match self {
            Self::Linear(q) => Some(q.named_weights(schema)),
            Self::SingleLink(q) => Some(q.named_weights(schema)),
            Self::Fitted(_) => None,
        }
    }
}
