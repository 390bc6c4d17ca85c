//! A feature of your own beside a few of the paper's, and the weights that it learns.

use std::sync::Arc;

use corefgym::env::Column;
use corefgym::features::{Analysis, FeatureConfig, PairFeature, Properties};
use corefgym::resolver::{AgentKind, Config, Training};
use corefgym::sample;

/// Whether both mentions have the same grammatical role, as in "Ann met Bo. She thanked him."
struct ParallelRoles;

impl PairFeature for ParallelRoles {
    fn column(&self) -> Column {
        Column::nominal("ParallelRoles", ["no", "yes"])
    }

    fn value(&self, _: &Analysis, first: &Properties, second: &Properties) -> f32 {
        f32::from(first.role == second.role)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let features =
        FeatureConfig::of(["AlwaysCompatible", "HeadMatch", "ProResolve", "Gender", "SentNum"]);
    let config = Config { features, ..Config::new(AgentKind::Sarsa) };
    let model = Training::new(config, &sample::train()).feature(Arc::new(ParallelRoles)).run()?;
    for (name, weight) in
        model.weights().unwrap_or_default().iter().filter(|(_, weight)| *weight != 0.0)
    {
        println!("{weight:+.3}  {name}");
    }
    Ok(())
}
