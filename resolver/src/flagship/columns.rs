//! The columns that the flagship's agent sees: the networks' scores, a few hard facts about each
//! pair, and the traits of each cluster.

use std::sync::{Arc, LazyLock};

use corefgym_env::{Aggregate, Candidates, Clustering, Column, Error, Instance, Pair, Schema};
use corefgym_features::{Agreement, Form, Gender, Number, Pronoun, Properties};
use ndarray::Array2;

use super::Evidence;
use super::linker::{LinkScores, type_agreement};
use super::passages::passage;
use super::typer::TYPES;

/// All that is known of one document.
pub(super) struct Scored<'a> {
    pub evidence: &'a Evidence,
    pub guesses: &'a Array2<f32>,
    pub scores: &'a LinkScores,
}

/// A candidate pair or, for a cluster's trait, one mention on both sides.
#[derive(Clone, Copy)]
struct Subject<'a> {
    a: &'a Properties,
    b: &'a Properties,
    choice: f32,
    pairwise: f32,
    /// The chances of the later mention's best link, and of none.
    best: f32,
    no_link: f32,
    /// The later mention's chance of being a mention.
    detected: f32,
    guesses: &'a Array2<f32>,
}

impl Subject<'_> {
    fn guess(&self, index: usize) -> f32 {
        self.guesses[[self.b.index as usize, index]]
    }
}

struct Signal {
    name: &'static str,
    aggregates: &'static [Aggregate],
    /// From 0 to 1.
    value: fn(&Subject<'_>) -> f32,
}

/// The field whose value orders the first rollouts' merges.
pub(crate) const PRIOR_FIELD: &str = "Choice.max";

use Aggregate::{Max, Mean, Min};

const fn signal(
    name: &'static str,
    aggregates: &'static [Aggregate],
    value: fn(&Subject<'_>) -> f32,
) -> Signal {
    Signal { name, aggregates, value }
}

fn share(part: f32, rest: f32) -> f32 {
    part / (part + rest)
}

fn clash(agreement: Agreement) -> f32 {
    f32::from(agreement == Agreement::Incompatible)
}

const PAIR_SIGNALS: &[Signal] = &[
    signal("Choice", &[Max, Mean], |it| it.choice),
    signal("ChoiceOverBest", &[Max, Mean], |it| it.choice / it.best),
    signal("ChoiceOverNone", &[Max, Mean], |it| share(it.choice, it.no_link)),
    signal("Pairwise", &[Max, Mean, Min], |it| it.pairwise),
    signal("TypeAgreement", &[Mean], |it| {
        type_agreement(it.guesses, it.a.index as usize, it.b.index as usize)
    }),
    signal("HeadMatch", &[Mean], |it| f32::from(it.a.head_noun == it.b.head_noun)),
    signal("NounMatch", &[Max], |it| {
        f32::from(!it.a.is_pronoun() && it.a.informative_text == it.b.informative_text)
    }),
    signal("GenderClash", &[Mean], |it| clash(it.a.gender.agreement(it.b.gender))),
    signal("NumberClash", &[Mean], |it| clash(it.a.number.agreement(it.b.number))),
    signal("Nested", &[Max], |it| f32::from(it.a.span.contains(it.b.span))),
    signal("Distance", &[Min], |it| share((it.b.index - it.a.index) as f32, 20.0)),
];

const CLUSTER_SIGNALS: &[Signal] = &[
    signal("NoLink", &[Max, Min], |it| coarse(it.no_link)),
    signal("Detected", &[Min], |it| coarse(it.detected)),
    signal("Person", &[Max], |it| coarse(it.guess(0))),
    signal("Recurs", &[Max], |it| coarse(it.guess(TYPES.len() + 1))),
    signal("Name", &[Max], |it| f32::from(it.b.form == Form::Name)),
    signal("Pronoun", &[Min], |it| f32::from(it.b.is_pronoun())),
    signal("Participant", &[Max], |it| match it.b.pronoun {
        Some(Pronoun::I) => 1.0,
        Some(Pronoun::We) => 0.66,
        Some(Pronoun::You) => 0.33,
        _ => 0.0,
    }),
    signal("Gendered", &[Max], |it| {
        f32::from(matches!(it.b.gender, Gender::Masculine | Gender::Feminine))
    }),
    signal("Plural", &[Max], |it| f32::from(it.b.number == Number::Plural)),
];

/// A cluster's rows all change with its traits, so those move in few steps.
fn coarse(chance: f32) -> f32 {
    (chance * 32.0).round() / 32.0
}

/// Each column with the signal that fills it.
fn columns() -> impl Iterator<Item = (Column, &'static Signal)> {
    let expand = |signal: &'static Signal| {
        signal.aggregates.iter().map(move |&aggregate| {
            let name = format!("{}.{}", signal.name, format!("{aggregate:?}").to_lowercase());
            (Column::numeric(name, 0.0..=1.0).aggregated(aggregate), signal)
        })
    };
    let traits = CLUSTER_SIGNALS
        .iter()
        .flat_map(expand)
        .map(|(column, signal)| (column.per_cluster(), signal));
    PAIR_SIGNALS.iter().flat_map(expand).chain(traits)
}

pub(crate) static SCHEMA: LazyLock<Arc<Schema>> = LazyLock::new(|| {
    let counts = [Column::count("Edges"), Column::count("Size").per_cluster()];
    Arc::new(
        Schema::new(columns().map(|column| column.0).chain(counts).collect())
            .expect("valid columns"),
    )
});

static SIGNALS: LazyLock<Vec<&Signal>> =
    LazyLock::new(|| columns().map(|column| column.1).collect());

impl Scored<'_> {
    /// The instance of the links within passages that have at least `least_chance`.
    pub fn instance(&self, least_chance: f32, gold: Option<Clustering>) -> Result<Instance, Error> {
        let Self { evidence, guesses, scores } = *self;
        let mentions = evidence.analysis.mentions();
        let best: Vec<f32> = (0..evidence.len())
            .map(|later| {
                scores.choice[evidence.antecedents.range(later)].iter().copied().fold(0.0, f32::max)
            })
            .collect();
        let subject = |first: u32, second: u32, link: Option<usize>| Subject {
            a: &mentions[first as usize],
            b: &mentions[second as usize],
            choice: link.map_or(0.0, |link| scores.choice[link]),
            pairwise: link.map_or(0.0, |link| scores.pairwise[link]),
            best: best[second as usize],
            no_link: scores.no_link[second as usize],
            detected: evidence.chances[second as usize],
            guesses,
        };
        let is_kept = |pair: Pair, link: usize| {
            scores.choice[link].max(scores.pairwise[link]) >= least_chance
                && passage(pair.first, evidence.len()) == passage(pair.second, evidence.len())
        };
        let links_of = |later: usize| {
            let pair = move |link| Pair::new(evidence.antecedents.items[link], later as u32);
            evidence.antecedents.range(later).map(move |link| (pair(link), link))
        };
        let mut kept: Vec<_> =
            (0..evidence.len()).flat_map(links_of).filter(|it| is_kept(it.0, it.1)).collect();
        kept.sort_unstable();

        Instance::builder(Arc::clone(&SCHEMA), evidence.len())
            .candidates(Candidates::Sparse(kept.iter().map(|it| it.0).collect()))
            .gold(gold)
            .labels(evidence.analysis.labels().to_vec())
            .build(|column, asked, values| {
                // A column is asked for a run of the kept pairs, or for mentions on their own.
                let (signal, start) =
                    (SIGNALS[column], kept.binary_search_by_key(&asked[0], |it| it.0));
                for (at, (out, pair)) in values.iter_mut().zip(asked).enumerate() {
                    let link = start.ok().map(|start| kept[start + at].1);
                    *out = (signal.value)(&subject(pair.first, pair.second, link)).clamp(0.0, 1.0);
                }
            })
    }
}
