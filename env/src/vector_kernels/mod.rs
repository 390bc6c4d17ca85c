//! The vector code that makes [`CorefEnv`](crate::CorefEnv) fast. Nothing here changes a result:
//! each kernel has a naive twin in the tests, and gives the same bits on every instruction set.

pub(crate) mod argmax;
pub(crate) mod bits;
pub(crate) mod memory;
pub(crate) mod rows;

/// Whether kernels are compiled a second time for the most common shape of row. On the x86-64
/// baseline they are not: few processors run that code, and it is the slowest to compile.
const fn specializes<S: fearless_simd::Simd>() -> bool {
    !cfg!(target_arch = "x86_64") || size_of::<S::f32s>() > 16
}

/// The token for AVX2's own kernels, unless the instruction set is narrower or is AVX-512.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn only_avx2<S: fearless_simd::Simd>(simd: S) -> Option<fearless_simd::Avx2> {
    simd.level().as_avx2().filter(|_| simd.level().as_avx512().is_none())
}
