//! Maximum-weight matching in a sparse bipartite graph, by shortest augmenting paths.
//!
//! A search only follows edges, so it never leaves its connected component, and memory is linear
//! in the edges. A dense solver would need the square of the largest component.

mod auction;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The searches give way to an [auction] once they have reached this many columns for each edge.
const PATIENCE: usize = 24;

/// The indices, ascending, of a set of `(row, column, weight)` edges with the greatest total weight
/// in which no row or column appears twice. Edges without a positive weight are never chosen.
pub fn best_assignment(edges: &[(u32, u32, f64)]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..edges.len()).filter(|&edge| edges[edge].2 > 0.0).collect();
    order.sort_by_key(|&edge| edges[edge].0);
    let rows: Vec<&[usize]> = order.chunk_by(|&a, &b| edges[a].0 == edges[b].0).collect();
    let columns = edges.iter().map(|edge| edge.1 as usize + 1).max().unwrap_or(0);
    let mut solver = Solver {
        edges,
        profits: vec![0.0; rows.len()],
        chosen: vec![None; rows.len()],
        columns: vec![Column::default(); columns],
        rows,
        frontier: BinaryHeap::new(),
        reached: Vec::new(),
    };
    let mut reached = 0;
    for row in 0..solver.rows.len() {
        reached += solver.add_row(row);
        if reached > PATIENCE * edges.len().max(10_000) {
            return auction::best_assignment(edges, &solver.rows, columns);
        }
    }
    let mut chosen: Vec<usize> = solver.chosen.into_iter().flatten().collect();
    chosen.sort_unstable();
    chosen
}

#[derive(Clone, Copy, Default)]
struct Column {
    price: f64,
    owner: Option<usize>,
    /// How the current search came here.
    path: Option<Path>,
}

#[derive(Clone, Copy)]
struct Path {
    distance: f64,
    row: usize,
    edge: usize,
}

/// Invariant: profit + price ≥ weight on every edge, with equality on chosen ones, and both are 0
/// where nothing is chosen. By duality the matching of the rows added so far is then the best.
struct Solver<'a> {
    edges: &'a [(u32, u32, f64)],
    rows: Vec<&'a [usize]>,
    profits: Vec<f64>,
    chosen: Vec<Option<usize>>,
    columns: Vec<Column>,
    /// Each column's distance, its turn and its index. Distances are never negative, so their bits
    /// sort as they do. Equal ones are common, and taking them in turn finds a path of few edges.
    frontier: BinaryHeap<Reverse<(u64, u32, u32)>>,
    reached: Vec<usize>,
}

/// Where an augmenting path ends.
#[derive(Clone, Copy)]
enum End {
    FreeColumn(usize),
    DroppedRow(usize),
}

impl Solver<'_> {
    /// Returns how many columns its search reached.
    fn add_row(&mut self, root: usize) -> usize {
        let gain =
            |&edge: &usize| self.edges[edge].2 - self.columns[self.edges[edge].1 as usize].price;
        self.profits[root] = self.rows[root].iter().map(gain).fold(0.0, f64::max);
        let (length, end) = self.shortest_path(root);

        self.profits[root] -= length;
        for &index in &self.reached {
            let column = &mut self.columns[index];
            if let (Some(path), Some(owner)) = (column.path, column.owner) {
                let slack = (length - path.distance).max(0.0);
                column.price += slack;
                self.profits[owner] -= slack;
            }
        }
        self.augment(end);
        self.frontier.clear();
        self.reached.drain(..).map(|column| self.columns[column].path = None).count()
    }

    /// Dijkstra's search over reduced costs.
    fn shortest_path(&mut self, root: usize) -> (f64, End) {
        let mut best = (self.profits[root], End::DroppedRow(root));
        self.relax(root, 0.0, &mut best);
        while let Some(Reverse((bits, _, column))) = self.frontier.pop() {
            let (distance, column) = (f64::from_bits(bits), column as usize);
            if distance >= best.0 {
                break;
            }
            let Column { owner: Some(row), path: Some(path), .. } = self.columns[column] else {
                continue;
            };
            if path.distance == distance {
                if distance + self.profits[row] < best.0 {
                    best = (distance + self.profits[row], End::DroppedRow(row));
                }
                self.relax(row, distance, &mut best);
            }
        }
        best
    }

    fn relax(&mut self, row: usize, so_far: f64, best: &mut (f64, End)) {
        for &edge in self.rows[row] {
            let (index, weight) = (self.edges[edge].1 as usize, self.edges[edge].2);
            let column = &mut self.columns[index];
            let distance = so_far + (self.profits[row] + column.price - weight).max(0.0);
            if distance >= best.0 || column.path.is_some_and(|path| path.distance <= distance) {
                continue;
            }
            if column.path.replace(Path { distance, row, edge }).is_none() {
                self.reached.push(index);
            }
            match column.owner {
                Some(_) => self.frontier.push(Reverse((
                    distance.to_bits(),
                    self.reached.len() as u32,
                    index as u32,
                ))),
                None => *best = (distance, End::FreeColumn(index)),
            }
        }
    }

    /// Each row on the path takes the column that it reached, and frees the one that it had.
    fn augment(&mut self, end: End) {
        let column_of = |edge: usize| self.edges[edge].1 as usize;
        let mut freed = match end {
            End::FreeColumn(column) => Some(column),
            End::DroppedRow(row) => self.chosen[row].take().map(column_of),
        };
        while let Some(column) = freed {
            let Some(path) = self.columns[column].path else { break };
            self.columns[column].owner = Some(path.row);
            freed = self.chosen[path.row].replace(path.edge).map(column_of);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn by_enumeration(edges: &[(u32, u32, f64)]) -> f64 {
        let Some((&(row, column, weight), rest)) = edges.split_first() else { return 0.0 };
        let compatible: Vec<_> =
            rest.iter().copied().filter(|edge| edge.0 != row && edge.1 != column).collect();
        by_enumeration(rest).max(weight + by_enumeration(&compatible))
    }

    proptest! {
        #[test]
        fn finds_the_heaviest_matching(raw in prop::collection::vec((0..7u32, 0..7u32, 0..9u32), 0..24)) {
            let edges: Vec<_> = raw.iter().map(|&(row, column, w)| (row, column, f64::from(w) / 7.0)).collect();
            let of_row = |row| Vec::from_iter((0..edges.len()).filter(|&it| edges[it].0 == row && edges[it].2 > 0.0));
            let rows = Vec::from_iter((0..7).map(of_row));
            let auctioned = auction::best_assignment(&edges, &Vec::from_iter(rows.iter().map(Vec::as_slice)), 7);
            for chosen in [best_assignment(&edges), auctioned] {
                let chosen: Vec<_> = chosen.into_iter().map(|edge| edges[edge]).collect();
                for (index, a) in chosen.iter().enumerate() {
                    prop_assert!(chosen[..index].iter().all(|b| a.0 != b.0 && a.1 != b.1));
                }
                let total: f64 = chosen.iter().map(|edge| edge.2).sum();
                prop_assert!((total - by_enumeration(&edges)).abs() < 1e-9);
            }
        }
    }
}
