//! The flags that choose a model, and the progress bar of its encoder.

use std::path::PathBuf;
use std::sync::Arc;

use crate::corpus;
use crate::encoder::{Loader, Progress};
use crate::resolver::{Extensions, MentionSource, Model, Scheme};
use anyhow::{Context, Result, ensure};
use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};

/// A model file, or a shipped model.
#[derive(clap::Args)]
pub struct ModelFlags {
    /// A model from `corefgym train`, instead of a shipped one
    #[arg(long, conflicts_with_all = ["scheme", "accurate"])]
    pub model: Option<PathBuf>,
    /// The annotation scheme of the shipped model to use
    #[arg(long, value_name = "gum|ontonotes", default_value_t)]
    scheme: Scheme,
    /// Use the shipped model that reads a pretrained encoder. It is far slower, and downloads 500 MB
    /// on first use
    #[arg(long)]
    accurate: bool,
    /// Where the model's encoder is, if not where it was in training
    #[arg(long, value_name = "NAME_OR_FOLDER")]
    encoder: Option<String>,
}

impl ModelFlags {
    pub fn load(&self, mentions: MentionSource) -> Result<Arc<Model>> {
        let loader = Loader { location: self.encoder.clone(), ..loader_with_bar()? };
        let extensions = Extensions { encoders: Some(Arc::new(loader)), ..Extensions::default() };
        let model = match &self.model {
            Some(path) if corpus::is_stdin(path) || corpus::is_gzip(path) => {
                let model = Model::from_bytes(&corpus::read_bytes(path)?, extensions);
                Arc::new(model.with_context(|| corpus::shown_path(path).display().to_string())?)
            }
            Some(path) => Arc::new(Model::load_with(path, extensions)?),
            None if self.accurate => Arc::new(self.scheme.accurate_model(mentions, extensions)?),
            None => self.scheme.model(),
        };
        ensure!(
            self.encoder.is_none() || model.config().encoder.is_some(),
            "--encoder needs --accurate, or a model that was trained with an encoder"
        );
        Ok(model)
    }
}

fn loader_with_bar() -> Result<Loader> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {elapsed}")?;
    let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
    let observer = move |progress| {
        match progress {
            Progress::Started { words } => bar.inc_length(words as u64),
            Progress::Encoded { words } => bar.inc(words as u64),
            _ => {}
        }
        bar.set_message(describe(progress, bar.position()));
        // The results may follow at once, and must start on a clean line.
        if matches!(progress, Progress::Encoded { .. }) && bar.length() == Some(bar.position()) {
            bar.finish_and_clear();
        }
    };
    Ok(Loader { observer: Arc::new(observer), ..Loader::default() })
}

/// What an encoder is doing, once it has encoded so many words.
pub fn describe(progress: Progress, encoded: u64) -> String {
    match progress {
        Progress::Downloading { file, bytes } => {
            format!("downloading {file}: {}", HumanBytes(bytes))
        }
        _ => format!("encoded {encoded} words"),
    }
}
