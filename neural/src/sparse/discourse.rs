//! The features that raw text needs most: who speaks, whose name it is, and how a pronoun is bound.
//!
//! Only networks that are trained on detected mentions learn them.

use corefgym_features::{Analysis, Properties};

use super::agreement::Profiles;
use super::grammar::{Control, clause_subject, fronted_before, is_one_of, looks_pleonastic};
use super::speech::Speech;
use super::{Words, bucket, feature, hash, modifiers};
use crate::names::NameTable;

/// What those features need of a whole document.
pub(crate) struct Discourse {
    speech: Speech,
    profiles: Profiles,
    /// By mention: the head of the subject whose verb it is an argument of.
    binders: Vec<Option<(u32, Control)>>,
}

impl Discourse {
    pub fn new(words: &Words, analysis: &Analysis) -> Self {
        let mentions = analysis.mentions();
        Self {
            speech: Speech::new(words, analysis),
            profiles: Profiles::new(words, mentions),
            binders: mentions.iter().map(|it| clause_subject(words, it.span.head)).collect(),
        }
    }

    pub fn mention_features(&self, words: &Words, mention: &Properties, out: &mut Vec<u32>) {
        self.profiles.mention_features(mention, out);
        out.push(self.speech.mention_feature(mention.index as usize));
        out.push(feature!("document length", bucket(words.len() / 16), mention.is_pronoun()));
        out.extend(looks_pleonastic(words, mention.span.head).then_some(feature!("pleonastic")));
    }

    pub fn pair_features(
        &self,
        words: &Words,
        names: &NameTable,
        [a, b]: [&Properties; 2],
        out: &mut Vec<u32>,
    ) {
        if a.sentence == b.sentence {
            construction_features(words, [a, b], self.binders[b.index as usize], out);
        }
        if a.head_noun == b.head_noun && !b.is_pronoun() {
            modifiers::features(words, a, b, out);
        }
        if let Some((a, b)) = names.of(a.index as usize).zip(names.of(b.index as usize)) {
            out.push(feature!(
                "personal names",
                a.compare(b),
                a.title.is_empty(),
                b.title.is_empty()
            ));
        }
        self.speech.pair_features(a.index as usize, b, out);
        self.profiles.pair_features(a, b, out);
    }
}

/// Binding, cataphora and parentheses, for two mentions of one sentence.
fn construction_features(
    words: &Words,
    [a, b]: [&Properties; 2],
    binder: Option<(u32, Control)>,
    out: &mut Vec<u32>,
) {
    if let Some((subject, control)) = binder.filter(|_| b.is_pronoun()) {
        let is_subject = subject == a.span.head;
        out.push(feature!("bound by", is_subject, b.head_role, b.reflexive));
        out.extend(is_subject.then_some(feature!("control", control, b.head_role)));
    }
    if a.is_pronoun() && !b.is_pronoun() && b.is_subject() {
        let predicate = fronted_before(words, a.span.head);
        if predicate.is_some() && predicate == words[b.span.head].parent {
            out.extend([
                feature!("cataphora"),
                feature!("cataphora alone", a.antecedent.is_some()),
            ]);
        }
    }
    // *Acme Inc. (the "Seller")*, whether or not the first mention takes in the parenthesis.
    let is_filler = |word: &u32| is_one_of!(words[*word].xpos, "``" "''" "DT" "RB");
    let opening = (a.span.head..b.span.start).rev().take(5).find(|word| !is_filler(word));
    if let Some(bracket) =
        opening.filter(|&word| words[word].xpos == hash("-LRB-") && word <= a.span.end)
    {
        let closing = (b.span.end..words.len()).take(3).find(|word| !is_filler(word));
        let fills_it = words.or_padding(closing).xpos == hash("-RRB-");
        let is_capitalised = words[b.span.head].upos == hash("PROPN") || bracket + 1 < b.span.start;
        out.push(feature!("in parenthesis", fills_it, is_capitalised));
    }
}
