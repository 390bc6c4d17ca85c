//! CEAF (Luo, 2005): the best one-to-one alignment of key entities with response clusters.

use crate::{Cell, Contingency, Tally, best_assignment};

/// CEAF-e's similarity of two clusters: the Dice coefficient of their mentions.
pub fn entity_similarity(shared: u32, key_size: u32, response_size: u32) -> f64 {
    2.0 * f64::from(shared) / (f64::from(key_size) + f64::from(response_size))
}

pub(crate) fn mention_based(table: &Contingency) -> Tally {
    let mentions = |sizes: &[u32]| sizes.iter().copied().map(f64::from).sum();
    let aligned = best_alignment(table, |cell| f64::from(cell.shared));
    Tally::shared(aligned, mentions(table.response_sizes()), mentions(table.key_sizes()))
}

pub(crate) fn entity_based(table: &Contingency) -> Tally {
    let (key, response) = (table.key_sizes(), table.response_sizes());
    let clusters = |sizes: &[u32]| sizes.iter().filter(|&&size| size > 0).count() as f64;
    let aligned = best_alignment(table, |cell| {
        entity_similarity(cell.shared, key[cell.key as usize], response[cell.response as usize])
    });
    Tally::shared(aligned, clusters(response), clusters(key))
}

fn best_alignment(table: &Contingency, similarity: impl Fn(&Cell) -> f64) -> f64 {
    let edges: Vec<_> =
        table.cells().iter().map(|cell| (cell.key, cell.response, similarity(cell))).collect();
    best_assignment(&edges).into_iter().fold(0.0, |sum, edge| sum + edges[edge].2)
}
