//! `corefgym reproduce`.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::corpus::check_output;
use crate::reproduce::{Study, check_folder};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use super::input::{self, ReadFlags};
use super::output;

/// Run the paper's experiments, and write a Markdown report with CSV tables and SVG plots
#[derive(clap::Args)]
pub struct Args {
    /// Annotated documents to learn from: a file, a folder, or a corpus such as gum:train
    #[arg(long, value_name = "PATH")]
    train: PathBuf,
    /// Documents to tune the stopping rules on
    #[arg(long, value_name = "PATH")]
    dev: PathBuf,
    /// Documents to report on
    #[arg(long, value_name = "PATH")]
    test: PathBuf,
    /// The folder to write to. The report is its README.md
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The runs of each setting
    #[arg(long, value_name = "N", default_value_t = 5)]
    seeds: u32,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let inputs = input::locate([&args.train, &args.dev, &args.test])?;
    for file in check_folder(&args.out)? {
        check_output(&file, &inputs).with_context(|| format!("cannot write {}", file.display()))?;
    }
    let read = |path| args.reading.read(&[path]);
    let (train, dev, test) = (read(&args.train)?, read(&args.dev)?, read(&args.test)?);
    // A folder that cannot be written should fail now, and a failed run should leave none behind.
    let cannot_write = || format!("cannot write to {}", args.out.display());
    let out = std::path::absolute(&args.out).with_context(cannot_write)?;
    let nearest = out.ancestors().find(|path| path.exists()).unwrap_or(&out);
    tempfile::tempfile_in(nearest).with_context(cannot_write)?;

    let style = ProgressStyle::with_template("{elapsed} {msg}")?;
    let bar = ProgressBar::new_spinner().with_style(style);
    bar.enable_steady_tick(Duration::from_secs(1));
    let study = Study { train: &train, dev: &dev, test: &test, seeds: args.seeds };
    let files = study.run(|title| bar.set_message(title.to_owned()));
    bar.finish_and_clear();

    let files = files?;
    fs::create_dir_all(&out).with_context(cannot_write)?;
    for file in files {
        output::write_to(Some(&out.join(file.name)), |out| out.write_all(file.text.as_bytes()))?;
    }
    output::print(args.out.join("README.md").display())
}
