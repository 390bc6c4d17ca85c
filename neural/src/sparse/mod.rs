//! The sparse indicator features that the networks read. Each is a hash of a template's name and
//! its values.
//!
//! A model stores the hashes that it knows, so a template's name and values are part of the model
//! format and must not change. Templates may be added: a model ignores those that it has not seen.

pub(crate) mod agreement;
pub(crate) mod anchor;
pub(crate) mod discourse;
pub(crate) mod grammar;
mod lists;
pub(crate) mod mention;
pub(crate) mod modifiers;
pub(crate) mod pair;
mod speech;
mod vocabulary;
mod words;

pub(crate) use lists::Lists;
pub(crate) use vocabulary::Vocabulary;
pub(crate) use words::{Token, Words};

/// FNV-1a, which is the same on every platform and release.
pub(crate) const fn hash(text: &str) -> u32 {
    let (bytes, mut hash, mut at) = (text.as_bytes(), 0x811c_9dc5u32, 0);
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash
}

#[inline(always)]
pub(crate) const fn mix(hash: u32, value: u32) -> u32 {
    (hash.rotate_left(13) ^ value).wrapping_mul(0x9e37_79b1)
}

/// `feature!("name", a, b)` is the feature of a template with these values, which are cast to `u32`.
macro_rules! hashed_feature {
    ($name:literal $(, $value:expr)*) => {{
        let feature = const { $crate::sparse::hash($name) };
        $(let feature = $crate::sparse::mix(feature, $value as u32);)*
        feature
    }};
}
pub(crate) use hashed_feature as feature;

/// 0 to 4 as they are, and then a bucket for 5 to 7 and for each doubling, up to 128.
#[inline]
pub(crate) fn bucket(count: u32) -> u32 {
    if count < 5 { count } else { 3 + count.min(128).ilog2() }
}
