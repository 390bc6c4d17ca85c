//! Search without gold: a policy that looks a few merges ahead with `apply` and `undo`, guided by a
//! trained agent's values. Evaluation hands it an environment with no rewards, so it cannot cheat.

use corefgym::agents::{
    Agent, Error, Experiment, LinearAgent, Method, Policy, Rng, TdParams, evaluate,
};
use corefgym::corpus::Document;
use corefgym::env::{Action, CorefEnv, LinearScorer, Rules};
use corefgym::features::Extractor;
use corefgym::sample;

const BRANCHES: usize = 3;
const DISCOUNT: f32 = 0.9;

struct Lookahead {
    scorer: LinearScorer,
    depth: u32,
}

impl Lookahead {
    /// The first action of the best line of play, and the discounted sum of its values.
    fn search(&mut self, env: &mut CorefEnv, depth: u32) -> Result<(Action, f32), Error> {
        let mut best = (Action::Stop, 0.0);
        if depth > 0 {
            let merges: Vec<_> = self.scorer.top(env, BRANCHES)?.collect();
            for merge in merges {
                env.apply(merge.action)?;
                let value = merge.value + DISCOUNT * self.search(env, depth - 1)?.1;
                env.undo();
                if value > best.1 {
                    best = (merge.action, value);
                }
            }
        }
        Ok(best)
    }
}

impl Policy for Lookahead {
    fn act(&mut self, env: &CorefEnv, _: &mut Rng) -> Result<Action, Error> {
        Ok(self.search(&mut env.clone(), self.depth)?.0)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let extractor = Extractor::default();
    let instances = |documents: Vec<Document>| {
        documents.iter().map(|it| extractor.instance(it)).collect::<Result<Vec<_>, _>>()
    };
    let (train, held_out, schema) =
        (instances(sample::train())?, instances(sample::held_out())?, extractor.schema());

    let experiment = Experiment { rules: Rules::default(), train: &train, dev: &[], epochs: 20 };
    let agent = experiment
        .train(LinearAgent::new(Method::Sarsa, TdParams::default(), schema.clone())?, 0)?
        .agent;
    println!(
        "greedy   CoNLL F1 {:.1}",
        100.0 * evaluate(|| agent.policy(), &experiment.rules, &held_out)?.conll()
    );

    let scorer = agent.q().scorer(schema)?;
    for depth in 1..=4 {
        let scores = evaluate(
            || Ok(Lookahead { scorer: scorer.clone(), depth }),
            &experiment.rules,
            &held_out,
        )?;
        println!("depth {depth}  CoNLL F1 {:.1}", 100.0 * scores.conll());
    }
    Ok(())
}
