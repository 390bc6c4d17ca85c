//! The rewards that a built-in agent cannot learn a useful policy from.
//!
//! Those that were tried on GUM scored little above merging equal heads at best, and most far below.

use corefgym_env::{Metric, RewardSpec};

use crate::{AgentConfig, AgentKind, TrainingError};

const WRONG_DISCOUNT: &str = "the potential's gamma differs from the agent's, so the shaping would \
    change the best policy. Make the two equal";
const SHAPING_ALONE: &str = "under a potential alone every policy has the same return. Add it to \
    another reward with `sum`, or use a `difference`";
const ONE_CLUSTER: &str = "its optimum is one cluster of all the mentions. Use pair-f1";
const ONE_LINK: &str = "its optimum is a single right link. Use pair-f1";
const LEVEL: &str = "it pays for all earlier merges again at every step, which hides what each one \
    adds. Use a `difference`";
const FINAL_SCORE: &str = "one final score is too little to value hundreds of merges by. Use \
    policy-gradient, or a `difference`";
const RAND_INDEX: &str = "a merge of two large clusters moves the Rand index thousands of times as \
    much as a first link does, and one step size cannot serve both. Use adjusted-rand or pair-share";
const NO_GAIN: &str = "none of its terms has a positive weight";

impl AgentConfig {
    /// Passes if the agent can learn to cluster from `env.reward`, and otherwise says why not.
    ///
    /// Where `env.cluster_fraction` ends the episodes, as in the paper, any reward but a potential of
    /// another discount may be tried.
    pub fn check_reward(&self) -> Result<(), TrainingError> {
        let Some(gamma) = self.gamma() else { return Ok(()) };
        let reason = if has_other_discount(&self.env.reward, gamma) {
            Some(WRONG_DISCOUNT)
        } else {
            flaw(&self.env.reward, self.agent).filter(|_| self.env.cluster_fraction == 0.0)
        };
        reason.map_or(Ok(()), |reason| {
            Err(TrainingError::UnusableReward { agent: self.agent, reason })
        })
    }
}

fn has_other_discount(reward: &RewardSpec, discount: f64) -> bool {
    match reward {
        RewardSpec::Potential { gamma, .. } => *gamma != discount,
        RewardSpec::Sum(terms) => terms.iter().any(|(_, term)| has_other_discount(term, discount)),
        _ => false,
    }
}

/// Why `agent` learns nothing of use from a reward, if that is so.
fn flaw(reward: &RewardSpec, agent: AgentKind) -> Option<&'static str> {
    use RewardSpec::{Difference, Level, PairShare, Potential, Sum, Terminal};
    let is_td = matches!(agent, AgentKind::Sarsa | AgentKind::QLambda | AgentKind::Search);
    match reward {
        Potential { .. } => Some(SHAPING_ALONE),
        Level(_) => Some(LEVEL),
        Difference(Metric::PairRecall) | Terminal(Metric::PairRecall) => Some(ONE_CLUSTER),
        Difference(Metric::PairPrecision) | Terminal(Metric::PairPrecision) => Some(ONE_LINK),
        Terminal(_) if agent != AgentKind::PolicyGradient => Some(FINAL_SCORE),
        Difference(Metric::RandIndex) if is_td => Some(RAND_INDEX),
        Difference(_) | Terminal(_) | PairShare => None,
        // One sound term is enough.
        Sum(terms) => {
            let flaws =
                terms.iter().filter(|(weight, _)| *weight > 0.0).map(|it| flaw(&it.1, agent));
            flaws.reduce(|first, next| next.and(first)).unwrap_or(Some(NO_GAIN))
        }
    }
}
