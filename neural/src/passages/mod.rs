//! Clusters a document of any length, a passage at a time, with a memory of its entities.
//!
//! Each passage is one episode. Its items are its own mentions and the earlier ones that they may
//! refer to, and the episode starts with the earlier ones in the clusters that they already have. An
//! entity also brings one mention for each fact that is known of it, such as its gender, so the
//! cannot-link pairs hold across the whole document.

pub(crate) mod version_1;

use std::collections::BTreeSet;
use std::ops::Range;

use corefgym_env::{Action, Clustering, CorefEnv, Instance, Pair, Rules};
use hashbrown::HashMap;

use crate::cast::Cast;
use crate::constraints::{Constraints, Profile};
use crate::partition::Partition;
use crate::scored::{Link, ScoredDocument};
use crate::{Error, KnownNames, columns};

/// A document of up to this many mentions is one passage.
const LONGEST_WHOLE: usize = 1200;

/// The most mentions in a passage of a longer one. Cannot-link pairs are quadratic in this.
const PASSAGE: usize = 400;

/// The merge of two clusters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    /// The two clusters, each by the index of its first mention.
    pub clusters: [usize; 2],
    /// How much more than stopping the agent thought it was worth. Two names of one character are
    /// merged before the agent acts, and have 0.
    pub value: f32,
}

impl Merge {
    /// The clustering that some merges make of `mentions` mentions.
    pub fn clustering(merges: &[Self], mentions: usize) -> Clustering {
        let mut entities = Partition::new(mentions);
        for Self { clusters: [a, b], .. } in merges {
            entities.join(*a as u32, *b as u32);
        }
        Clustering::from_labels((0..mentions as u32).map(|mention| entities.find(mention)))
    }
}

/// The entities so far.
struct Memory<'a> {
    constraints: Option<Constraints<'a>>,
    entities: Partition,
    /// By entity: a mention for each distinct profile in it. An entity of one mention has no entry.
    witnesses: HashMap<u32, Vec<u32>>,
    merges: Vec<Merge>,
}

impl Memory<'_> {
    fn merge(&mut self, a: u32, b: u32, value: f32) {
        let Some(roots) = self.entities.join(a, b) else { return };
        self.merges.push(Merge { clusters: roots.map(|root| root as usize), value });
        let Some(Constraints { profiles, .. }) = &self.constraints else { return };
        let mut both =
            roots.map(|root| self.witnesses.remove(&root).unwrap_or(vec![root])).concat();
        both.retain(|&it| profiles[it as usize] != Profile::default());
        both.sort_by_key(|&it| profiles[it as usize]);
        both.dedup_by_key(|it| profiles[*it as usize]);
        self.witnesses.insert(roots[0], both);
    }
}

impl ScoredDocument {
    /// The instance of all its mentions, with the cannot-link pairs that [`cluster`](Self::cluster)
    /// obeys. A long document's would be quadratic, so it has those of each passage's own episode.
    pub fn instance(&self, gold: Option<Clustering>) -> Result<Instance, Error> {
        let mut apart = Vec::new();
        if let (_, Some(constraints)) = self.constraints(&KnownNames::default()) {
            for passage in self.passages() {
                let items = self.with_antecedents(passage.clone());
                let links = self.links_among(&items, items.len() - passage.len());
                let pairs = constraints.pairs(&items, &items, &links).into_iter();
                apart.extend(
                    pairs.map(|it| Pair::new(items[it.first as usize], items[it.second as usize])),
                );
            }
        }
        let items = Vec::from_iter(0..self.mentions().len() as u32);
        let instance = columns::instance(self, &items, self.links_among(&items, 0), gold)?;
        let instance = self.analysis.describe_items(instance.with_cannot_link(apart)?)?;
        let names = (0..self.vectors.ncols()).map(|dimension| format!("encoder[{dimension}]"));
        Ok(instance.with_item_features(names, self.vectors.view())?)
    }

    /// Clusters the mentions, and returns the merges in order. Time and memory are linear.
    ///
    /// `play` finishes one passage's episode, and returns its merges. In a long document, or given
    /// some `known` names, the names of each character are merged first and kept from the others'.
    pub fn cluster<E: From<Error>>(
        &self,
        rules: &Rules,
        known: &KnownNames,
        mut play: impl FnMut(CorefEnv) -> Result<Vec<Merge>, E>,
    ) -> Result<Vec<Merge>, E> {
        let (cast, constraints) = self.constraints(known);
        let entities = Partition::new(self.mentions().len());
        let mut memory =
            Memory { constraints, entities, witnesses: HashMap::new(), merges: Vec::new() };
        let mut introductions = HashMap::new();
        for passage in self.passages() {
            for mention in passage.clone() {
                if let Some(character) = cast.as_ref().and_then(|cast| cast.character_of(mention)) {
                    memory.merge(
                        *introductions.entry(character.id).or_insert(mention),
                        mention,
                        0.0,
                    );
                }
            }
            let (items, env) = self.episode(rules, &memory, passage)?;
            for Merge { clusters: [a, b], value } in play(env)? {
                memory.merge(items[a], items[b], value);
            }
        }
        Ok(memory.merges)
    }

    fn passages(&self) -> impl Iterator<Item = Range<u32>> {
        let count = self.mentions().len();
        let passages = if count > LONGEST_WHOLE { count.div_ceil(PASSAGE) } else { 1 };
        let start = move |passage: usize| (passage * count / passages) as u32;
        (0..passages).map(move |passage| start(passage)..start(passage + 1))
    }

    /// Given mentions in a short document are left to the agent alone, as benchmarks expect.
    fn constraints(&self, known: &KnownNames) -> (Option<Cast>, Option<Constraints<'_>>) {
        let has_cast = self.mentions().len() > LONGEST_WHOLE || !known.is_empty();
        let cast = has_cast.then(|| Cast::new(self, known));
        let constraints =
            (self.is_detected || has_cast).then(|| Constraints::new(self, cast.as_ref()));
        (cast, constraints)
    }

    /// A passage's mentions and their candidate antecedents, in order.
    fn with_antecedents(&self, passage: Range<u32>) -> Vec<u32> {
        let antecedents = passage.clone().flat_map(|it| self.links_of(it)).map(|link| link.earlier);
        let earlier = BTreeSet::from_iter(antecedents.filter(|&it| it < passage.start));
        earlier.into_iter().chain(passage).collect()
    }

    /// The mentions that a passage's episode is about, and its first state.
    fn episode(
        &self,
        rules: &Rules,
        memory: &Memory<'_>,
        passage: Range<u32>,
    ) -> Result<(Vec<u32>, CorefEnv), Error> {
        let mut items = self.with_antecedents(passage.clone());
        let witnesses =
            items.iter().filter_map(|&it| memory.witnesses.get(&memory.entities.find(it)));
        items.extend(Vec::from_iter(witnesses.flatten().copied()));
        items.sort_unstable();
        items.dedup();

        let entities = Vec::from_iter(items.iter().map(|&it| memory.entities.find(it)));
        let (mut firsts, mut given) = (HashMap::new(), Vec::new());
        for (item, entity) in (0..).zip(&entities) {
            let first = *firsts.entry(entity).or_insert(item);
            given.extend((first != item).then(|| Pair::new(first, item)));
        }
        let mut links = self.links_among(&items, items.len() - passage.len());
        links.extend(given.iter().map(|&pair| (pair, Link::default())));
        let apart = memory.constraints.as_ref().map(|it| it.pairs(&items, &entities, &links));

        let instance = columns::instance(self, &items, links, None)?;
        let mut env =
            CorefEnv::new(rules.clone(), &instance.with_cannot_link(apart.unwrap_or_default())?);
        for Pair { first, second } in given {
            if !env.is_over() {
                env.step(Action::Merge(first, second))?;
            }
        }
        Ok((items, env))
    }
}
