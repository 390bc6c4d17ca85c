//! Memory for weights that are read at random.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

/// A growing array that starts on a cache line and asks for huge pages. With ordinary pages, most
/// lookups in a model of some megabytes would also miss the TLB.
#[derive(Debug)]
pub struct Table<T> {
    memory: MmapMut,
    len: usize,
    items: PhantomData<T>,
}

impl<T: Pod> Table<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        let bytes = capacity.max(1) * size_of::<T>();
        // Linux aligns a mapping to huge pages only if it is a whole number of them.
        let bytes = if bytes > HUGE_PAGE / 2 { bytes.next_multiple_of(HUGE_PAGE) } else { bytes };
        let memory = MmapMut::map_anon(bytes).expect("out of memory for perceptron weights");
        // This is only a hint, which kernels without huge pages refuse.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Self { memory, len: 0, items: PhantomData }
    }

    pub fn zeroed(len: usize) -> Self {
        Self { len, ..Self::with_capacity(len) }
    }

    /// Appends `count` zeros, and returns the index of the first.
    #[inline]
    pub fn grow(&mut self, count: usize) -> usize {
        let start = self.len;
        if (start + count) * size_of::<T>() > self.memory.len() {
            *self = self.copy(2 * (start + count));
        }
        self.len += count;
        start
    }

    #[cold]
    fn copy(&self, capacity: usize) -> Self {
        let mut copy = Self { len: self.len, ..Self::with_capacity(capacity) };
        copy.copy_from_slice(self);
        copy
    }
}

impl<T: Pod> Default for Table<T> {
    fn default() -> Self {
        Self::zeroed(0)
    }
}

impl<T: Pod> Clone for Table<T> {
    fn clone(&self) -> Self {
        self.copy(self.len)
    }
}

impl<T: Pod> Deref for Table<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.memory[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Table<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.memory[..self.len * size_of::<T>()])
    }
}

/// Starts loading an item into the cache. The index need not be in range.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
