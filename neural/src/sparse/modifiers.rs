//! Features that tell two phrases with one head apart: *the old bridge* and *the new bridge*.

use corefgym_features::Properties;

use super::grammar::is_one_of;
use super::{Token, Words, feature, hash};

/// The words before a mention's head that narrow it down, nearest first.
fn restrictors<'a>(
    words: &'a Words,
    mention: &Properties,
) -> impl Iterator<Item = &'a Token> + Clone {
    let before = (mention.span.start..mention.span.head).rev().take(5).map(|at| &words[at]);
    before.filter(|it| is_one_of!(it.relation, "amod" "compound" "nummod"))
}

/// For each phrase, its nearest modifier whose stem the other phrase lacks.
pub(crate) fn unshared<'a>(words: &'a Words, pair: [&Properties; 2]) -> [Option<&'a Token>; 2] {
    [[0, 1], [1, 0]].map(|[own, other]| {
        let span = pair[other].span;
        let others = span.start.max(span.head.saturating_sub(8))..span.end.min(span.head + 8);
        restrictors(words, pair[own]).find(|it| !others.clone().any(|at| words[at].stem == it.stem))
    })
}

pub(crate) fn features(words: &Words, a: &Properties, b: &Properties, out: &mut Vec<u32>) {
    match unshared(words, [a, b]) {
        [Some(x), Some(y)] => out.extend([
            feature!("modifiers contrast"),
            feature!("contrasting tags", x.upos, y.upos),
            feature!("contrasting clusters", ((x.cluster ^ y.cluster).trailing_zeros() / 4).min(4)),
            feature!("contrast distance", b.sentence.abs_diff(a.sentence).min(3)),
        ]),
        [Some(x), None] => out.push(feature!("modifier dropped", x.upos, b.form)),
        [None, Some(y)] => {
            out.push(feature!("modifier added", y.upos, y.xpos == hash("JJ"), b.form))
        }
        [None, None] => {}
    }
}
