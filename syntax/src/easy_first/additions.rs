//! Feature templates beyond the figure's, written in the same way.

use super::templates::Window;
use crate::atom::{Atom, Features, flag, same};

/// Runs of phrase categories.
pub fn phrases(&Window { m2, m1, m0, p0, p1, p2, .. }: &Window, f: &mut Features) {
    let pair = m0.phrase & p0.phrase;
    f.add(
        0,
        [m1.phrase, m0.phrase, p0.phrase, p1.phrase, pair, m1.phrase & pair, pair & p1.phrase],
    );
    f.add(1, [m2.phrase & m1.phrase & m0.phrase, p0.phrase & p1.phrase & p2.phrase]);
    f.add(
        2,
        [
            m1.phrase & p0.phrase,
            m0.phrase & p1.phrase,
            m2.phrase & p0.phrase,
            m0.phrase & p2.phrase,
        ],
    );
    f.add(
        3,
        [m0.word & p0.phrase, m0.phrase & p0.word, m0.cluster & p0.phrase, m0.phrase & p0.cluster],
    );
}

/// Runs of tags.
pub fn runs(&Window { m2, m1, m0, p0, p1, p2, .. }: &Window, f: &mut Features) {
    let pair = m0.upos & p0.upos;
    f.add(0, [pair, m1.upos & pair & p1.upos, m2.upos & m1.upos & pair, pair & p1.upos & p2.upos]);
    f.add(1, [m1.upos & m0.word & p0.upos, m0.upos & p0.word & p1.upos]);
    f.add(2, [m0.word & p0.upos & p1.upos, m1.upos & m0.upos & p0.word]);
    f.add(3, [m1.word & pair, pair & p1.word]);
}

/// The relations that each word already has.
pub fn valency(&Window { m1, m0, p0, p1, .. }: &Window, f: &mut Features) {
    for (at, (x, y)) in [(m0, p0), (p0, m0)].into_iter().enumerate() {
        let (left, right) = (x.left.relations, x.right.relations);
        f.add(
            at,
            [
                x.pos & left,
                x.pos & right,
                x.word & right,
                x.word & left,
                x.upos & y.upos & left,
                x.upos & y.upos & right,
                x.upos & y.phrase & x.left.relation & x.right.relation,
            ],
        );
    }
    f.add(
        2,
        [
            m0.left.relations & p0.left.relations,
            m0.upos & p0.upos & m0.right.relation & p0.left.relation,
        ],
    );
    f.add(3, [m1.upos & m1.right.relations & m0.upos, p0.upos & p1.upos & p1.left.relations]);
}

/// How far apart the two words are, and what lies between them.
pub fn distance(&Window { m1, m0, p0, p1, .. }: &Window, f: &mut Features) {
    let (words, pair) = (Atom::binned(m0.index.abs_diff(p0.index)), m0.upos & p0.upos);
    let verbs = Atom::number(m0.verbs.abs_diff(p0.verbs).min(3));
    let marks = Atom::number(m0.marks.abs_diff(p0.marks).min(3));
    let gap = Atom::binned(m0.index.abs_diff(p0.left.edge.index));
    f.add(
        0,
        [
            words & flag(m0.index < p0.index),
            words & pair,
            gap & p0.phrase,
            gap & p0.marker.word & m0.upos,
        ],
    );
    f.add(1, [pair & verbs & marks, words & m0.word, words & p0.word]);
    f.add(
        2,
        [
            Atom::binned(m1.index.abs_diff(m0.index)) & m1.upos & p0.phrase,
            Atom::binned(p1.index.abs_diff(p0.index)) & p1.upos & p0.upos,
        ],
    );
}

/// The first and last words of each phrase, which are often its commas, quotes and brackets.
pub fn edges(w @ &Window { m0, p0, p1, .. }: &Window, f: &mut Features) {
    let pair = m0.upos & p0.upos;
    let (first, last) = (m0.left.edge, p0.right.edge);
    let (inner_left, inner_right) = (m0.right.edge, p0.left.edge);
    let (before, after) = (w.beside(first, -1), w.beside(last, 1));
    f.add(0, [pair & first.word, pair & inner_left.word, pair & inner_right.word, pair & last.tag]);
    f.add(1, [pair & inner_left.tag & inner_right.tag, pair & inner_right.tag & after.tag]);
    f.add(2, [pair & before.tag & inner_right.tag, pair & first.tag & inner_left.tag]);
    f.add(3, [p0.upos & inner_right.tag & p1.left.edge.tag & p1.upos, m0.word & inner_right.word]);
}

/// The marker of a phrase, with the words that compete to govern it.
pub fn markers(&Window { m2, m1, m0, p0, .. }: &Window, f: &mut Features) {
    if p0.marker.exists() {
        let marker = p0.marker.word;
        for (at, x) in [m0, m1].into_iter().enumerate() {
            f.add(at, [x.word & marker, x.cluster & marker, x.branch & marker & p0.branch]);
        }
        f.add(2, [m0.suffix & marker, marker & p0.word, m0.marker.word & marker & m0.upos]);
        f.add(
            3,
            [m2.word & marker, m1.upos & m0.upos & marker & p0.upos, m0.determiner.word & marker],
        );
    }
    if m0.marker.exists() {
        f.add(
            4,
            [
                m0.marker.word & m0.upos & p0.phrase,
                m0.marker.word & m0.word,
                m1.word & m0.marker.word,
            ],
        );
    }
}

/// Coarse clusters, endings and capitals, for words that training saw rarely or never.
pub fn spelling(&Window { m1, m0, p0, p1, .. }: &Window, f: &mut Features) {
    let (branches, shapes) = (m0.branch & p0.branch, m0.shape & p0.shape);
    f.add(
        0,
        [branches, m0.branch & p0.pos, m0.pos & p0.branch, m0.suffix & m0.pos, p0.suffix & p0.pos],
    );
    f.add(
        1,
        [
            shapes & m0.pos & p0.pos,
            m1.shape & shapes & p1.shape,
            m1.branch & branches,
            branches & p1.branch,
        ],
    );
    f.add(
        2,
        [m0, m1].map(|x| {
            same(x.cluster, p0.cluster)
                & same(x.branch, p0.branch)
                & same(x.word, p0.word)
                & p0.left.relation
        }),
    );
}

/// The tagger's second choices.
pub fn doubts(&Window { m1, m0, p0, p1, .. }: &Window, f: &mut Features) {
    f.add(0, [m1.doubt, m0.doubt, p0.doubt, p1.doubt, m0.doubt & p0.upos, m0.upos & p0.doubt]);
}

/// The rest of the sentence: its verbs on either side, and how it ends.
pub fn outlook(w @ &Window { m1, m0, p0, p2, .. }: &Window, f: &mut Features) {
    let (end, pair) = (&w.tokens[w.tokens.len() - 1], m0.phrase & p0.phrase);
    let before = flag(m0.left.edge.verbs > 0);
    let after =
        flag(end.verbs > w.beside(p0.right.edge, 1).verbs && p0.right.edge.index != end.index);
    let ends = flag(m1.exists()) & flag(p2.exists());
    f.add(0, [pair & before & after, m0.upos & p0.upos & end.tag & ends, pair & ends]);
}
