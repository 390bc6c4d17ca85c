//! `corefgym eval`.

use std::path::PathBuf;

use anyhow::Result;
use corefgym::resolver::Model;
use rayon::prelude::*;

use crate::input::ReadFlags;
use crate::output;
use crate::score::ScoreFlags;

/// Resolve annotated documents with a model, and score the result
#[derive(clap::Args)]
pub struct Args {
    /// Annotated documents: files, folders, or a corpus such as gum:dev
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A model from `corefgym train`
    #[arg(long)]
    model: PathBuf,
    /// Also write the model's answers, in the format of this file's extension
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    scoring: ScoreFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let format = args.output.as_deref().map(output::format_of).transpose()?;
    let model = Model::load(&args.model)?;
    let key = args.reading.read(&args.paths)?;
    let response: Vec<_> = key.par_iter().map(|document| model.cluster(document)).collect();
    let response = response.into_iter().collect::<Result<Vec<_>, _>>()?;

    let report = args.scoring.score(&key, &response)?;
    let mut printed = args.scoring.printed(&report)?;
    printed.settings.extend([("mention_source", "gold".into()), ("syntax", "given".into())]);
    if let Some(format) = format {
        output::write_documents(&response, format, args.output.as_deref())?;
    }
    args.scoring.show(&printed)
}
