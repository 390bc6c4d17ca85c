//! `corefgym benchmark`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::input::ReadFlags;
use super::output;
use crate::benchmark::{
    AgentName, AnyBenchmark, Data, Features, Report, Settings, TaskName, curves_svg, markdown_table,
};
use crate::corpus;

/// The files of `--out`, each with a phrase by which an earlier run's is known.
const FILES: [(&str, &str); 3] = [
    ("table.md", "| Agent | `"),
    ("curves.svg", "training done (%)"),
    ("reports.jsonl", "\"normalized\":"),
];

/// Train and score agents over seeds, against a task's baseline and its best known score
#[derive(clap::Args)]
pub struct Args {
    /// coref, coref-terminal, coref-stream, multicut-N such as multicut-50, or all
    task: String,
    /// sarsa, q-lambda, fitted-q, policy-gradient, search, perceptron or pairwise, or the baseline
    /// random, greedy, same-head, lru or oracle [default: all that play the task]
    #[arg(long, value_name = "NAME")]
    agent: Option<AgentName>,
    /// Annotated documents to learn from: a file, a folder, or a corpus such as gum:train
    /// [default: the bundled sample]
    #[arg(long, value_name = "PATH")]
    train: Option<PathBuf>,
    /// Documents to report on [default: the bundled sample's held-out ones]
    #[arg(long, value_name = "PATH")]
    test: Option<PathBuf>,
    /// What describes a pair of mentions [default: paper]
    #[arg(long, value_name = "paper|learned")]
    features: Option<Features>,
    /// Picks multicut's test instances [default: 0]
    #[arg(long, value_name = "N")]
    test_seed: Option<u64>,
    /// The agent's discount, in place of its default on the task
    #[arg(long, value_name = "G", requires = "agent")]
    gamma: Option<f64>,
    /// The runs of each agent
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=1000))]
    seeds: u32,
    /// A file of settings that replace the agent's defaults on the task
    #[arg(long, value_name = "TOML", requires = "agent")]
    config: Option<PathBuf>,
    /// Print each report as a line of JSON
    #[arg(long)]
    json: bool,
    /// A folder to write table.md, curves.svg and reports.jsonl to
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let text = args.config.as_deref().map(read_text).transpose()?;
    let settings = Settings { toml: text.as_deref(), gamma: args.gamma };
    let plan = plan(&args, settings)?;
    args.out.as_deref().map(prepare_folder).transpose()?;

    let read = |path: &Option<PathBuf>, sample: fn() -> _| {
        path.as_ref().map_or_else(|| Ok(sample()), |path| args.reading.read(&[path]))
    };
    let (train, test) =
        (read(&args.train, crate::sample::train)?, read(&args.test, crate::sample::held_out)?);
    output::warn_of_overlap(&train, &test, "test");
    let (features, test_seed) = (args.features.unwrap_or_default(), args.test_seed.unwrap_or(0));
    let data = Data { train: &train, test: &test, features, test_seed };

    let (mut reports, is_single) =
        (Vec::new(), plan.iter().map(|it| it.1.len()).sum::<usize>() == 1);
    for (task, agents) in plan {
        let benchmark = AnyBenchmark::new(task, data)?;
        for agent in agents {
            let report = benchmark.run(agent, settings, args.seeds)?;
            match (args.json, is_single) {
                (true, _) => output::print(serde_json::to_string(&report)?)?,
                (false, true) => output::print(&report)?,
                (false, false) => output::note(format_args!(
                    "{agent} on {task}: {:.1}",
                    task.shown(report.score.mean)
                )),
            }
            reports.push(report);
        }
    }
    if !args.json && !is_single {
        output::print(markdown_table(&reports).trim_end())?;
    }
    args.out.map_or(Ok(()), |folder| write_files(&folder, &reports))
}

fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(corpus::read_bytes(path)?).with_context(|| path.display().to_string())
}

/// Each task with its agents. A mistake in the flags or the settings is found before any work.
fn plan(args: &Args, settings: Settings<'_>) -> Result<Vec<(TaskName, Vec<AgentName>)>> {
    let tasks = match args.task.as_str() {
        "all" => {
            let plays =
                |task: &TaskName| args.agent.is_none_or(|it| task.agents().any(|own| own == it));
            TaskName::ALL.into_iter().filter(plays).collect()
        }
        name => vec![name.parse()?],
    };
    let generated = tasks.iter().filter(|it| matches!(it, TaskName::Multicut(_))).count();
    let has_documents = args.train.is_some() || args.test.is_some() || args.features.is_some();
    ensure!(
        generated < tasks.len() || !has_documents,
        "multicut generates its instances: remove --train, --test and --features"
    );
    ensure!(
        generated > 0 || args.test_seed.is_none(),
        "only multicut has a --test-seed: give --test"
    );

    let with_agents = |task: TaskName| {
        let Some(agent) = args.agent else { return Ok((task, task.agents().collect())) };
        match (task.config(agent, settings), &args.config) {
            (Err(error @ crate::benchmark::Error::Training(_)), Some(path)) => {
                Err(error).context(path.display().to_string())
            }
            (checked, _) => Ok(checked.map(|_| (task, vec![agent]))?),
        }
    };
    tasks.into_iter().map(with_agents).collect()
}

/// Fails now if the results could not be written, or would replace anything but earlier results.
fn prepare_folder(folder: &Path) -> Result<()> {
    for (name, phrase) in FILES {
        let path = folder.join(name);
        ensure!(
            corefgym_common::is_free_or_has(&path, phrase),
            "{} is not from an earlier benchmark, and would be replaced: choose another folder",
            path.display()
        );
    }
    let probe = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    probe.map(drop).with_context(|| format!("cannot write to {}", folder.display()))
}

fn write_files(folder: &Path, reports: &[Report]) -> Result<()> {
    let lines = reports.iter().map(|report| Ok(serde_json::to_string(report)? + "\n"));
    let texts = [markdown_table(reports), curves_svg(reports)?, lines.collect::<Result<_>>()?];
    FILES.iter().zip(texts).try_for_each(|((name, _), text)| {
        output::write_to(Some(&folder.join(name)), |out| out.write_all(text.as_bytes()))
    })
}
