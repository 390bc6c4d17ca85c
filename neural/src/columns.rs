//! The columns that the agent sees: the networks' scores, a few hard facts about each
//! pair, and the traits of each cluster.

use std::sync::{Arc, LazyLock};

use corefgym_env::{Aggregate, Candidates, Clustering, Column, Error, Instance, Pair, Schema};
use corefgym_features::{Agreement, Form, Gender, Number, Pronoun, Properties};
use ndarray::Array2;

use crate::classifier::TYPES;
use crate::scored::{Link, ScoredDocument};
use crate::scorer::type_agreement;

/// A candidate pair or, for a cluster's trait, one mention on both sides.
#[derive(Clone, Copy)]
struct Candidate<'a> {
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

impl Candidate<'_> {
    fn class(&self, index: usize) -> f32 {
        self.classes[[self.b.index as usize, index]]
    }
}

struct Signal {
    name: &'static str,
    aggregates: &'static [Aggregate],
    /// From 0 to 1.
    value: fn(&Candidate<'_>) -> f32,
}

/// The field that holds the probability of the best link between two clusters. It orders merges
/// well before anything has been learned.
pub const BEST_LINK_FIELD: &str = "Choice.max";

use Aggregate::{Max, Mean, Min};

const fn signal(
    name: &'static str,
    aggregates: &'static [Aggregate],
    value: fn(&Candidate<'_>) -> f32,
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

/// The instance of some of a document's mentions. The links are between places in `items`.
pub(crate) fn instance(
    document: &ScoredDocument,
    items: &[u32],
    mut links: Vec<(Pair, Link)>,
    gold: Option<Clustering>,
) -> Result<Instance, Error> {
    links.sort_by_key(|it| it.0);
    links.dedup_by_key(|it| it.0);
    let candidate = |pair: Pair, Link { choice, pairwise, .. }: Link| {
        let [earlier, later] = [pair.first, pair.second].map(|it| items[it as usize] as usize);
        Candidate {
            a: &document.mentions()[earlier],
            b: &document.mentions()[later],
            choice,
            pairwise,
            best: document.best[later].max(f32::MIN_POSITIVE),
            no_link: document.no_link[later].max(f32::MIN_POSITIVE),
            detected: document.detected[later],
            classes: &document.classes,
        }
    };
    let labels = document.analysis.labels();
    Instance::builder(Arc::clone(&SCHEMA), items.len())
        .candidates(Candidates::Sparse(links.iter().map(|it| it.0).collect()))
        .gold(gold)
        .labels(items.iter().map(|&it| labels[it as usize].clone()).collect())
        .build(|column, asked, values| {
            // A column is asked for a run of the links, or for mentions on their own.
            let (signal, start) =
                (SIGNALS[column], links.binary_search_by_key(&asked[0], |it| it.0));
            for (at, (out, &pair)) in values.iter_mut().zip(asked).enumerate() {
                let link = start.map(|start| links[start + at].1).unwrap_or_default();
                *out = (signal.value)(&candidate(pair, link)).clamp(0.0, 1.0);
            }
        })
}
