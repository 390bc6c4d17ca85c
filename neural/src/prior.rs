//! A tuned encoder's link scores, which the antecedent scorer starts from.

use corefgym_env::Pair;
use corefgym_features::Properties;
use rayon::prelude::*;

use crate::EncodedDocument;
use crate::fitting::{sigmoid, softmax};
use crate::pass::batch_ranges;
use crate::sparse::{Lists, feature};

/// The encoder scores this many earlier mentions for each one, besides the rule's candidates.
const REACH: usize = 200;
/// How many of its likeliest antecedents become candidates, if the rule did not propose them.
const PROPOSALS: usize = 6;
/// A candidate is dropped if it is less likely than these both to be chosen, and to corefer.
const MIN_CHOICE: f32 = 1e-4;
const MIN_PAIRWISE: f32 = 1e-2;

/// The mentions that are scored together.
const BATCH: usize = 256;

/// The dense inputs that the scorer gets for each link.
pub(crate) const INPUTS: u32 = 4;

pub(crate) struct Prior {
    /// The candidate pairs, by later mention and then nearest first, as links are numbered.
    pub links: Vec<PriorLink>,
    /// By mention: the probability that it has no antecedent.
    pub no_link: Vec<f32>,
}

#[derive(Clone, Copy)]
pub(crate) struct PriorLink {
    pub pair: Pair,
    /// The ranking logit and the pairwise one.
    pub logits: [f32; 2],
    /// The probability that the later mention chooses it.
    choice: f32,
}

impl Prior {
    /// `words` are the mentions' key words, and `proposed` each one's candidates by rule. It is `None`
    /// if the encoder does not score links.
    pub fn new(encoded: &dyn EncodedDocument, words: &[u32], proposed: &Lists) -> Option<Self> {
        encoded.link_logits(&[])?;
        let antecedents = |later: usize| {
            let first = later.saturating_sub(REACH) as u32;
            let far = proposed.get(later).iter().rev().copied().filter(move |&it| it < first);
            (first..later as u32).rev().chain(far)
        };
        let score = |batch: std::ops::Range<usize>| {
            let of_later =
                |later| antecedents(later).map(move |it| [words[it as usize], words[later]]);
            let logits = encoded.link_logits(&Vec::from_iter(batch.clone().flat_map(of_later)));
            let mut logits = logits.into_iter().flatten();
            let choose = |later: usize| {
                let link = |(earlier, logits)| PriorLink {
                    pair: Pair::new(earlier, later as u32),
                    logits,
                    choice: 0.0,
                };
                let links = antecedents(later).zip(logits.by_ref()).map(link).collect();
                likely(links, proposed.get(later))
            };
            Vec::from_iter(batch.map(choose))
        };
        let batches = Vec::from_iter(batch_ranges(words.len(), BATCH));
        let (links, no_link): (Vec<_>, _) = batches.into_par_iter().flat_map_iter(score).unzip();
        Some(Self { links: links.concat(), no_link })
    }

    pub fn mention_feature(&self, mention: &Properties) -> u32 {
        feature!(
            "encoder no link",
            level(self.no_link[mention.index as usize]),
            mention.is_pronoun()
        )
    }
}

impl PriorLink {
    pub fn inputs(&self) -> [f32; INPUTS as usize] {
        let [ranking, pairwise] = self.logits.map(|logit| logit.clamp(-12.0, 12.0));
        [ranking / 3.0, pairwise / 3.0, self.choice.ln().max(-12.0) / 3.0, 2.0 * self.choice]
    }

    /// Its scores by kind of pair, as the encoder is surer of some kinds than it should be.
    pub fn features(&self, mentions: &[Properties]) -> [u32; 2] {
        let [a, b] =
            [self.pair.first, self.pair.second].map(|it| mentions[it as usize].is_pronoun());
        [
            feature!("encoder choice", level(self.choice), a, b),
            feature!("encoder pairwise", level(sigmoid(self.logits[1])), a, b),
        ]
    }
}

/// One mention's links that are worth scoring again, and its probability of having none.
fn likely(mut links: Vec<PriorLink>, proposed: &[u32]) -> (Vec<PriorLink>, f32) {
    let mut choices = Vec::from_iter(links.iter().map(|it| it.logits[0]).chain([0.0]));
    softmax(&mut choices);
    links.iter_mut().zip(&choices).for_each(|(link, &choice)| link.choice = choice);
    let no_link = choices[links.len()];
    links.retain(|it| it.choice >= MIN_CHOICE || sigmoid(it.logits[1]) >= MIN_PAIRWISE);

    let mut choices = Vec::from_iter(links.iter().map(|it| it.choice));
    choices.sort_unstable_by(|a, b| b.total_cmp(a));
    let to_beat = choices.get(PROPOSALS).copied().unwrap_or(0.0);
    links.retain(|it| it.choice > to_beat || proposed.binary_search(&it.pair.first).is_ok());
    (links, no_link)
}

/// A probability's log-odds, in whole steps.
fn level(probability: f32) -> u32 {
    ((probability / (1.0 - probability)).ln().clamp(-6.0, 6.0) + 6.5) as u32
}
