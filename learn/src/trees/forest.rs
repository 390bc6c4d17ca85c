//! Fitted trees, evaluated on 32 rows at a time without a branch.
//!
//! A tree is the list of its splits in the order that they were made. Every row starts in the first
//! leaf, and each split moves those rows of one leaf that pass a test to a new leaf. A leaf goes by
//! its value in 16-bit fixed point, so that the last split leaves nothing to look up.

use corefgym_common::dispatch;
use corefgym_common::simd::instruction_set;
use fearless_simd::prelude::*;
use fearless_simd::u16x32;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::regressor::{Input, Predictor};

/// Rows evaluated at once.
pub(super) const LANES: usize = 32;

/// One field of [`LANES`] rows, [encoded](encode).
pub(super) type Column = [u16; LANES];

/// A code becomes a single bit, so that one kind of [`Test`] serves sets and thresholds alike.
#[inline(always)]
pub(super) fn encode(input: Input, value: u16) -> u16 {
    if input == Input::Numeric { value } else { 1 << (value % 16) }
}

/// Whether an encoded field, masked, exceeds a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Test {
    pub field: u32,
    pub mask: u16,
    pub threshold: u16,
}

impl Test {
    #[inline(always)]
    pub fn passes(self, encoded: u16) -> bool {
        encoded & self.mask > self.threshold
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Split {
    test: Test,
    from: i16,
    to: i16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Tree {
    /// The value of one step of the leaves' fixed point.
    scale: f32,
    first: i16,
    splits: Vec<Split>,
}

/// The fixed point of the largest leaf. It leaves room to tell 1,024 equal leaves apart.
const FULL_SCALE: f32 = 30_000.0;

impl Tree {
    /// The tree whose split `k` takes rows from the given leaf to leaf `k + 1`.
    pub fn new(splits: &[(usize, Test)], leaves: &[f32]) -> Self {
        let largest = leaves.iter().fold(0f32, |most, leaf| most.max(leaf.abs()));
        let scale = (largest / FULL_SCALE).max(f32::MIN_POSITIVE);
        let mut names = Vec::new();
        for leaf in leaves {
            let nearest = (leaf / scale).round() as i16;
            names.push((nearest..i16::MAX).find(|name| !names.contains(name)).unwrap_or(nearest));
        }
        let split = |(&(leaf, test), &to)| Split { test, from: names[leaf], to };
        Self { scale, first: names[0], splits: splits.iter().zip(&names[1..]).map(split).collect() }
    }

    /// Subtracts its value from each row's residual. `blocks` has a block's columns end to end.
    pub fn subtract(&self, blocks: &[Column], residuals: &mut [f32]) {
        let (isa, fields) = (instruction_set(), blocks.len() / residuals.len().div_ceil(LANES));
        let pairs = residuals.par_chunks_mut(LANES).zip(blocks.par_chunks(fields));
        pairs.with_min_len(256).for_each(|(residuals, block)| {
            let mut values = [0.0; LANES];
            dispatch!(isa, simd => add(simd, std::array::from_ref(self), block, &mut values));
            residuals.iter_mut().zip(values).for_each(|(residual, value)| *residual -= value);
        });
    }
}

/// Adds the trees' values. Each split waits for the one before, so `N` trees go side by side.
#[inline(always)]
fn add<S: Simd, const N: usize>(
    simd: S,
    trees: &[Tree; N],
    block: &[Column],
    values: &mut [f32; LANES],
) {
    let mut leaves = [u16x32::splat(simd, 0); N];
    let mut longest = 0;
    for (leaf, tree) in leaves.iter_mut().zip(trees) {
        *leaf = u16x32::splat(simd, tree.first as u16);
        longest = longest.max(tree.splits.len());
    }
    for index in 0..longest {
        for (leaf, tree) in leaves.iter_mut().zip(trees) {
            if let Some(&Split { test, from, to }) = tree.splits.get(index) {
                let column = u16x32::load_array_ref(simd, &block[test.field as usize]);
                let moves =
                    (column & test.mask).simd_gt(test.threshold) & leaf.simd_eq(from as u16);
                *leaf = moves.select(u16x32::splat(simd, to as u16), *leaf);
            }
        }
    }
    for (leaf, tree) in leaves.iter().zip(trees) {
        for (value, &name) in values.iter_mut().zip(leaf.as_array()) {
            *value += f32::from(name as i16) * tree.scale;
        }
    }
}

/// A sum of regression trees. Loading one checks it, so that a damaged file cannot cause a panic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Forest {
    parts: Parts,
    /// The fields that some split tests.
    used: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    inputs: Vec<Input>,
    base: f32,
    trees: Vec<Tree>,
}

impl Forest {
    pub(super) fn new(inputs: &[Input], base: f32, trees: Vec<Tree>) -> Self {
        let splits = trees.iter().flat_map(|tree| &tree.splits);
        let mut used: Vec<_> = splits.map(|split| split.test.field as usize).collect();
        used.sort_unstable();
        used.dedup();
        Self { parts: Parts { inputs: inputs.to_vec(), base, trees }, used }
    }
}

impl Predictor for Forest {
    fn inputs(&self) -> &[Input] {
        &self.parts.inputs
    }

    fn predict<R>(&self, rows: &[R], field: impl Fn(&R, usize) -> u16, values: &mut Vec<f32>) {
        let Parts { inputs, base, trees } = &self.parts;
        let mut block = vec![[0; LANES]; inputs.len()];
        let (isa, (groups, rest)) = (instruction_set(), trees.as_chunks::<4>());
        for rows in rows.chunks(LANES) {
            for (lane, row) in rows.iter().enumerate() {
                for &index in &self.used {
                    block[index][lane % LANES] = field(row, index);
                }
            }
            let mut sums = [*base; LANES];
            dispatch!(isa, simd => {
                for &index in &self.used {
                    if inputs[index] != Input::Numeric {
                        block[index].iter_mut().for_each(|code| *code = encode(inputs[index], *code));
                    }
                }
                for group in groups {
                    add(simd, group, &block, &mut sums);
                }
                for tree in rest {
                    add(simd, std::array::from_ref(tree), &block, &mut sums);
                }
            });
            values.extend(&sums[..rows.len()]);
        }
    }
}

impl TryFrom<Parts> for Forest {
    type Error = &'static str;

    fn try_from(Parts { inputs, base, trees }: Parts) -> Result<Self, Self::Error> {
        let bound = trees.iter().fold(base.abs(), |sum, tree| sum + tree.scale.abs() * 65_536.0);
        let forest = Self::new(&inputs, base, trees);
        if forest.used.last().is_some_and(|&field| field >= inputs.len()) {
            return Err("a tree tests a field that does not exist");
        }
        if bound.is_finite() { Ok(forest) } else { Err("the trees' values are not finite") }
    }
}

impl From<Forest> for Parts {
    fn from(forest: Forest) -> Self {
        forest.parts
    }
}
