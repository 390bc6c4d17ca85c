//! Random problems, and what their rows must be, worked out from the raw values alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use corefgym_env::{
    Action, Aggregate, Candidates, Clustering, Column, CorefEnv, Domain, Instance, Pair, Rules,
    Schema, Scope,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub type Rng = Xoshiro256PlusPlus;

pub struct Problem {
    pub instance: Instance,
    pairs: Vec<Pair>,
    salt: u64,
}

fn nominal(index: usize, values: usize) -> Column {
    Column::nominal(format!("c{index}"), (0..values).map(|value| value.to_string()))
}

/// Columns of the paper's shape, whose rows are one piece.
pub fn paper_columns() -> Vec<Column> {
    let arities = [[1].as_slice(), &[2; 42], &[3; 7], &[16]].concat();
    let numeric = (0..4).map(|index| Column::numeric(format!("n{index}"), 0.0..=1.0));
    arities
        .into_iter()
        .enumerate()
        .map(|(index, values)| nominal(index, values))
        .chain(numeric)
        .collect()
}

/// More than one piece of each kind.
pub fn columns_of_every_kind() -> Vec<Column> {
    let column = |index: usize| {
        let numeric = Column::numeric(format!("c{index}"), -2.0..=6.0);
        match index {
            0..20 => nominal(index, 3),
            20..23 => nominal(index, index - 18),
            23..41 => numeric,
            41..49 => numeric.aggregated([Aggregate::Max, Aggregate::Min][index % 2]),
            _ => Column::count(format!("c{index}")),
        }
    };
    (0..52).map(column).collect()
}

fn random_columns(rng: &mut Rng) -> Vec<Column> {
    let per_cluster = if rng.random_bool(0.5) { 0.3 } else { 0.0 };
    let count =
        if rng.random_bool(0.3) { rng.random_range(60..200) } else { rng.random_range(0..12) };
    let column = |index| {
        let numeric = Column::numeric(format!("c{index}"), -2.0..=6.0);
        let column = match rng.random_range(0..12) {
            0..=5 => nominal(index, rng.random_range(1..=3)),
            6 => nominal(index, rng.random_range(4..=16)),
            7 => nominal(index, rng.random_range(1..=5)).aggregated(Aggregate::Shares),
            8 => numeric,
            9 => numeric.aggregated(Aggregate::Max),
            10 => numeric.aggregated(Aggregate::Min),
            _ => Column::count(format!("c{index}")),
        };
        if rng.random_bool(per_cluster) { column.per_cluster() } else { column }
    };
    (0..count).map(column).collect()
}

/// A pair's code or number in a column. Few distinct values make ties common.
fn raw(salt: u64, index: usize, column: &Column, pair: Pair) -> u32 {
    let key = (u64::from(pair.first) << 40) ^ (u64::from(pair.second) << 16) ^ index as u64;
    let mixed = (key ^ salt).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let noise = ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as u32;
    match &column.domain {
        Domain::Nominal(values) => noise % values.len() as u32,
        _ => [0, 1, 21_845, 40_000, 65_535][noise as usize % 5],
    }
}

impl Problem {
    /// Any schema, either kind of candidates, and up to `most_items` items.
    pub fn random(seed: u64, most_items: usize) -> (Self, Rng) {
        let mut rng = Rng::seed_from_u64(seed);
        let columns = if rng.random_bool(0.4) { paper_columns() } else { random_columns(&mut rng) };
        let items = rng.random_range(0..=most_items);
        let density = rng.random_bool(0.5).then(|| rng.random_range(0.05..1.0));
        (Self::new(columns, items, density, &mut rng), rng)
    }

    pub fn new(columns: Vec<Column>, items: usize, density: Option<f64>, rng: &mut Rng) -> Self {
        let n = items as u32;
        let all = (0..n).flat_map(|first| (first + 1..n).map(move |second| Pair { first, second }));
        let pairs: Vec<_> =
            all.filter(|_| density.is_none_or(|density| rng.random_bool(density))).collect();
        let (entities, missed) =
            (rng.random_range(1..=2 * n + 1), rng.random_range(0..5usize).saturating_sub(2));
        let gold =
            Clustering::from_labels((0..items + missed).map(|_| rng.random_range(0..entities)));
        let (salt, schema) = (rng.random(), Arc::new(Schema::new(columns.clone()).unwrap()));
        let instance = Instance::builder(schema, items)
            .candidates(density.map_or(Candidates::All, |_| Candidates::Sparse(pairs.clone())))
            .gold(gold)
            .build(|index, pairs, values| {
                for (&pair, value) in pairs.iter().zip(values) {
                    let raw = raw(salt, index, &columns[index], pair) as f32;
                    *value = match columns[index].domain {
                        Domain::Numeric { min, max } => min + (max - min) * raw / 65_535.0,
                        _ => raw,
                    };
                }
            })
            .unwrap();
        Self { instance, pairs, salt }
    }

    pub fn env(&self) -> CorefEnv {
        CorefEnv::new(Rules::default(), &self.instance)
    }

    /// Each legal merge with its fields, in the documented order.
    pub fn rows(&self, clustering: &Clustering) -> Vec<(Action, Vec<u16>)> {
        let id = |item: u32| clustering.ids()[item as usize];
        let mut between = BTreeMap::<Pair, Vec<Pair>>::new();
        for &pair in self.pairs.iter().filter(|pair| id(pair.first) != id(pair.second)) {
            between.entry(Pair::new(id(pair.first), id(pair.second))).or_default().push(pair);
        }
        let mut merges: Vec<_> = between.into_values().collect();
        merges.sort();
        let members = |cluster: u32| -> Vec<Pair> {
            (0..clustering.len() as u32)
                .filter(|&item| id(item) == cluster)
                .map(|item| Pair::new(item, item))
                .collect()
        };
        let row = |pairs: Vec<Pair>| {
            let (first, second) = (id(pairs[0].first), id(pairs[0].second));
            let parts = [
                (Scope::Pair, pairs),
                (Scope::Cluster, members(first)),
                (Scope::Cluster, members(second)),
            ];
            (
                Action::Merge(first, second),
                parts.iter().flat_map(|(scope, pairs)| self.aggregate(*scope, pairs)).collect(),
            )
        };
        merges.into_iter().map(row).collect()
    }

    fn aggregate(&self, scope: Scope, pairs: &[Pair]) -> Vec<u16> {
        let mut fields = Vec::new();
        for (index, column) in
            self.instance.schema().columns().iter().enumerate().filter(|c| c.1.scope == scope)
        {
            let values: Vec<u32> =
                pairs.iter().map(|&pair| raw(self.salt, index, column, pair)).collect();
            let votes =
                |code: usize| values.iter().filter(|&&value| value as usize == code).count();
            let mean = |sum: f64| (sum / values.len() as f64).round_ties_even() as u16;
            match (&column.domain, column.aggregate) {
                (Domain::Count, _) => {
                    let doublings = values.len().ilog2();
                    let quarters = ((4 * values.len()) >> doublings) as u32 - 4;
                    fields.push((4096 * doublings + 1024 * quarters).min(65_535) as u16);
                }
                (Domain::Nominal(codes), Aggregate::Shares) => {
                    fields.extend((0..codes.len()).map(|code| mean(65_535.0 * votes(code) as f64)));
                }
                (Domain::Nominal(codes), _) => fields
                    .push((0..codes.len()).rev().max_by_key(|&code| votes(code)).unwrap() as u16),
                (_, Aggregate::Max) => fields.push(*values.iter().max().unwrap() as u16),
                (_, Aggregate::Min) => fields.push(*values.iter().min().unwrap() as u16),
                _ => fields.push(mean(values.iter().copied().map(f64::from).sum())),
            }
        }
        fields
    }
}

/// The environment's own rows, in the form of [`Problem::rows`].
pub fn observed(env: &CorefEnv) -> Vec<(Action, Vec<u16>)> {
    env.rows().map(|row| (row.action(), row.fields().collect())).collect()
}
