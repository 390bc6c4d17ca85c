//! Steps a second on one thread, with the paper's features computed beforehand.
//!
//! `cargo run --release --example throughput -- [PATH...]` times the bundled sample if no path is
//! given, and prints `{"step": …, "greedy": …, "sarsa": …}`. The instruction set goes to stderr.

mod workloads;

use std::error::Error;
use std::time::{Duration, Instant};

use corefgym::agents::seeded;
use corefgym::features::Extractor;

const TIME_EACH: Duration = Duration::from_secs(3);

fn main() -> Result<(), Box<dyn Error>> {
    eprintln!("{}", corefgym_common::simd::name()?);
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let documents = if paths.is_empty() {
        corefgym::sample::train()
    } else {
        corefgym::corpus::read_all(&paths)?.documents
    };
    let extractor = Extractor::default();
    let mut instances = documents
        .iter()
        .map(|document| extractor.instance(document))
        .collect::<Result<Vec<_>, _>>()?;
    instances.retain(|instance| instance.len() > 1);

    let mut env = workloads::new_env(instances.first().ok_or("no document has two mentions")?)?;
    let mut rng = seeded(0, 0);
    let mut rates = Vec::new();
    for (name, pass) in workloads::WORKLOADS {
        let (start, mut steps) = (Instant::now(), 0);
        while start.elapsed() < TIME_EACH {
            steps += pass(&mut env, &instances, &mut rng)?;
        }
        rates.push(format!("\"{name}\": {:.0}", steps as f64 / start.elapsed().as_secs_f64()));
    }
    println!("{{{}}}", rates.join(", "));
    Ok(())
}
