//! A document with the outputs of both networks.

use std::sync::Arc;

use corefgym_env::Pair;
use corefgym_features::{Analysis, Properties, SemanticType};
use ndarray::{Array2, Axis};

use crate::classifier::{EntityType, TYPES};
use crate::encoding::Encoding;
use crate::names::NameTable;
use crate::passages::version_1::{BackLink, back_links};
use crate::scorer::LinkScores;
use crate::sparse::Words;

/// A document's mentions, with their predicted types and their likely antecedents.
#[derive(Debug)]
pub struct ScoredDocument {
    pub(crate) analysis: Analysis,
    pub(crate) words: Arc<Words>,
    pub(crate) names: NameTable,
    /// Whether the mentions were detected, as opposed to given.
    pub(crate) is_detected: bool,
    /// Whether a tuned encoder scored the links first.
    pub(crate) has_prior: bool,
    /// By mention: the probability that it is one, that it has no antecedent, and of its best link.
    pub(crate) detected: Vec<f32>,
    pub(crate) no_link: Vec<f32>,
    pub(crate) best: Vec<f32>,
    /// The type classifier's outputs, and whether it was trained on types at all.
    pub(crate) classes: Array2<f32>,
    pub(crate) has_types: bool,
    /// By mention: the encoder's vector, which is empty without one.
    pub(crate) vectors: Array2<f32>,
    pub(crate) back_links: Option<Vec<BackLink>>,
    links: Vec<Link>,
    /// By mention: where its links start, with one more entry for the end.
    starts: Vec<usize>,
}

/// A candidate antecedent that is likely enough to be offered to the agent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    pub earlier: u32,
    /// The probability that the later mention chooses this antecedent.
    pub choice: f32,
    /// The probability that the two corefer.
    pub pairwise: f32,
}

impl ScoredDocument {
    /// Keeps the links that either score gives at least `min_probability`.
    pub(crate) fn new(
        encoding: Encoding,
        classes: Array2<f32>,
        has_types: bool,
        scores: LinkScores,
        min_probability: f32,
    ) -> Self {
        let back_links = back_links(&encoding, &scores);
        let own = encoding.vectors.ncols() - encoding.encoder_dimensions;
        let vectors = encoding.vectors.view().split_at(Axis(1), own).1.to_owned();
        let Encoding {
            analysis, words, names, is_detected, probabilities, antecedents, prior, ..
        } = encoding;
        let (mut links, mut starts, mut best) = (Vec::new(), vec![0], Vec::new());
        for later in 0..antecedents.len() {
            let all = antecedents.range(later).map(|at| Link {
                earlier: antecedents.items[at],
                choice: scores.choice[at],
                pairwise: scores.pairwise[at],
            });
            best.push(all.clone().map(|link| link.choice).fold(0.0, f32::max));
            links.extend(all.filter(|link| link.choice.max(link.pairwise) >= min_probability));
            starts.push(links.len());
        }
        let (detected, no_link) = (probabilities, scores.no_link);
        Self {
            analysis,
            words,
            names,
            is_detected,
            has_prior: prior.is_some(),
            detected,
            no_link,
            best,
            classes,
            has_types,
            vectors,
            back_links,
            links,
            starts,
        }
    }

    /// The likeliest type of the entity that has these mentions, or `None` if the networks were
    /// trained on a corpus without types.
    pub fn entity_type(&self, mentions: &[u32]) -> Option<EntityType> {
        let total =
            |kind: usize| mentions.iter().map(|&it| self.classes[[it as usize, kind]]).sum();
        let totals: [f32; TYPES.len()] = std::array::from_fn(total);
        let best = (0..TYPES.len()).max_by(|&a, &b| totals[a].total_cmp(&totals[b]));
        best.filter(|_| self.has_types).map(|kind| TYPES[kind])
    }

    pub(crate) fn mentions(&self) -> &[Properties] {
        self.analysis.mentions()
    }

    /// A mention's links, nearest first.
    pub(crate) fn links_of(&self, later: u32) -> &[Link] {
        &self.links[self.starts[later as usize]..self.starts[later as usize + 1]]
    }

    /// The links of `items[first..]`, as pairs of places in `items`. That must be sorted, and hold
    /// the antecedents of those links.
    pub(crate) fn links_among(&self, items: &[u32], first: usize) -> Vec<(Pair, Link)> {
        let of_item = |later: usize| {
            self.links_of(items[later]).iter().map(move |&link| {
                let earlier = items.partition_point(|&item| item < link.earlier);
                (Pair::new(earlier as u32, later as u32), link)
            })
        };
        (first..items.len()).flat_map(of_item).collect()
    }

    /// The probability that a mention is of a type. Without trained types, only the lexicon's
    /// people are known.
    pub(crate) fn probability_of(&self, kind: EntityType, mention: u32) -> f32 {
        let is_person = || self.mentions()[mention as usize].semantic_type == SemanticType::Person;
        match self.has_types {
            true => self.classes[[mention as usize, kind as usize]],
            false if kind == EntityType::Person && is_person() => 1.0,
            false => 1.0 / TYPES.len() as f32,
        }
    }
}
