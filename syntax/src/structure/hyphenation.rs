//! Words that typesetting has broken: across lines, or with soft hyphens.

use super::{HIDDEN, Layout, is_blank, listed};
use crate::word_cluster;

const SOFT_HYPHEN: char = '\u{AD}';

pub(super) fn mark(layout: &mut Layout) {
    let text = layout.visible.clone();
    for (at, hyphen) in text.match_indices(['-', '\u{2010}', SOFT_HYPHEN]) {
        let (end, is_soft) = (at + hyphen.len(), hyphen.starts_with(SOFT_HYPHEN));
        let next = text.len() - text[end..].trim_start_matches(is_blank).len();
        let left = &text[text[..at].trim_end_matches(char::is_alphabetic).len()..at];
        let right = text[next..].split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let is_wrapped = text[end..next].matches('\n').count() == 1
            && !left.is_empty()
            && !right.is_empty()
            && !layout.breaks_in(end..next + 1);
        let hidden = match is_wrapped {
            true if is_soft || is_one_word(left, right) => at..next,
            // As in "short- and long-term".
            true if !listed("and or to", right) => end..next,
            _ if is_soft => at..end,
            _ => continue,
        };
        layout.visible.replace_range(hidden.clone(), &HIDDEN.to_string().repeat(hidden.len()));
    }
}

/// Tells "Thorn-ton" from "well-known" and "Anglo-Saxon", whose hyphens are their own.
fn is_one_word(left: &str, right: &str) -> bool {
    let is_known = |word: &str| word_cluster(word).is_some();
    let starts_name = right.starts_with(char::is_uppercase) && left.ends_with(char::is_lowercase);
    // A name that the vocabulary lacks is more often broken than joined to a common word.
    let is_compound = is_known(left)
        && is_known(right)
        && (left.starts_with(char::is_lowercase) || right.len() > 4);
    !starts_name && (is_known(&[left, right].concat()) || !is_compound && !listed("and or", right))
}
