//! `corefgym parse`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use corefgym::corpus::{Document, Format, Reader, Source, Warning};
use corefgym::syntax::Parser;
use rayon::prelude::*;

use crate::input::{self, Input, ReadFlags};
use crate::output;

/// Tag and parse text or corpora, and write CoNLL-U
#[derive(clap::Args)]
pub struct Args {
    /// Text files, corpus files, folders, corpora such as gum:dev, or - for stdin. A corpus keeps
    /// its words, sentences and mentions
    #[arg(value_name = "PATH", default_value = "-")]
    paths: Vec<PathBuf>,
    /// A model from train-parser [default: the shipped English model]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The file to write, in the format of its extension if that names one [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let named = args.output.as_deref().and_then(|file| output::format_of(file).ok());
    let loaded = args.model.as_deref().map(load).transpose()?;
    let parser = loaded.as_ref().unwrap_or_else(|| Parser::english());
    let mut inputs = Vec::new();
    for path in &args.paths {
        inputs.extend(Input::gather(path)?);
    }
    let reader = Reader { lenient: args.reading.lenient, ..Reader::default() };
    let parsed = input::each(&inputs, |input| parse_file(parser, input, reader))?;

    let (mut documents, mut origins) = (Vec::new(), Vec::new());
    for (input, (parsed, warnings)) in inputs.iter().zip(parsed) {
        output::warn_all(warnings);
        documents.extend(parsed.into_iter().filter(|document| !document.words.is_empty()));
        origins.resize(documents.len(), input);
    }
    input::check_distinct(documents.iter().map(Document::name).zip(origins))?;
    output::write_documents(&documents, named.unwrap_or(Format::Conllu), args.output.as_deref())
}

/// Reads a model that `train-parser` wrote.
pub fn load(path: &Path) -> Result<Parser> {
    let read = || anyhow::Ok(Parser::from_bytes(&std::fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn parse_file(
    parser: &Parser,
    input: &Input,
    reader: Reader,
) -> Result<(Vec<Document>, Vec<Warning>)> {
    let file = input.path();
    match Source::new(&input.read()?, file, reader)? {
        Source::Text(text) => {
            let parsed = parser.parse_text(&text).with_context(|| file.display().to_string())?;
            Ok((vec![Document { id: input.id(), ..parsed.document }], Vec::new()))
        }
        Source::Corpus(mut corpus) => {
            corpus.documents.par_iter_mut().for_each(|document| {
                document.drop_unused_empty_nodes();
                parser.annotate(document);
            });
            Ok((corpus.documents, corpus.warnings))
        }
    }
}
