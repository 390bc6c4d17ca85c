//! The columns that the agent sees: the networks' scores, a few hard facts about each
//! pair, and the traits of each cluster.

use std::sync::{Arc, LazyLock};

use corefgym_env::{Aggregate, Candidates, Clustering, Column, Error, Instance, Pair, Schema};
use corefgym_features::{Agreement, Form, Gender, Number, Pronoun, Properties};
use ndarray::Array2;

use crate::classifier::TYPES;
use crate::encoding::Encoding;
use crate::passages::passage;
use crate::scorer::{LinkScores, type_agreement};

/// A document with the outputs of both networks.
pub(crate) struct Scored<'a> {
    pub encoding: &'a Encoding,
    pub classes: &'a Array2<f32>,
    pub scores: &'a LinkScores,
}

/// A candidate pair or, for a cluster's trait, one mention on both sides.
#[derive(Clone, Copy)]
struct Link<'a> {
    a: &'a Properties,
    b: &'a Properties,
    choice: f32,
    pairwise: f32,
    /// The probabilities of the later mention's best link, and of none.
    best: f32,
    no_link: f32,
    /// The later mention's probability of being a mention.
    detected: f32,
    classes: &'a Array2<f32>,
}

impl Link<'_> {
    fn class(&self, index: usize) -> f32 {
        self.classes[[self.b.index as usize, index]]
    }
}

struct Signal {
    name: &'static str,
    aggregates: &'static [Aggregate],
    /// From 0 to 1.
    value: fn(&Link<'_>) -> f32,
}

/// The field that holds the probability of the best link between two clusters. It orders merges
/// well before anything has been learned.
pub const BEST_LINK_FIELD: &str = "Choice.max";

use Aggregate::{Max, Mean, Min};

const fn signal(
    name: &'static str,
    aggregates: &'static [Aggregate],
    value: fn(&Link<'_>) -> f32,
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
        type_agreement(it.classes, it.a.index as usize, it.b.index as usize)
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
    signal("Person", &[Max], |it| coarse(it.class(0))),
    signal("Recurs", &[Max], |it| coarse(it.class(TYPES.len() + 1))),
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

/// Rounds a probability. When a cluster's trait changes, all of that cluster's rows must be valued
/// again, so traits should change seldom.
fn coarse(probability: f32) -> f32 {
    (probability * 32.0).round() / 32.0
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

/// The columns of the instances that [`Networks`](crate::Networks) make.
pub fn schema() -> &'static Arc<Schema> {
    &SCHEMA
}

static SCHEMA: LazyLock<Arc<Schema>> = LazyLock::new(|| {
    let counts = [Column::count("Edges"), Column::count("Size").per_cluster()];
    Arc::new(
        Schema::new(columns().map(|column| column.0).chain(counts).collect())
            .expect("valid columns"),
    )
});

static SIGNALS: LazyLock<Vec<&Signal>> =
    LazyLock::new(|| columns().map(|column| column.1).collect());

impl Scored<'_> {
    /// The instance of the links within passages that have at least `min_probability`.
    pub fn instance(
        &self,
        min_probability: f32,
        gold: Option<Clustering>,
    ) -> Result<Instance, Error> {
        let Self { encoding, classes, scores } = *self;
        let mentions = encoding.analysis.mentions();
        let best: Vec<f32> = (0..encoding.len())
            .map(|later| {
                scores.choice[encoding.antecedents.range(later)].iter().copied().fold(0.0, f32::max)
            })
            .collect();
        let link_of = |first: u32, second: u32, link: Option<usize>| Link {
            a: &mentions[first as usize],
            b: &mentions[second as usize],
            choice: link.map_or(0.0, |link| scores.choice[link]),
            pairwise: link.map_or(0.0, |link| scores.pairwise[link]),
            best: best[second as usize],
            no_link: scores.no_link[second as usize],
            detected: encoding.probabilities[second as usize],
            classes,
        };
        let is_kept = |pair: Pair, link: usize| {
            scores.choice[link].max(scores.pairwise[link]) >= min_probability
                && passage(pair.first, encoding.len()) == passage(pair.second, encoding.len())
        };
        let links_of = |later: usize| {
            let pair = move |link| Pair::new(encoding.antecedents.items[link], later as u32);
            encoding.antecedents.range(later).map(move |link| (pair(link), link))
        };
        let mut kept: Vec<_> =
            (0..encoding.len()).flat_map(links_of).filter(|it| is_kept(it.0, it.1)).collect();
        kept.sort_unstable();

        Instance::builder(Arc::clone(&SCHEMA), encoding.len())
            .candidates(Candidates::Sparse(kept.iter().map(|it| it.0).collect()))
            .gold(gold)
            .labels(encoding.analysis.labels().to_vec())
            .build(|column, asked, values| {
                // A column is asked for a run of the kept pairs, or for mentions on their own.
                let (signal, start) =
                    (SIGNALS[column], kept.binary_search_by_key(&asked[0], |it| it.0));
                for (at, (out, pair)) in values.iter_mut().zip(asked).enumerate() {
                    let link = start.ok().map(|start| kept[start + at].1);
                    *out = (signal.value)(&link_of(pair.first, pair.second, link)).clamp(0.0, 1.0);
                }
            })
    }
}
