//! `corefgym train`.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::encoder::{self, Loader};
use crate::resolver::{
    AgentKind, Config, EncoderConfig, MentionSource, Progress, Training, jackknife, reparse,
};
use crate::syntax::Parser;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::json;

use super::input::ReadFlags;
use super::model::describe;
use super::{destination, output};
use crate::corpus::{self, printable};

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);
const TOO_FEW: &str = "fewer than ten documents leave none to hold out, so the stop is tuned and \
    scored on the training documents: give --dev for a fair score";

/// Train an agent and save its model. The learning curve goes to stdout as JSON lines.
///
/// A long run keeps its place in MODEL.checkpoint: after a kill, the same command resumes it
#[derive(clap::Args)]
pub struct Args {
    /// Annotated documents: files, folders, or a corpus such as gum:train
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The learner [default: the configuration's, or sarsa]
    #[arg(long, value_name = "sarsa|q-lambda|fitted-q|policy-gradient|search|perceptron|pairwise")]
    agent: Option<AgentKind>,
    /// Where to save the model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Documents to score each epoch on and to tune the stop on [default: every tenth of PATH]
    #[arg(long, value_name = "PATH")]
    dev: Option<PathBuf>,
    /// Train on the documents' mentions, or learn to find them too [default: gold]
    #[arg(long, value_name = "gold|predicted")]
    mentions: Option<MentionSource>,
    /// Also read the vectors of a BERT or RoBERTa model, from the Hugging Face hub or a folder
    #[arg(long, value_name = "NAME_OR_FOLDER")]
    encoder: Option<String>,
    /// Replace the documents' syntax by the shipped parser's. Documents with none always get it
    #[arg(long)]
    reparse: bool,
    /// As --reparse, but parse the training documents out of fold, with N parsers trained on their
    /// own trees. The shipped parser has seen GUM and EWT, and is too good on them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    jackknife: Option<u16>,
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
    let inputs = args.paths.iter().chain(&args.dev).chain(&args.config);
    let _lock = destination::claim_model(&args.out, inputs)?;
    let config = configure(&args)?;
    let mut train = args.reading.read(&args.paths)?;
    let mut dev =
        args.dev.as_ref().map(|path| args.reading.read(&[path])).transpose()?.unwrap_or_default();
    output::warn_of_overlap(&train, &dev, "dev");
    let parse = |document: &mut _| reparse(Parser::english(), document, config.mentions);
    match args.jackknife {
        Some(folds) => {
            train = jackknife(&train, &[], folds.into(), Default::default(), config.mentions)?
        }
        None if args.reparse => train.par_iter_mut().for_each(parse),
        None => {}
    }
    if args.reparse || args.jackknife.is_some() {
        dev.par_iter_mut().for_each(parse);
    }

    let style = ProgressStyle::with_template("{elapsed} [{bar:30}] epoch {pos}/{len} {msg}")?;
    let bar = ProgressBar::new(config.epochs.into()).with_style(style);
    bar.enable_steady_tick(Duration::from_secs(1));
    let checkpoint = args.out.with_added_extension("checkpoint");
    let mut logged = Ok(());
    let outcome = Training::new(config, &train)
        .dev(&dev)
        .encoders(Arc::new(loader(bar.clone())))
        .checkpoint(&checkpoint, CHECKPOINT_INTERVAL)
        .observe(|progress| {
            let line = match progress {
                Progress::Preparing(work) => return bar.set_message(work),
                Progress::Resumed(epochs) => {
                    let message =
                        format!("resuming after epoch {epochs}, from {}", checkpoint.display());
                    return bar.suspend(|| output::note(printable(message, &[])));
                }
                Progress::Epoch(point) => {
                    bar.set_position(point.epoch.into());
                    point.dev.inspect(|dev| {
                        bar.set_message(format!("dev CoNLL F1 {:.1}", 100.0 * dev.conll()))
                    });
                    json!(point)
                }
                Progress::Tuned(rule, scores) => json!({ "stop": rule, "dev": scores }),
                Progress::TunedOnTraining(rule, scores) => {
                    bar.suspend(|| output::warn_all([TOO_FEW]));
                    json!({ "stop": rule, "train": scores })
                }
                _ => return,
            };
            if logged.is_ok() {
                logged = bar.suspend(|| output::print(line));
            }
        })
        .run();
    bar.abandon();
    outcome?.save(&args.out)?;
    if checkpoint.exists() {
        fs::remove_file(&checkpoint)
            .with_context(|| format!("cannot remove {}", checkpoint.display()))?;
    }
    logged
}

/// A loader that caches vectors, and reports on the training's own bar.
fn loader(bar: ProgressBar) -> Loader {
    let encoded = AtomicU64::new(0);
    let observer = move |progress| {
        let words =
            if let encoder::Progress::Encoded { words } = progress { words as u64 } else { 0 };
        bar.set_message(describe(progress, encoded.fetch_add(words, Ordering::Relaxed) + words));
    };
    Loader { observer: Arc::new(observer), ..Loader::default() }.cached()
}

fn configure(args: &Args) -> Result<Config> {
    let plain = if args.preset.is_some() { Config::paper } else { Config::new };
    let preset = |agent| match &args.encoder {
        Some(name) => plain(agent).with_encoder(EncoderConfig::new(name)),
        None => plain(agent),
    };
    let parse =
        |text: &str| Config::from_toml_with_mentions(text, args.agent, args.mentions, preset);
    let mut config = match &args.config {
        Some(path) => {
            let content = corpus::read_bytes(path)?;
            let read = || anyhow::Ok(parse(str::from_utf8(&content)?)?);
            read().with_context(|| path.display().to_string())?
        }
        None => parse("")?,
    };
    if let Some((encoder, name)) = config.encoder.as_mut().zip(args.encoder.as_ref()) {
        encoder.name.clone_from(name);
    }
    Ok(Config { seed: args.seed.unwrap_or(config.seed), ..config })
}
