//! The trait behind every pair feature.

use corefgym_env::{Column, Pair};

use crate::{Analysis, Properties};

/// A feature of two mentions. Add your own with
/// [`Extractor::with_feature`](crate::Extractor::with_feature).
///
/// ```
/// use corefgym_env::Column;
/// use corefgym_features::{Analysis, Extractor, PairFeature, Properties};
///
/// struct SameVoice;
///
/// impl PairFeature for SameVoice {
///     fn column(&self) -> Column {
///         Column::nominal("SameVoice", ["no", "yes"])
///     }
///
///     fn value(&self, _: &Analysis, first: &Properties, second: &Properties) -> f32 {
///         f32::from(first.voice == second.voice)
///     }
/// }
///
/// let extractor = Extractor::default().with_feature(SameVoice)?;
/// assert_eq!(extractor.config().features.len(), 56);
/// # Ok::<(), corefgym_features::FeatureError>(())
/// ```
pub trait PairFeature: Send + Sync {
    /// The feature's name, its values or range, and how it aggregates over clusters.
    fn column(&self) -> Column;

    /// The value for a mention and a later one: a number in the column's range, or the position
    /// of a nominal value in the column's list.
    fn value(&self, analysis: &Analysis, first: &Properties, second: &Properties) -> f32;

    /// Writes the values of `pairs`, which are distinct and sorted, to `out`. This loop is
    /// compiled for each feature with [`value`](Self::value) inlined, so it needs no overriding.
    fn fill(&self, analysis: &Analysis, mut pairs: &[Pair], mut out: &mut [f32]) {
        let mentions = analysis.mentions();
        while let Some(start) = pairs.first() {
            let first = &mentions[start.first as usize];
            let later = &mentions[start.second as usize..];
            // With all pairs, a row is every later mention, and needs no search or indexing.
            let longest = later.len().min(pairs.len());
            let last = &pairs[longest - 1];
            let whole =
                last.first == start.first && (last.second - start.second) as usize == longest - 1;
            let length = if whole {
                for (out, second) in out[..longest].iter_mut().zip(later) {
                    *out = self.value(analysis, first, second);
                }
                longest
            } else {
                let row = pairs.iter().take_while(|pair| pair.first == start.first);
                let write = |(pair, out): (&Pair, &mut f32)| {
                    *out = self.value(analysis, first, &mentions[pair.second as usize]);
                };
                row.zip(&mut *out).map(write).count()
            };
            (pairs, out) = (&pairs[length..], &mut out[length..]);
        }
    }
}
