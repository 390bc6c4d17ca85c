//! `corefgym train`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use corefgym::resolver::{AgentKind, Config, Progress, Training};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::input::ReadFlags;
use crate::output;

/// Train an agent and save its model. The learning curve goes to stdout as JSON lines
#[derive(clap::Args)]
pub struct Args {
    /// Annotated documents: files, folders, or a corpus such as gum:train
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The learner [default: the configuration's, or sarsa]
    #[arg(long, value_name = "sarsa|q-lambda")]
    agent: Option<AgentKind>,
    /// Where to save the model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Documents to score each epoch on and to tune the stop on [default: every tenth of PATH]
    #[arg(long, value_name = "PATH")]
    dev: Option<PathBuf>,
    /// Settings that replace the defaults or the preset's
    #[arg(long, value_name = "TOML")]
    config: Option<PathBuf>,
    /// Start from the paper's settings instead of the best ones known
    #[arg(long, value_parser = ["paper"])]
    preset: Option<String>,
    /// The source of all randomness [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let config = configure(&args)?;
    check_writable(&args.out)?;
    let train = args.reading.read(&args.paths)?;
    let dev =
        args.dev.as_ref().map(|path| args.reading.read(&[path])).transpose()?.unwrap_or_default();

    let style = ProgressStyle::with_template("{elapsed} [{bar:30}] epoch {pos}/{len} {msg}")?;
    let bar = ProgressBar::new(config.epochs.into()).with_style(style);
    bar.tick();
    let mut logged = Ok(());
    let outcome = Training::new(config, &train)
        .dev(&dev)
        .observe(|progress| {
            let line = match progress {
                Progress::Epoch(point) => {
                    bar.set_position(point.epoch.into());
                    point.dev.inspect(|dev| {
                        bar.set_message(format!("dev CoNLL F1 {:.1}", 100.0 * dev.conll()))
                    });
                    json!(point)
                }
                Progress::Tuned(rule, scores) => json!({ "stop": rule, "dev": scores }),
                _ => return,
            };
            if logged.is_ok() {
                logged = bar.suspend(|| output::print(line));
            }
        })
        .run();
    bar.abandon();
    let model = outcome?;
    output::write_to(Some(&args.out), |out| out.write_all(&model.to_bytes()))?;
    logged
}

fn configure(args: &Args) -> Result<Config> {
    let preset = if args.preset.is_some() { Config::paper } else { Config::new };
    let config = match &args.config {
        Some(path) => {
            let read =
                || anyhow::Ok(Config::from_toml(&fs::read_to_string(path)?, args.agent, preset)?);
            read().with_context(|| path.display().to_string())?
        }
        None => preset(args.agent.unwrap_or_default()),
    };
    Ok(Config { seed: args.seed.unwrap_or(config.seed), ..config })
}

/// Fails before the training, rather than after it, if its model could not be saved.
fn check_writable(file: &Path) -> Result<()> {
    ensure!(!file.is_dir(), "cannot write {}: it is a folder", file.display());
    let probe = || tempfile::tempfile_in(std::path::absolute(file)?.parent().unwrap_or(file));
    if !file.exists() {
        probe().with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(())
}
