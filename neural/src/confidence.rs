//! How sure each link of a finished clustering is.
//!
//! A mention's *confidence* is the probability that it refers to the same thing as its entity's main
//! mention: the first use of the entity's most frequent name, or else of its most frequent noun. The
//! main mention's own confidence is that of its link with the next mention.

use std::cmp::Reverse;

use corefgym_common::seeded;
use corefgym_env::Clustering;
use corefgym_features::{Agreement, Form, Properties};
use corefgym_learn::net::{Input, Net};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::Merge;
use crate::fitting::{NetParams, sigmoid};
use crate::pass::Pass;
use crate::scored::ScoredDocument;
use crate::scorer::type_agreement;

const NUMBERS: usize = 22;
/// Room for each of a mention's and its main mention's pronouns and forms.
const KINDS: usize = 14;
const INPUTS: usize = NUMBERS + 2 * KINDS;

/// How many mentions back a competing antecedent is looked for.
const RECENT: usize = 40;

/// One linked mention, as the calibrator sees it.
struct Example {
    mention: usize,
    /// The mention that it must corefer with for its link to be right.
    partner: usize,
    /// The uncalibrated probability that its antecedents lead to the main mention.
    support: f32,
    inputs: [Input; NUMBERS + 2],
}

/// A small logistic network that turns link scores and merge values into confidences.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibrator(Net);

impl Calibrator {
    /// Trains on documents that were scored out of fold, each with the agent's merges and its
    /// [gold clustering](crate::Mentions::gold_clustering).
    pub fn train(episodes: &[(&ScoredDocument, Vec<Merge>, &Clustering)], seed: u64) -> Self {
        let labelled = episodes.iter().flat_map(|(document, merges, gold)| {
            let is_right = |it: &Example| gold.ids()[it.mention] == gold.ids()[it.partner];
            examples(document, merges).into_iter().map(move |it| (it.inputs, is_right(&it)))
        });
        let mut labelled = Vec::from_iter(labelled);
        // A small corpus needs more epochs to take enough steps.
        let epochs = (400_000 / labelled.len().max(1)).clamp(4, 200) as u32;
        let params =
            NetParams { hidden: vec![32], epochs, rate: 0.005, weight_decay: 0.05, dropout: 0.0 };
        let (mut pass, mut rng) = (Pass::default(), seeded(seed, 4 << 32));
        Self(params.fit([INPUTS as u32, 1], &mut labelled, 64, &mut rng, |trainer, batch, _| {
            let logits = forward(&mut pass, trainer.net(), batch.iter().map(|it| &it.0));
            for (logit, (_, is_right)) in logits.iter_mut().zip(batch) {
                *logit = sigmoid(*logit) - f32::from(*is_right);
            }
            pass.backward(trainer);
        }))
    }

    /// Whether it has the right shape, as one from a damaged file may not.
    pub fn is_consistent(&self) -> bool {
        [self.0.inputs(), self.0.outputs()] == [INPUTS, 1]
    }
}

fn forward<'a, 'b>(
    pass: &'a mut Pass,
    net: &Net,
    rows: impl Iterator<Item = &'b [Input; NUMBERS + 2]>,
) -> &'a mut [f32] {
    pass.clear();
    for inputs in rows {
        pass.inputs.extend_from_slice(inputs);
        pass.end_row([None; 2]);
    }
    pass.forward(net)
}

impl ScoredDocument {
    /// For each mention, the probability that [these merges](Self::cluster) put it in the right
    /// entity. A mention that is left alone has 1. Without a calibrator, it is the scorer's own
    /// probability that the mention's antecedents lead to its entity's main mention.
    pub fn confidences(&self, merges: &[Merge], calibrator: Option<&Calibrator>) -> Vec<f32> {
        let (mut confidences, mut pass) = (vec![1.0; self.mentions().len()], Pass::default());
        for batch in examples(self, merges).chunks(256) {
            batch.iter().for_each(|it| confidences[it.mention] = it.support);
            if let Some(Calibrator(net)) = calibrator {
                let logits = forward(&mut pass, net, batch.iter().map(|it| &it.inputs));
                batch
                    .iter()
                    .zip(logits)
                    .for_each(|(it, logit)| confidences[it.mention] = sigmoid(*logit));
            }
        }
        confidences
    }
}

fn main_mention<'a>(mentions: &'a [Properties], members: &[u32]) -> &'a Properties {
    let members = members.iter().map(|&it| &mentions[it as usize]);
    let mut uses = HashMap::<u32, u32>::new();
    members.clone().for_each(|it| *uses.entry(it.head_noun).or_default() += 1);
    let rank = |it: &&Properties| {
        let is_vague = it.clausal || it.predicate_of.is_some();
        (it.is_pronoun(), it.form != Form::Name, is_vague, Reverse(uses[&it.head_noun]))
    };
    members.min_by_key(rank).expect("a cluster has a mention")
}

/// What the links say of one mention, given the clustering.
#[derive(Clone, Copy, Default)]
struct Ties {
    /// The probability that its antecedent is in its cluster, and that it leads to the main mention.
    inside: f32,
    support: f32,
    /// The best link to it from a later mention of its cluster.
    chosen: f32,
    /// Its best pairwise score in its cluster, and with a mention like the main one.
    pairwise: f32,
    pairwise_main: f32,
    /// The values of its first merge, and of the merge that joined it to the main mention's kind.
    first_merge: Option<f32>,
    joining_merge: Option<f32>,
}

fn examples(document: &ScoredDocument, merges: &[Merge]) -> Vec<Example> {
    let mentions = document.mentions();
    let clustering = Merge::clustering(merges, mentions.len());
    let mut clusters = clustering.clusters();
    clusters.retain(|members| members.len() > 1);

    // The mentions that stand for the main one: those with its head, or else with any name.
    let mut is_main = vec![false; mentions.len()];
    let mains = Vec::from_iter(clusters.iter().map(|members| main_mention(mentions, members)));
    for (members, main) in clusters.iter().zip(&mains) {
        for it in members.iter().map(|&it| &mentions[it as usize]) {
            let is_alike = it.head_noun == main.head_noun || it.form == Form::Name;
            is_main[it.index as usize] = it.index == main.index || is_alike && !it.is_pronoun();
        }
    }
    let mut ties = follow_links(document, clustering.ids(), &is_main);
    replay(merges, &is_main, &mut ties);

    let mut examples = Vec::new();
    for (members, main) in clusters.iter().zip(mains) {
        let mut last_main = main;
        for (at, it) in members.iter().map(|&it| &mentions[it as usize]).enumerate() {
            let (mention, ties) = (it.index as usize, ties[it.index as usize]);
            let neighbour = members.get(at + 1).unwrap_or_else(|| &members[at - 1]);
            let partner =
                if it.index == main.index { &mentions[*neighbour as usize] } else { main };
            let clashes =
                [it.gender.agreement(partner.gender), it.number.agreement(partner.number)];
            let log_odds = |p: f32| ((p + 0.002) / (1.002 - p.min(1.0))).ln() / 3.0;
            let scale = |count: usize| (count as f32).ln_1p() / 3.0;
            // A merge by name has the value 0, and is as sure as any.
            let value =
                |it: Option<f32>| it.filter(|&it| it != 0.0).unwrap_or(1.0).clamp(-2.0, 2.0);
            let alternatives = alternatives(document, clustering.ids(), it);
            let numbers: [f32; NUMBERS] = [
                log_odds(ties.support),
                log_odds(ties.inside),
                log_odds(ties.chosen),
                log_odds(ties.pairwise),
                log_odds(ties.pairwise_main),
                log_odds(document.no_link[mention]),
                log_odds(document.detected[mention]),
                log_odds(document.detected[partner.index as usize]),
                log_odds(type_agreement(&document.classes, mention, partner.index as usize)),
                value(ties.first_merge),
                value(ties.joining_merge),
                scale(members.len().min(50)),
                scale(mentions.len().min(400)),
                scale(it.sentence.abs_diff(last_main.sentence).min(30) as usize),
                f32::from(is_main[mention]),
                f32::from(it.index == main.index),
                f32::from(it.index < main.index),
                f32::from(clashes.contains(&Agreement::Incompatible)),
                f32::from(it.quoted),
                f32::from(it.quoted != last_main.quoted),
                scale(alternatives.clone().count()),
                scale(alternatives.filter(|other| other.index > last_main.index).count()),
            ];
            let kind = |it: &Properties| it.pronoun.map_or(10 + it.form as usize, |it| it as usize);
            let inputs = std::array::from_fn(|input| match input.checked_sub(NUMBERS) {
                None => (input as u32, numbers[input]),
                Some(side) => ((NUMBERS + side * KINDS + kind([it, main][side])) as u32, 1.0),
            });
            let support =
                if it.index == main.index { ties.inside.max(ties.chosen) } else { ties.support };
            examples.push(Example {
                mention,
                partner: partner.index as usize,
                support: support.min(1.0),
                inputs,
            });
            if is_main[mention] {
                last_main = it;
            }
        }
    }
    examples
}

/// The recent phrases of other entities that a mention would fit too.
fn alternatives<'a>(
    document: &'a ScoredDocument,
    entities: &'a [u32],
    mention: &'a Properties,
) -> impl Iterator<Item = &'a Properties> + Clone {
    let at = mention.index as usize;
    document.mentions()[at.saturating_sub(RECENT)..at].iter().filter(move |it| {
        !it.is_pronoun()
            && entities[it.index as usize] != entities[at]
            && it.gender.agreement(mention.gender) != Agreement::Incompatible
            && it.number.agreement(mention.number) != Agreement::Incompatible
            && type_agreement(&document.classes, it.index as usize, at) > 0.4
    })
}

/// Spreads probability from the main mentions along the links within each cluster: forward to the
/// mentions that choose them, back to the mentions that they choose, and forward again from those.
fn follow_links(document: &ScoredDocument, entities: &[u32], is_main: &[bool]) -> Vec<Ties> {
    let mut ties = vec![Ties::default(); entities.len()];
    let links_of = |later: usize| {
        let links = document.links_of(later as u32).iter();
        links
            .map(|link| (link.earlier as usize, link))
            .filter(move |it| entities[it.0] == entities[later])
    };
    let reach = |ties: &[Ties], at: usize| if is_main[at] { 1.0 } else { ties[at].support };
    let forward = |ties: &mut [Ties]| {
        for later in 0..ties.len() {
            let total =
                links_of(later).map(|(earlier, link)| link.choice * reach(ties, earlier)).sum();
            ties[later].support = ties[later].support.max(total);
        }
    };
    forward(&mut ties);
    for later in (0..ties.len()).rev() {
        ties[later].inside = links_of(later).map(|(_, link)| link.choice).sum();
        for (earlier, link) in links_of(later) {
            ties[earlier].chosen = ties[earlier].chosen.max(link.choice);
            ties[earlier].support = ties[earlier]
                .support
                .max(link.choice * reach(&ties, later) * f32::from(ties[earlier].support < 0.05));
            for (own, other) in [(earlier, later), (later, earlier)] {
                ties[own].pairwise = ties[own].pairwise.max(link.pairwise);
                ties[own].pairwise_main =
                    ties[own].pairwise_main.max(link.pairwise * f32::from(is_main[other]));
            }
        }
    }
    forward(&mut ties);
    ties
}

/// Notes each mention's first merge, and the one that first put it with a main mention.
fn replay(merges: &[Merge], is_main: &[bool], ties: &mut [Ties]) {
    // By cluster: its members, for as long as none of them is a main mention.
    let mut waiting = Vec::from_iter((0..ties.len()).map(|it| (!is_main[it]).then(|| vec![it])));
    for &Merge { clusters, value } in merges {
        clusters.iter().for_each(|&it| _ = ties[it].first_merge.get_or_insert(value));
        waiting[clusters[0].min(clusters[1])] = match clusters.map(|it| waiting[it].take()) {
            [Some(a), Some(b)] => {
                let (fewer, mut more) = if a.len() < b.len() { (a, b) } else { (b, a) };
                more.extend(fewer);
                Some(more)
            }
            sides => {
                sides
                    .iter()
                    .flatten()
                    .flatten()
                    .for_each(|&it| ties[it].joining_merge = Some(value));
                None
            }
        };
    }
}
