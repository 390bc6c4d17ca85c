//! `corefgym eval`.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::corpus::Document;
use crate::resolver::{MentionSource, check_length, needs_parsing, reparse};
use crate::syntax::Parser;
use anyhow::{Result, bail};
use rayon::prelude::*;

use super::input::{self, ReadFlags};
use super::model::ModelFlags;
use super::scoring::ScoreFlags;
use super::{destination, output};

/// Resolve annotated documents with a model, and score the result
#[derive(clap::Args)]
pub struct Args {
    /// Annotated documents: files, folders, or a corpus such as gum:dev
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
    /// Cluster the documents' mentions, or let the model find them
    #[arg(long, value_name = "gold|predicted", default_value_t)]
    mentions: MentionSource,
    /// Replace the documents' syntax by the shipped parser's. Documents with none always get it
    #[arg(long)]
    reparse: bool,
    /// Also write the model's answers, in the format of this file's extension
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    scoring: ScoreFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let file = args.output.as_deref();
    let _lock = destination::claim(file, args.paths.iter().chain(&args.model.model))?;
    let format = file.map(|_| destination::corpus_format(file, None, None)).transpose()?;
    let model = args.model.load(args.mentions)?;
    let mut key = args.reading.read(&args.paths)?;
    if let Some(document) = key.iter().find(|document| !document.has_coreference()) {
        bail!("{} has no coreference annotation to score against", document.name());
    }
    key.iter().try_for_each(check_length)?;
    // A key with no trees takes its heads from ours. One with trees keeps its own.
    let parse = |document: &mut Document| reparse(Parser::english(), document, args.mentions);
    let unparsed = key.par_iter_mut().filter(|document| needs_parsing(document)).map(parse).count();
    let syntax = match unparsed {
        _ if args.reparse || unparsed == key.len() => "predicted",
        0 => "given",
        _ => "mixed",
    };
    let response = input::each(&key, |document| {
        let mut document = Cow::Borrowed(document);
        if args.reparse {
            parse(document.to_mut());
        }
        let mut answer = model.predict(&document, args.mentions)?;
        if args.reparse {
            answer.drop_unused_empty_nodes();
        }
        Ok(answer)
    })?;

    let report = args.scoring.score(&key, &response)?;
    let mut printed = args.scoring.printed(&report)?;
    printed
        .settings
        .extend([("mention_source", args.mentions.to_string()), ("syntax", syntax.into())]);
    if let Some(format) = format {
        output::write_documents(&response, format, file)?;
    }
    args.scoring.show(&printed)
}
