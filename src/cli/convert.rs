//! `corefgym convert`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use corefgym::corpus::Format;

use crate::input::ReadFlags;
use crate::output;

/// Convert corpora to another format, and say what it cannot hold
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or corpora such as gum:dev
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

#[derive(clap::ValueEnum, Clone, Copy)]
enum Target {
    Conllu,
    Conll2012,
    #[value(alias = "jsonlines")]
    Jsonl,
}

pub fn run(args: Args) -> Result<()> {
    let format = match args.to {
        Some(Target::Conllu) => Format::Conllu,
        Some(Target::Conll2012) => Format::Conll2012,
        Some(Target::Jsonl) => Format::Jsonlines,
        None => output::format_of(args.output.as_deref().context("--to is missing")?)?,
    };
    output::write_documents(&args.reading.read(&args.paths)?, format, args.output.as_deref())
}
