//! `corefgym data`.

use crate::corpus::data::{self, Dataset, FOLDER_VARIABLE, Fetcher};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output;

/// Download public corpora, to use as gum:train and the like
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download a corpus, check its checksums, and print its folder
    Fetch {
        /// gum, ontogum, litbank, ewt or gap
        name: Dataset,
        /// Download URL/OWNER/REPOSITORY/COMMIT/FILE instead of GitHub's file
        #[arg(long, value_name = "URL")]
        mirror: Option<String>,
    },
}

pub fn run(Args { action: Action::Fetch { name: dataset, mirror } }: Args) -> Result<()> {
    let Dataset { name, credit, licence, repository, commit, .. } = dataset;
    output::note(format_args!("{name}: {credit}\nLicence: {licence}"));
    output::note(format_args!("Source: https://github.com/{repository}/tree/{commit}"));
    let mut fetcher = Fetcher::new(data::folder()?);
    if fetcher.has_users_own(&dataset) {
        output::note(format_args!("{FOLDER_VARIABLE} has this corpus, which is used as it is."));
    }
    if let Some(url) = mirror {
        fetcher = fetcher.mirror(&url);
    }
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let folder = fetcher.fetch(&dataset, |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.done);
    })?;
    drop(bar);
    output::print(folder.display())
}
