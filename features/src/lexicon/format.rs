//! The layout of `assets/lexicon.bin`, shared by its reader and the `compile_lexicon` example.

use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;
/// A word keeps this many of its senses, the most frequent first.
pub const MAX_SENSES: usize = 8;
/// The low bits of a word's entry count its senses; the rest index the first in `senses`.
pub const COUNT_BITS: u32 = 4;
/// The low bits of a synset's entry are its lexicographer file; the rest are its hypernym.
pub const CLASS_BITS: u32 = 5;
/// No synset has more ancestors than this, itself included.
pub const MAX_DEPTH: usize = 24;
/// Synsets are numbered breadth first from the root, 0, and no level holds more than this. So a
/// synset's number modulo this identifies it within its level.
pub const MAX_LEVEL: u32 = 1 << 15;
pub const MALE: u64 = 1;
pub const FEMALE: u64 = 2;

/// Every table is used where it lies, so opening the lexicon copies and parses nothing.
#[derive(Serialize, Deserialize)]
pub struct Tables<'a> {
    pub version: u32,
    /// An `fst` map from one-word common nouns to their senses.
    pub nouns: &'a [u8],
    /// An `fst` map from lower-cased names, with spaces between words, to their senses.
    pub names: &'a [u8],
    /// An `fst` map from lower-cased first names to `MALE`, `FEMALE` or both.
    pub first_names: &'a [u8],
    /// Synset numbers, as little-endian `u32`s.
    pub senses: &'a [u8],
    /// An entry per synset, as little-endian `u32`s.
    pub synsets: &'a [u8],
}
