//! The mentions to cluster, and how predicted ones are matched with the gold ones.

use std::sync::Arc;

use corefgym_corpus::{Document, Mention};
use corefgym_env::Clustering;
use hashbrown::HashMap;

use crate::EncodedDocument;
use crate::sparse::Words;

/// The spans of one document that are to be clustered, in order.
#[derive(Clone, Debug)]
pub struct Mentions {
    pub(crate) spans: Vec<Mention>,
    pub(crate) probabilities: Vec<f32>,
    /// The hashed words that the detector read, for reuse. `None` if the spans were given.
    pub(crate) found_in: Option<Arc<Words>>,
    pub(crate) encoded: Option<Arc<dyn EncodedDocument>>,
}

impl Mentions {
    /// Spans that are known to be mentions. Only their extents and heads are read.
    pub fn given(spans: Vec<Mention>) -> Self {
        Self { probabilities: vec![1.0; spans.len()], spans, found_in: None, encoded: None }
    }

    /// A document's own mentions.
    pub fn gold(document: &Document) -> Self {
        Self::given(document.gold().0)
    }

    /// The same with an encoder's output for their document, which the networks then read.
    #[must_use]
    pub fn with_encoded(self, encoded: Option<Arc<dyn EncodedDocument>>) -> Self {
        Self { encoded, ..self }
    }

    /// The spans.
    pub fn spans(&self) -> &[Mention] {
        &self.spans
    }

    /// Each span's probability of being a mention.
    pub fn probabilities(&self) -> &[f32] {
        &self.probabilities
    }

    /// The gold clustering of the spans, in which a spurious span is alone. The document's mentions
    /// that were missed follow them, so that rewards count those too.
    pub fn gold_clustering(&self, document: &Document) -> Clustering {
        align(document, &self.spans).1
    }
}

/// Matches each span with a gold mention that has the same words or, failing that, the same head.
/// Returns the matches and [`Mentions::gold_clustering`].
pub(crate) fn align(document: &Document, spans: &[Mention]) -> (Vec<Option<Mention>>, Clustering) {
    let (truths, gold) = document.gold();
    let by_span: HashMap<_, _> =
        truths.iter().enumerate().map(|(index, it)| (it.span(), index)).collect();
    let mut matches: Vec<Option<usize>> =
        spans.iter().map(|span| by_span.get(&span.span()).copied()).collect();
    let mut is_found = vec![false; truths.len()];
    matches.iter().flatten().for_each(|&truth| is_found[truth] = true);

    let mut by_head = HashMap::<u32, Vec<usize>>::new();
    truths
        .iter()
        .enumerate()
        .for_each(|(index, it)| by_head.entry(it.head).or_default().push(index));
    for (span, matched) in spans.iter().zip(&mut matches).filter(|(_, matched)| matched.is_none()) {
        let free = by_head
            .get(&span.head)
            .into_iter()
            .flatten()
            .copied()
            .filter(|&truth| !is_found[truth]);
        *matched = free
            .min_by_key(|&truth| truths[truth].end.abs_diff(span.end))
            .inspect(|&truth| is_found[truth] = true);
    }

    let entity = |truth: usize| gold.ids()[truth] as usize;
    let own = matches
        .iter()
        .enumerate()
        .map(|(index, matched)| matched.map_or(truths.len() + index, entity));
    let missed = (0..truths.len()).filter(|&truth| !is_found[truth]).map(entity);
    let clustering = Clustering::from_labels(own.chain(missed));
    (matches.into_iter().map(|matched| Some(truths[matched?].clone())).collect(), clustering)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spurious_spans_are_alone_and_missed_ones_follow() {
        let truth = |span, head, entity| Mention { entity, ..Mention::new(span, head) };
        let mentions = vec![truth(0..2, 1, 0), truth(3..6, 4, 0), truth(8..9, 8, 0)];
        let spans = [Mention::new(0..2, 1), Mention::new(1..2, 1), Mention::new(3..5, 4)];
        let (matches, gold) = align(&Document { mentions, ..Document::default() }, &spans);
        assert_eq!(gold.ids(), [0, 1, 0, 0]);
        assert_eq!(
            Vec::from_iter(matches.iter().map(|matched| matched.as_ref().map(|it| it.end))),
            [Some(2), None, Some(6)]
        );
    }
}
