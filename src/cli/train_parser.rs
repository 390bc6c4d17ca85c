//! `corefgym train-parser`.

use std::path::PathBuf;

use crate::corpus::{Document, printable};
use crate::syntax::{Accuracy, Parser, Templates, Training};
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::input::ReadFlags;
use super::{destination, output, parse};

/// Train the tagger and parser on CoNLL-U treebanks, and score them
#[derive(clap::Args)]
pub struct Args {
    /// Treebanks to train on: files, folders, or corpora such as gum:train. With none, --model or
    /// the shipped model is scored
    #[arg(value_name = "PATH", required_unless_present = "test")]
    paths: Vec<PathBuf>,
    /// Where to save the trained model
    #[arg(long, value_name = "MODEL", required_unless_present = "test", requires = "paths")]
    out: Option<PathBuf>,
    /// A treebank to score on; repeat it for more
    #[arg(long, visible_alias = "dev", value_name = "PATH")]
    test: Vec<PathBuf>,
    /// Score this model instead of training one
    #[arg(long, value_name = "MODEL", conflicts_with = "paths")]
    model: Option<PathBuf>,
    /// Passes over the data
    #[arg(long, value_name = "N", default_value_t = Training::default().epochs, requires = "paths")]
    epochs: usize,
    /// Parts for jackknifing the tags that the parser trains on
    #[arg(long, value_name = "N", default_value_t = Training::default().folds, requires = "paths")]
    folds: usize,
    /// The parser's feature templates
    #[arg(long, value_name = "SET", default_value = "shipped", requires = "paths")]
    templates: Set,
    /// Templates to leave out of that set, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "paths")]
    without: Vec<String>,
    /// The seed of the order of examples and of dropout
    #[arg(long, value_name = "N", default_value_t = 0, requires = "paths")]
    seed: u64,
    /// Print the scores as fractions, a line of JSON for each treebank
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadFlags,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Set {
    /// Those of the shipped model
    Shipped,
    /// Those of the published figure
    Figure,
    /// The figure's and all the added ones
    All,
}

pub fn run(args: Args) -> Result<()> {
    // Whatever can be refused is refused before the training.
    let inputs = args.paths.iter().chain(&args.test).chain(&args.model);
    let _lock = match &args.out {
        Some(out) => destination::claim_model(out, inputs)?,
        None => destination::claim(None, inputs)?,
    };
    let mut tests = Vec::new();
    for path in &args.test {
        let documents = args.reading.read(&[path])?;
        ensure!(
            documents.iter().all(Document::has_syntax),
            "{} lacks dependency trees",
            path.display()
        );
        tests.push((path.display().to_string(), documents));
    }
    let own = match &args.model {
        Some(model) => Some(parse::load(model)?),
        None => (!args.paths.is_empty()).then(|| train(&args)).transpose()?,
    };
    let parser = own.as_ref().unwrap_or_else(|| Parser::english());
    if let Some(out) = &args.out {
        output::write_to(Some(out), |file| file.write_all(&parser.to_bytes()))?;
    }
    for (name, gold) in tests {
        let words = Accuracy::from_gold_words(parser, &gold);
        let text = Accuracy::from_raw_text(parser, &gold)?;
        output::print(match args.json {
            true => json!({ "treebank": name, "gold_words": words, "raw_text": text }).to_string(),
            false => format!(
                "{}\n{HEADINGS}\n{}\n{}",
                printable(&name, &[]),
                row("gold words", words),
                row("raw text", text)
            ),
        })?;
    }
    Ok(())
}

fn train(args: &Args) -> Result<Parser> {
    let set = match args.templates {
        Set::Shipped => Templates::default(),
        Set::Figure => Templates::FIGURE,
        Set::All => Templates::ALL,
    };
    let templates = args.without.iter().try_fold(set, |set, name| set.without(name))?;
    let training = Training { epochs: args.epochs, folds: args.folds, templates, seed: args.seed };
    let documents = args.reading.read(&args.paths)?;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} epochs, {elapsed}")?;
    let bar = ProgressBar::new(args.epochs as u64).with_style(style);
    bar.set_message("tagger");
    let parser = training.fit_with_progress(&documents, |epochs| {
        bar.set_message("parser");
        bar.set_position(epochs as u64);
    });
    bar.finish_and_clear();
    Ok(parser?)
}

const HEADINGS: &str = "             Words   Sents    UPOS    XPOS  Lemmas     UAS     LAS  Subtyp";

fn row(input: &str, it: Accuracy) -> String {
    let scores =
        [it.words, it.sentences, it.upos, it.xpos, it.lemmas, it.uas, it.las, it.las_subtypes];
    format!("{input:10}{}", scores.map(|score| format!("{:8.2}", 100.0 * score)).concat())
}
