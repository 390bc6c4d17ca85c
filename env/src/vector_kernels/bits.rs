//! Sets of small numbers as bits.

/// The indices of the set bits, ascending.
#[inline(always)]
pub(crate) fn set_bits(words: &[u64]) -> impl Iterator<Item = u32> + '_ {
    let (mut rest, mut word, mut base) = (words.iter(), 0u64, 0u32);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while word == 0 {
                word = *rest.next()?;
                base += 64;
            }
            let index = base - 64 + word.trailing_zeros();
            word &= word - 1;
            Some(index)
        },
    )
}
