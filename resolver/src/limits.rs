//! The sizes that are refused. Without an encoder, any one document within them fits in 2 GB of
//! memory. A set of documents must fit in the memory that is free.

use corefgym_corpus::Document;
use corefgym_env::Schema;
use corefgym_features::{CandidateRule, SparseRule};

use crate::{Config, Error, MentionSource, needs_parsing};

/// The most words in a document, punctuation marks included.
const WORDS: usize = 750_000;

/// The most mentions in a document to train on. An episode of learning is about quadratic in them.
const TRAINING_MENTIONS: usize = 10_000;

/// About the most candidate pairs in a document, where networks score them and drop most.
pub(crate) const SCORED_PAIRS: usize = 300_000 * LEAST_COST;

/// The same where the agent meets them all.
pub(crate) const PLAIN_PAIRS: usize = 100_000 * LEAST_COST;

/// The same where networks train on them, since they keep each pair's features.
pub(crate) const TRAINING_PAIRS: usize = 2_000_000;

/// A mention itself takes memory too, so it never counts as fewer pairs than the default rule's.
const LEAST_COST: usize = 46;

fn check(document: &str, what: &'static str, found: usize, limit: usize) -> Result<(), Error> {
    if found <= limit {
        return Ok(());
    }
    let document = if document.is_empty() { "the text" } else { document }.into();
    Err(Error::TooLarge { document, what, found, limit })
}

/// Counts roughly, so as to refuse a text before it is parsed: each run of letters, digits and
/// apostrophes is a word, and so is each other visible character.
pub(crate) fn check_text(text: &str) -> Result<(), Error> {
    let mut is_in_word = false;
    let starts_word = |c: &char| {
        let is_letter = c.is_alphanumeric() || ['\'', '’'].contains(c);
        !(std::mem::replace(&mut is_in_word, is_letter) && is_letter || c.is_whitespace())
    };
    check("", "words and punctuation marks", text.chars().filter(starts_word).count(), WORDS)
}

/// Passes if a document is short enough to resolve, which is quicker to ask than to parse it.
pub fn check_length(document: &Document) -> Result<(), Error> {
    check(&document.name(), "words and punctuation marks", document.words.len(), WORDS)
}

pub(crate) fn check_training(document: &Document) -> Result<(), Error> {
    check_length(document)?;
    check(&document.name(), "mentions to train on", document.mentions.len(), TRAINING_MENTIONS)
}

/// Passes if a rule would give so many mentions at most about `pairs` candidates.
pub(crate) fn check_pairs(
    document: &Document,
    mentions: usize,
    rule: CandidateRule,
    pairs: usize,
) -> Result<(), Error> {
    let if_sparse = match rule {
        CandidateRule::All => 0,
        CandidateRule::Sparse(rule) => pairs / pairs_per_mention(rule).max(LEAST_COST),
    };
    let limit = if_sparse.max((2 * pairs).isqrt());
    check(&document.name(), "mentions to pair by these candidates", mentions, limit)
}

fn pairs_per_mention(SparseRule { nearest, compatible, matches }: SparseRule) -> usize {
    usize::from(nearest) + usize::from(compatible) + 4 * usize::from(matches)
}

// Bytes that training takes beside its instances, from the peak memory of runs on GUM.
const BYTES_PER_PARSED_WORD: usize = 250;
const DETECTOR_BYTES_PER_WORD: usize = 1_200;
/// For 768 dimensions: each word's vector, and two copies of each mention's.
const ENCODER_BYTES_PER_WORD: usize = 3_500;
const NETWORK_BYTES_PER_PAIR: usize = 120;

impl Config {
    /// Passes if there is the memory to train on these documents, whose features have this schema.
    pub fn check_memory<'a>(
        &self,
        schema: &Schema,
        documents: impl IntoIterator<Item = &'a Document>,
    ) -> Result<(), Error> {
        let (mut count, mut mentions, mut kept, mut episode) = (0, 0, 0_u64, 0);
        for document in documents {
            let items = document.mentions.len();
            let all = items * items.saturating_sub(1) / 2;
            let pairs = match self.features.candidates {
                CandidateRule::All => None,
                CandidateRule::Sparse(rule) => Some(all.min(items * pairs_per_mention(rule))),
            };
            let per_word = usize::from(needs_parsing(document)) * BYTES_PER_PARSED_WORD
                + usize::from(self.mentions == MentionSource::Predicted) * DETECTOR_BYTES_PER_WORD
                + usize::from(self.encoder.is_some()) * ENCODER_BYTES_PER_WORD;
            kept += (document.words.len() * per_word) as u64;
            if self.learned_inputs {
                // The networks drop most pairs, so the instances are small beside their inputs.
                kept += (pairs.unwrap_or(all) * NETWORK_BYTES_PER_PAIR) as u64;
            } else {
                kept = kept.saturating_add(schema.instance_bytes(items, pairs));
                episode = episode.max(schema.episode_bytes(items, pairs));
            }
            (count, mentions) = (count + 1, mentions + items);
        }
        corefgym_common::memory::require(kept.saturating_add(episode))
            .map_err(|shortage| Error::Memory { documents: count, mentions, shortage })
    }
}
