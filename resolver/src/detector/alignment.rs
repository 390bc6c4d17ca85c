//! The answers for predicted mentions.

use corefgym_corpus::{Document, Mention};
use corefgym_env::Clustering;
use hashbrown::HashMap;

/// For each span, the document's own mention that it stands for: one with the same words or,
/// failing that, the same head. Then the gold clustering of the spans, in which a spurious one is
/// alone, followed by the mentions that were missed.
pub(crate) fn align(document: &Document, spans: &[Mention]) -> (Vec<Option<Mention>>, Clustering) {
    let (truths, gold) = document.gold();
    let by_span: HashMap<_, _> =
        truths.iter().enumerate().map(|(index, it)| (it.span(), index)).collect();
    let mut twins: Vec<Option<usize>> =
        spans.iter().map(|span| by_span.get(&span.span()).copied()).collect();
    let mut is_found = vec![false; truths.len()];
    twins.iter().flatten().for_each(|&truth| is_found[truth] = true);

    let mut by_head = HashMap::<u32, Vec<usize>>::new();
    truths
        .iter()
        .enumerate()
        .for_each(|(index, it)| by_head.entry(it.head).or_default().push(index));
    for (span, twin) in spans.iter().zip(&mut twins).filter(|(_, twin)| twin.is_none()) {
        let free = by_head
            .get(&span.head)
            .into_iter()
            .flatten()
            .copied()
            .filter(|&truth| !is_found[truth]);
        *twin = free
            .min_by_key(|&truth| truths[truth].end.abs_diff(span.end))
            .inspect(|&truth| is_found[truth] = true);
    }

    let entity = |truth: usize| gold.ids()[truth] as usize;
    let own =
        twins.iter().enumerate().map(|(index, twin)| twin.map_or(truths.len() + index, entity));
    let missed = (0..truths.len()).filter(|&truth| !is_found[truth]).map(entity);
    let clustering = Clustering::from_labels(own.chain(missed));
    (twins.into_iter().map(|twin| Some(truths[twin?].clone())).collect(), clustering)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spurious_spans_are_alone_and_missed_ones_follow() {
        let truth = |span, head, entity| Mention { entity, ..Mention::new(span, head) };
        let mentions = vec![truth(0..2, 1, 0), truth(3..6, 4, 0), truth(8..9, 8, 0)];
        let spans = [Mention::new(0..2, 1), Mention::new(1..2, 1), Mention::new(3..5, 4)];
        let (twins, gold) = align(&Document { mentions, ..Document::default() }, &spans);
        assert_eq!(gold.ids(), [0, 1, 0, 0]);
        assert_eq!(
            Vec::from_iter(twins.iter().map(|twin| twin.as_ref().map(|it| it.end))),
            [Some(2), None, Some(6)]
        );
    }
}
