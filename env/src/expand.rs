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

/// The bytes of a packed row that are read together. The paper's features fit in one piece.
pub(crate) const PIECE: usize = 16;

/// Writes what [`Row::write_dense`](crate::Row::write_dense) does, for one schema.
#[derive(Debug)]
pub(crate) struct Expander {
    level: Level,
    width: usize,
    /// Bytes in a packed row, padded to whole pieces.
    pub stride: usize,
    blocks: Vec<Block>,
    sources: Vec<Source>,
}

/// Sixteen dense columns. The last block of a row overlaps the one before.
#[derive(Debug)]
#[repr(C, align(64))]
struct Block {
    flips: [u32; LANES],
    /// No numeric lane's bits equal its code.
    codes: [u32; LANES],
    /// 0 in one-hot lanes.
    scales: [f32; LANES],
    start: usize,
    sources: Range<usize>,
}

/// The bits that each lane of a block takes from each word of one piece of a packed row.
#[derive(Debug)]
#[repr(C, align(64))]
struct Source {
    masks: [[u32; LANES]; PIECE / 4],
    piece: usize,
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
                let (piece, word, shift) = (bit / 8 / PIECE, bit / 8 % PIECE / 4, bit % 32);
                let known = (first..sources.len()).find(|&at| sources[at].piece == piece);
                let at = known.unwrap_or_else(|| {
                    sources.push(Source { masks: Default::default(), piece });
                    sources.len() - 1
                });
                sources[at].masks[word][lane] = u32::from(field.place.mask) << shift;
                flips[lane] = u32::from(field.place.flip) << shift;
                match field.values.is_empty() {
                    true => scales[lane] = PER_LEVEL / (1u32 << shift) as f32,
                    false => codes[lane] = code << shift,
                }
            }
            blocks.push(Block { start, sources: first..sources.len(), flips, codes, scales });
        }
        Self { level: Level::new(), width, stride: stride.next_multiple_of(PIECE), blocks, sources }
    }

    /// Writes the dense form of some [packed](crate::Row::write_packed) rows.
    pub fn write(&self, packed: &[u8], out: &mut [f32]) {
        if !out.is_empty() {
            dispatch!(self.level, simd => self.expand(simd, packed, out));
        }
    }

    #[inline(always)]
    fn expand<S: Simd>(&self, simd: S, packed: &[u8], out: &mut [f32]) {
        let (blocks, sources) = (self.blocks.as_slice(), self.sources.as_slice());
        for (row, out) in packed.chunks_exact(self.stride).zip(out.chunks_exact_mut(self.width)) {
            let pieces = row.as_chunks::<PIECE>().0;
            for block in blocks {
                let mut bits = u32x16::from_slice(simd, &block.flips);
                for source in &sources[block.sources.clone()] {
                    for (masks, &word) in
                        source.masks.iter().zip(pieces[source.piece].as_chunks().0)
                    {
                        bits ^= u32x16::from_slice(simd, masks) & u32::from_le_bytes(word);
                    }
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
