//! The order of merges by value.

use crate::Slot;

/// A merge's rank as one integer: the higher score, and then the lower slot, is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u64);

impl Rank {
    pub(crate) const LOWEST: Self = Self::new(f32::NEG_INFINITY, Slot(u32::MAX));

    /// The rank of the merge in `slot` when it is worth `score`.
    #[inline(always)]
    pub const fn new(score: f32, slot: Slot) -> Self {
        // Adding 0 makes −0 equal to 0, and the flips make the bits sort as the numbers do.
        let bits = (score + 0.0).to_bits();
        let ordered = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        Self((ordered as u64) << 32 | !slot.0 as u64)
    }

    /// The score.
    #[inline(always)]
    pub fn score(self) -> f32 {
        let ordered = (self.0 >> 32) as u32;
        f32::from_bits(ordered ^ ((!ordered as i32 >> 31) as u32 | 1 << 31))
    }

    /// The slot.
    #[inline(always)]
    pub fn slot(self) -> Slot {
        Slot(!self.0 as u32)
    }
}
