//! Where a noun phrase can take a pronoun's place, and in what form.

use corefgym_corpus::{Document, Sentence, Word};
use corefgym_syntax::Parser;

use crate::naming::Phrase;

/// How far from a pronoun its verb's auxiliaries and objects are looked for, in words.
const REACH: usize = 12;
/// Verbs after which "her books" may be one object or two.
const DITRANSITIVES: [&str; 8] = ["give", "hand", "lend", "offer", "send", "show", "teach", "tell"];

/// The form of a pronoun that a noun phrase can replace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Case {
    Plain,
    Possessive,
}

/// A third-person pronoun that is not reflexive.
pub(super) struct Pronoun<'a> {
    document: &'a Document,
    index: usize,
    pub case: Case,
    pub is_plural: bool,
}

impl<'a> Pronoun<'a> {
    /// The word as a pronoun, unless it is none or no noun phrase could stand in its place.
    pub fn at(document: &'a Document, index: u32) -> Option<Self> {
        let word = &document.words[index as usize];
        let form = word.form.to_lowercase();
        let is_plural = form.starts_with("the");
        let mut pronoun = Self { document, index: index as usize, case: Case::Plain, is_plural };
        pronoun.case = match form.as_str() {
            "it" if word.form == "IT" && word.upos != "PRON" => return None,
            "her" => pronoun.case_of_her()?,
            "he" | "him" | "she" | "it" | "they" | "them" => Case::Plain,
            "his" | "hers" | "its" | "their" | "theirs" => Case::Possessive,
            _ => return None,
        };
        (!pronoun.is_fixed()).then_some(pronoun)
    }

    fn word(&self, offset: isize) -> Option<&'a Word> {
        self.document.words.get(self.index.checked_add_signed(offset)?)
    }

    fn is(&self, offset: isize, forms: &[&str]) -> bool {
        self.word(offset)
            .is_some_and(|it| forms.iter().any(|form| it.form.eq_ignore_ascii_case(form)))
    }

    fn children(&self, parent: u32) -> impl Iterator<Item = &'a Word> {
        let words = &self.document.words;
        let near = &words[self.index.saturating_sub(REACH)..words.len().min(self.index + REACH)];
        near.iter().filter(move |word| word.parent == Some(parent))
    }

    /// Whether it is part of a construction that takes only a pronoun.
    fn is_fixed(&self) -> bool {
        let is_pronoun = |offset| self.word(offset).is_some_and(|it| it.xpos.starts_with("PRP"));
        // "he or she", "his/her"
        let is_paired =
            [-1, 1].iter().any(|&side| self.is(side, &["or", "/"]) && is_pronoun(2 * side));
        // "..., didn't she?"
        let verb = if self.is(-1, &["n't", "n’t"]) { -2 } else { -1 };
        let is_tag = self.is(1, &["?"])
            && self.is(verb - 1, &[","])
            && self.word(verb).is_some_and(|it| it.upos == "AUX" || it.lemma == "do");
        // "he who waits", "them all"
        let is_modified = self.case == Case::Plain && self.is(1, &["who"])
            || self.is(0, &["them", "it"]) && self.is(1, &["all", "both"]);
        is_paired || is_tag || is_modified || self.document.words[self.index].deprel == "expl"
    }

    /// *Her* is an object or a possessive, and stays where that is in doubt.
    fn case_of_her(&self) -> Option<Case> {
        let (her, next) = (self.word(0)?, self.word(1));
        let ends_phrase = next.is_none_or(|it| {
            let is_predicate = is_finite(it) && her.deprel != "nmod:poss";
            is_predicate || ["ADP", "DET"].contains(&&*it.upos) || [".", ","].contains(&&*it.xpos)
        });
        if ends_phrase || her.xpos != "PRP$" {
            return (ends_phrase || her.deprel != "nmod:poss").then_some(Case::Plain);
        }
        if self.precedes_main_verb() {
            return Some(Case::Plain);
        }
        let follows_giving = self.word(-1).is_some_and(|it| DITRANSITIVES.contains(&&*it.lemma));
        let has_recipient = || (2..REACH as isize).any(|offset| self.is(offset, &["to"]));
        (!follows_giving || has_recipient()).then_some(Case::Possessive)
    }

    /// In "a portrait of her hangs here", the tagger takes the only verb for a noun. With the
    /// unambiguous *him* in its place, it finds the verb.
    fn precedes_main_verb(&self) -> bool {
        let sentence = &self.document.sentences[self.document.sentence_of(self.index as u32)].words;
        let words = &self.document.words[sentence.start as usize..sentence.end as usize];
        if words.len() > 4 * REACH || words.iter().any(is_finite) {
            return false;
        }
        let at = self.index - sentence.start as usize;
        let mut words = Vec::from_iter(words.iter().map(|word| Word::new(word.form.clone())));
        words[at].form = "him".into();
        let sentences = vec![Sentence::new(0..words.len() as u32)];
        let mut probe = Document { words, sentences, ..Document::default() };
        Parser::english().annotate(&mut probe);
        probe.words.get(at + 1).is_some_and(is_finite)
    }

    /// Whether its verb would still agree with a phrase in its place, as after a singular *they*
    /// it may not.
    pub fn agrees_with(&self, phrase: &Phrase) -> bool {
        let words = &self.document.words[phrase.words.start as usize..phrase.words.end as usize];
        let head = &self.document.words[phrase.head as usize];
        let is_joined =
            words.iter().any(|it| it.deprel == "conj" && it.parent == Some(phrase.head));
        // A name such as "the United States" may take a singular verb.
        let is_either = head.upos == "PROPN" && (is_joined || head.xpos == "NNPS");
        let word = &self.document.words[self.index];
        let verb = word.parent.filter(|_| word.deprel.starts_with("nsubj"));
        let Some(verb) = verb else { return true };
        let helpers = self.children(verb).filter(|it| it.upos == "AUX");
        let finite = helpers.chain([&self.document.words[verb as usize]]).find(|it| is_finite(it));
        let shows_number =
            finite.is_none_or(|it| it.xpos != "MD" && (it.xpos != "VBD" || it.lemma == "be"));
        !shows_number || is_either || self.is_plural == (is_joined || head.xpos.ends_with('S'))
    }

    /// The clitic after it, without its apostrophe, as in "she'd".
    pub fn clitic(&self) -> Option<String> {
        let tokens = &self.document.multiword_tokens;
        tokens.binary_search_by_key(&(self.index as u32), |token| token.words.start).ok()?;
        Some(
            self.word(1)?
                .form
                .trim_start_matches(|c: char| !c.is_ascii_alphabetic())
                .to_lowercase(),
        )
    }

    /// The word that its clitic stands for, unless that is in doubt.
    pub fn full_verb(&self, clitic: &str) -> Option<&'static str> {
        let mut after = (2..REACH as isize).filter_map(|offset| self.word(offset));
        let next = after.find(|it| it.form == "better" || !["ADV", "PART"].contains(&&*it.upos));
        let (tag, form) = next.map_or(("", ""), |it| (&it.xpos, &it.form));
        match clitic {
            "ll" => Some("will"),
            "re" => Some("are"),
            "ve" => Some("have"),
            "d" if ["VBN", "VBD"].contains(&tag) || form == "better" => Some("had"),
            "d" if tag == "VB" => Some("would"),
            "s" if ["been", "got", "had"].contains(&form) => Some("has"),
            "s" if !["VBN", "VBD"].contains(&tag) => Some("is"),
            _ => None,
        }
    }
}

fn is_finite(word: &Word) -> bool {
    ["MD", "VBD", "VBP", "VBZ"].contains(&&*word.xpos)
}
