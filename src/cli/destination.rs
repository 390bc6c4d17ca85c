//! Where a result goes, checked before any work starts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::input;
use crate::corpus::{self, Format, Lock};

/// Extensions that promise a compression which is not written.
const ARCHIVES: [&str; 6] = ["7z", "bz2", "tgz", "xz", "zip", "zst"];

/// The file that `--output` names. Without one, or with `-`, the result goes to stdout.
pub fn file(output: Option<&PathBuf>) -> Option<&Path> {
    output.map(PathBuf::as_path).filter(|path| !corpus::is_stdin(path))
}

/// Fails if writing a file would fail or would replace an input. Other runs are then kept from
/// writing it for as long as the result is held.
pub fn claim<'a>(
    file: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<Option<Lock>> {
    let inputs = input::locate(inputs)?;
    let Some(file) = file else { return Ok(None) };
    ensure!(!corpus::is_stdin(file), "this output must be a file, as stdout has the scores");
    let claim = || {
        corpus::check_output(file, inputs)?;
        let is_device = file.exists() && !file.is_file();
        (!is_device).then(|| Lock::take(file)).transpose()
    };
    claim().with_context(|| format!("cannot write {}", file.display()))
}

/// Like [`claim`], for a model, whose name must not promise another format.
pub fn claim_model<'a>(
    file: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<Option<Lock>> {
    let lock = claim(Some(file), inputs)?;
    corpus::check_model_name(file).with_context(|| format!("cannot write {}", file.display()))?;
    Ok(lock)
}

/// The format to write: the one that a flag asks for, or that the file's extension names, or for
/// stdout and a file without an extension the `default`.
///
/// `named` gives the formats that a known extension allows, the usual one first.
pub fn choose<F: Copy + PartialEq>(
    file: Option<&Path>,
    asked: Option<F>,
    default: Option<F>,
    advice: &str,
    named: impl Fn(&Path) -> Option<Vec<F>>,
) -> Result<F> {
    let name = file.unwrap_or(Path::new("stdout")).display();
    let extension = file.and_then(corpus::extension);
    let is_archive = extension.as_deref().is_some_and(|it| ARCHIVES.contains(&it));
    ensure!(!is_archive, "cannot write {name}: the only compression is .gz");
    match (file.and_then(named), asked.or(default.filter(|_| extension.is_none()))) {
        (Some(allowed), None) if !allowed.is_empty() => Ok(allowed[0]),
        (Some(allowed), Some(format)) if allowed.contains(&format) => Ok(format),
        (Some(_), _) => bail!("cannot write {name}: its extension names another format"),
        (None, Some(format)) => Ok(format),
        (None, None) => bail!("cannot tell the format of {name}: {advice}"),
    }
}

/// A corpus format that can be written.
#[derive(clap::ValueEnum, Clone, Copy)]
pub enum Target {
    Conllu,
    Conll2012,
    #[value(alias = "jsonlines")]
    Jsonl,
}

/// [`choose`] among the corpus formats.
pub fn corpus_format(
    file: Option<&Path>,
    asked: Option<Target>,
    default: Option<Format>,
) -> Result<Format> {
    let asked = asked.map(|target| match target {
        Target::Conllu => Format::Conllu,
        Target::Conll2012 => Format::Conll2012,
        Target::Jsonl => Format::Jsonlines,
    });
    let named = |file: &Path| {
        Format::of_path(file).map(|it| if it == Format::Muc { vec![] } else { vec![it] })
    };
    choose(file, asked, default, "end it in .conllu, .conll or .jsonl", named)
}
