//! The feature templates of the published figure, one function for each of its lines, in its order.
//!
//! `m2`, `m1`, `m0`, `p0`, `p1` and `p2` are the positions -2 to +2, and `&` is ∧. Each list has a
//! number, which includes the position wherever the figure prints that in bold.

use super::state::{NO_TOKEN, Node, Token};
use super::templates::Window;
use crate::atom::{Atom, Features, flag, same};
use crate::tagset::Kind;

/// A preposition or conjunction (x in the figure) and the head of what it introduces (ξx).
struct Introduced<'a> {
    by: &'a Token,
    head: &'a Token,
}

/// The figure's trees make a function word the head of its phrase. In Universal Dependencies it
/// stands alone until it becomes a dependent of that phrase's head.
fn introduced<'a>(x: &Node<'a>, kind: Kind, dependent: &'a Token) -> Option<Introduced<'a>> {
    if dependent.exists() {
        Some(Introduced { by: dependent, head: x.token })
    } else {
        (x.kind == kind).then_some(Introduced { by: x.token, head: &NO_TOKEN })
    }
}

/// "if ρx == IN"
fn preposition<'a>(x: &Node<'a>) -> Option<Introduced<'a>> {
    introduced(x, Kind::Preposition, x.marker)
}

/// "if ρx == CC"
fn conjunction<'a>(x: &Node<'a>) -> Option<Introduced<'a>> {
    introduced(x, Kind::Conjunction, x.conjunction)
}

/// αx == αy, ρx == ρy, ϱx == ϱy
fn alike(x: &Token, y: &Token) -> [Atom; 3] {
    [same(x.word, y.word), same(x.pos, y.pos), same(x.coarse, y.coarse)]
}

macro_rules! among {
    ($value:expr, $($member:literal),+) => {
        flag(const { [$(Atom::of($member)),+] }.contains(&$value))
    };
}

fn has_both_children(x: &Node) -> Atom {
    flag(x.left.child.exists() && x.right.child.exists())
}

pub fn words(w: &Window, f: &mut Features) {
    for (at, x) in w.all().into_iter().enumerate() {
        f.add(at, [x.tag, x.coarse, x.word, x.cluster]);
    }
}

pub fn word_traits(w: &Window, f: &mut Features) {
    for (at, x) in w.all().into_iter().enumerate() {
        let outermost = |child: &Token| if child.exists() { child.index } else { x.index };
        let width = Atom::binned(outermost(x.right.child).abs_diff(outermost(x.left.child)));
        f.add(
            at,
            [
                has_both_children(x),
                x.tag & width,
                among!(x.pos, "VBD", "VBN"),
                among!(x.pos, "NNS", "VBZ"),
                among!(x.pos, "NN", "VB"),
                among!(x.word, "the", "a", "an"),
            ],
        );
    }
}

pub fn between(w: &Window, f: &mut Features) {
    let start = (w.m0.index + 1).max(w.p0.index.saturating_sub(9));
    for x in w.tokens.get(start..w.p0.index).unwrap_or_default() {
        f.add(0, [x.tag]);
        if among!(x.word, ":", "-", "(", ")", "\"") == flag(true) {
            f.add(1, [x.word]);
        }
    }
}

pub fn conjunction_children(w: &Window, f: &mut Features) {
    for (at, x) in [w.m1, w.m0, w.p0, w.p1].into_iter().enumerate() {
        if let Some(cc) = conjunction(x) {
            f.add(at, [has_both_children(x), cc.by.word & x.left.child.pos & cc.head.pos]);
        }
    }
}

pub fn links(w: &Window, f: &mut Features) {
    for (at, x) in w.all().into_iter().enumerate() {
        x.links.iter().for_each(|&y| f.add(at, [y]));
    }
}

pub fn conjunction_m1(&Window { m2, m1, m0, p0, .. }: &Window, f: &mut Features) {
    if conjunction(m1).is_some() {
        let tags = m2.tag & m0.tag & p0.tag;
        f.add(0, [tags, tags & m2.right.child.pos & m2.left.child.pos]);
        for (list, x) in [(1, m0), (2, p0)] {
            f.add(list, alike(x, m2).map(|equal| equal & p0.tag));
        }
    }
}

pub fn conjunction_m0(&Window { m2, m1, m0, p0, p1, p2, .. }: &Window, f: &mut Features) {
    if conjunction(m0).is_some() {
        f.add(0, [m2.pos & m1.pos & p0.pos, m2.pos & p0.coarse]);
        for (at, x) in [p0, p1, p2].into_iter().enumerate() {
            f.add(1 + at, alike(x, m2));
            f.add(4 + at, alike(x, m1));
        }
    }
}

pub fn conjunction_p0(&Window { m2, m1, m0, p0, .. }: &Window, f: &mut Features) {
    if let Some(cc) = conjunction(p0) {
        f.add(0, alike(cc.head, m0));
        let [far, near, own] = [m2, m0, p0].map(|x| x.determiner);
        let definite = |x: &Token| {
            among!(x.word, "the", "this", "that", "these", "those")
                & among!(x.pos, "PRP$", "NNP", "NN")
        };
        f.add(
            1,
            [
                same(m1.word, cc.head.word),
                same(near.word, own.word),
                same(far.word, own.word),
                flag(far.word == own.word && near.word != own.word),
                definite(far) & definite(near) & definite(own),
            ],
        );
    }
}

pub fn conjunction_p1(&Window { m1, m0, p0, p1, p2, .. }: &Window, f: &mut Features) {
    if let Some(cc) = conjunction(p1) {
        f.add(0, alike(cc.head, m0));
        f.add(
            1,
            [
                same(m0.word, p2.word),
                same(cc.head.word, m1.word),
                same(p0.word, p2.word),
                same(p0.word, cc.head.word),
                m0.tag & p0.tag & cc.head.pos & p2.tag,
                m0.pos & p0.pos & p2.pos,
            ],
        );
    }
}

pub fn conjunction_p2(&Window { m0, p0, p1, p2, .. }: &Window, f: &mut Features) {
    match conjunction(p2) {
        Some(cc) if cc.head.exists() => {
            [m0, p0, p1].into_iter().enumerate().for_each(|(at, x)| f.add(at, alike(cc.head, x)));
        }
        Some(_) => f.add(3, [Atom::NULL]),
        None => {}
    }
}

/// for a ∈ δx: for b ∈ δy: a ∧ b
fn cross_links(list: usize, x: &Node, y: &Node, f: &mut Features) {
    for &a in &x.links {
        y.links.iter().for_each(|&b| f.add(list, [a & b]));
    }
}

pub fn conjunct_links(&Window { m2, m1, m0, p0, p1, p2, .. }: &Window, f: &mut Features) {
    let cases: [(_, &[_]); 3] = [(p0, &[m0, m1, m2]), (p1, &[p0, m0, m1]), (p2, &[p0, m0])];
    for (at, (x, others)) in cases.into_iter().enumerate() {
        if x.conjunction.exists() {
            others.iter().enumerate().for_each(|(other, y)| cross_links(3 * at + other, x, y, f));
        }
    }
}

pub fn wh_adverb(w: &Window, f: &mut Features) {
    for (at, (x, y)) in [(w.p0, w.m0), (w.p1, w.p0)].into_iter().enumerate() {
        if x.wh_adverb.exists() {
            let wh = x.wh_adverb.word;
            f.add(at, [wh & y.word, wh & y.tag, wh & y.cluster, y.word, y.tag, y.cluster]);
        }
    }
}

pub fn link_pairs(w: &Window, f: &mut Features) {
    for (at, (x, y)) in [(w.m1, w.m0), (w.m0, w.p0), (w.p0, w.p1)].into_iter().enumerate() {
        cross_links(at, x, y, f);
    }
}

pub fn links_and_partner(w: &Window, f: &mut Features) {
    for (at, (x, y)) in [(w.m0, w.p0), (w.p0, w.m0)].into_iter().enumerate() {
        x.links.iter().for_each(|&link| f.add(at, [y.tag & link, y.cluster & link]));
    }
}

pub fn links_and_owner(w: &Window, f: &mut Features) {
    for (at, x) in [w.m0, w.p0].into_iter().enumerate() {
        for (place, &y) in x.links.iter().enumerate() {
            f.add(at, [x.tag & y, x.cluster & y]);
            x.links[..place].iter().for_each(|&z| f.add(2 + at, [Atom(y.0 ^ z.0)]));
        }
    }
}

pub fn context(w @ &Window { m1, m0, p0, p1, .. }: &Window, f: &mut Features) {
    let (after_left, before_right) = (w.beside(m0, 1).tag, w.beside(p0, -1).tag);
    f.add(
        0,
        [
            m1.tag & p1.tag,
            m0.tag & p0.tag & p0.right.child.cluster,
            m0.tag & p0.tag & m0.right.child.cluster,
            after_left,
            before_right,
            after_left & before_right,
        ],
    );
}

pub fn pairs(&Window { m1, m0, p0, p1, .. }: &Window, f: &mut Features) {
    for (at, (x, y)) in [(m1, p0), (m1, m0), (m0, p0), (p0, p1), (m0, p1)].into_iter().enumerate() {
        let tags = x.tag & y.tag;
        f.add(
            at,
            [
                tags,
                x.word & y.word,
                x.word & y.tag,
                x.tag & y.word,
                x.cluster & y.cluster,
                tags & x.left.child.pos & y.left.child.pos,
                tags & x.right.child.pos & y.right.child.pos,
                tags & x.right.child.pos & y.left.child.pos,
            ],
        );
    }
}

pub fn lone_verb(&Window { m2, m1, m0, p0, p1, p2, .. }: &Window, f: &mut Features) {
    let verb = |x: &Node| x.kind == Kind::Verb;
    if ![m2, m1, p1, p2].into_iter().any(verb) {
        f.add(0, [flag(!verb(m0) && verb(p0)), flag(!verb(p0) && verb(m0))]);
    }
}

pub fn last_pair(&Window { m1, m0, p0, p1, .. }: &Window, f: &mut Features) {
    if !m1.exists() && !p1.exists() {
        f.add(0, [m0.tag & p0.tag, m0.cluster & p0.cluster]);
    }
}

pub fn preposition_m0(&Window { m1, m0, .. }: &Window, f: &mut Features) {
    if let Some(Introduced { by, head }) = preposition(m0) {
        f.add(
            0,
            [
                m1.word & by.word & head.pos,
                m1.tag & by.word & head.word,
                m1.cluster & by.cluster & head.cluster,
                m1.tag & by.cluster & head.cluster,
            ],
        );
    }
}

pub fn preposition_p0(&Window { m2, m1, m0, p0, p1, .. }: &Window, f: &mut Features) {
    if let Some(Introduced { by, head }) = preposition(p0) {
        for (at, x) in [m2, m1].into_iter().enumerate() {
            f.add(at, [x.prefix & by.word & head.pos, x.tag & by.word & head.word]);
        }
        f.add(2, [m0.prefix & by.word & head.pos, m0.tag & by.word & head.cluster]);
        if head.exists() {
            f.add(
                3,
                [
                    m1.prefix & m0.coarse & by.word,
                    m1.prefix & m0.tag & by.word,
                    m0.prefix & by.word & p1.tag,
                    Atom::NULL,
                ],
            );
            f.add(4, [m2, m1, m0].map(|x| x.prefix & by.word));
            f.add(5, [m2, m1, m0].map(|x| x.tag & by.word));
        }
    }
}

pub fn preposition_p1(&Window { m0, p0, p1, .. }: &Window, f: &mut Features) {
    if let Some(Introduced { by, head }) = preposition(p1) {
        f.add(
            0,
            [
                p0.prefix & by.word & head.pos,
                m0.prefix & by.word & head.pos,
                p0.tag & by.word & head.word,
                m0.tag & by.word & head.word,
                m0.cluster & by.cluster,
                m0.tag & by.cluster,
                m0.cluster & by.cluster & head.cluster,
                m0.tag & by.cluster & head.cluster,
            ],
        );
    }
}

pub fn gaps(w: &Window, f: &mut Features) {
    for (at, [x, y]) in w.all().array_windows().enumerate() {
        let apart = flag(x.index.abs_diff(y.index) > 1);
        f.add(at, [apart, apart & x.tag & y.tag]);
    }
}

pub fn degree(w: &Window, f: &mut Features) {
    if w.m0.graded {
        f.add(0, [flag(w.m0.kind == Kind::Nominal)]);
    }
}

pub fn bags(w: &Window, f: &mut Features) {
    for (at, side) in [[w.m1, w.m2], [w.p1, w.p2]].into_iter().enumerate() {
        side.into_iter().for_each(|y| f.add(at, [y.cluster, y.coarse]));
    }
}
