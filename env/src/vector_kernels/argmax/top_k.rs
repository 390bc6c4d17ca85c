//! The head of a shortlist, kept in order from step to step.

use std::cmp::Reverse;

use corefgym_common::simd::InstructionSet;

use crate::Rank;
use crate::coref::dynamics::Dynamics;
use crate::vector_kernels::argmax::shortlist::{Listed, Listing, Shortlist};
use crate::vector_kernels::memory::prefetch;
use crate::vector_kernels::rows::layout::Piece;

/// It holds about this many times the merges that are asked for, since each step strikes some off.
const RESERVE: usize = 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct TopK {
    /// Every legal merge that outranks the floor, best first.
    listing: Listing,
    /// The floor, and the fingerprint of the state that the merges are for.
    known: Option<(Rank, u64)>,
}

impl TopK {
    pub fn forget(&mut self) {
        self.known = None;
    }

    /// The `k` best merges, and the pieces in which their rows start.
    pub fn best(&self, k: usize) -> (&[Listed], &[Piece]) {
        let Listing { merges, rows } = &self.listing;
        (&merges[..k.min(merges.len())], rows)
    }

    pub fn prefetch(&self) {
        prefetch(&self.listing.merges);
        prefetch(&self.listing.rows);
    }

    /// Follows a `shortlist` that is current, and tells whether that has `k` merges.
    pub fn update(
        &mut self,
        isa: InstructionSet,
        shortlist: &Shortlist,
        dynamics: &Dynamics,
        k: usize,
    ) -> bool {
        let listing = &mut self.listing;
        let mut floor = self.known.map_or(Rank::LOWEST, |known| known.0).max(shortlist.cutoff);
        match (self.known, dynamics.last) {
            (Some((_, state)), _) if state == dynamics.fingerprint => {}
            (Some((_, state)), Some(last)) if state == last.fingerprint_before => {
                let is_involved = |id| u8::from((id == last.ids.first) | (id == last.ids.second));
                // A merge changes every row of its clusters, and a rejection only their shared one.
                let fatal = if last.is_merge { 1 } else { 2 };
                // Which ones stay cannot be predicted, so this does not branch as `retain` would.
                let (merges, mut kept) = (&mut listing.merges, 0);
                for at in 0..merges.len() {
                    let merge @ Listed { rank, clusters: [a, b], .. } = merges[at];
                    merges[kept] = merge;
                    kept += usize::from((rank > floor) & (is_involved(a) + is_involved(b) < fatal));
                }
                merges.truncate(kept);
                shortlist.list_above(isa, floor, Some(last.ids.first), listing);
            }
            _ => listing.merges.clear(),
        }
        let mut wanted = RESERVE * k;
        while listing.merges.len() < k {
            floor = shortlist.estimate(wanted);
            listing.merges.clear();
            listing.rows.clear();
            shortlist.list_above(isa, floor, None, listing);
            if floor == shortlist.cutoff {
                break;
            }
            wanted *= 2;
        }
        // A stable sort merges the few new ones into the run of the old.
        let merges = &mut listing.merges;
        merges.sort_by_key(|merge| Reverse(merge.rank));
        if let Some(dropped) = merges.get(RESERVE * k) {
            floor = dropped.rank;
            merges.truncate(RESERVE * k);
        }
        self.known = (k > 0).then_some((floor, dynamics.fingerprint));
        merges.len() >= k
    }
}
