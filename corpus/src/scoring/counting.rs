//! From paired mentions to scores, with each reference scorer's treatment of a span that is in
//! several entities.

use std::collections::BTreeMap;

use corefgym_metrics::{Blanc, Contingency, Scores, Tally};

use super::Like;
use super::side::Side;

pub(super) fn count(
    key: Side<'_>,
    mut response: Side<'_>,
    pairs: &[(usize, usize)],
    like: Option<Like>,
) -> Scores {
    if like == Some(Like::Conll2012) {
        pairs.iter().for_each(|&(_, paired)| response.mentions[paired].clusters.truncate(1));
    }
    let table = |key_clusters: Pick, response_clusters: Pick| {
        let shared = pairs.iter().flat_map(|&(a, b)| {
            let theirs = response_clusters(&response.mentions[b].clusters);
            let ours = key_clusters(&key.mentions[a].clusters);
            ours.iter().flat_map(move |&ours| theirs.iter().map(move |&theirs| (ours, theirs)))
        });
        Contingency::new(key.sizes(), response.sizes(), shared)
    };
    let whole = table(all, all);
    let mut scores = whole.scores();
    scores.mentions = Tally::shared(
        pairs.len() as f64,
        response.mentions.len() as f64,
        key.mentions.len() as f64,
    );
    if key.mentions.iter().chain(&response.mentions).any(|mention| mention.clusters.len() > 1) {
        // Both scorers go through one side's clusters, and look each mention up in an index of the
        // other side, which remembers only its last cluster.
        let (by_response, by_key) = (table(last, all), table(all, last));
        let [precision, recall] = [&by_response, &by_key].map(Contingency::scores);
        let join = |precision: Tally, recall: Tally| Tally { recall: recall.recall, ..precision };
        scores.lea = join(precision.lea, recall.lea);
        if like == Some(Like::Conll2012) {
            scores.muc = precision.muc;
            scores.b3 = conll2012_b3(&whole, &by_response, scores.b3);
            scores.blanc = conll2012_blanc(&key, &response, pairs);
        } else {
            scores.muc = join(precision.muc, recall.muc);
            scores.b3 = join(precision.b3, recall.b3);
            scores.blanc = recall.blanc;
        }
    }
    scores.blanc.key_decides = like == Some(Like::Conll2012);
    scores
}

/// Which of a mention's clusters count.
type Pick = fn(&[u32]) -> &[u32];

fn all(clusters: &[u32]) -> &[u32] {
    clusters
}

fn last(clusters: &[u32]) -> &[u32] {
    &clusters[clusters.len() - 1..]
}

/// scorer.pl credits a response mention with its cluster's whole overlap with its last key entity.
fn conll2012_b3(whole: &Contingency, by_response: &Contingency, mut b3: Tally) -> Tally {
    (b3.precision.numerator, b3.recall.numerator) = (0.0, 0.0);
    let mut overlaps = whole.cells().iter();
    for cell in by_response.cells() {
        let overlap = overlaps.find(|it| (it.key, it.response) == (cell.key, cell.response));
        let credit = f64::from(cell.shared) * f64::from(overlap.map_or(0, |it| it.shared));
        b3.precision.numerator +=
            credit / f64::from(whole.response_sizes()[cell.response as usize]);
        b3.recall.numerator += credit / f64::from(whole.key_sizes()[cell.key as usize]);
    }
    b3
}

/// scorer.pl counts sets of mention pairs. A mention of two entities is both linked and not linked
/// to their other mentions, and is not linked to itself.
fn conll2012_blanc(key: &Side<'_>, response: &Side<'_>, pairs: &[(usize, usize)]) -> Blanc {
    let [key_links, key_non_links] = pair_counts(key.mentions.iter().map(|it| [&it.clusters[..]]));
    let [response_links, response_non_links] =
        pair_counts(response.mentions.iter().map(|it| [&it.clusters[..]]));
    let [links, non_links] = pair_counts(
        pairs
            .iter()
            .map(|&(a, b)| [&key.mentions[a].clusters[..], &response.mentions[b].clusters[..]]),
    );
    Blanc {
        links: Tally::shared(links, response_links, key_links),
        non_links: Tally::shared(non_links, response_non_links, key_non_links),
        key_decides: true,
    }
}

/// The pairs of mentions that are linked on every side, and those that are unlinked on every side,
/// given each mention's clusters on each.
fn pair_counts<'a, const SIDES: usize>(
    mentions: impl Iterator<Item = [&'a [u32]; SIDES]>,
) -> [f64; 2] {
    let mut groups: BTreeMap<_, f64> = BTreeMap::new();
    mentions.for_each(|clusters| *groups.entry(clusters).or_default() += 1.0);
    let (shared, plain): (Vec<_>, Vec<_>) =
        groups.into_iter().partition(|(sides, _)| sides.iter().any(|clusters| clusters.len() > 1));
    let [mut links, mut non_links] = plain_pair_counts(&plain);
    for (index, (ours, count)) in shared.iter().enumerate() {
        let others =
            shared[..index].iter().chain(&plain).map(|(theirs, others)| (theirs, count * others));
        for (theirs, pairs) in others.chain([(ours, count * (count - 1.0) / 2.0)]) {
            let sides = || ours.iter().zip(theirs);
            links += pairs * f64::from(sides().all(|(a, b)| a.iter().any(|it| b.contains(it))));
            non_links += pairs * f64::from(sides().all(|(a, b)| a.len() > 1 || a != b));
        }
        non_links += count * f64::from(ours.iter().all(|clusters| clusters.len() > 1));
    }
    [links, non_links]
}

/// The same for groups of mentions that have one cluster on each side, in linear time.
fn plain_pair_counts<const SIDES: usize>(groups: &[([&[u32]; SIDES], f64)]) -> [f64; 2] {
    let cells = groups.iter().flat_map(|(sides, count)| {
        std::iter::repeat_n((sides[0][0], sides[SIDES - 1][0]), *count as usize)
    });
    let width = cells.clone().map(|(a, b)| a.max(b) as usize + 1).max().unwrap_or(0);
    let blanc = Blanc::of(&Contingency::new(vec![0; width], vec![0; width], cells));
    [blanc.links.recall.numerator, blanc.non_links.recall.numerator]
}
