//! Packed rows to dense ones, sixteen columns at a time.
//!
//! Each lane picks the two bytes that hold its field, and masks it where it lies. A one-hot lane
//! compares those bits with its code and a numeric lane scales them, so nothing shifts or scatters.

use std::ops::Range;

use corefgym_common::dispatch;
use corefgym_common::simd::{InstructionSet, instruction_set};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u8x16, u8x64, u32x16};

use crate::Field;
use crate::observation::row::FIXED_STEP;
use crate::vector_kernels::rows::layout::{PIECE, Piece};
use crate::vector_kernels::rows::planes::LANES;

/// Rows that take one block before the next, so that its constants stay in registers.
const TILE: usize = 8;

/// Writes the dense form of one schema's rows.
#[derive(Clone, Debug)]
pub(crate) struct Expander {
    isa: InstructionSet,
    width: usize,
    /// Pieces in a packed row.
    pieces: usize,
    blocks: Vec<Block>,
    sources: Vec<Source>,
}

/// Sixteen dense columns. The last block of a row overlaps the one before.
#[derive(Clone, Debug)]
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

/// The bits that each lane of a block takes from one piece of a packed row.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Source {
    bytes: [[u8; 4]; LANES],
    masks: [u32; LANES],
    piece: usize,
}

impl Expander {
    /// For rows of `stride` bytes, whose parts start at `offsets`.
    pub fn new(fields: &[Field], (offsets, stride): ([usize; 3], usize)) -> Self {
        let columns: Vec<_> = (fields.iter())
            .flat_map(|field| (0..field.values.len().max(1) as u32).map(move |code| (field, code)))
            .collect();
        let (mut blocks, mut sources, width) = (Vec::new(), Vec::<Source>::new(), columns.len());
        for start in (0..width).step_by(LANES).map(|at| at.min(width.saturating_sub(LANES))) {
            let first = sources.len();
            let (mut flips, mut codes, mut scales) = ([0; LANES], [u32::MAX; LANES], [0.0; LANES]);
            for (lane, &(field, code)) in columns[start..].iter().take(LANES).enumerate() {
                let bit = 8 * offsets[field.part] + field.place.bit;
                let (piece, byte, shift) =
                    (bit / 8 / PIECE, (bit / 16 * 2 % PIECE) as u8, bit % 16);
                let known = (first..sources.len()).find(|&at| sources[at].piece == piece);
                let at = known.unwrap_or_else(|| {
                    sources.push(Source { bytes: Default::default(), masks: [0; LANES], piece });
                    sources.len() - 1
                });
                sources[at].bytes[lane] = [byte, byte + 1, 0, 0];
                sources[at].masks[lane] = u32::from(field.place.mask) << shift;
                flips[lane] = field.place.flip.into();
                match field.values.is_empty() {
                    true => scales[lane] = FIXED_STEP,
                    false => codes[lane] = code << shift,
                }
            }
            blocks.push(Block { start, sources: first..sources.len(), flips, codes, scales });
        }
        Self { isa: instruction_set(), width, pieces: stride / PIECE, blocks, sources }
    }

    /// Writes the dense form of some [packed](crate::Row::write_packed) rows.
    #[inline]
    pub fn write(&self, packed: &[u8], out: &mut [f32]) {
        if !out.is_empty() {
            dispatch!(self.isa, simd => self.expand(simd, packed.as_chunks().0, out));
        }
    }

    #[inline(always)]
    fn expand<S: Simd>(&self, simd: S, packed: &[Piece], out: &mut [f32]) {
        let (blocks, sources) = (self.blocks.as_slice(), self.sources.as_slice());
        let width = self.width;
        if self.pieces == 1 && width >= LANES {
            for (rows, out) in packed.chunks(TILE).zip(out.chunks_mut(TILE * width)) {
                for (block, source) in blocks.iter().zip(sources) {
                    let (block, source) = (block.clone(), source.clone());
                    for (index, row) in rows.iter().enumerate() {
                        let values = block.values(source.pick(simd, row));
                        values.store_slice(&mut out[index * width + block.start..][..LANES]);
                    }
                }
            }
            return;
        }
        for (row, out) in packed.chunks_exact(self.pieces).zip(out.chunks_exact_mut(width)) {
            for block in blocks {
                block.store(self.values(simd, block, row), out);
            }
        }
    }

    /// Writes the greatest value of each dense column over some packed rows, or 0 if there are none.
    #[inline]
    pub fn write_greatest(&self, packed: &[u8], out: &mut [f32]) {
        dispatch!(self.isa, simd => self.greatest(simd, packed.as_chunks().0, out));
    }

    #[inline(always)]
    fn greatest<S: Simd>(&self, simd: S, packed: &[Piece], out: &mut [f32]) {
        for block in &self.blocks {
            let (mut greatest, mut rest) = (f32x16::splat(simd, 0.0), packed);
            while let Some((row, later)) = rest.split_at_checked(self.pieces) {
                (greatest, rest) = (greatest.max(self.values(simd, block, row)), later);
            }
            block.store(greatest, out);
        }
    }

    #[inline(always)]
    fn values<S: Simd>(&self, simd: S, block: &Block, row: &[Piece]) -> f32x16<S> {
        let mut bits = u32x16::splat(simd, 0);
        for source in &self.sources[block.sources.clone()] {
            bits |= source.pick(simd, &row[source.piece]);
        }
        block.values(bits)
    }
}

impl Source {
    #[inline(always)]
    fn pick<S: Simd>(&self, simd: S, piece: &Piece) -> u32x16<S> {
        let piece = u8x64::block_splat(u8x16::load_array_ref(simd, piece));
        let bytes =
            piece.swizzle_dyn_within_blocks(u8x64::from_slice(simd, self.bytes.as_flattened()));
        bytes.bitcast::<u32x16<S>>() & u32x16::load_array_ref(simd, &self.masks)
    }
}

impl Block {
    /// Stores its columns of a dense row, which may be shorter than a block.
    #[inline(always)]
    fn store<S: Simd>(&self, values: f32x16<S>, row: &mut [f32]) {
        match row.get_mut(self.start..self.start + LANES) {
            Some(out) => values.store_slice(out),
            None => row.copy_from_slice(&values.as_slice()[..row.len()]),
        }
    }

    #[inline(always)]
    fn values<S: Simd>(&self, bits: u32x16<S>) -> f32x16<S> {
        let simd = bits.simd;
        let bits = bits ^ u32x16::load_array_ref(simd, &self.flips);
        let numbers: f32x16<S> = bits.bitcast::<i32x16<S>>().to_float();
        let is_hot = bits.simd_eq(u32x16::load_array_ref(simd, &self.codes));
        is_hot
            .select(f32x16::splat(simd, 1.0), numbers * f32x16::load_array_ref(simd, &self.scales))
    }
}
