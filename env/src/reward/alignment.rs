//! CEAF-e under merges. The best alignment splits over the connected components of the contingency
//! table, so a merge re-solves only those of its two clusters.

use corefgym_metrics::{best_assignment, entity_similarity};
use hashbrown::HashSet;

use crate::coref::dynamics::partition::{Partition, Roots};
use crate::reward::contingency::{IncrementalContingency, Shares, add_share};

/// The similarity of the best alignment of all clusters.
pub(crate) fn total(contingency: &IncrementalContingency, partition: &Partition) -> f64 {
    let roots = (0..partition.items()).filter(|&item| partition.root(item) == item);
    solve(contingency, roots.map(|root| cluster(contingency, partition, root)))
}

/// What a merge adds to [`total`].
pub(crate) fn gain(
    contingency: &IncrementalContingency,
    partition: &Partition,
    roots: Roots,
) -> f64 {
    let mut component = vec![roots.larger, roots.smaller];
    let mut seen_roots: HashSet<u32> = component.iter().copied().collect();
    let mut seen_entities = HashSet::new();
    let mut visited = 0;
    while let Some(&root) = component.get(visited) {
        for (entity, _) in
            contingency.shares(partition, root).filter(|share| seen_entities.insert(share.0))
        {
            let neighbours = contingency.gold.members(entity).map(|item| partition.root(item));
            component.extend(neighbours.filter(|&root| {
                contingency.counts(partition.size(root)) && seen_roots.insert(root)
            }));
        }
        visited += 1;
    }

    let before: Vec<_> =
        component.iter().map(|&root| cluster(contingency, partition, root)).collect();
    let mut merged = before[0].clone();
    merged.0 += before[1].0;
    before[1].1.iter().for_each(|&share| add_share(&mut merged.1, share));
    solve(contingency, std::iter::once(merged).chain(before[2..].iter().cloned()))
        - solve(contingency, before.into_iter())
}

fn cluster(
    contingency: &IncrementalContingency,
    partition: &Partition,
    root: u32,
) -> (u32, Shares) {
    (partition.size(root), contingency.shares(partition, root).collect())
}

fn solve(
    contingency: &IncrementalContingency,
    clusters: impl Iterator<Item = (u32, Shares)>,
) -> f64 {
    // The solver's memory grows with the greatest column, so clusters are the columns.
    let mut edges = Vec::new();
    for (column, (size, shares)) in
        (0..).zip(clusters).filter(|(_, cluster)| contingency.counts(cluster.0))
    {
        for (entity, shared) in shares {
            let entity_size = contingency.gold.sizes[entity as usize];
            if contingency.counts(entity_size) {
                edges.push((entity, column, entity_similarity(shared, entity_size, size)));
            }
        }
    }
    best_assignment(&edges).into_iter().map(|edge| edges[edge].2).sum()
}
