//! The metrics against their definitions, and resampling against known answers.

use corefgym_metrics::{
    Clustering, Contingency, Metric, Resampling, ResamplingError, Scores, Tally,
};
use proptest::prelude::*;

/// Each mention's cluster on the two sides, if the side has it.
type Mentions = [[Option<u32>; 2]];

fn scores(mentions: &Mentions) -> Scores {
    let sizes = |side: usize| (0..4).map(|it| members(mentions, side, it).len() as u32).collect();
    let shared = mentions.iter().filter_map(|[key, response]| key.zip(*response));
    Contingency::new(sizes(0), sizes(1), shared).scores()
}

fn members(mentions: &Mentions, side: usize, cluster: u32) -> Vec<usize> {
    (0..mentions.len()).filter(|&mention| mentions[mention][side] == Some(cluster)).collect()
}

fn pairs(items: &[usize]) -> Vec<(usize, usize)> {
    (0..items.len()).flat_map(|b| (0..b).map(move |a| (items[a], items[b]))).collect()
}

/// The numerators and denominators of MUC, B³, LEA and BLANC's halves, over one side's clusters.
fn naive(mentions: &Mentions, side: usize) -> [[f64; 2]; 5] {
    let theirs = |mention: usize| mentions[mention][1 - side];
    let together = |a: usize, b: usize| theirs(a).is_some() && theirs(a) == theirs(b);
    let mut sums = [[0.0; 2]; 5];
    let mut add = |metric: usize, credit: f64, total: f64| {
        sums[metric] = [sums[metric][0] + credit, sums[metric][1] + total]
    };
    for cluster in (0..4).map(|it| members(mentions, side, it)).filter(|it| !it.is_empty()) {
        let size = cluster.len() as f64;
        let joined = cluster.iter().filter(|&&b| cluster.iter().any(|&a| a < b && together(a, b)));
        add(0, joined.count() as f64, size - 1.0);
        for &a in &cluster {
            add(1, cluster.iter().filter(|&&b| together(a, b)).count() as f64 / size, 1.0);
        }
        let links = pairs(&cluster);
        let right = links.iter().filter(|&&(a, b)| together(a, b)).count() as f64;
        let alone = theirs(cluster[0]).is_some_and(|it| members(mentions, 1 - side, it).len() == 1);
        add(
            2,
            if size == 1.0 { f64::from(alone) } else { size * right / links.len() as f64 },
            size,
        );
        add(3, right, links.len() as f64);
    }
    let own: Vec<usize> = (0..mentions.len()).filter(|&it| mentions[it][side].is_some()).collect();
    for (a, b) in pairs(&own).into_iter().filter(|&(a, b)| mentions[a][side] != mentions[b][side]) {
        add(4, f64::from(theirs(a).is_some() && theirs(b).is_some() && !together(a, b)), 1.0);
    }
    sums
}

proptest! {
    #[test]
    fn counts_follow_the_definitions(mentions in prop::collection::vec(prop::array::uniform2(prop::option::weighted(0.8, 0..4u32)), 0..12)) {
        let it = scores(&mentions);
        let tallies = [it.muc, it.b3, it.lea, it.blanc.links, it.blanc.non_links];
        for (side, ratios) in [tallies.map(|it| it.recall), tallies.map(|it| it.precision)].iter().enumerate() {
            for (ratio, [numerator, denominator]) in ratios.iter().zip(naive(&mentions, side)) {
                prop_assert!((ratio.numerator - numerator).abs() < 1e-9 && ratio.denominator == denominator);
            }
        }
    }
}

fn between(key: &str, response: &str) -> Scores {
    let [key, response] = [key, response].map(|labels| Clustering::from_labels(labels.chars()));
    Contingency::between(&key, &response).scores()
}

#[test]
fn ceaf_aligns_entities_one_to_one() {
    let scores = between("aaaaabbccccc", "aaaaabbbbbbb");
    assert_eq!(scores.ceaf_m, Tally::shared(10.0, 12.0, 12.0));
    assert_eq!(scores.ceaf_e, Tally::shared(1.0 + 10.0 / 12.0, 2.0, 3.0));
}

#[test]
fn blanc_leaves_out_a_kind_of_pair_that_does_not_occur() {
    assert_eq!(between("abc", "abc").blanc.f1(), 1.0);
    let mut blanc = between("abc", "aab").blanc;
    assert_eq!(blanc.f1(), 0.4);
    blanc.key_decides = true;
    assert_eq!(blanc.f1(), 0.8);
}

#[test]
fn scores_serialise_as_fractions_and_display_as_percentages() {
    let scores = between("aaab", "aabb");
    let json = serde_json::to_value(scores).unwrap();
    assert_eq!(json["muc"], serde_json::json!({"precision": 0.5, "recall": 0.5, "f1": 0.5}));
    assert_eq!(json["conll"], scores.conll());
    assert!(scores.to_string().contains("\nMUC           50.00   50.00   50.00\n"));
}

fn muc<T: Copy>(results: Vec<(Metric, T)>) -> T {
    results.iter().find(|it| it.0 == Metric::Muc).unwrap().1
}

#[test]
fn the_interval_of_a_proportion_is_the_binomial_one() {
    let documents = [between("aab", "aab"), between("aab", "abb")].repeat(50);
    let interval = muc(Resampling::default().intervals(&documents).unwrap());
    assert!(
        (interval.low - 0.402).abs() < 0.011 && (interval.high - 0.598).abs() < 0.011,
        "{interval:?}"
    );
    assert_eq!(
        Resampling::default().intervals(&documents[..1]),
        Err(ResamplingError::TooFewDocuments(1))
    );
}

#[test]
fn the_paired_test_agrees_with_the_sign_test() {
    let (right, wrong) = ([between("aab", "aab"); 5], [between("aab", "abb"); 5]);
    let better = muc(Resampling::default().compare(&right, &wrong).unwrap());
    assert_eq!((better.difference, better.interval.low), (1.0, 1.0));
    assert!((better.p_value - 2.0 / 32.0).abs() < 0.01, "{better:?}");
    assert_eq!(muc(Resampling::default().compare(&right, &right).unwrap()).p_value, 1.0);
}
