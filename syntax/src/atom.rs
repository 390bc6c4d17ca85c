//! Hashed values, and the features made of them. Stored models depend on every constant here.

use std::ops::BitAnd;

const MIX: u64 = 0x9E37_79B9_7F4A_7C15;

/// The hash of a word, tag or number. `a & b` is the conjunction of two, which depends on order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Atom(pub u64);

impl Atom {
    /// The value of every attribute of a word that is not there.
    pub const NULL: Self = Self(0);

    pub const fn of(text: &str) -> Self {
        let (bytes, mut state, mut at) = (text.as_bytes(), 0xCBF2_9CE4_8422_2325_u64, 0);
        while at < bytes.len() {
            state = (state ^ bytes[at] as u64).wrapping_mul(0x100_0000_01B3);
            at += 1;
        }
        Self((state ^ state >> 32).wrapping_mul(MIX))
    }

    pub const fn number(number: usize) -> Self {
        Self((number as u64).wrapping_add(1).wrapping_mul(0xD6E8_FEB8_6659_FD93))
    }

    /// A count, exact up to 4 and coarser above.
    pub fn binned(count: usize) -> Self {
        const BINS: [u8; 21] = [0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, 8, 8, 8, 8, 8, 9];
        Self::number(BINS[count.min(20)].into())
    }

    /// Adds a member to a set, whatever the order of joining.
    pub fn join(&mut self, member: Self) {
        self.0 = self.0.wrapping_add(member.0);
    }
}

pub fn flag(holds: bool) -> Atom {
    Atom::number(holds.into())
}

pub fn same(a: Atom, b: Atom) -> Atom {
    flag(a == b)
}

impl BitAnd for Atom {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self((self.0.rotate_left(27) ^ other.0 ^ 0x5851_F42D_4C95_7F2D).wrapping_mul(MIX))
    }
}

/// The features of one decision.
#[derive(Clone, Debug, Default)]
pub struct Features {
    pub keys: Vec<u32>,
    /// Keeps apart the features of templates that number their lists independently.
    pub scope: Atom,
}

impl Features {
    /// Adds a feature for each value, identified by the scope, `list` and its place in `values`.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, list: usize, values: [Atom; N]) {
        let keys: [u32; N] = std::array::from_fn(|place| {
            let identity = self.scope.0 ^ Atom::number(list << 8 | place).0;
            ((values[place].0 ^ identity).wrapping_mul(MIX) >> 32) as u32
        });
        self.keys.extend_from_slice(&keys);
    }
}
