//! `corefgym resolve`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use corefgym::corpus::{self, Reader};
use corefgym::resolver::Resolver;
use corefgym::syntax::Source;

use crate::input::{self, Input};
use crate::model::ModelFlags;
use crate::output;

/// Find the entities of English text
#[derive(clap::Args)]
pub struct Args {
    /// Text files, folders of .txt files, or - for stdin. Each file is one document
    #[arg(value_name = "PATH", default_value = "-")]
    paths: Vec<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The file to write [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// A line for each document, with offsets in code points
    #[default]
    Json,
}

pub fn run(args: Args) -> Result<()> {
    let resolver = Resolver::with_model(args.model.load()?)?;
    let inputs = gather(&args.paths)?;
    let parts = input::each(&inputs, |input| {
        let text = read_text(input)?;
        let resolution = resolver.resolve(&text).context(input.path().display().to_string())?;
        Ok(resolution.to_json() + "\n")
    })?;
    output::write_to(args.output.as_deref(), |out| {
        parts.iter().try_for_each(|part| out.write_all(part.as_bytes()))
    })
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
fn read_text(input: &Input) -> Result<String> {
    const MARK: &str = "\u{FEFF}";
    let content = input.read()?;
    match Source::new(&content, input.path(), Reader::default())? {
        Source::Text(text) if content.starts_with(MARK.as_bytes()) => Ok([MARK, &text].concat()),
        Source::Text(text) => Ok(text),
        Source::Corpus(_) => bail!(
            "{} is a corpus, not plain text: use `corefgym eval --mentions predicted --output FILE`",
            input.path().display()
        ),
    }
}
