//! The relations between two mentions that more than one feature or rule needs. In each, `a` is
//! the earlier mention. `&` and `|` stand for `&&` and `||` where a branch would be mispredicted.

use crate::{Agreement, Pronoun, Properties, Role};

/// Whether either mention's `link` names the other.
#[inline]
fn linked(a: &Properties, b: &Properties, link: impl Fn(&Properties) -> Option<u32>) -> bool {
    (link(b) == Some(a.index)) | (link(a) == Some(b.index))
}

#[inline]
pub(crate) fn appositive(a: &Properties, b: &Properties) -> bool {
    a.sentence == b.sentence && linked(a, b, |it| it.apposed_to)
}

#[inline]
pub(crate) fn predicate_nominal(a: &Properties, b: &Properties) -> bool {
    a.sentence == b.sentence && linked(a, b, |it| it.predicate_of)
}

#[inline]
pub(crate) fn quantity(a: &Properties, b: &Properties) -> bool {
    b.quantity_of == Some(a.index)
}

/// The constructions that say outright that two phrases are the same thing.
#[inline]
fn equated(a: &Properties, b: &Properties) -> bool {
    appositive(a, b) || predicate_nominal(a, b) || quantity(a, b)
}

/// The paper's `Span`: one phrase contains the other.
#[inline]
pub(crate) fn nested(a: &Properties, b: &Properties) -> bool {
    a.span.end > b.span.start
        && (a.span.contains(b.span) || b.span.contains(a.span))
        && !equated(a, b)
}

/// Conditions B and C, for a subject and what it c-commands: a plain pronoun in the same clause,
/// or a full noun phrase at any depth.
#[inline]
pub(crate) fn binding_forbids(a: &Properties, b: &Properties) -> bool {
    if b.span.head >= a.attachment.commands_until || b.span.start < a.span.end {
        return false;
    }
    let co_argument = a.attachment.governor == b.attachment.governor && b.head_role == Role::Object;
    if b.is_pronoun() { co_argument && !b.reflexive } else { !equated(a, b) }
}

/// *A of B*, or two full noun phrases as arguments of one verb that is no copula.
#[inline]
pub(crate) fn contraindexed(a: &Properties, b: &Properties) -> bool {
    if a.sentence != b.sentence {
        return false;
    }
    let (first, second) = (a.attachment, b.attachment);
    let across_preposition = second.after_preposition && second.governor == a.span.head;
    let across_verb =
        first.verb_argument && second.verb_argument && first.governor == second.governor;
    (across_preposition || across_verb && !a.is_pronoun() && !b.is_pronoun()) && !equated(a, b)
}

#[inline]
pub(crate) fn syntax_forbids(a: &Properties, b: &Properties) -> bool {
    a.sentence == b.sentence
        && (binding_forbids(a, b)
            || contraindexed(a, b)
            || nested(a, b)
            || a.maximal == b.maximal && !equated(a, b))
}

/// Whether nothing in gender, number or animacy keeps the two apart.
#[inline]
pub(crate) fn may_agree(a: &Properties, b: &Properties) -> bool {
    (a.gender.agreement(b.gender) != Agreement::Incompatible)
        & (a.number.agreement(b.number) != Agreement::Incompatible)
        & (a.animacy.agreement(b.animacy) != Agreement::Incompatible)
}

#[inline]
pub(crate) fn pronoun_before_noun(a: &Properties, b: &Properties) -> bool {
    a.is_pronoun() & !b.is_pronoun()
}

/// Whether both are `named` and they share no content word.
#[inline]
pub(crate) fn names_differ(
    a: &Properties,
    b: &Properties,
    named: impl Fn(&Properties) -> bool,
) -> bool {
    named(a) && named(b) & !a.content_words.overlaps(&b.content_words)
}

#[inline]
pub(crate) fn alias(a: &Properties, b: &Properties) -> bool {
    !a.canonical.is_empty()
        && (a.canonical.overlaps(&b.aliases) || b.canonical.overlaps(&a.aliases))
}

/// Whether one is a quoted *I*, and the other the source of the quotation.
#[inline]
pub(crate) fn quoted_i(a: &Properties, b: &Properties) -> bool {
    linked(a, b, |it| it.quoted_speaker.filter(|_| it.pronoun == Some(Pronoun::I)))
}
