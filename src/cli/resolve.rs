//! `corefgym resolve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use crate::corpus::{self, Clusters, Document, Reader, Source, printable};
use crate::resolver::{Resolution, Resolver, html_page};
use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::input::{self, Input};
use super::model::ModelFlags;
use super::{destination, output};

/// Find the entities of English text
#[derive(clap::Args)]
pub struct Args {
    /// Text files, folders of .txt files, or - for stdin. Each file is one document
    #[arg(value_name = "PATH", default_value = "-")]
    paths: Vec<PathBuf>,
    /// How to read the input
    #[arg(long, visible_alias = "from", value_name = "FORMAT", default_value = "auto")]
    input_format: InputFormat,
    /// What to write [default: that of the output's extension, or else text]
    #[arg(long)]
    format: Option<Format>,
    /// Add each document's "path" to its line of JSON
    #[arg(long)]
    with_path: bool,
    /// The file to write [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum InputFormat {
    /// As text, but refuse what looks like a corpus unless its name ends in .txt
    Auto,
    /// As text, whatever it looks like
    Text,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// The text with its mentions in brackets, coloured on a terminal
    Text,
    /// A line for each document, with offsets in code points
    Json,
    /// Words, trees and entities
    Conllu,
    /// Words and entities, in CoNLL-2012 columns
    Conll2012,
    /// A page that highlights the entities and replays the merges
    Html,
    /// The text with its pronouns replaced
    Rewritten,
}

impl Format {
    /// The formats that a file's extension allows, if it is a known one.
    fn of_file(file: &Path) -> Option<Vec<Self>> {
        Some(match (corpus::Format::of_path(file), corpus::extension(file)?.as_str()) {
            (Some(corpus::Format::Jsonlines), _) => vec![Self::Json],
            (Some(corpus::Format::Conllu), _) => vec![Self::Conllu],
            (Some(corpus::Format::Conll2012), _) => vec![Self::Conll2012],
            (Some(corpus::Format::Muc), _) => vec![],
            (None, "html" | "htm") => vec![Self::Html],
            (None, "txt") => Self::value_variants().to_vec(),
            (None, _) => return None,
        })
    }
}

pub fn run(args: Args) -> Result<()> {
    let (file, inputs) = (destination::file(args.output.as_ref()), gather(&args.paths)?);
    let _lock = destination::claim(file, inputs.iter().map(|it| &it.0).chain(&args.model.model))?;
    let advice = "end it in .txt, .json, .conllu, .conll or .html, or give --format";
    let format =
        destination::choose(file, args.format, Some(Format::Text), advice, Format::of_file)?;
    ensure!(!args.with_path || format == Format::Json, "--with-path needs --format json");
    let resolver = Resolver::with_model(args.model.load()?)?;
    let texts = input::each(&inputs, |input| {
        Ok(Text { content: read_text(input, args.input_format)?, input })
    })?;
    let is_coloured = file.is_none()
        && std::io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());

    // Each resolution is dropped once it is rendered, as it is far larger than its text.
    let each = |render: &(dyn Fn(&Input, Resolution) -> String + Sync)| {
        input::each(&texts, |text| Ok(render(text.input, text.resolve(&resolver)?)))
    };
    let headed = |input: &Input, text: String| match inputs.len() {
        1 => text,
        _ => format!("==> {} <==\n{}\n", name(input), ended(text)),
    };
    let parts = match format {
        Format::Text if is_coloured => each(&|input, it| headed(input, ended(it.to_coloured())))?,
        Format::Text => each(&|input, it| headed(input, ended(it.to_bracketed())))?,
        Format::Rewritten => each(&|input, it| headed(input, it.to_rewritten()))?,
        Format::Json if args.with_path => each(&|input, it| {
            let path = input.path().to_string_lossy();
            ended(printable(serde_json::json!({"path": path, "clusters": it.char_clusters()}), &[]))
        })?,
        Format::Json => each(&|_, it| ended(it.to_json()))?,
        Format::Conllu | Format::Conll2012 => {
            input::check_distinct(inputs.iter().map(|input| (input.id(), input)))?;
            // One call writes them all, since entity ids must be unique in the file.
            let mut documents = input::each(&texts, |text| {
                Ok(Document { id: text.input.id(), ..text.resolve(&resolver)?.document })
            })?;
            documents.retain(|document| !document.words.is_empty());
            let is_conllu = format == Format::Conllu;
            let format = if is_conllu { corpus::Format::Conllu } else { corpus::Format::Conll2012 };
            return output::write_documents(&documents, format, file);
        }
        Format::Html => {
            let resolved = input::each(&texts, |it| Ok((name(it.input), it.resolve(&resolver)?)))?;
            vec![html_page(resolved.iter().map(|(title, it)| (title.as_str(), it)))]
        }
    };
    output::write_to(file, |out| parts.iter().try_for_each(|part| out.write_all(part.as_bytes())))
}

struct Text<'a> {
    input: &'a Input,
    content: String,
}

impl Text<'_> {
    fn resolve(&self, resolver: &Resolver) -> Result<Resolution<'_>> {
        resolver.resolve(&self.content).with_context(|| name(self.input))
    }
}

/// An input's path, without characters that could drive a terminal.
fn name(input: &Input) -> String {
    printable(input.path().display(), &[])
}

fn ended(text: String) -> String {
    if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
}

fn gather(paths: &[PathBuf]) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        let mut found = Input::gather(path)?;
        let is_text = |input: &Input| corpus::Format::of_path(input.path()).is_none();
        // Corpora beside the texts are passed over. Alone, they are refused when they are read.
        if found.iter().any(is_text) {
            found.retain(is_text);
        }
        inputs.extend(found);
    }
    input::check_distinct(inputs.iter().map(|input| (input.path().to_string_lossy(), input)))?;
    Ok(inputs)
}

/// A file's text, with any UTF-8 byte-order mark, so that offsets fit the untouched file.
fn read_text(input: &Input, format: InputFormat) -> Result<String> {
    const MARK: &str = "\u{FEFF}";
    let content = input.read()?;
    let source = match format {
        // Whichever clusters a corpus has, it is refused below.
        InputFormat::Auto => {
            input.detect(&content, Reader { clusters: Clusters::Gold, lenient: true })?
        }
        InputFormat::Text => Source::text(&content, input.path())?,
    };
    match source {
        Source::Text(text) if content.starts_with(MARK.as_bytes()) => Ok([MARK, &text].concat()),
        Source::Text(text) => Ok(text),
        Source::Corpus(_) => bail!(
            "{} is a corpus, not plain text: use `corefgym eval --mentions predicted --output FILE`, \
             or read it as text with --input-format text",
            input.path().display()
        ),
    }
}
