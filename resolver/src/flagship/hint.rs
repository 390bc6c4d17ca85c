//! Partial annotation: texts in which only one pronoun's reference is known, as in GAP.

use std::ops::Range;

use corefgym_corpus::Document;
use corefgym_features::Properties;

use super::Evidence;
use super::linker::Question;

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
    /// What it teaches about the mentions of `evidence`: nothing, where they were not found.
    pub(super) fn questions(&self, evidence: &Evidence) -> Vec<Question> {
        let mentions = evidence.analysis.mentions();
        let headed_in = |words: &Range<u32>| {
            mentions.iter().rev().find(|it| words.contains(&it.span.head) && !it.conjunction)
        };
        let (Some(pronoun), Some(name)) =
            (headed_in(&(self.pronoun..self.pronoun + 1)), headed_in(&self.name))
        else {
            return Vec::new();
        };
        let other = headed_in(&self.other_name);
        let question =
            |later: &Properties, verdict: &dyn Fn(&Properties) -> Option<bool>, is_new| {
                let candidates = evidence.antecedents.get(later.index as usize).iter();
                let verdicts = candidates
                    .map(|&earlier| verdict(&mentions[earlier as usize]))
                    .chain([Some(is_new)])
                    .collect();
                Question { later: later.index as usize, verdicts }
            };

        // Another pronoun, or another way of putting the name, may be right for all that is known.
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
        let mut questions = vec![question(pronoun, &for_pronoun, false)];
        if let Some(other) = other.filter(|other| other.index != name.index) {
            let (earlier, later) =
                if other.index < name.index { (other, name) } else { (name, other) };
            questions.push(question(
                later,
                &|it| (it.index == earlier.index).then_some(false),
                true,
            ));
        }
        questions
            .retain(|it| it.verdicts.contains(&Some(true)) && it.verdicts.contains(&Some(false)));
        questions
    }
}
