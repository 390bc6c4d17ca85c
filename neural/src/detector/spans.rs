//! Makes independently chosen spans fit together.

use std::cmp::Reverse;

use corefgym_corpus::Mention;

/// The spans in document order, without repeats or crossings: of two that clash, the likelier stays.
pub(super) fn nested(mut found: Vec<(Mention, f32)>) -> (Vec<Mention>, Vec<f32>) {
    found.sort_by(|(a, of_a), (b, of_b)| {
        (a.start, Reverse(a.end)).cmp(&(b.start, Reverse(b.end))).then(of_b.total_cmp(of_a))
    });
    found.dedup_by_key(|(mention, _)| mention.span());

    let (mut open, mut stays) = (Vec::<usize>::new(), vec![true; found.len()]);
    for (index, (mention, probability)) in found.iter().enumerate() {
        open.retain(|&outer| found[outer].0.end > mention.start);
        let crossed = |&outer: &usize| found[outer].0.end < mention.end;
        if open.iter().filter(|outer| crossed(outer)).any(|&outer| found[outer].1 >= *probability) {
            stays[index] = false;
        } else {
            open.extract_if(.., |outer| crossed(outer)).for_each(|outer| stays[outer] = false);
            open.push(index);
        }
    }
    found.into_iter().zip(stays).filter(|it| it.1).map(|it| it.0).unzip()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likelier_of_two_clashing_spans_stays() {
        let found = [(4..7, 0.4), (0..3, 0.5), (2..5, 0.9), (2..5, 0.3), (3..4, 0.2), (0..9, 0.1)];
        let (spans, probabilities) = nested(
            found
                .into_iter()
                .map(|(span, probability)| (Mention::new(span.clone(), span.start), probability))
                .collect(),
        );
        assert_eq!(Vec::from_iter(spans.iter().map(Mention::span)), [0..9, 2..5, 3..4]);
        assert_eq!(probabilities, [0.1, 0.9, 0.2]);
    }
}
