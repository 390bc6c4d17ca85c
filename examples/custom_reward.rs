//! A reward of your own. The more that it charges for a wrong link, the more precise the agent.

use std::sync::Arc;

use corefgym::agents::{Experiment, LinearAgent, Method, TdParams};
use corefgym::corpus::Document;
use corefgym::env::{EnvConfig, NewPairs, Reward, Transition};
use corefgym::features::Extractor;
use corefgym::sample;

struct Cautious {
    penalty: f64,
}

impl Reward for Cautious {
    fn reward(&self, transition: &Transition<'_>) -> f64 {
        let NewPairs { right, wrong } = transition.new_pairs();
        (right as f64 - self.penalty * wrong as f64) / (right + wrong).max(1) as f64
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let extractor = Extractor::default();
    let instances = |documents: Vec<Document>| {
        documents.iter().map(|it| extractor.instance(it)).collect::<Result<Vec<_>, _>>()
    };
    let (train, dev) = (instances(sample::train())?, instances(sample::held_out())?);

    println!("penalty  MUC precision  MUC recall");
    for penalty in [0.2, 1.0, 5.0] {
        let rules = EnvConfig::default().rules_with(Arc::new(Cautious { penalty }))?;
        let agent =
            LinearAgent::new(Method::Sarsa, TdParams::default(), Arc::clone(extractor.schema()))?;
        let run = Experiment { rules, train: &train, dev: &dev, epochs: 20 }.train(agent, 0)?;
        let muc = run.curve.last().and_then(|point| point.dev).ok_or("no dev scores")?.muc;
        println!(
            "{penalty:>7.1} {:>14.1} {:>11.1}",
            100.0 * muc.precision.value(),
            100.0 * muc.recall.value()
        );
    }
    Ok(())
}
