//! The flags that say how to score, and how scores are printed.

use std::fmt;

use crate::corpus::{self, Document, Like, Matching, Report, Scoring, Singletons, printable};
use crate::metrics::{Comparison, Interval, Metric, Resampling, Scores};
use anyhow::Result;
use serde::{Serialize, Serializer};

use super::output;

/// How to score, and what to print.
#[derive(clap::Args, Clone, Copy)]
pub struct ScoreFlags {
    /// When two mentions match [default: exact]
    #[arg(long = "match", value_name = "exact|partial|head")]
    matching: Option<Matching>,
    /// Whether entities of one mention count [default: drop]
    #[arg(long, value_name = "keep|drop")]
    singletons: Option<Singletons>,
    /// Follow a reference scorer's defaults and quirks; --match and --singletons override it
    #[arg(long, value_name = "conll2012|corefud")]
    like: Option<Like>,
    /// Print JSON, with scores as fractions
    #[arg(long)]
    json: bool,
    /// Add each document's scores
    #[arg(long)]
    per_document: bool,
    /// Add 95% confidence intervals, from resampling the documents
    #[arg(long)]
    bootstrap: bool,
    /// The number of resamples behind intervals and p-values
    #[arg(long, value_name = "N", default_value_t = Resampling::default().resamples)]
    resamples: usize,
}

impl ScoreFlags {
    /// The settings that the flags come to.
    fn scoring(&self) -> Scoring {
        let base = self.like.map(Scoring::like).unwrap_or_default();
        Scoring {
            matching: self.matching.unwrap_or(base.matching),
            singletons: self.singletons.unwrap_or(base.singletons),
            ..base
        }
    }

    /// Scores a response, and prints any warnings.
    pub fn score(&self, key: &[Document], response: &[Document]) -> Result<Report> {
        let report = corpus::score(key, response, self.scoring())?;
        output::warn_all(&report.warnings);
        Ok(report)
    }

    /// What the flags ask to see of a report. Add to its `settings`, then [`show`](Self::show) it.
    pub fn printed<'a>(&self, report: &'a Report) -> Result<Printed<'a>> {
        let rows = report.names.iter().zip(&report.documents).filter(|_| self.per_document);
        let intervals = self.bootstrap.then(|| self.resampling().intervals(&report.documents));
        Ok(Printed {
            total: &report.total,
            scoring: report.scoring,
            settings: Vec::new(),
            documents: report.documents.len(),
            per_document: rows.map(|(document, scores)| Row { document, scores }).collect(),
            intervals: intervals.transpose()?.unwrap_or_default(),
            comparison: Vec::new(),
        })
    }

    /// Prints scores to stdout, as tables or as a line of JSON.
    pub fn show(&self, printed: &Printed<'_>) -> Result<()> {
        if self.json {
            output::print(serde_json::to_string(printed)?)
        } else {
            output::print(printed)
        }
    }

    pub fn resampling(&self) -> Resampling {
        Resampling { resamples: self.resamples, ..Resampling::default() }
    }
}

/// Scores as they are printed.
#[derive(Serialize)]
pub struct Printed<'a> {
    #[serde(flatten)]
    total: &'a Scores,
    #[serde(flatten)]
    scoring: Scoring,
    /// The command's own settings, such as `("syntax", "gold")`, for the heading and the JSON.
    #[serde(flatten, serialize_with = "by_name")]
    pub settings: Vec<(&'static str, String)>,
    documents: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    per_document: Vec<Row<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "by_metric")]
    intervals: Vec<(Metric, Interval)>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "by_metric")]
    pub comparison: Vec<(Metric, Comparison)>,
}

#[derive(Serialize)]
struct Row<'a> {
    document: &'a str,
    #[serde(flatten)]
    scores: &'a Scores,
}

fn by_name<S: Serializer>(values: &[(&str, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(name, value)| (name, value)))
}

fn by_metric<S: Serializer>(
    values: &[(Metric, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(metric, value)| (metric.key(), value)))
}

impl fmt::Display for Printed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = |it: &Interval| format!("{:.2} to {:.2}", 100.0 * it.low, 100.0 * it.high);
        write!(f, "documents: {}, {}", self.documents, self.scoring)?;
        self.settings.iter().try_for_each(|(name, value)| write!(f, ", {name}: {value}"))?;
        let names = Vec::from_iter(self.per_document.iter().map(|it| printable(it.document, &[])));
        if let Some(width) = names.iter().map(|name| name.chars().count().max(2)).max() {
            write!(f, "\n\n{:width$}", "F1")?;
            Metric::ALL.iter().try_for_each(|metric| write!(f, "{metric:>9}"))?;
            for (document, Row { scores, .. }) in names.iter().zip(&self.per_document) {
                write!(f, "\n{document:width$}")?;
                Metric::ALL
                    .iter()
                    .try_for_each(|&it| write!(f, "{:>9.2}", 100.0 * scores.f1(it)))?;
            }
        }
        write!(f, "\n\n{}", self.total)?;
        if !self.intervals.is_empty() {
            write!(f, "\n\n{:8}{:>19}", "F1", "95% interval")?;
            self.intervals
                .iter()
                .try_for_each(|(metric, it)| write!(f, "\n{metric:8}{:>19}", range(it)))?;
        }
        if !self.comparison.is_empty() {
            write!(f, "\n\nRESPONSE minus the other response")?;
            write!(f, "\n{:8}{:>11}{:>19}{:>9}", "F1", "Difference", "95% interval", "p")?;
            for (metric, Comparison { difference, interval, p_value }) in &self.comparison {
                write!(
                    f,
                    "\n{metric:8}{:>+11.2}{:>19}{p_value:>9.4}",
                    100.0 * difference,
                    range(interval)
                )?;
            }
        }
        Ok(())
    }
}
