//! Rebuilds the shipped coreference models from GUM, OntoGUM and EWT (see `corefgym data fetch`).
//!
//! `cargo run --release --example build_models -- models`

use std::error::Error;
use std::path::PathBuf;

use corefgym::corpus::{self, Document, data};
use corefgym::resolver::{AgentKind, Config, MentionSource, Scheme, Training, jackknife};
use corefgym::syntax;

fn read(name: &str) -> Result<Vec<Document>, Box<dyn Error>> {
    Ok(corpus::read(data::locate(name)?)?.documents)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder =
        PathBuf::from(std::env::args_os().nth(1).ok_or("give the folder of the model crates")?);
    let config = Config { mentions: MentionSource::Predicted, ..Config::new(AgentKind::FittedQ) };

    eprintln!("parsing GUM out of fold");
    let parsers = syntax::Training { epochs: 5, folds: 3, ..Default::default() };
    let gum = jackknife(&read("gum:train")?, &read("ewt:train")?, 2, parsers, config.mentions)?;

    // OntoGUM annotates the same words, and so can share their trees.
    let mut ontogum = read("ontogum:train")?;
    for (document, parsed) in ontogum.iter_mut().zip(&gum) {
        if (&document.id, document.words.len()) != (&parsed.id, parsed.words.len()) {
            return Err(format!("{} differs between GUM and OntoGUM", document.id).into());
        }
        (document.words, document.sentences) = (parsed.words.clone(), parsed.sentences.clone());
    }

    for (scheme, documents) in [(Scheme::Gum, gum), (Scheme::OntoNotes, ontogum)] {
        eprintln!("training the {scheme} model");
        let model = Training::new(config.clone(), &documents).run()?;
        model.save(folder.join(scheme.to_string()).join("data/model.bin"))?;
    }
    Ok(())
}
