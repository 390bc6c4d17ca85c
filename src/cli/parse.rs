//! `corefgym parse`.

use std::path::{Path, PathBuf};

use crate::corpus::{self, Clusters, Document, Format, Reader, Source, Warning};
use crate::syntax::{OtherLanguages, Parser, Text};
use anyhow::{Context, Result};
use rayon::prelude::*;

use super::destination::{self, Target};
use super::input::{self, Input, ReadFlags};
use super::output;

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
    /// How to read the input
    #[arg(long, visible_alias = "from", value_name = "FORMAT", default_value = "auto")]
    input_format: InputFormat,
    /// The format to write [default: that of the output's extension, or else conllu]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Target>,
    /// The file to write [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum InputFormat {
    /// Text if the name ends in .txt, and otherwise as the extension or the first lines show
    Auto,
    /// Every character as it stands
    Text,
    /// The prose alone, with its speakers and headings
    Markdown,
    Conllu,
    Conll2012,
    #[value(alias = "jsonlines")]
    Jsonl,
    Muc,
}

pub fn run(args: Args) -> Result<()> {
    let mut inputs = Vec::new();
    for path in &args.paths {
        let mut found = Input::gather(path)?;
        // Markdown beside a corpus describes it.
        if found.iter().any(|input| Format::of_path(input.path()).is_some()) {
            found.retain(|input| !corpus::is_markdown(input.path()));
        }
        inputs.extend(found);
    }
    let file = destination::file(args.output.as_ref());
    let _lock = destination::claim(file, inputs.iter().map(|it| &it.0).chain(&args.model))?;
    let format = destination::corpus_format(file, args.to, Some(Format::Conllu))?;
    let loaded = args.model.as_deref().map(load).transpose()?;
    let parser = loaded.as_ref().unwrap_or_else(|| Parser::english());
    let reader = args.reading.reader(Clusters::Only);
    let parsed =
        input::each(&inputs, |input| parse_file(parser, input, args.input_format, &reader))?;

    let (mut documents, mut origins) = (Vec::new(), Vec::new());
    for (input, (parsed, warnings)) in inputs.iter().zip(parsed) {
        output::warn_all(warnings);
        documents.extend(parsed.into_iter().filter(|document| !document.words.is_empty()));
        origins.resize(documents.len(), input);
    }
    input::check_distinct(documents.iter().map(Document::name).zip(origins))?;
    corpus::check_one_key(&documents, &reader.clusters)?;
    output::write_documents(&documents, format, file)
}

/// Reads a model that `train-parser` wrote.
pub fn load(path: &Path) -> Result<Parser> {
    Parser::from_bytes(&corpus::read_bytes(path)?)
        .with_context(|| format!("cannot read {}", path.display()))
}

fn parse_file(
    parser: &Parser,
    input: &Input,
    format: InputFormat,
    reader: &Reader,
) -> Result<(Vec<Document>, Vec<Warning>)> {
    let (file, content) = (input.path(), input.read()?);
    let corpus = |format| reader.parse_as(Some(format), &content, file).map(Source::Corpus);
    let markdown =
        format == InputFormat::Markdown || format == InputFormat::Auto && corpus::is_markdown(file);
    let source = match format {
        InputFormat::Auto if !markdown => Ok(input.detect(&content, reader.clone())?),
        InputFormat::Auto | InputFormat::Text | InputFormat::Markdown => {
            Source::text(&content, file)
        }
        InputFormat::Conllu => corpus(Format::Conllu),
        InputFormat::Conll2012 => corpus(Format::Conll2012),
        InputFormat::Jsonl => corpus(Format::Jsonlines),
        InputFormat::Muc => corpus(Format::Muc),
    };
    match source? {
        Source::Text(text) => {
            let parsed = match markdown {
                true => parser.parse(&Text {
                    markdown,
                    other_languages: OtherLanguages::Read,
                    ..Text::new(&text)
                }),
                false => parser.parse_text(&text),
            };
            let parsed = parsed.with_context(|| file.display().to_string())?;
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
