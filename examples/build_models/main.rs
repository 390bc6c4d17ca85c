//! Rebuilds the shipped coreference models from GUM, OntoGUM, LitBank, GAP and EWT (see
//! `corefgym data fetch`).
//!
//! `cargo run --release --example build_models -- models [--accurate --work FOLDER]`

mod accurate;
mod examples;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Parser as _;
use corefgym::agents::seeded;
use corefgym::corpus::{self, Document, data};
use corefgym::resolver::{Config, Hint, MentionSource, Scheme, Training, reparse};
use corefgym::{neural, syntax};
use rayon::prelude::*;

use accurate::Accurate;

/// - Pair share means the same in a sentence and in a book, as a change in CoNLL score does not.
/// - The threshold lets in a merge that is right one time in three. Lower suits GUM, and higher
///   suits stories and talk.
/// - Excerpts show the scorer each sentence twice, so it needs fewer epochs.
/// - Fewer candidates than the default are faster, and about as accurate on dev.
/// - Boosted trees are as good as SARSA on GUM, and worse on short texts.
const SETTINGS: &str = "
agent = 'sarsa'
epochs = 12
learned_inputs = true
mentions = 'predicted'
folds = 3
env.reward = 'pair-share'
env.singletons = 'drop'
features.candidates.sparse.nearest = 12
networks.least_chance = 0.005
networks.linker = { hidden = [96, 32], epochs = 2, rate = 0.003, weight_decay = 0.3, dropout = 0.45 }
stop.fixed.threshold = -0.32";

/// The paper's features that tell the networks nothing beyond their sparse features.
const REDUNDANT_FEATURES: &str = "AlwaysCompatible BothEmbedded BothPronouns BothProperNouns \
    BothSubjects ConsecutiveSentences Definite1 Definite2 Demonstrative2 Embedded1 Embedded2 \
    Indefinite PairType Pronoun Pronoun1 Pronoun2 SameSentence SentNum Subject1 Subject2";

#[derive(clap::Parser)]
struct Args {
    /// The folder of the model crates
    folder: PathBuf,
    /// The schemes to build
    #[arg(long, default_values = ["gum", "ontonotes"])]
    scheme: Vec<Scheme>,
    /// A folder that keeps finished work, so that a run resumes where it stopped
    #[arg(long, required_if_eq("accurate", "true"))]
    work: Option<PathBuf>,
    /// Build the accurate models instead. It needs `python3` with torch, numpy and safetensors
    #[arg(long)]
    accurate: bool,
}

fn read(name: &str) -> Result<Vec<Document>> {
    Ok(corpus::read(data::locate(name)?)?.documents)
}

/// The rows of GAP's development file in which the pronoun refers to one of the two names.
fn gap_hints() -> Result<Vec<Hint>> {
    let mut hints = Vec::new();
    for line in std::fs::read_to_string(data::locate("gap:development")?)?.lines().skip(1) {
        let [id, text, pronoun, pronoun_at, a, a_at, a_corefers, b, b_at, b_corefers, _] =
            Vec::from_iter(line.split('\t'))[..]
        else {
            bail!("not a row of GAP: {line}");
        };
        let syntax::ParsedText { document, offsets, .. } =
            syntax::Parser::english().parse_text(text)?;
        let words = |phrase: &str, characters: &str| -> Result<_> {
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
        let document = Document { id: id.into(), ..document };
        hints.push(Hint { pronoun: words(pronoun, pronoun_at)?.start, name, other_name, document });
    }
    Ok(hints)
}

/// A parser that has not seen GUM's even documents, or its odd ones. The shipped parser has seen
/// them all, and would make fewer mistakes on them than on new text.
fn parser_without(half: usize, gum: &[Document], cache: Option<&Path>) -> Result<syntax::Parser> {
    let path = cache.map(|folder| folder.join(format!("parser{half}.bin")));
    if let Some(path) = path.as_ref().filter(|path| path.exists()) {
        return Ok(syntax::Parser::from_bytes(&std::fs::read(path)?)?);
    }
    let training = syntax::Training { epochs: 5, folds: 3, ..Default::default() };
    let parser = training.fit(gum.iter().skip(1 - half).step_by(2).chain(&read("ewt:train")?))?;
    path.map(|path| std::fs::write(path, parser.to_bytes())).transpose()?;
    Ok(parser)
}

/// Each document and its excerpts, parsed by the parser that has not seen it.
fn with_excerpts(documents: &[Document], parsers: &[syntax::Parser; 2]) -> Vec<Document> {
    let expand = |(index, document): (usize, &Document)| {
        let mut copies = neural::excerpts(document, &mut seeded(0, index as u64));
        copies.insert(0, document.clone());
        for copy in &mut copies {
            reparse(&parsers[index % 2], copy, MentionSource::Predicted);
        }
        copies
    };
    documents.par_iter().enumerate().flat_map_iter(expand).collect()
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut config = Config::from_toml(SETTINGS, None, Config::new)?;
    let is_redundant = |name: &String| REDUNDANT_FEATURES.split_whitespace().any(|it| it == name);
    config.features.features.retain(|name| !is_redundant(name));

    eprintln!("training two parsers");
    let (gum, work) = (read("gum:train")?, args.work.as_deref());
    work.map(std::fs::create_dir_all).transpose()?;
    let parsers = [parser_without(0, &gum, work)?, parser_without(1, &gum, work)?];
    let (hints, litbank, ontogum) = (gap_hints()?, read("litbank:train")?, read("ontogum:train")?);
    let ids = |documents: &[Document]| Vec::from_iter(documents.iter().map(|it| it.id.clone()));
    ensure!(ids(&ontogum) == ids(&gum), "OntoGUM must have GUM's documents, in order");
    let accurate = work.filter(|_| args.accurate);
    let accurate = accurate
        .map(|work| Accurate::tune(work, [&gum, &ontogum, &litbank], &hints))
        .transpose()?;
    for scheme in args.scheme {
        eprintln!("training the {scheme} model");
        let gold = if scheme == Scheme::Gum { &gum } else { &ontogum };
        let documents = with_excerpts(gold, &parsers);
        if let Some(accurate) = &accurate {
            accurate.build(scheme, &config, [&documents, gold], &args.folder)?;
        } else {
            let training =
                Training::new(config.clone(), &documents).hints(&hints).auxiliary(&litbank);
            training.run()?.save(args.folder.join(scheme.to_string()).join("data/model.bin"))?;
        }
    }
    Ok(())
}
