//! `corefgym resolve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use crate::corpus::{self, printable};
use crate::resolver::{
    self, KnownNames, MIN_CONFIDENCE, Report, Resolution, Resolver, RowId, StoredText, TextError,
    TextFormat, TextReader, html_page,
};
use crate::syntax::{self, OtherLanguages, Text};
use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;

use super::input::{self, Input};
use super::model::ModelFlags;
use super::{destination, output};

/// Find the entities of English text
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders of .txt and .md files, or - for stdin. Each file is one document, and so is
    /// each row of CSV or JSON Lines
    #[arg(value_name = "PATH", default_value = "-")]
    paths: Vec<PathBuf>,
    /// How to read the input
    #[arg(long, visible_alias = "from", value_name = "FORMAT", default_value = "auto")]
    input_format: InputFormat,
    /// The field with each row's text [default: text]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// The field with each row's id [default: id, or else the row's number]
    #[arg(long, value_name = "NAME")]
    id_field: Option<String>,
    /// A field that names who says each row's text
    #[arg(long, value_name = "NAME")]
    speaker_field: Option<String>,
    /// What to do with a document that is clearly not English: fail, give it no entities, or read
    /// it as English
    #[arg(long, value_name = "refuse|skip|read", default_value = "refuse")]
    other_languages: OtherLanguages,
    #[arg(long, value_name = "P", value_parser = probability, help = format!(
        "Replace a pronoun only if its link has this confidence, from 0 to 1 [default: {MIN_CONFIDENCE}]"
    ))]
    min_confidence: Option<f32>,
    /// Names of one entity, as in --alias "Lizzy,Elizabeth". Repeat it for each entity
    #[arg(long, value_name = "NAME,NAME")]
    alias: Vec<String>,
    /// Names of different entities, as in --apart "Miss Lee,Ada Lee". It may be repeated
    #[arg(long, value_name = "NAME,NAME")]
    apart: Vec<String>,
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
    /// As the extension or the first line shows. A corpus is refused
    Auto,
    /// As one text, whatever it looks like
    Text,
    /// As one text of Markdown
    Markdown,
    /// A JSON object for each document
    #[value(alias = "jsonlines", alias = "json")]
    Jsonl,
    /// A header, and a row for each document
    #[value(alias = "tsv")]
    Csv,
}

fn probability(number: &str) -> Result<f32, &'static str> {
    number.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("expected a number from 0 to 1")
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
    let has_edits = matches!(format, Format::Json | Format::Rewritten);
    ensure!(
        args.min_confidence.is_none() || has_edits,
        "--min-confidence needs --format rewritten or json"
    );
    let min_confidence = args.min_confidence.unwrap_or(MIN_CONFIDENCE);
    let [aliases, apart] = [&args.alias, &args.apart].map(|groups| {
        Vec::from_iter(groups.iter().map(|names| names.split(',').map(String::from).collect()))
    });
    let resolver = Resolver::with_model(args.model.load(resolver::MentionSource::Predicted)?)?
        .with_names(KnownNames::new(&aliases, &apart)?)?;
    let documents: Vec<_> =
        input::each(&inputs, |input| read(input, &args))?.into_iter().flatten().collect();
    let is_coloured = file.is_none()
        && std::io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());

    // Each resolution is dropped once it is rendered, as it is far larger than its text.
    let each = |render: &(dyn Fn(&Document, Resolution) -> String + Sync)| {
        input::each(&documents, |document| Ok(render(document, document.resolve(&resolver)?)))
    };
    let headed = |document: &Document, text: String| match documents.len() {
        1 => text,
        _ => format!("==> {} <==\n{}\n", document.title(), ended(text)),
    };
    let parts = match format {
        Format::Text if is_coloured => {
            each(&|document, it| headed(document, ended(it.to_coloured())))?
        }
        Format::Text => each(&|document, it| headed(document, ended(it.to_bracketed())))?,
        Format::Rewritten => {
            each(&|document, it| headed(document, it.to_rewritten_with(min_confidence)))?
        }
        Format::Json => each(&|document, it| {
            let line = serde_json::to_string(&JsonLine {
                path: args.with_path.then(|| document.input.path().to_string_lossy().into()),
                id: document.stored.row.as_ref().map(|row| &row.id),
                report: it.report(min_confidence),
            });
            ended(printable(line.expect("numbers and strings serialise"), &[]))
        })?,
        Format::Conllu | Format::Conll2012 => {
            input::check_distinct(documents.iter().map(|it| (it.stored.name(), it.input)))?;
            let is_conllu = format == Format::Conllu;
            // One call writes them all, since entity ids must be unique in the file.
            let mut documents = input::each(&documents, |document| {
                let (id, resolution) = (document.stored.name(), document.resolve(&resolver)?);
                Ok(if is_conllu {
                    resolution.to_document(&id)
                } else {
                    corpus::Document { id, ..resolution.document }
                })
            })?;
            documents.retain(|document| !document.words.is_empty());
            let format = if is_conllu { corpus::Format::Conllu } else { corpus::Format::Conll2012 };
            return output::write_documents(&documents, format, file);
        }
        Format::Html => {
            let resolved = input::each(&documents, |it| Ok((it.title(), it.resolve(&resolver)?)))?;
            vec![html_page(resolved.iter().map(|(title, it)| (title.as_str(), it)))]
        }
    };
    output::write_to(file, |out| parts.iter().try_for_each(|part| out.write_all(part.as_bytes())))
}

#[derive(serde::Serialize)]
struct JsonLine<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a RowId>,
    #[serde(flatten)]
    report: Report<'a>,
}

/// A file or a row to resolve.
struct Document<'a> {
    input: &'a Input,
    stored: StoredText,
    other_languages: OtherLanguages,
}

impl Document<'_> {
    fn resolve(&self, resolver: &Resolver) -> Result<Resolution<'_>> {
        let text = Text { other_languages: self.other_languages, ..self.stored.text() };
        resolver.resolve_text(&text).map_err(|error| {
            let line =
                self.stored.row.as_ref().map(|row| format!(":{}", row.line)).unwrap_or_default();
            let is_foreign =
                matches!(error, resolver::Error::Syntax(syntax::Error::NotEnglish { .. }));
            let advice = if is_foreign { ": give --other-languages skip or read" } else { "" };
            anyhow!("{}{line}: {error}{advice}", self.input.path().display())
        })
    }

    /// Its path or its row's name, without characters that could drive a terminal.
    fn title(&self) -> String {
        match self.stored.row {
            Some(_) => printable(self.stored.name(), &[]),
            None => printable(self.input.path().display(), &[]),
        }
    }
}

fn ended(text: String) -> String {
    if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
}

fn gather(paths: &[PathBuf]) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        let mut found = Input::gather(path)?;
        let is_text = |input: &Input| corpus::Format::of_path(input.path()).is_none();
        // Corpora and JSON beside the texts are passed over. Alone, a corpus is refused when it is read.
        if found.iter().any(is_text) {
            found.retain(is_text);
        }
        inputs.extend(found);
    }
    input::check_distinct(inputs.iter().map(|input| (input.path().to_string_lossy(), input)))?;
    Ok(inputs)
}

fn read<'a>(input: &'a Input, args: &Args) -> Result<Vec<Document<'a>>> {
    let reader = TextReader {
        format: match args.input_format {
            InputFormat::Auto => None,
            InputFormat::Text => Some(TextFormat::Plain),
            InputFormat::Markdown => Some(TextFormat::Markdown),
            InputFormat::Jsonl => Some(TextFormat::Json),
            InputFormat::Csv => Some(TextFormat::Csv),
        },
        text_field: args.text_field.clone(),
        id_field: args.id_field.clone(),
        speaker_field: args.speaker_field.clone(),
    };
    let texts = reader.parse(&input.read()?, input.path()).map_err(|error| match &error {
        TextError::Corpus { .. } => anyhow!(
            "{error}: use `corefgym eval --mentions predicted --output FILE`, or read it as text \
             with --input-format text"
        ),
        TextError::Row { problem: resolver::RowProblem::MissingField { role, .. }, .. } => {
            anyhow!("{error} with --{role}-field")
        }
        _ => error.into(),
    })?;
    let document = |stored| Document { input, stored, other_languages: args.other_languages };
    Ok(texts.into_iter().map(document).collect())
}
