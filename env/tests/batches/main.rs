//! Views, numbered actions, batches, and instances from arrays.

mod arrays;
mod stream;
mod tasks;
mod vector;
mod views;

use std::sync::Arc;

use corefgym_env::{Aggregate, Candidates, Clustering, Column, Domain, Instance, Pair, Schema};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// The first `kinds` of a list with every kind of column.
fn schema(kinds: usize) -> Arc<Schema> {
    let nominal = |name, arity: u8| Column::nominal(name, (0..arity).map(|code| code.to_string()));
    let numeric = |name| Column::numeric(name, 0.0..=1.0);
    let columns = [
        numeric("Mean"),
        nominal("Bias", 1),
        nominal("Two", 2),
        nominal("Three", 3),
        nominal("Sixteen", 16),
        nominal("Shares", 3).aggregated(Aggregate::Shares),
        numeric("Max").aggregated(Aggregate::Max),
        numeric("Min").aggregated(Aggregate::Min),
        Column::count("Pairs"),
        Column::count("Size").per_cluster(),
        nominal("Kind", 5).per_cluster(),
        numeric("Least").aggregated(Aggregate::Min).per_cluster(),
    ];
    Arc::new(Schema::new(columns[..kinds].to_vec()).unwrap())
}

fn instance(schema: &Arc<Schema>, items: u32, is_sparse: bool, seed: u64) -> Instance {
    let mut rng = rng(seed);
    let near = (0..items).flat_map(|b| (b.saturating_sub(4)..b).map(move |a| Pair::new(a, b)));
    Instance::builder(Arc::clone(schema), items as usize)
        .candidates(if is_sparse { Candidates::Sparse(near.collect()) } else { Candidates::All })
        .gold(Clustering::from_labels((0..items).map(|_| rng.random_range(0..4))))
        .build(|column, _, values| {
            values.fill_with(|| match &schema.columns()[column].domain {
                Domain::Nominal(codes) => rng.random_range(0..codes.len()) as f32,
                _ => rng.random(),
            });
        })
        .unwrap()
}

/// Weights of −1, 0 and 1, under which many merges tie.
fn prior(schema: &Schema) -> Vec<f32> {
    (0..schema.width()).map(|column| ((column + 2) % 3) as f32 - 1.0).collect()
}
