//! Prints the figures of docs/features.md for an annotated corpus: `feature_report PATH`.

use std::collections::HashMap;
use std::error::Error;

use corefgym_corpus::Document;
use corefgym_env::{Domain, Pair};
use corefgym_features::{Analysis, Extractor, SparseRule};
use corefgym_metrics::{Clustering, Contingency, Scores};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// How many pairs something holds of, and how many of those corefer.
#[derive(Clone, Copy, Default)]
struct Count {
    pairs: u64,
    coreferent: u64,
}

impl Count {
    fn add(&mut self, holds: bool, coreferent: bool) {
        self.pairs += u64::from(holds);
        self.coreferent += u64::from(holds && coreferent);
    }
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// A nominal feature fires at its code 0, and a numeric one below its maximum.
fn firing_rates(documents: &[Document]) -> Result<()> {
    let extractor = Extractor::default();
    let (mut counts, mut all) = (HashMap::<String, Count>::new(), Count::default());
    for document in documents {
        let matrices = extractor.matrices(document)?;
        let gold = matrices.gold.to_vec();
        let later = |first: usize| gold[first + 1..].iter().map(move |entity| (first, entity));
        let links: Vec<bool> =
            (0..gold.len()).flat_map(later).map(|(a, b)| gold[a] == *b).collect();
        links.iter().for_each(|&link| all.add(true, link));
        let (nominal, numeric) =
            (matrices.nominal.mapv(|code| code == 0), matrices.numeric.mapv(|value| value < 1.0));
        let columns = matrices.nominal_columns.iter().chain(&matrices.numeric_columns);
        for (column, fires) in columns.zip(nominal.columns().into_iter().chain(numeric.columns())) {
            let count = counts.entry(column.name.clone()).or_default();
            fires.iter().zip(&links).for_each(|(&fires, &link)| count.add(fires, link));
        }
    }
    println!("| Feature | Fires as | Pairs | % of pairs | % coreferent |\n|---|---|--:|--:|--:|");
    for column in extractor.schema().columns() {
        let Count { pairs, coreferent } = counts.get(&column.name).copied().unwrap_or_default();
        let value = if let Domain::Nominal(values) = &column.domain { &values[0] } else { "< 1" };
        let (rate, precision) = (percent(pairs, all.pairs), percent(coreferent, pairs));
        println!("| `{}` | {value} | {pairs} | {rate:.3} | {precision:.1} |", column.name);
    }
    Ok(())
}

/// The clustering that joins every pair.
fn components(items: usize, pairs: impl Iterator<Item = Pair>) -> Clustering {
    let mut labels: Vec<usize> = (0..items).collect();
    for Pair { first, second } in pairs {
        let (kept, gone) = (labels[first as usize], labels[second as usize]);
        if kept != gone {
            labels.iter_mut().filter(|label| **label == gone).for_each(|label| *label = kept);
        }
    }
    Clustering::from_labels(labels)
}

fn baselines(documents: &[Document]) -> Result<()> {
    let (mut same_head, mut chains, mut ceiling) = Default::default();
    let (mut mentions, mut edges, mut pronouns) = (0, 0, Count::default());
    for document in documents {
        let (spans, gold) = document.gold();
        let analysis = Analysis::new(document, &spans)?;
        let add = |total: &mut Scores, response| {
            *total += Contingency::between(&gold, &response).without_singletons().scores();
        };
        let corefer = |a: u32, b: u32| gold.ids()[a as usize] == gold.ids()[b as usize];
        let properties = || analysis.mentions().iter();
        add(&mut same_head, Clustering::from_labels(properties().map(|it| it.head_noun)));
        add(&mut chains, Clustering::from_labels(properties().map(|it| it.chain)));
        for pronoun in properties().filter(|it| it.is_pronoun()) {
            let right = pronoun.antecedent.map(|antecedent| corefer(antecedent, pronoun.index));
            pronouns.add(right.is_some(), right == Some(true));
        }
        let pairs = SparseRule::default().pairs(&analysis);
        (mentions, edges) = (mentions + spans.len(), edges + pairs.len());
        let right = pairs.into_iter().filter(|pair| corefer(pair.first, pair.second));
        add(&mut ceiling, components(spans.len(), right));
    }
    let Count { pairs: resolved, coreferent } = pronouns;
    println!("\n{mentions} mentions; CoNLL F1 with singletons dropped");
    println!("HeadMatch alone: {:.1}", 100.0 * same_head.conll());
    println!("rule-based chains: {:.1}", 100.0 * chains.conll());
    println!("pronouns resolved: {resolved}, {:.1}% rightly", percent(coreferent, resolved));
    println!("sparse rule: {:.1} edges a mention", edges as f64 / mentions.max(1) as f64);
    println!("sparse rule's ceiling: {:.1}", 100.0 * ceiling.conll());
    Ok(())
}

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).ok_or("usage: feature_report PATH")?;
    let documents = corefgym_corpus::read(path)?.documents;
    firing_rates(&documents)?;
    baselines(&documents)
}
