//! Samples in the two layouts that growing trees reads.

use rayon::prelude::*;

use super::forest::{Column, LANES, Test, encode};
use crate::regressor::{Input, Samples};

/// The most bins of a field.
pub(super) const BINS: usize = 64;

/// About this many rows decide where a field's bins end.
const PROBES: usize = 1 << 15;

pub(super) struct Binned<'a> {
    pub inputs: &'a [Input],
    /// By field: the greatest value of each bin. A nominal field has a bin for each code.
    pub tops: Vec<Vec<u16>>,
    /// Each sample's bins, row by row, for histograms.
    bins: Vec<u8>,
    /// Each block of samples, column by column, for tests.
    blocks: Vec<Column>,
}

impl<'a> Binned<'a> {
    pub fn new(samples: &'a Samples) -> Self {
        let (inputs, count) = (samples.inputs(), samples.len());
        let tops_of = |(field, input): (usize, &Input)| match *input {
            Input::Nominal(values) => (0..u16::from(values.min(16))).collect(),
            Input::Numeric => {
                let probes = (0..count).step_by(count / PROBES + 1);
                quantiles(probes.map(|row| samples.row(row)[field]).collect())
            }
        };
        let tops: Vec<Vec<u16>> = inputs.par_iter().enumerate().map(tops_of).collect();

        let width = inputs.len().max(1);
        let mut bins = vec![0; count * inputs.len()];
        let mut blocks = vec![[0; LANES]; count.div_ceil(LANES) * inputs.len()];
        let both = bins.par_chunks_mut(LANES * width).zip(blocks.par_chunks_mut(width));
        both.enumerate().for_each(|(block, (bins, columns))| {
            for (field, (column, tops)) in columns.iter_mut().zip(&tops).enumerate() {
                for (lane, bins) in bins.chunks_mut(width).enumerate() {
                    let value = samples.row(block * LANES + lane)[field];
                    column[lane] = encode(inputs[field], value);
                    let bin = tops.partition_point(|&top| top < value);
                    bins[field] = bin.min(tops.len().saturating_sub(1)) as u8;
                }
            }
        });
        Self { inputs, tops, bins, blocks }
    }

    /// The fields with more than one bin.
    pub fn varied_fields(&self) -> Vec<usize> {
        (0..self.inputs.len()).filter(|&field| self.tops[field].len() > 1).collect()
    }

    pub fn blocks(&self) -> &[Column] {
        &self.blocks
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[u8] {
        &self.bins[row as usize * self.inputs.len()..][..self.inputs.len()]
    }

    #[inline]
    pub fn passes(&self, row: u32, test: Test) -> bool {
        let block = row as usize / LANES * self.inputs.len();
        test.passes(self.blocks[block + test.field as usize][row as usize % LANES])
    }
}

/// The tops of up to [`BINS`] bins of about equal counts. A frequent value fills only one.
fn quantiles(mut values: Vec<u16>) -> Vec<u16> {
    values.sort_unstable();
    let runs: Vec<_> = values.chunk_by(|a, b| a == b).collect();
    let (mut tops, mut left, mut filled) = (Vec::new(), values.len(), 0);
    for (index, pair) in runs.windows(2).enumerate() {
        filled += pair[0].len();
        let bins_left = BINS - tops.len();
        let is_full = filled.max(pair[1].len()) * bins_left >= left;
        if bins_left > 1 && (is_full || runs.len() - index <= bins_left) {
            tops.push(pair[0][0].midpoint(pair[1][0]));
            left -= std::mem::take(&mut filled);
        }
    }
    tops.push(u16::MAX);
    tops
}
