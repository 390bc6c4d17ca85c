//! Many packed rows to dense ones, sixteen columns at a time.
//!
//! Each lane masks its field out of the packed word that holds it, where it lies. A one-hot lane
//! compares those bits with its code and a numeric lane scales them, so nothing shifts or scatters.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, u32x16};

use crate::Schema;
use crate::linear::LANES;
use crate::row::PER_LEVEL;

/// Writes what [`Row::write_dense`](crate::Row::write_dense) does, for one schema.
#[derive(Debug)]
pub(crate) struct Expander {
    level: Level,
    width: usize,
    /// Bytes in a packed row.
    pub stride: usize,
    blocks: Vec<Block>,
    sources: Vec<Source>,
}

/// Sixteen dense columns. The last block of a row overlaps the one before.
#[derive(Debug)]
struct Block {
    start: usize,
    sources: Range<usize>,
    flips: [u32; LANES],
    /// No numeric lane's bits equal its code.
    codes: [u32; LANES],
    /// 0 in one-hot lanes.
    scales: [f32; LANES],
}

/// The bits that each lane of a block takes from one packed word.
#[derive(Debug)]
struct Source {
    word: usize,
    masks: [u32; LANES],
}

impl Expander {
    pub fn new(schema: &Schema) -> Self {
        let ((offsets, stride), width) = (schema.part_offsets(), schema.width());
        let columns: Vec<_> = (schema.fields().iter())
            .flat_map(|field| (0..field.values.len().max(1) as u32).map(move |code| (field, code)))
            .collect();
        let (mut blocks, mut sources) = (Vec::new(), Vec::<Source>::new());
        for start in (0..width).step_by(LANES).map(|at| at.min(width.saturating_sub(LANES))) {
            let first = sources.len();
            let (mut flips, mut codes, mut scales) = ([0; LANES], [u32::MAX; LANES], [0.0; LANES]);
            for (lane, &(field, code)) in columns[start..].iter().take(LANES).enumerate() {
                let bit = 8 * offsets[field.part] + field.place.bit;
                let (word, shift) = (bit / 32, bit % 32);
                let known = (first..sources.len()).find(|&at| sources[at].word == word);
                let at = known.unwrap_or_else(|| {
                    sources.push(Source { word, masks: [0; LANES] });
                    sources.len() - 1
                });
                sources[at].masks[lane] = u32::from(field.place.mask) << shift;
                flips[lane] = u32::from(field.place.flip) << shift;
                match field.values.is_empty() {
                    true => scales[lane] = PER_LEVEL / (1u32 << shift) as f32,
                    false => codes[lane] = code << shift,
                }
            }
            blocks.push(Block { start, sources: first..sources.len(), flips, codes, scales });
        }
        Self { level: Level::new(), width, stride, blocks, sources }
    }

    /// Writes the dense form of some [packed](crate::Row::write_packed) rows.
    pub fn write(&self, packed: &[u8], out: &mut [f32]) {
        if !out.is_empty() {
            dispatch!(self.level, simd => self.expand(simd, packed, out));
        }
    }

    #[inline(always)]
    fn expand<S: Simd>(&self, simd: S, packed: &[u8], out: &mut [f32]) {
        for (row, out) in packed.chunks_exact(self.stride).zip(out.chunks_exact_mut(self.width)) {
            let words = row.as_chunks::<4>().0;
            for block in &self.blocks {
                let mut bits = u32x16::from_slice(simd, &block.flips);
                for source in &self.sources[block.sources.clone()] {
                    let word = u32::from_le_bytes(words[source.word]);
                    bits ^= u32x16::from_slice(simd, &source.masks) & word;
                }
                let numbers =
                    bits.to_float::<f32x16<S>>() * f32x16::from_slice(simd, &block.scales);
                let is_hot = bits.simd_eq(u32x16::from_slice(simd, &block.codes));
                let values = is_hot.select(f32x16::splat(simd, 1.0), numbers);
                match out.get_mut(block.start..block.start + LANES) {
                    Some(out) => values.store_slice(out),
                    None => out.copy_from_slice(&values.as_slice()[..self.width]),
                }
            }
        }
    }
}
