//! Help for the processor's caches.

use aligned_vec::{AVec, ConstAlign};

/// A vector that starts on a cache line, so that a 64-byte load need not straddle two.
pub(crate) type Aligned<T> = AVec<T, ConstAlign<64>>;

pub(crate) fn empty<T>() -> Aligned<T> {
    Aligned::new(0)
}

pub(crate) fn zeros(len: usize) -> Aligned<u8> {
    let mut bytes = empty();
    bytes.resize(len, 0);
    bytes
}

/// Asks for the start of `values` to be loaded into cache. The processor follows on from there.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in values.iter().step_by((64 / size_of::<T>()).max(1)).take(128) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor writes.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(line).cast()) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = values;
}
