//! Brown clusters of English words, read in place from the table in the model crate.

use corefgym_model_english::CLUSTERS;

use crate::atom::Atom;

const PATH_BITS: u32 = 10;
const SLOT_BITS: u32 = 18;
const PATHS_START: usize = 1;
const SLOTS_START: usize = PATHS_START + (1 << PATH_BITS);

const fn entry(at: usize) -> u32 {
    u32::from_le_bytes(CLUSTERS.as_chunks().0[at])
}

const _: () = assert!(entry(0) == 1, "the cluster table has another format version");

/// The Brown cluster of an English word as written, or else of its lowercase form.
///
/// The cluster is a path of up to 18 bits from the root of a binary tree, starting at the low bit,
/// so `cluster & 0x3F` is a coarser class. There are about 1,000, and a lookup loads no model.
///
/// ```
/// use corefgym_syntax::word_cluster;
///
/// assert_eq!(word_cluster("Monday"), word_cluster("Tuesday"));
/// assert_ne!(word_cluster("Monday"), word_cluster("dog"));
/// assert_eq!(word_cluster("qzxqzx"), None);
/// ```
pub fn word_cluster(word: &str) -> Option<u32> {
    exact(Atom::of(word)).or_else(|| exact(Atom::of(&word.to_lowercase())))
}

pub(crate) fn exact(word: Atom) -> Option<u32> {
    let check = (word.0 << SLOT_BITS >> (32 + PATH_BITS)) as u32;
    let first = (word.0 >> (64 - SLOT_BITS)) as usize;
    (first..)
        .map(|slot| entry(SLOTS_START + slot % (1 << SLOT_BITS)))
        .take_while(|&slot| slot != 0)
        .find(|slot| slot >> PATH_BITS == check)
        .map(|slot| entry(PATHS_START + slot as usize % (1 << PATH_BITS)))
}
