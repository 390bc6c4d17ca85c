//! Bertsekas's auction with ε-scaling, for the huge component that two unrelated clusterings make.
//!
//! There each shortest path crosses most of the graph. An auction instead settles the prices roughly,
//! and then again and again more finely. It needs a perfect matching, so the graph is joined to its
//! mirror image: a row or a column that is left out is matched with its own image.

use std::collections::VecDeque;

/// The last ε, over the greatest weight. The total falls short by at most that for each bidder.
const PRECISION: f64 = 1e-13;
const SCALING: f64 = 6.0;
const NOBODY: u32 = u32::MAX;

/// What a bidder may buy, and its worth to that bidder.
#[derive(Clone, Copy)]
struct Offer {
    object: u32,
    weight: f64,
}

/// `rows` has each row's edges, which have positive weights.
pub(super) fn best_assignment(
    edges: &[(u32, u32, f64)],
    rows: &[&[usize]],
    columns: usize,
) -> Vec<usize> {
    // The columns' images bid and then the rows, for the columns and then the rows' images.
    let alone = |own| vec![Offer { object: own as u32, weight: 0.0 }];
    let mut offers = Vec::from_iter((0..columns + rows.len()).map(alone));
    for (row, own) in (columns..).zip(rows) {
        for &(_, column, weight) in own.iter().map(|&edge| &edges[edge]) {
            offers[row].push(Offer { object: column, weight });
            offers[column as usize].push(Offer { object: row as u32, weight });
        }
    }
    let greatest = edges.iter().map(|edge| edge.2).fold(f64::MIN_POSITIVE, f64::max);
    let (mut prices, mut bought) = (vec![0.0; offers.len()], vec![0; offers.len()]);
    let mut epsilon = greatest;
    while epsilon > PRECISION * greatest {
        epsilon /= SCALING;
        let mut owners = vec![NOBODY; offers.len()];
        let mut waiting = VecDeque::from_iter(0..offers.len() as u32);
        while let Some(bidder) = waiting.pop_front() {
            let (choice, margin) = best_offer(&offers[bidder as usize], &prices);
            let object = offers[bidder as usize][choice].object as usize;
            prices[object] += margin.min(greatest) + epsilon;
            bought[bidder as usize] = choice;
            let outbid = std::mem::replace(&mut owners[object], bidder);
            waiting.extend((outbid != NOBODY).then_some(outbid));
        }
    }
    let edge = |(own, choice): (&&[usize], &usize)| Some(own[choice.checked_sub(1)?]);
    let mut chosen = Vec::from_iter(rows.iter().zip(&bought[columns..]).filter_map(edge));
    chosen.sort_unstable();
    chosen
}

/// The offer that is worth most beyond its price, and by how much it beats the next.
fn best_offer(offers: &[Offer], prices: &[f64]) -> (usize, f64) {
    let (mut choice, mut best, mut second) = (0, f64::MIN, f64::MIN);
    for (at, offer) in offers.iter().enumerate() {
        let gain = offer.weight - prices[offer.object as usize];
        choice = if gain > best { at } else { choice };
        (best, second) = (best.max(gain), second.max(best.min(gain)));
    }
    (choice, best - second)
}
