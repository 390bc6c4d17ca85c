//! A new cluster's row with each item.
//!
//! Most clusters are *small*, and their rows are tallied afresh from their members' rows in the
//! instance. A larger one keeps its totals with each item, for its next merge to start from.

use std::sync::Arc;

use corefgym_common::dispatch;
use fearless_simd::Simd;
use smallvec::SmallVec;

use super::{Merged, Union};
use crate::Partition;
use crate::instance::Observable;
use crate::vector_kernels::memory::{Buffer, Spare, prefetch};
use crate::vector_kernels::rows::layout::{Kind, PIECE, Shape};
use crate::vector_kernels::rows::planes::{self, LANES, Planes};
use crate::vector_kernels::rows::tally::{Lanes, Tally, stored_len};

/// The most items in a small cluster.
const SMALL: u32 = 7;

/// How many bytes ahead of their use the instance's rows are asked for. They are seldom in cache,
/// and asking for them all at once would only wait on memory.
const AHEAD: usize = 2048;

/// The bits that a cluster's tallies count in. Each choice is a kernel of its own.
const fn bits(size: u32) -> usize {
    match size {
        ..4 => 2,
        4..8 => 3,
        8..32 => 5,
        32..256 => 8,
        _ => 16,
    }
}

/// The vectors that a large cluster stores for each block of items.
fn block_len(shape: Shape, size: u32) -> usize {
    let mut len = 0;
    shape.for_each_piece(|_, kind| len += stored_len(kind, bits(size)));
    len
}

/// The most bytes of totals for each pair of items, which is when all clusters are barely large.
pub(super) fn most_bytes(shape: Shape) -> usize {
    (size_of::<u32>() * block_len(shape, SMALL + 1)).div_ceil(SMALL as usize + 1)
}

/// Asks for the first of the rows that the merge of a cluster will read.
#[inline]
pub(crate) fn prefetch_rows(instance: &Observable, partition: &Partition, id: u32) {
    if partition.size(id) <= SMALL {
        for rows in partition.members(id).map(|item| instance.rows_of(item)) {
            prefetch(&rows[rows.len().saturating_sub(1)..]);
            prefetch(&rows[..AHEAD.min(rows.len())]);
        }
    }
}

impl Union<'_> {
    /// Writes the new cluster's row with each item to `run`. If it is large, this returns its
    /// totals: the stored tally of each piece of each block.
    #[inline]
    pub(super) fn with_items(
        self,
        run: &mut [u8],
        spare: &mut Spare<Buffer>,
    ) -> Option<Arc<Buffer>> {
        let (mut stored, mut members) = (SmallVec::<_, 2>::new(), SmallVec::<_, 16>::new());
        for (&id, part) in self.ids.iter().zip(self.parts) {
            if let Some(Merged { totals: Some(totals), size, .. }) = part {
                stored.push((bytemuck::cast_slice(totals), bits(*size)));
                continue;
            }
            for item in self.partition.members(id) {
                members.push(self.instance.rows_of(item));
            }
        }
        let (shape, size) = (self.instance.schema.pair.shape, self.size);
        let blocks = self.instance.pitch() / LANES;
        let mut totals = (size > SMALL).then(|| spare.take());
        let new = totals.as_mut().map_or(&mut [][..], |totals| {
            let len = blocks * block_len(shape, size) * size_of::<Lanes>();
            bytemuck::cast_slice_mut(Arc::make_mut(totals).at_least(len))
        });

        let pass = Pass { size, blocks, members: &members, stored: &mut stored, new };
        match bits(size) {
            2 => dispatch!(self.isa, simd => pass.run::<_, 2>(simd, shape, run)),
            3 => dispatch!(self.isa, simd => pass.run::<_, 3>(simd, shape, run)),
            5 => dispatch!(self.isa, simd => pass.run::<_, 5>(simd, shape, run)),
            8 => dispatch!(self.isa, simd => pass.run::<_, 8>(simd, shape, run)),
            _ => dispatch!(self.isa, simd => pass.run::<_, 16>(simd, shape, run)),
        }
        totals
    }
}

/// A pass over the blocks of items.
struct Pass<'a, 'b> {
    size: u32,
    blocks: usize,
    /// The rows of the members of the small parts.
    members: &'a [&'b [u8]],
    /// What is left to read of the large parts' totals, and their bits.
    stored: &'a mut [(&'b [Lanes], usize)],
    /// What is left to write of the new totals.
    new: &'a mut [Lanes],
}

impl Pass<'_, '_> {
    #[inline(always)]
    fn run<S: Simd, const BITS: usize>(mut self, simd: S, shape: Shape, run: &mut [u8]) {
        shape.with_constants(
            simd,
            #[inline(always)]
            |shape| {
                let (pieces, bytes) = (shape.pieces(), LANES * shape.stride());
                for start in (0..self.blocks).map(|block| block * bytes) {
                    shape.for_each_piece(
                        #[inline(always)]
                        |at, kind| {
                            let tally = self.tally::<S, BITS>(
                                simd,
                                kind,
                                #[inline(always)]
                                |rows| {
                                    let ahead = start + AHEAD + at * LANES * PIECE;
                                    rows.get(ahead..ahead + LANES * PIECE)
                                        .into_iter()
                                        .for_each(prefetch);
                                    planes::read(simd, &rows[start..], pieces, at)
                                },
                            );
                            planes::write(
                                tally.read_off(kind, self.size),
                                &mut run[start..],
                                pieces,
                                at,
                            );
                        },
                    );
                }
            },
        );
    }

    /// The tally of the next piece, which `read` takes from a member's rows.
    #[inline(always)]
    fn tally<S: Simd, const BITS: usize>(
        &mut self,
        simd: S,
        kind: Kind,
        read: impl Fn(&[u8]) -> Planes<S>,
    ) -> Tally<S, BITS> {
        let mut tally = Tally::new(simd);
        if BITS <= bits(SMALL) {
            // The first two are apart so that they start from constant zeros.
            tally.add(kind, read(self.members[0]));
            tally.add(kind, read(self.members[1]));
            for rows in &self.members[2..] {
                tally.add(kind, read(rows));
            }
            return tally;
        }
        for (totals, bits) in &mut *self.stored {
            // Most often the bits stay the same, and here they are then a constant.
            match *bits == BITS {
                true => tally.add_stored(kind, totals, BITS),
                false => tally.add_stored(kind, totals, *bits),
            }
        }
        for rows in self.members {
            tally.add(kind, read(rows));
        }
        tally.store(kind, &mut self.new);
        tally
    }
}
