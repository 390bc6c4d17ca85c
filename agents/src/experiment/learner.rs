//! The built-in agents behind one type, in training and trained.

use corefgym_env::tasks::multicut::MulticutEnv;
use corefgym_env::tasks::stream::StreamEnv;
use corefgym_env::{CorefEnv, Env, FeatureSpace, Instance, Schema};
use serde::{Deserialize, Serialize};

use crate::fitted_q::StopValue;
use crate::{
    Agent, AgentConfig, AgentKind, Error, FittedAgent, FittedQ, LinearAgent, LinearQ, Method,
    PairwiseAgent, PerceptronAgent, PolicyGradientAgent, SingleLink, TrainingError, ValueFunction,
};

/// An agent in training. New variants go last, since files hold their positions.
#[derive(Debug, Serialize, Deserialize)]
pub enum Learner {
    Linear(Box<LinearAgent>),
    Fitted(Box<FittedAgent>),
    Perceptron(PerceptronAgent),
    Pairwise(PairwiseAgent),
    PolicyGradient(PolicyGradientAgent),
}

/// What a trained agent needs in order to act. New variants go last, since files hold their positions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant's type says what it is")]
pub enum LearnedValues {
    Linear(LinearQ),
    Fitted(FittedQ),
    SingleLink(SingleLink),
}

/// A [`ValueFunction`] of any type.
pub type BoxedValues<E> = Box<dyn ValueFunction<E> + Send + Sync>;

/// An environment on which a [`Trainer`](crate::Trainer) can run the built-in agents. An empty
/// `impl` makes any [`Env`] one. [`CorefEnv`] alone also has the agents that learn from gold clusters.
pub trait Trainable: Env + 'static {
    #[doc(hidden)]
    fn supervised(_agent: &mut dyn Agent) -> Option<&mut dyn Agent<Self>> {
        None
    }

    #[doc(hidden)]
    fn single_link(_values: BoxedValues<CorefEnv>) -> Option<BoxedValues<Self>> {
        None
    }

    #[doc(hidden)]
    fn coref_instances(_instances: &[Self::Instance]) -> &[Instance] {
        &[]
    }
}

impl Trainable for MulticutEnv {}

impl Trainable for StreamEnv {}

impl Trainable for CorefEnv {
    fn supervised(agent: &mut dyn Agent) -> Option<&mut dyn Agent> {
        Some(agent)
    }

    fn single_link(values: BoxedValues<Self>) -> Option<BoxedValues<Self>> {
        Some(values)
    }

    fn coref_instances(instances: &[Instance]) -> &[Instance] {
        instances
    }
}

impl Learner {
    pub fn new(config: &AgentConfig, space: &FeatureSpace) -> Result<Self, TrainingError> {
        let linear = |method| LinearAgent::new(method, config.linear, space).map(Box::new);
        let schema = || {
            space.schema().cloned().ok_or(TrainingError::NeedsGoldClusters { agent: config.agent })
        };
        Ok(match config.agent {
            AgentKind::Sarsa | AgentKind::Search => Self::Linear(linear(Method::Sarsa)?),
            AgentKind::QLambda => Self::Linear(linear(Method::QLambda)?),
            AgentKind::FittedQ => {
                Self::Fitted(FittedAgent::new(config.fitted.clone(), space)?.into())
            }
            AgentKind::Perceptron => {
                Self::Perceptron(PerceptronAgent::new(config.perceptron, schema()?)?)
            }
            AgentKind::Pairwise => {
                Self::Pairwise(PairwiseAgent::new(config.perceptron, schema()?)?)
            }
            AgentKind::PolicyGradient => {
                let params = config.policy_gradient.unwrap_or_default();
                Self::PolicyGradient(PolicyGradientAgent::new(params, space)?)
            }
        })
    }

    /// `None` if it learns from gold clusters, and `E` has none.
    pub fn agent<E: Trainable>(&mut self) -> Option<&mut dyn Agent<E>> {
        match self {
            Self::Linear(agent) => Some(agent.as_mut()),
            Self::Fitted(agent) => Some(agent.as_mut()),
            Self::PolicyGradient(agent) => Some(agent),
            Self::Perceptron(agent) => E::supervised(agent),
            Self::Pairwise(agent) => E::supervised(agent),
        }
    }

    pub fn values(&self) -> LearnedValues {
        match self {
            Self::Linear(agent) => LearnedValues::Linear(agent.q()),
            Self::Fitted(agent) => LearnedValues::Fitted(agent.q()),
            Self::Perceptron(agent) => LearnedValues::Linear(agent.q()),
            Self::Pairwise(agent) => LearnedValues::SingleLink(agent.q()),
            Self::PolicyGradient(agent) => LearnedValues::Linear(agent.q()),
        }
    }
}

impl LearnedValues {
    pub(super) fn function<E: Trainable>(
        &self,
        space: &FeatureSpace,
    ) -> Result<BoxedValues<E>, Error> {
        match self {
            Self::Linear(q) => Ok(Box::new(q.ranker(space)?)),
            Self::Fitted(q) => Ok(Box::new(q.ranker(space)?)),
            Self::SingleLink(q) => {
                let values = q.ranker(space.schema().ok_or(Error::SchemaMismatch)?)?;
                E::single_link(Box::new(values)).ok_or(Error::SchemaMismatch)
            }
        }
    }

    /// Makes `Stop` worth 0 in every state.
    pub(super) fn forget_stop(&mut self, space: &FeatureSpace) {
        match self {
            Self::Linear(q) => {
                q.weights.iter_mut().skip(space.action_width()).for_each(|it| *it = 0.0)
            }
            Self::Fitted(q) => q.stop = StopValue::Zero,
            Self::SingleLink(_) => {}
        }
    }

    /// Each weight with its feature's name, if the values are linear.
    pub fn named_weights(&self, schema: &Schema) -> Option<Vec<(String, f32)>> {
        match self {
            Self::Linear(q) => Some(q.named_weights(schema)),
            Self::SingleLink(q) => Some(q.named_weights(schema)),
            Self::Fitted(_) => None,
        }
    }
}
