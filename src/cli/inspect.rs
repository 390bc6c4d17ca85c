//! `corefgym inspect`.

use anyhow::{Context, Result};

use super::model::ModelFlags;
use super::output;

/// Print a model's configuration as TOML, or its weights
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelFlags,
    /// Print a linear model's weights by feature name instead, greatest first
    #[arg(long)]
    weights: bool,
}

pub fn run(args: Args) -> Result<()> {
    let model = args.model.load(crate::resolver::MentionSource::Predicted)?;
    if !args.weights {
        let (rule, config) = (model.stop_rule(), model.config().to_effective_toml());
        return output::print(format_args!(
            "# The model stops at {rule:?}.\n{}",
            config.trim_end()
        ));
    }
    let agent = model.config().agent;
    let mut weights = model
        .weights()
        .with_context(|| format!("a {agent} model is not linear, and has no weights to list"))?;
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    output::write_to(None, |out| {
        weights.iter().try_for_each(|(name, weight)| writeln!(out, "{weight:+.6}\t{name}"))
    })
}
