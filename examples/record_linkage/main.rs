//! Learns to find the records of a CSV file that describe one thing, and prints the metric learned.
//!
//! `cargo run --release --example record_linkage -- TRAIN.csv TEST.csv --label COLUMN`
//!
//! Records are an instance's items, and string similarities are its pair features. The last line
//! of output is JSON, with the scores on TEST of the agent and of TF-IDF average linkage.

mod features;
mod table;
mod tfidf;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use corefgym::agents::{
    Decay, Experiment, Greedy, LinearAgent, LinearQ, Method, Schedule, StopRule, TdParams,
    ValueFunction, resolve, seeded,
};
use corefgym::env::{CorefEnv, Instance, Rules};
use corefgym::metrics::{Contingency, Measures};
use serde_json::json;

use crate::table::Table;

/// Training takes about this many steps, however many records there are.
const STEPS: usize = 200_000;
/// Thresholds within this much of the best pairwise F1 count as tied.
const TIE: f64 = 0.002;

/// Learn to deduplicate the records of a CSV file
#[derive(Parser)]
struct Args {
    /// Records to learn from
    train: PathBuf,
    /// Records to score on [default: every third entity of TRAIN, which is then not learned from]
    test: Option<PathBuf>,
    /// The column that is equal in records of one entity
    #[arg(long, value_name = "COLUMN")]
    label: String,
    /// The columns to compare [default: all the others]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    columns: Vec<String>,
    /// What separates a line's columns: one character, or \t for a tab
    #[arg(long, default_value = ",", value_parser = delimiter)]
    delimiter: u8,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"\\t" => Ok(b'\t'),
        &[byte] => Ok(byte),
        _ => Err("it must be one ASCII character"),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(&Args::parse()) else { return ExitCode::SUCCESS };
    if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(args: &Args) -> Result<()> {
    let read = |path, columns| Table::read(path, args.delimiter, &args.label, columns);
    let table = read(&args.train, &args.columns)?;
    let (test, train) = match &args.test {
        Some(path) => (read(path, &table.columns)?, table),
        None => (table.select(|entity| entity % 3 == 2), table.select(|entity| entity % 3 != 2)),
    };
    for (table, role) in [(&train, "training"), (&test, "test")] {
        let has_duplicates = table.entities.cluster_count() < table.records.len();
        ensure!(has_duplicates, "no two {role} records have the same {}", args.label);
    }

    let [train_pairs, test_pairs] = features::similarities([&train, &test])?;
    let q = learn(&train_pairs)?;
    let threshold = tune(&q, &train_pairs)?;
    let learned = score(&q, threshold, &test_pairs)?;

    let [train_cosines, test_cosines] = features::cosines([&train, &test])?;
    let cosine = LinearQ::of_merges(&[1.0]);
    let baseline = score(&cosine, tune(&cosine, &train_cosines)?, &test_cosines)?;

    let schema = train_pairs.schema();
    let mut weights = q.named_weights(schema)[..schema.width()].to_vec();
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut out = io::stdout().lock();
    writeln!(
        out,
        "Two clusters merge while the mean of this sum over their candidate pairs is above {threshold:.3}:\n"
    )?;
    weights.iter().try_for_each(|(name, weight)| writeln!(out, "{weight:+8.3}  {name}"))?;
    let report = json!({
        "pairwise_f1": learned.f1,
        "pairwise_precision": learned.precision,
        "pairwise_recall": learned.recall,
        "tfidf_pairwise_f1": baseline.f1,
        "tfidf_on_all_pairs": test_cosines.sparse_pairs().is_none(),
        "test_records": test.records.len(),
    });
    Ok(writeln!(out, "\n{report}")?)
}

/// SARSA's action values, after episodes that each cluster all the records.
fn learn(instance: &Instance) -> Result<LinearQ> {
    let params = TdParams {
        alpha: Schedule::Moving { from: 0.5, to: 0.005, decay: Decay::Exponential },
        gamma: 0.0,
        // Random merges supply most of the examples of records that differ.
        epsilon: Schedule::Constant(0.1),
        ..TdParams::default()
    };
    let agent = LinearAgent::new(Method::Sarsa, params, instance.schema().clone())?;
    let experiment = Experiment {
        rules: Rules::default(),
        train: std::slice::from_ref(instance),
        dev: &[],
        epochs: (STEPS / instance.len()).clamp(10, 1000) as u32,
    };
    Ok(experiment.train(agent, 0)?.agent.q())
}

/// The middle of the thresholds that give the best pairwise F1. A threshold only cuts the greedy
/// episode short, so one episode scores them all.
fn tune(q: &LinearQ, instance: &Instance) -> Result<f32> {
    let (mut env, mut values) =
        (CorefEnv::new(Rules::default(), instance), q.ranker(instance.schema())?);
    // Any threshold from `low` up to `high` stops where the score is `f1`.
    let (mut stops, mut high) = (Vec::new(), f32::INFINITY);
    loop {
        let best = values.best(&env)?;
        let low = best.map_or(high - f32::EPSILON * high.abs().max(1.0), |best| best.value);
        if low < high && high.is_finite() {
            let f1 = env.table().context("tuning needs labels")?.links().tally().f1();
            stops.push((f1, low, high));
        }
        high = high.min(low);
        let Some(best) = best else { break };
        env.step(best.action)?;
    }
    let best = stops.iter().map(|stop| stop.0).fold(0.0, f64::max);
    let runs = stops.split(|stop| stop.0 < best - TIE);
    let run = runs.into_iter().find(|run| run.iter().any(|stop| stop.0 == best));
    Ok(run.map_or(0.0, |run| f32::midpoint(run[0].2, run[run.len() - 1].1)))
}

/// The pairwise scores of the greedy policy, which does not see the labels.
fn score(q: &LinearQ, threshold: f32, instance: &Instance) -> Result<Measures> {
    let mut policy = Greedy::new(q.ranker(instance.schema())?, StopRule::Threshold(threshold));
    let clusters = resolve(&mut policy, &Rules::default(), instance, &mut seeded(0, 0))?;
    let gold = instance.gold().context("scoring needs labels")?;
    let (key, response) = Contingency::between(gold, &clusters).sums();
    Ok(response.links(&key, instance.len() as u32).tally().measures())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// People whose long addresses are shared in fours, so that only the name tells them apart.
    fn neighbours(names: [&str; 8]) -> Table {
        let streets = ["12 Long Meadow Road, Hillside", "7 Old Harbour Avenue, Bayview"];
        let mut text = "id,name,address\n".to_owned();
        for (id, name) in names.iter().enumerate() {
            let (own, other) = (streets[id / 4], streets[1 - id / 4]);
            text += &format!("{id},{name},\"{own}\"\n{id},{name}e,\"{other}\"\n{id},{name},\n");
        }
        Table::parse(&text, b',', "id", &[]).unwrap()
    }

    #[test]
    fn learns_to_ignore_a_column_that_misleads_the_baseline() {
        let train = neighbours(["Ada", "Boris", "Chen", "Dilys", "Emil", "Farah", "Gwyn", "Hugo"]);
        let test = neighbours(["Ines", "Jamal", "Kurt", "Lola", "Mungo", "Nia", "Otto", "Priya"]);
        let f1 = |q: &LinearQ, [train, test]: &[Instance; 2]| {
            score(q, tune(q, train).unwrap(), test).unwrap().f1
        };
        let instances = features::similarities([&train, &test]).unwrap();
        assert!(f1(&learn(&instances[0]).unwrap(), &instances) > 0.9);
        let cosines = features::cosines([&train, &test]).unwrap();
        assert!(f1(&LinearQ::of_merges(&[1.0]), &cosines) < 0.7);
    }

    #[test]
    fn a_bad_table_names_its_line() {
        let error = |text| Table::parse(text, b',', "id", &[]).err().unwrap().to_string();
        assert!(error("id;name\n1;Ada\n").contains("--delimiter"));
        assert!(error("id,name\n1,Ada\n,Boris\n").starts_with("line 3"));
        assert!(error("id,name\r\n1,Ada\r\n\r\n,Boris\r\n").starts_with("line 4"));
        assert!(error("id,name\n1,Ada\n2,Boris,Chen\n").starts_with("line 3"));
    }
}
