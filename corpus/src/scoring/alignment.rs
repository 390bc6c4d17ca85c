//! Which response mention stands for which key mention.

use std::collections::BTreeSet;

use corefgym_metrics::{Tally, best_assignment};
use hashbrown::HashMap;

use super::Matching;
use super::extent::Slot;
use super::side::Scored;

/// Pairs (key, response) mentions one to one: first zeros by their dependencies, then equal
/// mentions, then the rest as `matching` allows.
pub(super) fn align(
    key: &[Scored<'_>],
    response: &[Scored<'_>],
    matching: Matching,
) -> Vec<(usize, usize)> {
    let mut alignment = Alignment {
        key,
        response,
        free_keys: (0..key.len()).collect(),
        free_responses: (0..response.len()).collect(),
        pairs: Vec::new(),
    };
    alignment.pair_within(|mention| Some(mention.zero?.0), zero_similarity);
    alignment.pair_equals(matching);
    match matching {
        Matching::Exact => {}
        Matching::Partial => alignment.pair_parts(),
        Matching::Head => alignment.pair_within(|mention| Some(mention.head), coverage),
    }
    alignment.pairs
}

struct Alignment<'a> {
    key: &'a [Scored<'a>],
    response: &'a [Scored<'a>],
    /// The mentions without a partner, ascending. Ties go to the earlier.
    free_keys: Vec<usize>,
    free_responses: Vec<usize>,
    pairs: Vec<(usize, usize)>,
}

impl Alignment<'_> {
    fn pair_equals(&mut self, matching: Matching) {
        let mut responses = self.free_responses.iter().copied().peekable();
        let mut pairs = Vec::new();
        for &key in &self.free_keys {
            let order = |&it: &usize| {
                self.response[it].identity(matching).cmp(&self.key[key].identity(matching))
            };
            while responses.next_if(|it| order(it).is_lt()).is_some() {}
            pairs.extend(responses.next_if(|it| order(it).is_eq()).map(|response| (key, response)));
        }
        self.accept(pairs);
    }

    /// The best assignment among mentions of the same group.
    fn pair_within<G: Eq + std::hash::Hash>(
        &mut self,
        group: impl Fn(&Scored<'_>) -> Option<G>,
        weight: fn(&Scored<'_>, &Scored<'_>) -> f64,
    ) {
        let mut members: HashMap<G, Vec<usize>> = HashMap::new();
        for &response in &self.free_responses {
            if let Some(group) = group(&self.response[response]) {
                members.entry(group).or_default().push(response);
            }
        }
        let candidates = |key: &Scored<'_>| {
            group(key).and_then(|it| members.get(&it)).map_or(&[][..], Vec::as_slice)
        };
        self.accept(self.best_pairs(candidates, weight));
    }

    fn pair_parts(&mut self) {
        let free = &self.free_responses;
        let candidates = |key: &Scored<'_>| {
            let rest = &free
                [free.partition_point(|&it| self.response[it].extent.first < key.extent.first)..];
            &rest[..rest.partition_point(|&it| self.response[it].extent.first <= key.head)]
        };
        self.accept(self.best_pairs(candidates, |key, response| {
            let mut minimal =
                key.minimal.clone().unwrap_or_default().map(|word| (word, Slot::Word));
            let is_part = response.extent.contains(key.head)
                && minimal.all(|word| response.extent.contains(word))
                && key.extent.shared(&response.extent) == response.extent.size;
            if is_part { coverage(key, response) } else { 0.0 }
        }));
    }

    fn best_pairs<'c>(
        &self,
        candidates: impl Fn(&Scored<'_>) -> &'c [usize],
        weight: fn(&Scored<'_>, &Scored<'_>) -> f64,
    ) -> Vec<(usize, usize)> {
        let mut edges = Vec::new();
        for &key in &self.free_keys {
            for &response in candidates(&self.key[key]) {
                // Whole numbers add up exactly, so that rounding does not break ties.
                let weight = (weight(&self.key[key], &self.response[response]) * TIE_SCALE).round();
                edges.extend((weight > 0.0).then_some((key as u32, response as u32, weight)));
            }
        }
        best_assignment(&edges)
            .into_iter()
            .map(|it| (edges[it].0 as usize, edges[it].1 as usize))
            .collect()
    }

    fn accept(&mut self, pairs: Vec<(usize, usize)>) {
        let mut taken = (vec![false; self.key.len()], vec![false; self.response.len()]);
        for &(key, response) in &pairs {
            (taken.0[key], taken.1[response]) = (true, true);
        }
        self.free_keys.retain(|&key| !taken.0[key]);
        self.free_responses.retain(|&response| !taken.1[response]);
        self.pairs.extend(pairs);
    }
}

/// The least common multiple of 1 to 24, by which most weights are whole numbers.
const TIE_SCALE: f64 = 5_354_228_880.0;

/// The share of the key mention's nodes that the response has.
fn coverage(key: &Scored<'_>, response: &Scored<'_>) -> f64 {
    f64::from(key.extent.shared(&response.extent)) / f64::from(key.extent.size)
}

/// Ten times the F1 of two zeros' dependencies, plus the F1 of their parents alone.
fn zero_similarity(key: &Scored<'_>, response: &Scored<'_>) -> f64 {
    let f1 = |part: fn(&str) -> &str| {
        let [key, response] = [key, response].map(|mention| {
            let deps = mention.zero.map_or("", |zero| zero.1);
            deps.split_terminator('|').map(part).collect::<BTreeSet<_>>()
        });
        let shared = key.intersection(&response).count();
        Tally::shared(shared as f64, response.len() as f64, key.len() as f64).f1()
    };
    10.0 * f1(|dependency| dependency) + f1(|it| it.split_once(':').map_or(it, |it| it.0))
}
