//! `corefgym convert`.

use std::path::PathBuf;

use crate::corpus::Clusters;
use anyhow::Result;

use super::destination::{self, Target};
use super::input::ReadFlags;
use super::output;

/// Convert corpora to another format, and say what it cannot hold
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, corpora such as gum:dev, or - for stdin
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The format to write [default: that of the output's extension]
    #[arg(long, value_name = "FORMAT", required_unless_present = "output")]
    to: Option<Target>,
    /// The file to write [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let file = destination::file(args.output.as_ref());
    let _lock = destination::claim(file, &args.paths)?;
    let format = destination::corpus_format(file, args.to, None)?;
    output::write_documents(&args.reading.read_as(Clusters::Only, &args.paths)?, format, file)
}
