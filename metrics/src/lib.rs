//! Clusterings, and the coreference metrics that compare them.
//!
//! Every metric is a function of one [`Contingency`] table. It gives a [`Tally`] of counts, and
//! tallies add up over documents before they are divided, as in the reference scorers.
//!
//! ```
//! use corefgym_metrics::{Clustering, Contingency};
//!
//! let key = Clustering::from_labels(["a", "a", "a", "b"]);
//! let response = Clustering::from_labels([0, 0, 1, 1]);
//! let scores = Contingency::between(&key, &response).scores();
//! assert_eq!(scores.muc.f1(), 0.5);
//! ```

#![forbid(unsafe_code)]

mod assignment;
mod blanc;
mod ceaf;
mod clustering;
mod contingency;
mod links;
mod resampling;
mod scores;
mod singletons;
mod sums;
mod tally;

pub use assignment::best_assignment;
pub use blanc::Blanc;
pub use ceaf::entity_similarity;
pub use clustering::Clustering;
pub use contingency::{Cell, Contingency};
pub use links::Links;
pub use resampling::{Comparison, Interval, Resampling, ResamplingError};
pub use scores::{Metric, Scores, conll_mean};
pub use singletons::Singletons;
pub use sums::{KeySums, Overlap, ResponseSums};
pub use tally::{Measures, Ratio, Tally};
