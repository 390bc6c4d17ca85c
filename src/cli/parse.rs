//! `corefgym parse`.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use corefgym::corpus::{Document, Format, Reader, Warning, data};
use corefgym::syntax::{Parser, Source};
use rayon::prelude::*;

use crate::input::ReadFlags;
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
    /// The file to write [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let loaded = args.model.as_deref().map(load).transpose()?;
    let parser = loaded.as_ref().unwrap_or_else(|| Parser::english());
    let mut files = Vec::new();
    for path in args.paths {
        files.extend(if path == Path::new("-") {
            vec![path]
        } else {
            Source::files(&data::locate(path)?)?
        });
    }
    let reader = Reader { lenient: args.reading.lenient, ..Reader::default() };
    let parsed: Vec<_> = files.par_iter().map(|file| parse_file(parser, file, reader)).collect();

    let (mut documents, mut seen) = (Vec::new(), HashMap::new());
    for (file, parsed) in files.iter().zip(parsed) {
        let (parsed, warnings) = parsed?;
        output::warn_all(warnings);
        for document in parsed.into_iter().filter(|document| !document.words.is_empty()) {
            if let Some(first) = seen.insert(document.name().into_owned(), file) {
                let (name, first, second) = (document.name(), first.display(), file.display());
                bail!("{second}: a document named {name} was already read from {first}");
            }
            documents.push(document);
        }
    }
    output::write_documents(&documents, Format::Conllu, args.output.as_deref())
}

/// Reads a model that `train-parser` wrote.
pub fn load(path: &Path) -> Result<Parser> {
    let read = || anyhow::Ok(Parser::from_bytes(&std::fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn parse_file(
    parser: &Parser,
    file: &Path,
    reader: Reader,
) -> Result<(Vec<Document>, Vec<Warning>)> {
    let mut content = Vec::new();
    let (file, read) = match file.to_str() {
        Some("-") => (Path::new("stdin"), std::io::stdin().read_to_end(&mut content)),
        _ => (file, std::fs::File::open(file).and_then(|mut it| it.read_to_end(&mut content))),
    };
    read.with_context(|| format!("cannot read {}", file.display()))?;
    match Source::new(&content, file, reader)? {
        Source::Text(text) => {
            let id = file.file_stem().unwrap_or_default().to_string_lossy().into();
            let parsed = parser.parse_text(&text).with_context(|| file.display().to_string())?;
            Ok((vec![Document { id, ..parsed.document }], Vec::new()))
        }
        Source::Corpus(mut corpus) => {
            corpus.documents.par_iter_mut().for_each(|document| {
                // Empty nodes belong to the old analysis, unless mentions are made of them.
                if document.mentions.iter().all(|mention| mention.shape.is_none()) {
                    document.empty_nodes.clear();
                }
                parser.annotate(document);
            });
            Ok((corpus.documents, corpus.warnings))
        }
    }
}
