//! Partial annotation: texts in which only one pronoun's reference is known, as in GAP.

use std::ops::Range;

use corefgym_corpus::Document;
use corefgym_features::Properties;

use crate::encoding::Encoding;
use crate::scorer::Target;

/// A parsed text, with what one word of it does and does not refer to. The link scorer learns from
/// it as well as from the annotated documents.
#[derive(Clone, Debug)]
pub struct Hint {
    /// The text, with syntax. Its mentions are predicted.
    pub document: Document,
    /// The word, by index.
    pub pronoun: u32,
    /// The words of a name that it refers to.
    pub name: Range<u32>,
    /// The words of a name that it does not.
    pub other_name: Range<u32>,
}

impl Hint {
    /// The training targets that it gives. There are none if the pronoun or the name was not detected.
    pub(crate) fn targets(&self, encoding: &Encoding) -> Vec<Target> {
        let mentions = encoding.analysis.mentions();
        let headed_in = |words: &Range<u32>| {
            mentions.iter().rev().find(|it| words.contains(&it.span.head) && !it.conjunction)
        };
        let (Some(pronoun), Some(name)) =
            (headed_in(&(self.pronoun..self.pronoun + 1)), headed_in(&self.name))
        else {
            return Vec::new();
        };
        let other = headed_in(&self.other_name);
        let target = |later: &Properties, label: &dyn Fn(&Properties) -> Option<bool>, is_new| {
            let candidates = encoding.antecedents.get(later.index as usize).iter();
            let labels = candidates
                .map(|&earlier| label(&mentions[earlier as usize]))
                .chain([Some(is_new)])
                .collect();
            Target { later: later.index as usize, labels }
        };

        // Another pronoun, or another form of the name, may also be right, so it gets no label.
        let for_pronoun = |it: &Properties| {
            let may_be_name = it.pronoun == pronoun.pronoun
                || it.content_words.overlaps(&name.content_words)
                || it.chain == name.index
                || [it.apposed_to, it.predicate_of].contains(&Some(name.index))
                || name.apposed_to == Some(it.index);
            match it.index {
                index if index == name.index => Some(true),
                index if other.is_some_and(|other| other.index == index) => Some(false),
                _ => (!may_be_name).then_some(false),
            }
        };
        let mut targets = vec![target(pronoun, &for_pronoun, false)];
        if let Some(other) = other.filter(|other| other.index != name.index) {
            let (earlier, later) =
                if other.index < name.index { (other, name) } else { (name, other) };
            targets.push(target(later, &|it| (it.index == earlier.index).then_some(false), true));
        }
        targets.retain(|it| it.labels.contains(&Some(true)) && it.labels.contains(&Some(false)));
        targets
    }
}
