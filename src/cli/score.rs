//! `corefgym score`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::input::{self, ReadFlags};
use super::scoring::ScoreFlags;
use crate::corpus::Clusters;

/// Score a response against a key, in any two formats
#[derive(clap::Args)]
pub struct Args {
    /// The right answers: a file, a folder, a corpus such as gum:dev, or - for stdin
    key: PathBuf,
    /// The system's answers
    response: PathBuf,
    /// Test whether RESPONSE differs significantly from this other response
    #[arg(long, value_name = "PATH")]
    compare: Option<PathBuf>,
    /// The JSON key to read the right answers from [default: clusters]
    #[arg(long, value_name = "KEY")]
    key_clusters: Option<String>,
    #[command(flatten)]
    scoring: ScoreFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let Args { scoring, reading, .. } = args;
    input::locate([&args.key, &args.response].into_iter().chain(&args.compare))?;
    let key_reading = ReadFlags { clusters: args.key_clusters, ..reading };
    let read_response = |path| reading.read_as(Clusters::Predicted, &[path]);
    let (key, response) =
        rayon::join(|| key_reading.read(&[&args.key]), || read_response(&args.response));
    // The process is about to end, and freeing the documents would add a third to its time.
    let (key, response) = (key?.leak(), response?.leak());
    let report = scoring.score(key, response)?;
    let mut printed = scoring.printed(&report)?;
    if let Some(path) = &args.compare {
        let other = scoring.score(key, &read_response(path)?);
        let other = other.with_context(|| format!("cannot score {}", path.display()))?;
        printed.comparison = scoring.resampling().compare(&report.documents, &other.documents)?;
    }
    scoring.show(&printed)
}
