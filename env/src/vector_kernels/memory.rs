//! Buffers, and help for the processor's caches.

use std::sync::Arc;

use aligned_vec::{AVec, ConstAlign};
use fearless_simd::prelude::*;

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

/// Aligned bytes that only grow.
#[derive(Clone, Debug)]
pub(crate) struct Buffer(Aligned<u8>);

impl Default for Buffer {
    fn default() -> Self {
        Self(empty())
    }
}

impl std::ops::Deref for Buffer {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Buffer {
    /// Its first `len` bytes, whatever they held before.
    #[inline(always)]
    pub fn at_least(&mut self, len: usize) -> &mut [u8] {
        if self.0.len() < len {
            self.0.resize(len, 0);
        }
        &mut self.0[..len]
    }
}

/// Shareable buffers to write over. The last one freed is reused first, while it is still in cache.
#[derive(Debug, Default)]
pub(crate) struct Spare<T>(Vec<Arc<T>>);

impl<T> Clone for Spare<T> {
    fn clone(&self) -> Self {
        Self(Vec::new())
    }
}

impl<T: Default> Spare<T> {
    /// The buffer that will be taken next.
    pub fn peek(&self) -> Option<&T> {
        self.0.last().map(Arc::as_ref)
    }

    pub fn take(&mut self) -> Arc<T> {
        self.0.pop().unwrap_or_default()
    }

    /// Keeps a buffer, unless it is still shared.
    pub fn give(&mut self, buffer: Arc<T>) {
        if Arc::strong_count(&buffer) == 1 {
            self.0.push(buffer);
        }
    }
}

/// The vector at the start of `bytes`.
#[inline(always)]
pub(crate) fn load<S: Simd, V: SimdBase<S>>(simd: S, bytes: &[u8]) -> V {
    V::from_bytes(V::Bytes::from_slice(simd, &bytes[..V::Bytes::LEN]))
}

/// Adds to the vector at the start of `bytes`.
#[inline(always)]
pub(crate) fn increase<S: Simd, V: SimdBase<S>>(bytes: &mut [u8], by: V) {
    let sum = load::<S, V>(by.token(), bytes) + by;
    sum.to_bytes().store_slice(&mut bytes[..V::Bytes::LEN]);
}

/// Asks for `values` to be loaded into cache.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in values.chunks((64 / size_of::<T>()).max(1)) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor writes.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast()) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = values;
}
