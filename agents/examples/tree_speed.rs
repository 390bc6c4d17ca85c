//! Times the default boosted trees on random rows of 150 fields, on one thread.

use std::sync::Arc;
use std::time::Instant;

use corefgym_agents::{Error, Experiment, FittedAgent, FittedParams, ValueFunction, seeded};
use corefgym_env::{Candidates, Clustering, Column, CorefEnv, Instance, Pair, Rules, Schema};
use rand::RngExt;

const ITEMS: u32 = 250;
const EDGES: u32 = 23;
const DOCUMENTS: u64 = 200;

fn main() -> Result<(), Error> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("no pool exists yet");
    let column = |index| match index % 2 {
        0 => Column::nominal(format!("Code{index}"), ["a", "b"]),
        _ => Column::numeric(format!("Level{index}"), 0.0..=1.0),
    };
    let schema = Arc::new(Schema::new((0..150).map(column).collect())?);
    let train =
        (0..DOCUMENTS).map(|seed| instance(&schema, seed)).collect::<Result<Vec<_>, _>>()?;

    let experiment = Experiment { rules: Rules::default(), train: &train, dev: &[], epochs: 1 };
    let (params, start): (FittedParams, _) = (FittedParams::default(), Instant::now());
    let mut q = experiment.train(FittedAgent::new(params, schema)?, 0)?.agent.q();
    println!("one iteration: {:.1?}", start.elapsed());

    let env = CorefEnv::new(Rules::default(), &train[0]);
    let (rows, mut values) = (Vec::from_iter(env.rows()), Vec::new());
    for batch in [256, 16] {
        let mut time = || {
            let start = Instant::now();
            rows.chunks(batch).try_for_each(|rows| q.values(rows, &mut values))?;
            Ok(start.elapsed() / rows.len() as u32)
        };
        let mut times = (0..100).map(|_| time()).collect::<Result<Vec<_>, Error>>()?;
        times.sort_unstable();
        println!("batches of {batch}: {:?} a row, at best of 100", times[0]);
    }
    Ok(())
}

/// Each field is a noisy hint of whether a pair belongs together.
fn instance(schema: &Arc<Schema>, seed: u64) -> Result<Instance, corefgym_env::Error> {
    let mut rng = seeded(seed, 0);
    let edges = (0..ITEMS).flat_map(|b| (b.saturating_sub(EDGES)..b).map(move |a| Pair::new(a, b)));
    Instance::builder(schema.clone(), ITEMS as usize)
        .candidates(Candidates::Sparse(edges.collect()))
        .gold(Clustering::from_labels((0..ITEMS).map(|item| item / 2)))
        .build(|column, pairs, values| {
            for (pair, value) in pairs.iter().zip(values) {
                let hint = 0.1 * f32::from(pair.first / 2 == pair.second / 2);
                let level = hint + rng.random_range(0.0..0.9);
                *value = if column % 2 == 0 { level.round() } else { level };
            }
        })
}
