//! The tasks and agents of the benchmark, by name.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::Error;
use crate::agents::AgentKind;

/// A task of the benchmark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskName {
    /// `coref`: merge mentions, with a reward for each merge.
    Coref,
    /// `coref-terminal`: the same, with the final CoNLL F1 as the only reward.
    CorefTerminal,
    /// `coref-stream`: one pass over the mentions, with a memory of 8 entities.
    CorefStream,
    /// `multicut-50` and so on: generated problems with this many items.
    Multicut(usize),
}

/// A built-in agent, or a policy that agents are measured against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgentName {
    /// One that learns.
    Learner(AgentKind),
    /// `random`: a uniformly random legal action.
    Random,
    /// `greedy`: multicut's heaviest merge, while that is positive.
    Greedy,
    /// `same-head`: merges the mentions that share a head.
    SameHead,
    /// `lru`: links as `sarsa` has learned to, but forgets the least recently used entity.
    Lru,
    /// `oracle`: the best known, which sees the gold clusters or solves the multicut.
    Oracle,
}

impl TaskName {
    /// The tasks of the published table.
    pub const ALL: [Self; 6] = [
        Self::Coref,
        Self::CorefTerminal,
        Self::CorefStream,
        Self::Multicut(14),
        Self::Multicut(50),
        Self::Multicut(200),
    ];

    /// The policy whose normalised score is 0.
    pub fn baseline(self) -> AgentName {
        match self {
            Self::Coref | Self::CorefTerminal => AgentName::SameHead,
            Self::CorefStream => AgentName::Lru,
            Self::Multicut(_) => AgentName::Greedy,
        }
    }

    /// The agents that have a place in this task's table.
    pub fn agents(self) -> impl Iterator<Item = AgentName> {
        AgentName::ALL.into_iter().filter(move |&agent| match agent {
            AgentName::Random
            | AgentName::Oracle
            | AgentName::Learner(AgentKind::PolicyGradient) => true,
            AgentName::Learner(AgentKind::Perceptron | AgentKind::Pairwise) => self == Self::Coref,
            AgentName::Learner(_) => self != Self::CorefTerminal,
            baseline => baseline == self.baseline(),
        })
    }

    /// A score as tables show it: a CoNLL F1 in percent, and a weight as it is.
    pub fn shown(self, score: f64) -> f64 {
        if let Self::Multicut(_) = self { score } else { 100.0 * score }
    }
}

impl AgentName {
    /// Every agent, in the order of the table.
    pub const ALL: [Self; 12] = [
        Self::Random,
        Self::SameHead,
        Self::Lru,
        Self::Greedy,
        Self::Learner(AgentKind::Perceptron),
        Self::Learner(AgentKind::Pairwise),
        Self::Learner(AgentKind::Sarsa),
        Self::Learner(AgentKind::QLambda),
        Self::Learner(AgentKind::FittedQ),
        Self::Learner(AgentKind::PolicyGradient),
        Self::Learner(AgentKind::Search),
        Self::Oracle,
    ];
}

impl fmt::Display for TaskName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Coref => f.write_str("coref"),
            Self::CorefTerminal => f.write_str("coref-terminal"),
            Self::CorefStream => f.write_str("coref-stream"),
            Self::Multicut(items) => write!(f, "multicut-{items}"),
        }
    }
}

impl fmt::Display for AgentName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Learner(kind) => return kind.fmt(f),
            Self::Random => "random",
            Self::Greedy => "greedy",
            Self::SameHead => "same-head",
            Self::Lru => "lru",
            Self::Oracle => "oracle",
        })
    }
}

impl FromStr for TaskName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let sized = name.strip_prefix("multicut-").and_then(|items| items.parse().ok());
        let known = Self::ALL.into_iter().chain(sized.map(Self::Multicut));
        find("task", name, known)
    }
}

impl FromStr for AgentName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        find("agent", name, Self::ALL.into_iter())
    }
}

impl Serialize for TaskName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

fn find<T: fmt::Display>(
    kind: &'static str,
    name: &str,
    known: impl Iterator<Item = T> + Clone,
) -> Result<T, Error> {
    let found = known.clone().find(|it| it.to_string() == name);
    found.ok_or_else(|| Error::UnknownName { kind, name: name.into(), known: listed(known) })
}

pub(super) fn listed(names: impl Iterator<Item = impl fmt::Display>) -> String {
    Vec::from_iter(names.map(|name| name.to_string())).join(", ")
}
