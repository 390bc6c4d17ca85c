//! Trains SARSA(λ) on the bundled sample, scores it on held-out documents, and resolves one.

use corefgym::agents::{AgentConfig, AgentKind, Trainer, evaluate, play, same_head, seeded};
use corefgym::corpus::Document;
use corefgym::env::{Rules, Task};
use corefgym::features::Extractor;
use corefgym::sample;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (extractor, documents) = (Extractor::default(), sample::held_out());
    let instances = |documents: &[Document]| -> Result<Vec<_>, _> {
        documents.iter().map(|document| extractor.instance(document)).collect()
    };
    let (train, held_out) = (instances(&sample::train())?, instances(&documents)?);

    let (config, rules) = (AgentConfig::new(AgentKind::Sarsa), Rules::default());
    let trained = Trainer::new(&config, rules.clone(), &train).run()?;

    let learned = evaluate(|| trained.policy::<Rules>(), &rules, &held_out)?;
    let baseline = evaluate(|| same_head(extractor.schema()), &rules, &held_out)?;
    let (train_size, held_out_size) = (train.len(), held_out.len());
    println!("SARSA(λ), trained on {train_size} documents and scored on {held_out_size} others:");
    println!("\n{learned}\n");
    let baseline = 100.0 * baseline.conll();
    println!("Merging the mentions that share a head gives a CoNLL F1 of {baseline:.2}.\n");

    let mut env = rules.test_env(&held_out[0])?;
    play(&mut trained.policy::<Rules>()?, &mut env, &mut seeded(0, 0))?;
    for sentence in &documents[0].sentences {
        println!("{}", documents[0].text(sentence.words.clone()));
    }
    println!("\n{env}");
    Ok(())
}
