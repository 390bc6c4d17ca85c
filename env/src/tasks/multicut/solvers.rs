//! The solutions that agents are measured against: exact for a few items, and annealed for more.

use corefgym_common::{BadParameter, seeded};
use corefgym_metrics::Clustering;
use rand::RngExt;
use rand_distr::Exp1;

use super::MulticutInstance;
use super::matrices::UNIT;
use crate::Error;

/// The most items for which [`MulticutInstance::optimum`] is worked out. It takes O(3ⁿ) time.
pub const MAX_EXACT_ITEMS: usize = 18;

/// Annealing's independent runs, and the moves that each proposes for every item.
const RESTARTS: u64 = 4;
const SWEEPS: u32 = 2000;

/// The clusters among which annealing moves items: twice the most hidden groups.
const CLUSTERS: usize = 20;

impl MulticutInstance {
    /// The best clustering, by dynamic programming over the subsets of the items.
    pub fn optimum(&self) -> Result<Clustering, Error> {
        let items = self.len();
        let (name, allowed) = ("the number of items", "at most 18 for an exact optimum");
        BadParameter::unless(items <= MAX_EXACT_ITEMS, name, items as f64, allowed)?;

        // By subset: its weight as one cluster, its best score, and its first cluster in that.
        let (mut inside, mut best) = (vec![0; 1 << items], vec![0; 1 << items]);
        let mut first_cluster = vec![0; 1 << items];
        for set in 1..1usize << items {
            let (first, rest) = (set.trailing_zeros(), set & (set - 1));
            let others = (first..items as u32).filter(|item| rest >> item & 1 == 1);
            inside[set] =
                inside[rest] + others.map(|item| self.matrices().weight(first, item)).sum::<i32>();
            // Each subset of the rest, in turn, is what the first item's cluster leaves out.
            let (mut most, mut left_out) = ((inside[set], set), rest);
            while left_out != 0 {
                let score = inside[set ^ left_out] + best[left_out];
                if score > most.0 {
                    most = (score, set ^ left_out);
                }
                left_out = (left_out - 1) & rest;
            }
            (best[set], first_cluster[set]) = most;
        }

        let (mut labels, mut set) = (vec![0; items], (1 << items) - 1);
        while set != 0 {
            let cluster = first_cluster[set];
            (0..items)
                .filter(|item| cluster >> item & 1 == 1)
                .for_each(|item| labels[item] = cluster);
            set ^= cluster;
        }
        Ok(Clustering::from_labels(labels))
    }

    /// The [optimum](Self::optimum) where that can be worked out, and otherwise the best of a few
    /// runs of simulated annealing. It is always the same for one instance.
    pub fn best_known(&self) -> Clustering {
        self.optimum().unwrap_or_else(|_| self.annealed().1)
    }

    fn annealed(&self) -> (i64, Clustering) {
        (0..RESTARTS).map(|seed| self.anneal(seed)).max_by_key(|run| run.0).unwrap_or_default()
    }

    /// Moves single items by the Metropolis rule as the temperature falls. It returns the weight
    /// inside the best clusters that it met, in fixed point, and those clusters.
    fn anneal(&self, seed: u64) -> (i64, Clustering) {
        let (items, matrices, mut rng) = (self.len(), self.matrices(), seeded(seed, 0));
        let mut labels = vec![0; items];
        // By cluster and then by item: the weight between them.
        let mut affinity = vec![vec![0; items]; CLUSTERS];
        for (item, total) in (0..).zip(&mut affinity[0]) {
            *total = matrices.row(item).iter().sum();
        }
        let mut score = affinity[0].iter().map(|&it| i64::from(it)).sum::<i64>() / 2;
        let mut best = (score, labels.clone());

        // An item's weight with a cluster varies about as the square root of the items.
        let hottest = (2.0 + 0.5 * (items as f32).sqrt()) / UNIT;
        for sweep in 0..SWEEPS {
            let temperature = hottest * (1.0 - sweep as f32 / SWEEPS as f32);
            for item in 0..items {
                let (from, to) = (labels[item], rng.random_range(0..CLUSTERS));
                let gain = affinity[to][item] - affinity[from][item];
                if from == to || -gain as f32 > temperature * rng.sample::<f32, _>(Exp1) {
                    continue;
                }
                for (cluster, sign) in [(from, -1), (to, 1)] {
                    let totals = affinity[cluster].iter_mut().zip(matrices.row(item as u32));
                    totals.for_each(|(total, weight)| *total += sign * weight);
                }
                (labels[item], score) = (to, score + i64::from(gain));
                if score > best.0 {
                    best = (score, labels.clone());
                }
            }
        }
        (best.0, Clustering::from_labels(best.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn annealing_finds_the_optimum_of_small_instances() {
        for instance in MulticutInstance::generate_many(12, 10, 0).unwrap() {
            let (score, clusters) = instance.annealed();
            let optimum = instance.weight_inside(&instance.optimum().unwrap());
            assert_eq!(
                [score as f64 * f64::from(UNIT), instance.weight_inside(&clusters)],
                [optimum; 2]
            );
        }
    }
}
