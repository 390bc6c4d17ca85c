//! Rebuilds the shipped coreference models from GUM, OntoGUM, EWT and GAP (see `corefgym data fetch`).
//!
//! `cargo run --release --example build_models -- models`

use std::error::Error;
use std::path::PathBuf;

use corefgym::corpus::{self, Document, data};
use corefgym::resolver::{Config, Hint, Scheme, Training, jackknife};
use corefgym::syntax;

/// Fitted-Q with fewer candidates and trees, which is faster and about as accurate on dev.
const SETTINGS: &str = "
agent = 'fitted-q'
mentions = 'predicted'
env.singletons = 'drop'
features.candidates.sparse.nearest = 12
networks.least_chance = 0.005
fitted.regressor.boosted = { trees = 60, rate = 0.15 }";

/// The paper's features that tell the networks nothing beyond their sparse features.
const REDUNDANT_FEATURES: &str = "AlwaysCompatible BothEmbedded BothPronouns BothProperNouns \
    BothSubjects ConsecutiveSentences Definite1 Definite2 Demonstrative2 Embedded1 Embedded2 \
    Indefinite PairType Pronoun Pronoun1 Pronoun2 SameSentence SentNum Subject1 Subject2";

fn read(name: &str) -> Result<Vec<Document>, Box<dyn Error>> {
    Ok(corpus::read(data::locate(name)?)?.documents)
}

/// The rows of GAP's development file in which the pronoun refers to one of the two names.
fn gap_hints() -> Result<Vec<Hint>, Box<dyn Error>> {
    let mut hints = Vec::new();
    for line in std::fs::read_to_string(data::locate("gap:development")?)?.lines().skip(1) {
        let [_, text, pronoun, pronoun_at, a, a_at, a_corefers, b, b_at, b_corefers, _] =
            Vec::from_iter(line.split('\t'))[..]
        else {
            return Err(format!("not a row of GAP: {line}").into());
        };
        let syntax::ParsedText { document, offsets } =
            syntax::Parser::english().parse_text(text)?;
        let words = |phrase: &str, characters: &str| -> Result<_, Box<dyn Error>> {
            let start: usize = text.chars().take(characters.parse()?).map(char::len_utf8).sum();
            let first = offsets.partition_point(|word| word.end <= start);
            Ok(first as u32
                ..offsets.partition_point(|word| word.start < start + phrase.len()) as u32)
        };
        let (name, other_name) = match (a_corefers, b_corefers) {
            ("TRUE", "FALSE") => (words(a, a_at)?, words(b, b_at)?),
            ("FALSE", "TRUE") => (words(b, b_at)?, words(a, a_at)?),
            _ => continue,
        };
        hints.push(Hint { pronoun: words(pronoun, pronoun_at)?.start, name, other_name, document });
    }
    Ok(hints)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder =
        PathBuf::from(std::env::args_os().nth(1).ok_or("give the folder of the model crates")?);
    let mut config = Config::from_toml(SETTINGS, None, Config::new)?;
    config
        .features
        .features
        .retain(|name| !REDUNDANT_FEATURES.split_whitespace().any(|it| it == name));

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

    let hints = gap_hints()?;
    for (scheme, documents) in [(Scheme::Gum, gum), (Scheme::OntoNotes, ontogum)] {
        eprintln!("training the {scheme} model");
        let model = Training::new(config.clone(), &documents).hints(&hints).run()?;
        model.save(folder.join(scheme.to_string()).join("data/model.bin"))?;
    }
    Ok(())
}
