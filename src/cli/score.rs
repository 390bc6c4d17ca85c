//! `corefgym score`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::input::ReadFlags;
use crate::scoring::ScoreFlags;

/// Score a response against a key, in any two formats
#[derive(clap::Args)]
pub struct Args {
    /// The right answers: a file, a folder, or a corpus such as gum:dev
    key: PathBuf,
    /// The system's answers
    response: PathBuf,
    /// Test whether RESPONSE differs significantly from this other response
    #[arg(long, value_name = "PATH")]
    compare: Option<PathBuf>,
    #[command(flatten)]
    scoring: ScoreFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let Args { scoring, reading, .. } = args;
    let (key, response) =
        rayon::join(|| reading.read(&[&args.key]), || reading.read_response(&args.response));
    // The process is about to end, and freeing the documents would add a third to its time.
    let (key, response) = (key?.leak(), response?.leak());
    let report = scoring.score(key, response)?;
    let mut printed = scoring.printed(&report)?;
    if let Some(path) = &args.compare {
        let other = scoring.score(key, &reading.read_response(path)?);
        let other = other.with_context(|| format!("cannot score {}", path.display()))?;
        printed.comparison = scoring.resampling().compare(&report.documents, &other.documents)?;
    }
    scoring.show(&printed)
}
