//! Texts as TF-IDF vectors, and the nearest neighbours of each.

use std::collections::HashMap;

use rayon::prelude::*;

/// A text's neighbours are this many nearest, and then ever fewer of those further off. Without
/// those, a large group of near copies would have no neighbour outside itself.
const NEAREST: usize = 16;
/// A search for neighbours reads about this many postings, those of a text's rarest terms.
const POSTINGS_READ: usize = 8000;

/// For each text, the ascending ids of its terms with their weights, of unit length.
pub struct Vectors(Vec<Vec<(u32, f32)>>);

/// Every run of three characters, with a space at each end of the text.
pub fn trigrams(text: &str) -> Vec<[char; 3]> {
    let letters: Vec<char> = format!(" {text} ").chars().collect();
    letters.array_windows().copied().collect()
}

impl Vectors {
    pub fn new<T: std::hash::Hash + Eq>(texts: impl Iterator<Item = Vec<T>>) -> Self {
        let (mut ids, mut vectors) = (HashMap::new(), Vec::<Vec<_>>::new());
        for terms in texts {
            let id = |term| {
                let next = ids.len() as u32;
                *ids.entry(term).or_insert(next)
            };
            let mut terms: Vec<u32> = terms.into_iter().map(id).collect();
            terms.sort_unstable();
            vectors.push(terms.chunk_by(u32::eq).map(|run| (run[0], run.len() as f32)).collect());
        }
        let (mut holders, texts) = (vec![0.0; ids.len()], vectors.len() as f32);
        vectors.iter().flatten().for_each(|&(term, _)| holders[term as usize] += 1.0f32);
        for vector in &mut vectors {
            for (term, weight) in vector.iter_mut() {
                *weight *= 1.0 + ((1.0 + texts) / (1.0 + holders[*term as usize])).ln();
            }
            let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            vector.iter_mut().for_each(|(_, weight)| *weight /= length);
        }
        Self(vectors)
    }

    /// Whether a text has any term.
    pub fn has(&self, text: usize) -> bool {
        !self.0[text].is_empty()
    }

    /// The cosine of two texts, and the share of the one that the other covers better.
    pub fn compare(&self, a: usize, b: usize) -> (f32, f32) {
        let (mut xs, mut ys) = (self.0[a].as_slice(), self.0[b].as_slice());
        let (mut cosine, mut covered) = (0.0, [0.0; 2]);
        while let ([(x_term, x), ..], [(y_term, y), ..]) = (xs, ys) {
            let shared = f32::from(x_term == y_term);
            cosine += shared * x * y;
            covered = [covered[0] + shared * x * x, covered[1] + shared * y * y];
            (xs, ys) = (&xs[usize::from(x_term <= y_term)..], &ys[usize::from(y_term <= x_term)..]);
        }
        (cosine.min(1.0), covered[0].max(covered[1]).min(1.0))
    }

    /// The sorted pairs of each text with its neighbours, in time linear in the texts.
    pub fn neighbours(&self) -> Vec<[u32; 2]> {
        let terms = self.0.iter().flatten().map(|&(term, _)| term as usize + 1).max().unwrap_or(0);
        let mut postings = vec![Vec::new(); terms];
        for (text, vector) in (0..).zip(&self.0) {
            vector.iter().for_each(|&(term, weight)| postings[term as usize].push((text, weight)));
        }
        let search = |sums: &mut Vec<f32>, (text, vector): (usize, &Vec<(u32, f32)>)| {
            let mut lists: Vec<_> =
                vector.iter().map(|it| (&postings[it.0 as usize], it.1)).collect();
            lists.sort_by_key(|(list, _)| list.len());
            let all = lists.iter().flat_map(|&(list, own)| list.iter().map(move |it| (it, own)));
            let mut found = Vec::new();
            for (&(other, weight), own) in all.filter(|it| it.0.0 != text).take(POSTINGS_READ) {
                found.extend((sums[other] == 0.0).then_some(other));
                sums[other] += own * weight;
            }
            let mut found: Vec<_> =
                found.iter().map(|&it| (std::mem::take(&mut sums[it]), it)).collect();
            found.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            let next = |&rank: &usize| Some(if rank < NEAREST { rank + 1 } else { rank * 3 / 2 });
            let others = std::iter::successors(Some(0), next).map_while(|rank| found.get(rank));
            Vec::from_iter(
                others.map(|&(_, other)| [text.min(other) as u32, text.max(other) as u32]),
            )
        };
        let texts = self.0.par_iter().enumerate();
        let mut pairs: Vec<_> =
            texts.map_init(|| vec![0.0; self.0.len()], search).flatten().collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }
}
