//! What a benchmark says of one agent.

use std::fmt;

use serde::Serialize;

use super::{AgentName, TaskName};
use crate::agents::{AgentConfig, Interval, Point, Stats};
use crate::env::Score;
use crate::metrics::{Comparison, Resampling};

/// The format version of a report's JSON.
const VERSION: u32 = 1;

/// One seed's test episodes.
#[derive(Clone, Debug)]
pub(super) struct Trial<S> {
    /// The score of each test instance, in order.
    pub scores: Vec<S>,
    /// The learning curve, if there is one.
    pub curve: Vec<Point<S>>,
}

impl<S> From<Vec<S>> for Trial<S> {
    fn from(scores: Vec<S>) -> Self {
        Self { scores, curve: Vec::new() }
    }
}

/// A mean over seeds, and its 95% interval by Student's t. With one seed all three are equal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Estimate {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub(super) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let interval = Interval::of(values).unwrap_or(Interval { mean: 0.0, margin: None });
        let (mean, margin) = (interval.mean, interval.margin.unwrap_or(0.0));
        Self { mean, low: mean - margin, high: mean + margin }
    }

    /// As `mean ± margin`, each put through `scale`. A margin that rounds to 0 is left out.
    pub(super) fn show(self, scale: impl Fn(f64) -> f64, digits: usize) -> String {
        let [mean, margin] =
            [self.mean, self.high - self.mean].map(|it| format!("{:.digits$}", scale(it)));
        if margin.parse() == Ok(0.0) { mean } else { format!("{mean} ± {margin}") }
    }
}

/// An agent's results on a task.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The format version.
    pub version: u32,
    /// The task.
    pub task: TaskName,
    /// The agent.
    pub agent: String,
    /// The task's own score on the test instances. A CoNLL F1 is a fraction.
    pub score: Estimate,
    /// The same on a scale where the baseline's mean is 0, and the best known is 1.
    pub normalized: Estimate,
    /// The mean score of the task's [baseline](TaskName::baseline).
    pub baseline: f64,
    /// The oracle's score.
    pub best_known: f64,
    /// The agent against the baseline, paired by test instance. It needs two of them at least.
    pub against_baseline: Option<Comparison>,
    /// Each seed's results.
    pub runs: Vec<Run>,
    /// The settings, if the agent is a built-in one that learns.
    pub config: Option<AgentConfig>,
}

/// One seed's results.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    /// The score on the test instances.
    pub score: f64,
    /// A point for each epoch.
    pub curve: Vec<CurvePoint>,
}

/// One epoch of a run.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CurvePoint {
    /// The epochs done, from 1.
    pub epoch: u32,
    /// What the epoch took, earned and estimated.
    #[serde(flatten)]
    pub stats: Stats,
    /// The test score after it, at the agent's own stopping point and without search.
    pub score: Option<f64>,
}

pub(super) fn total<S: Score>(scores: &[S]) -> f64 {
    scores.iter().copied().sum::<S>().figure()
}

impl Report {
    /// `baseline` has the scores of as many seeds as there are `trials`.
    pub(super) fn new<S: Score>(
        task: TaskName,
        agent: String,
        trials: &[Trial<S>],
        baseline: &[Vec<S>],
        best_known: f64,
    ) -> Self {
        let point = |it: &Point<S>| CurvePoint {
            epoch: it.epoch,
            stats: it.stats,
            score: it.dev.map(|it| it.figure()),
        };
        let run = |it: &Trial<S>| Run {
            score: total(&it.scores),
            curve: it.curve.iter().map(point).collect(),
        };
        let runs = Vec::from_iter(trials.iter().map(run));

        let floor = Estimate::of(baseline.iter().map(|scores| total(scores))).mean;
        // A baseline that is already the best known leaves no scale to measure on.
        let span = if best_known > floor { best_known - floor } else { f64::INFINITY };

        let instances = 0..baseline[0].len();
        let own = instances.clone().map(|at| trials.iter().map(|it| it.scores[at]).sum::<S>());
        let theirs = instances.map(|at| baseline.iter().map(|scores| scores[at]).sum::<S>());
        let (own, theirs) = (Vec::from_iter(own), Vec::from_iter(theirs));
        let compared = Resampling::default().compare_by(&own, &theirs, |sum| [sum.figure()]);
        Self {
            version: VERSION,
            task,
            agent,
            score: Estimate::of(runs.iter().map(|run| run.score)),
            normalized: Estimate::of(runs.iter().map(|run| (run.score - floor) / span)),
            baseline: floor,
            best_known,
            against_baseline: compared.ok().map(|[comparison]| comparison),
            runs,
            config: None,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { task, agent, .. } = self;
        let (seeds, shown) = (self.runs.len(), |score| task.shown(score));
        writeln!(f, "{agent} on {task}, {seeds} seed{}", if seeds == 1 { "" } else { "s" })?;
        writeln!(f, "score       {}", self.score.show(shown, 2))?;
        writeln!(f, "normalised  {}", self.normalized.show(|it| it, 3))?;
        writeln!(f, "baseline    {:.2} ({})", shown(self.baseline), task.baseline())?;
        write!(f, "best known  {:.2} ({})", shown(self.best_known), AgentName::Oracle)?;
        self.against_baseline.iter().try_for_each(|it| {
            let [gain, low, high] = [it.difference, it.interval.low, it.interval.high].map(shown);
            write!(
                f,
                "\ngain        {gain:+.2} ({low:+.2} to {high:+.2} over instances), p = {:.4}",
                it.p_value
            )
        })
    }
}
