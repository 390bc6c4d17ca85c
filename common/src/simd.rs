//! Choosing vector instructions at run time.

use std::ffi::OsString;
use std::sync::LazyLock;

#[doc(hidden)]
pub use fearless_simd;
pub use fearless_simd::Level as InstructionSet;

/// The value of `COREFGYM_SIMD` names no instruction set.
#[derive(Clone, Debug, thiserror::Error)]
#[error("COREFGYM_SIMD is {0:?}: set it to avx2 or baseline, or unset it")]
pub struct UnknownInstructionSet(OsString);

static CHOSEN: LazyLock<Result<InstructionSet, UnknownInstructionSet>> = LazyLock::new(|| {
    let best = InstructionSet::new();
    match std::env::var_os("COREFGYM_SIMD").filter(|cap| !cap.is_empty()) {
        None => Ok(best),
        Some(cap) if cap == "baseline" => Ok(InstructionSet::baseline()),
        #[cfg(target_arch = "x86_64")]
        Some(cap) if cap == "avx2" => Ok(best.as_avx2().map_or(best, InstructionSet::Avx2)),
        #[cfg(not(target_arch = "x86_64"))]
        Some(cap) if cap == "avx2" => Ok(best),
        Some(cap) => Err(UnknownInstructionSet(cap)),
    }
});

/// The widest instruction set that the processor has and `COREFGYM_SIMD` allows. A value of that
/// which [`name`] refuses allows only the baseline.
#[inline]
pub fn instruction_set() -> InstructionSet {
    CHOSEN.as_ref().map_or(InstructionSet::baseline(), |chosen| *chosen)
}

/// The name of the [`instruction_set`], to go with a figure of speed.
pub fn name() -> Result<&'static str, UnknownInstructionSet> {
    CHOSEN.clone().map(|chosen| match chosen {
        #[cfg(target_arch = "x86_64")]
        _ if chosen.as_avx512().is_some() => "AVX-512",
        #[cfg(target_arch = "x86_64")]
        _ if chosen.as_avx2().is_some() => "AVX2",
        _ => "baseline",
    })
}

/// Compiles `$work` for AVX-512, AVX2 and the baseline, and runs the one for `$set`.
///
/// `fearless_simd`'s own macro adds SSE4.2, which few processors stop at and which would lengthen
/// the kernels' build by two fifths.
#[cfg(target_arch = "x86_64")]
#[macro_export]
macro_rules! dispatch {
    (@with $token:ident, $simd:pat => $work:expr) => {{
        let $simd = $token;
        $crate::simd::fearless_simd::Simd::vectorize($token, #[inline(always)] || $work)
    }};
    ($set:expr, $simd:pat => $work:expr) => {{
        let set: $crate::simd::InstructionSet = $set;
        if let Some(token) = set.as_avx512() {
            $crate::dispatch!(@with token, $simd => $work)
        } else if let Some(token) = set.as_avx2() {
            $crate::dispatch!(@with token, $simd => $work)
        } else {
            let token = set.as_sse2().expect("every x86-64 processor has SSE2");
            $crate::dispatch!(@with token, $simd => $work)
        }
    }};
}

/// Compiles `$work` for each instruction set, and runs the one for `$set`.
#[cfg(not(target_arch = "x86_64"))]
#[macro_export]
macro_rules! dispatch {
    ($set:expr, $simd:pat => $work:expr) => {
        $crate::simd::fearless_simd::dispatch!($set, $simd => $work)
    };
}
