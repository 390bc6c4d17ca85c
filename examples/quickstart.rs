//! Trains SARSA(λ) on the bundled sample, scores it on held-out documents, and resolves one.

use corefgym::agents::{evaluate, play, same_head, seeded};
use corefgym::env::{CorefEnv, Rules};
use corefgym::resolver::{AgentKind, Config, MentionSource, Training};
use corefgym::sample;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (train, held_out) = (sample::train(), sample::held_out());
    let model = Training::new(Config::new(AgentKind::Sarsa), &train).run()?;

    let instances = held_out
        .iter()
        .map(|document| model.instance(document, MentionSource::Gold))
        .collect::<Result<Vec<_>, _>>()?;
    let rules = Rules::default();
    let learned = evaluate(|| model.policy(), &rules, &instances)?;
    let baseline = evaluate(|| same_head(model.schema()), &rules, &instances)?;
    println!(
        "SARSA(λ), trained on {} documents and scored on {} others:\n",
        train.len(),
        held_out.len()
    );
    println!(
        "{learned}\n\nMerging the mentions that share a head gives a CoNLL F1 of {:.2}.\n",
        100.0 * baseline.conll()
    );

    let document = &held_out[0];
    let mut env = CorefEnv::new(rules, &instances[0].without_gold());
    play(&mut model.policy()?, &mut env, &mut seeded(0, 0))?;
    document
        .sentences
        .iter()
        .for_each(|sentence| println!("{}", document.text(sentence.words.clone())));
    println!("\n{env}");
    Ok(())
}
