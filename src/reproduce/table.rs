//! The results of one experiment.

use corefgym_agents::Interval;
use corefgym_metrics::Scores;

use super::experiments::Experiment;
use super::lab::Run;

pub const CSV_HEADER: &str =
    "series,setting,seed,diverged_at_step,dev_conll,test_conll,test_muc_precision,test_muc_recall";

/// One figure of some scores.
pub type Figure = fn(&Scores) -> f64;

pub const PRECISION: Figure = |scores| scores.muc.precision.value();
pub const RECALL: Figure = |scores| scores.muc.recall.value();
pub const CONLL: Figure = Scores::conll;

pub struct Table {
    pub experiment: &'static Experiment,
    pub rows: Vec<Row>,
}

/// One setting, over the seeds.
pub struct Row {
    pub series: &'static str,
    pub setting: String,
    /// The paper's MUC precision and recall.
    pub paper: Option<[f64; 2]>,
    pub runs: Vec<Run>,
}

impl Row {
    /// The setting, if it is a number.
    pub fn x(&self) -> Option<f64> {
        self.setting.parse().ok()
    }

    /// The dev and test scores of the seeds that did not diverge.
    fn scores(&self) -> impl Iterator<Item = (&Scores, &Scores)> {
        self.runs.iter().filter_map(|run| match run {
            Run::Scored { dev, test } => Some((dev, test)),
            Run::Diverged { .. } => None,
        })
    }

    pub fn dev(&self, figure: Figure) -> Option<Interval> {
        Interval::of(self.scores().map(|(dev, _)| figure(dev)))
    }

    pub fn test(&self, figure: Figure) -> Option<Interval> {
        Interval::of(self.scores().map(|(_, test)| figure(test)))
    }

    pub fn diverged(&self) -> usize {
        self.runs.len() - self.scores().count()
    }
}

impl Table {
    /// Whether it varies a number, and so can be plotted.
    pub fn is_sweep(&self) -> bool {
        self.rows.iter().filter(|row| row.x().is_some()).count() > 1
    }

    pub fn series<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Row> + Clone {
        self.rows.iter().filter(move |row| row.series == name)
    }

    /// A line for each run. Scores are fractions.
    pub fn csv(&self) -> Result<String, csv::Error> {
        let mut out = csv::Writer::from_writer(Vec::new());
        out.write_record(CSV_HEADER.split(','))?;
        for row in &self.rows {
            for (seed, run) in row.runs.iter().enumerate() {
                let (step, figures) = match run {
                    Run::Diverged { step } => (Some(step), [None; 4]),
                    Run::Scored { dev, test } => {
                        (None, [CONLL(dev), CONLL(test), PRECISION(test), RECALL(test)].map(Some))
                    }
                };
                let figures = figures.map(|figure| figure.map(|it| (it * 1e5).round() / 1e5));
                out.serialize((row.series, &row.setting, seed, step, figures))?;
            }
        }
        let bytes = out.into_inner().map_err(|error| error.into_error())?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
