//! A fixed graph on the items: the sparse candidate pairs, or the cannot-link pairs.

use corefgym_common::BadParameter;

use crate::{Error, Pair};

#[derive(Clone)]
pub(crate) struct Graph {
    /// Sorted and distinct. An edge's index is its slot.
    pub edges: Vec<Pair>,
    /// `(neighbour, edge)` for each item in turn, by neighbour.
    incident: Vec<(u32, u32)>,
    starts: Vec<usize>,
}

impl Graph {
    pub fn new(items: usize, mut edges: Vec<Pair>) -> Result<Self, Error> {
        let mut starts = vec![0; items + 1];
        for edge in &mut edges {
            let Pair { first, second } = *edge;
            if first == second || first.max(second) as usize >= items {
                return Err(Error::Candidate { first, second, items });
            }
            *edge = Pair::new(first, second);
        }
        edges.sort_unstable();
        edges.dedup();
        BadParameter::unless(
            edges.len() < 1 << 31,
            "the number of pairs",
            edges.len() as f64,
            "below 2^31",
        )?;

        for edge in &edges {
            starts[edge.first as usize + 1] += 1;
            starts[edge.second as usize + 1] += 1;
        }
        (0..items).for_each(|item| starts[item + 1] += starts[item]);
        let (mut incident, mut next) = (vec![(0, 0); 2 * edges.len()], starts.clone());
        for (index, edge) in (0..).zip(&edges) {
            for (item, neighbour) in [(edge.first, edge.second), (edge.second, edge.first)] {
                incident[next[item as usize]] = (neighbour, index);
                next[item as usize] += 1;
            }
        }
        Ok(Self { edges, incident, starts })
    }

    /// An item's `(neighbour, edge)` pairs, by neighbour.
    #[inline]
    pub fn incident(&self, item: u32) -> &[(u32, u32)] {
        &self.incident[self.starts[item as usize]..self.starts[item as usize + 1]]
    }

    pub fn edge_between(&self, a: u32, b: u32) -> Option<u32> {
        let incident = self.incident(a);
        incident.binary_search_by_key(&b, |edge| edge.0).ok().map(|at| incident[at].1)
    }
}
