//! What is run, and what the paper found. Its plotted values are read off its figures.

use corefgym_agents::{
    AgentConfig, AgentKind, Approximator, FittedParams, Schedule, StopKind, StopRule, Stopping,
    TdParams,
};
use corefgym_env::{EnvConfig, Metric, RewardSpec};
use corefgym_learn::mlp::MlpParams;
use corefgym_learn::trees::TreeParams;

use super::Error;
use super::lab::{Lab, fitted_q, linear};
use super::table::Row;

pub struct Experiment {
    /// The stem of its files.
    pub name: &'static str,
    pub title: &'static str,
    /// What its settings are of.
    pub parameter: &'static str,
    /// What a reader must know beyond the common method.
    pub note: &'static str,
    pub run: fn(&Lab) -> Rows,
}

type Rows = Result<Vec<Row>, Error>;

pub const LITERAL: &str = "literal";
pub const STABLE: &str = "stable";
pub const BASELINE: &str = "pairwise";
pub const OWN_STOP: &str = "own stop";
pub const TUNED: &str = "tuned threshold";

/// Passes of the linear agents under the paper's settings, which do not give the number.
pub const EPOCHS: u32 = 3;
const FRACTION: f64 = 0.8;

/// The only two outcomes of the paper's linear agent at that fraction.
const USUAL: [f64; 2] = [0.618, 0.365];
const POOR: [f64; 2] = [0.069, 0.040];

pub static ALL: [Experiment; 11] = [
    Experiment {
        name: "table-1",
        title: "Table 1: the reward",
        parameter: "Reward",
        note: "Precision and recall as rewards count pairs of mentions.",
        run: rewards,
    },
    Experiment {
        name: "figure-1",
        title: "Figure 1: the stopping fraction",
        parameter: "Stopping fraction",
        note: "The agent is trained anew at each fraction. The last row is `pairwise` on the same \
               pairs, with its threshold tuned on dev, beside the paper's figures for Reconcile.",
        run: fractions,
    },
    Experiment {
        name: "figure-2",
        title: "Figure 2: λ",
        parameter: "λ",
        note: "",
        run: |lab| {
            let paper = |at| Some(if [1, 3, 6, 7].contains(&at) { POOR } else { USUAL });
            let values = (0..=10).map(|at| (f64::from(at) / 10.0, paper(at)));
            sweep(lab, values, |params, lambda| params.lambda = lambda)
        },
    },
    Experiment {
        name: "figure-3",
        title: "Figure 3: the weight decay, with one tree",
        parameter: "Decay",
        note: "Fitted-Q on the merges taken, for one pass in batches of 10 documents.",
        run: |lab| {
            let paper = [(0.0, [0.280, 0.162]), (0.5, [0.266, 0.154]), (0.8, [0.266, 0.153])];
            let values = paper.into_iter().chain([(1.0, [0.253, 0.147])]);
            fitted(lab, values, |decay| FittedParams { decay, ..FittedParams::paper() })
        },
    },
    Experiment {
        name: "figure-4",
        title: "Figure 4: the documents in a batch, with an MLP",
        parameter: "Documents in a batch",
        note: "Fitted-Q on the merges taken, for one pass with a decay of 0 and 16 hidden units.",
        run: |lab| {
            let values = [(1.0, [0.234, 0.143]), (5.0, [0.253, 0.151]), (10.0, [0.168, 0.098])];
            let mlp = MlpParams { hidden: vec![16], passes: 30, ..MlpParams::default() };
            fitted(lab, values, |batch| FittedParams {
                batch: Some(batch as u32),
                decay: 0.0,
                regressor: Approximator::Mlp(mlp.clone()),
                ..FittedParams::paper()
            })
        },
    },
    Experiment {
        name: "q-learning",
        title: "Q-learning against SARSA(λ)",
        parameter: "Method",
        note: "The paper reports that Q-learning diverged, and gives no figures for it.",
        run: methods,
    },
    Experiment {
        name: "alpha",
        title: "The step size, α",
        parameter: "α",
        note: "The paper gives no values for its sweeps of α, γ and ε.",
        run: |lab| {
            let values = [0.001, 0.01, 0.1, 0.5].map(|alpha| (alpha, None));
            sweep(lab, values, |params, alpha| params.alpha = Schedule::Constant(alpha))
        },
    },
    Experiment {
        name: "gamma",
        title: "The discount, γ",
        parameter: "γ",
        note: "",
        run: |lab| {
            let values = [0.0, 0.2, 0.5, 0.9].map(|gamma| (gamma, None));
            sweep(lab, values, |params, gamma| params.gamma = gamma)
        },
    },
    Experiment {
        name: "epsilon",
        title: "The exploration rate, ε",
        parameter: "ε",
        note: "",
        run: |lab| {
            let values = [0.0, 0.1, 0.3, 0.5].map(|epsilon| (epsilon, None));
            sweep(lab, values, |params, epsilon| params.epsilon = Schedule::Constant(epsilon))
        },
    },
    Experiment {
        name: "stopping",
        title: "Stopping by Q-values",
        parameter: "Rule",
        note: "Stable SARSA(λ) trains down to a fraction of 0.5, under the paper's reward and under \
               the pair share. Each rule's number is tuned on dev.",
        run: stopping,
    },
    Experiment {
        name: "agents",
        title: "The agents at their defaults",
        parameter: "Agent",
        note: "Beyond the paper: its features alone, but sparse candidates, every training document, \
               the pair-share reward and the `Stop` action. Fitted-Q makes 3 passes, and the others 5.",
        run: agents,
    },
];

const RAND: RewardSpec = RewardSpec::Difference(Metric::RandIndex);

fn env(reward: RewardSpec, cluster_fraction: f64) -> EnvConfig {
    EnvConfig { reward, stop_action: false, cluster_fraction, ..EnvConfig::default() }
}

/// One setting on the paper's data, which stops where its training episodes do.
fn row(
    lab: &Lab,
    (series, setting, paper): (&'static str, &dyn ToString, Option<[f64; 2]>),
    (learner, env, epochs): (AgentConfig, &EnvConfig, u32),
) -> Result<Row, Error> {
    let stop = Stopping::Fixed(StopRule::Fraction(env.cluster_fraction));
    let runs = lab.paper.runs(&learner, env, epochs, &[stop])?.remove(0);
    Ok(Row { series, setting: setting.to_string(), paper, runs })
}

/// A setting of a linear agent.
struct Case {
    setting: String,
    paper: Option<[f64; 2]>,
    method: AgentKind,
    params: TdParams,
    env: EnvConfig,
}

impl Case {
    fn new(setting: impl ToString, paper: Option<[f64; 2]>) -> Self {
        let (setting, params) = (setting.to_string(), TdParams::paper());
        Self { setting, paper, method: AgentKind::Sarsa, params, env: env(RAND, FRACTION) }
    }
}

/// Each case to the letter, and then with a normalised step size.
fn both_ways(lab: &Lab, cases: impl IntoIterator<Item = Case>) -> Rows {
    let (cases, mut rows) = (Vec::from_iter(cases), Vec::new());
    for (series, normalize_alpha) in [(LITERAL, false), (STABLE, true)] {
        for case in &cases {
            let learner = linear(case.method, TdParams { normalize_alpha, ..case.params });
            rows.push(row(lab, (series, &case.setting, case.paper), (learner, &case.env, EPOCHS))?);
        }
    }
    Ok(rows)
}

fn sweep(
    lab: &Lab,
    values: impl IntoIterator<Item = (f64, Option<[f64; 2]>)>,
    set: fn(&mut TdParams, f64),
) -> Rows {
    let case = |(value, paper)| {
        let mut case = Case::new(value, paper);
        set(&mut case.params, value);
        case
    };
    both_ways(lab, values.into_iter().map(case))
}

fn rewards(lab: &Lab) -> Rows {
    let rewards = [
        ("Recall", RewardSpec::Level(Metric::PairRecall), USUAL),
        ("Recall difference", RewardSpec::Difference(Metric::PairRecall), USUAL),
        ("Rand index", RewardSpec::Level(Metric::RandIndex), USUAL),
        ("Rand index difference", RAND, USUAL),
        ("Precision", RewardSpec::Level(Metric::PairPrecision), USUAL),
        ("Precision difference", RewardSpec::Difference(Metric::PairPrecision), POOR),
    ];
    let case = |(name, it, paper)| Case { env: env(it, FRACTION), ..Case::new(name, Some(paper)) };
    both_ways(lab, rewards.map(case))
}

fn fractions(lab: &Lab) -> Rows {
    let values = [
        (0.1, Some([0.325, 0.845])),
        (0.3, None),
        (0.5, None),
        (0.6, Some([0.45, 0.52])),
        (0.7, Some([0.525, 0.46])),
        (0.8, Some(USUAL)),
        (0.9, Some([0.675, 0.205])),
    ];
    let case = |(fraction, paper)| Case { env: env(RAND, fraction), ..Case::new(fraction, paper) };
    let mut rows = both_ways(lab, values.map(case))?;
    let stop = [Stopping::Tune(StopKind::Threshold)];
    let runs = lab
        .paper
        .runs(&AgentConfig::new(AgentKind::Pairwise), &EnvConfig::default(), 1, &stop)?
        .remove(0);
    rows.push(Row { series: BASELINE, setting: "none".into(), paper: Some([0.470, 0.710]), runs });
    Ok(rows)
}

fn methods(lab: &Lab) -> Rows {
    let case = |(name, method, lambda, paper)| {
        let params = TdParams { lambda, ..TdParams::paper() };
        Case { method, params, ..Case::new(name, paper) }
    };
    let methods = [
        ("Q-learning", AgentKind::QLambda, 0.0, None),
        ("Q(λ)", AgentKind::QLambda, 1.0, None),
        ("SARSA(λ)", AgentKind::Sarsa, 1.0, Some(USUAL)),
    ];
    both_ways(lab, methods.map(case))
}

fn fitted(
    lab: &Lab,
    values: impl IntoIterator<Item = (f64, [f64; 2])>,
    params: impl Fn(f64) -> FittedParams,
) -> Rows {
    let env = env(RAND, FRACTION);
    let run = |(value, paper): (f64, _)| {
        row(lab, (LITERAL, &value, Some(paper)), (fitted_q(params(value)), &env, 1))
    };
    values.into_iter().map(run).collect()
}

fn stopping(lab: &Lab) -> Rows {
    let params = TdParams { normalize_alpha: true, ..TdParams::paper() };
    let learner = linear(AgentKind::Sarsa, params);
    let stops = [StopKind::Fraction, StopKind::Threshold, StopKind::Gap].map(Stopping::Tune);
    let mut rows = Vec::new();
    for (series, reward) in [(STABLE, RAND), ("pair share", RewardSpec::PairShare)] {
        let runs = lab.paper.runs(&learner, &env(reward, 0.5), EPOCHS, &stops)?;
        for (setting, runs) in ["Fraction", "Threshold", "Gap"].into_iter().zip(runs) {
            rows.push(Row { series, setting: setting.into(), paper: None, runs });
        }
    }
    Ok(rows)
}

fn agents(lab: &Lab) -> Rows {
    let fitted = |regressor| fitted_q(FittedParams::with(regressor));
    let agents = [
        ("pairwise", AgentConfig::new(AgentKind::Pairwise), 5),
        ("perceptron", AgentConfig::new(AgentKind::Perceptron), 5),
        ("SARSA(λ)", linear(AgentKind::Sarsa, TdParams::default()), 5),
        ("Q(λ)", linear(AgentKind::QLambda, TdParams::default()), 5),
        ("fitted-Q, one tree", fitted(Approximator::Tree(TreeParams::default())), 3),
        ("fitted-Q, boosted trees", fitted(Approximator::default()), 3),
        ("fitted-Q, MLP", fitted(Approximator::Mlp(MlpParams::default())), 3),
    ];
    let stops = [Stopping::Fixed(StopRule::Threshold(0.0)), Stopping::Tune(StopKind::Threshold)];
    let mut rows = Vec::new();
    for (name, learner, epochs) in agents {
        let runs = lab.sparse.runs(&learner, &EnvConfig::default(), epochs, &stops)?;
        for (series, runs) in [OWN_STOP, TUNED].into_iter().zip(runs) {
            rows.push(Row { series, setting: name.into(), paper: None, runs });
        }
    }
    rows.sort_by_key(|row| row.series);
    Ok(rows)
}
