//! Words, sentences and the document that holds them.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use compact_str::CompactString;

use crate::{Format, Mention};

/// A text with whatever annotation its file had. Every index counts from the document's start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// The name that the file gives it, or else the file's stem.
    pub id: String,
    /// The part number, in formats that cut documents into parts.
    pub part: Option<u32>,
    /// The words. Multiword tokens and empty nodes are not among them.
    pub words: Vec<Word>,
    /// The sentences, which cover the words in order.
    pub sentences: Vec<Sentence>,
    /// The mentions, sorted by start and then longer first.
    pub mentions: Vec<Mention>,
    /// The file's name for each entity. Writers number the entities that have none.
    pub entity_ids: Vec<CompactString>,
    /// The names of the fields in [`Mention::label`], joined by hyphens as in `global.Entity`.
    pub label_fields: CompactString,
    /// Tokens such as "she'll" that stand for several words, in order.
    pub multiword_tokens: Vec<MultiwordToken>,
    /// Elided words, in order.
    pub empty_nodes: Vec<EmptyNode>,
    /// Where the document was read, if it was.
    pub origin: Option<Origin>,
}

/// A syntactic word. An absent value (`_` in a file) is an empty string.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    /// The word as written.
    pub form: CompactString,
    /// Its dictionary form.
    pub lemma: CompactString,
    /// The universal part of speech.
    pub upos: CompactString,
    /// The treebank's own part of speech.
    pub xpos: CompactString,
    /// Morphological features, as in `Number=Sing|Person=3`.
    pub feats: CompactString,
    /// The relation to the parent.
    pub deprel: CompactString,
    /// The parent's index in the document, or `None` for a root or a word without syntax.
    pub parent: Option<u32>,
    /// Marks a root that has no `deprel`, which would otherwise pass for a word without syntax.
    pub unlabelled_root: bool,
    /// CoNLL-U's DEPS column. It counts within the sentence, so clear it when sentences change.
    pub deps: CompactString,
    /// CoNLL-U's MISC column. It may hold gold answers, so it must not reach a feature. The writer
    /// replaces its `Entity` with the document's current mentions.
    pub misc: CompactString,
}

/// A run of words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence {
    /// The indices of its words.
    pub words: Range<u32>,
    /// The paragraph's number, from 0.
    pub paragraph: u32,
    /// Who says it.
    pub speaker: Option<CompactString>,
    /// To whom it is said.
    pub addressee: Option<CompactString>,
    /// CoNLL-U comment lines, each with its `#` and newline. They may hold gold answers. The writer
    /// adds or corrects `newdoc`, `global.Entity`, `newpar`, `sent_id`, `speaker`, `addressee` and
    /// `text`, so a sentence built in code needs none.
    pub comments: String,
}

/// A token that stands for several words: a range line in CoNLL-U.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MultiwordToken {
    /// The indices of its words.
    pub words: Range<u32>,
    /// Its own columns, of which `form` and `misc` matter.
    pub token: Word,
}

/// An elided word: a line such as `3.1` in CoNLL-U.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EmptyNode {
    /// The number of words before it.
    pub position: u32,
    /// Whether it comes before the first word of its sentence, as `0.1` does.
    pub opens_sentence: bool,
    /// Its columns.
    pub word: Word,
}

/// The place in a file where a document starts. It displays as `file:line`.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The file.
    pub path: Arc<Path>,
    /// The line, from 1.
    pub line: usize,
    /// The file's format.
    pub format: Format,
    /// Whether the file names the document.
    pub named: bool,
    /// What the file holds about the document that a [`Document`] has no place for.
    pub unread: Vec<&'static str>,
    /// The JSON key that its entities were read from.
    pub(crate) clusters_key: Option<CompactString>,
    /// Tells the CoNLL-U writer whether the `text` and `sent_id` comments can have gone stale.
    pub(crate) fingerprint: u64,
}

impl Document {
    /// The id, with `_N` added for part N as e2e-coref does. No two documents of a corpus share it.
    pub fn name(&self) -> Cow<'_, str> {
        match self.part {
            Some(part) => format!("{}_{part}", self.id).into(),
            None => self.id.as_str().into(),
        }
    }

    /// Whether there are dependency trees.
    pub fn has_syntax(&self) -> bool {
        self.words.iter().any(|word| word.parent.is_some() || !word.deprel.is_empty())
    }

    /// Whether coreference is annotated: there are mentions, or the file provides for them.
    pub fn has_coreference(&self) -> bool {
        !self.mentions.is_empty() || !self.label_fields.is_empty()
    }

    /// Removes the empty nodes, which belong to its trees, unless mentions may be made of them.
    pub fn drop_unused_empty_nodes(&mut self) {
        if self.mentions.iter().all(|mention| mention.shape.is_none()) {
            self.empty_nodes.clear();
        }
    }

    /// The index of the sentence that holds a word.
    pub fn sentence_of(&self, word: u32) -> usize {
        self.sentences.partition_point(|sentence| sentence.words.end <= word)
    }

    /// The text of some words, with multiword tokens whole and spaces as `SpaceAfter` says.
    pub fn text(&self, words: Range<u32>) -> String {
        let first = self.multiword_tokens.partition_point(|token| token.words.start < words.start);
        let mut multiword = self.multiword_tokens[first..].iter().peekable();
        let mut text = String::new();
        let mut next = words.start;
        while next < words.end {
            let whole = multiword.next_if(|it| it.words.start == next && it.words.end <= words.end);
            let token = whole.map_or(&self.words[next as usize], |whole| &whole.token);
            next = whole.map_or(0, |whole| whole.words.end).max(next + 1);
            text.push_str(&token.form);
            let inside_token = multiword.peek().is_some_and(|token| token.words.start < next);
            if next < words.end && token.space_after() && !inside_token {
                text.push(' ');
            }
        }
        text
    }

    /// The sentences, or one of all the words if the document was built without any.
    pub(crate) fn sentences_or_whole(&self) -> Cow<'_, [Sentence]> {
        if self.sentences.is_empty() && !self.words.is_empty() {
            return vec![Sentence::new(0..self.words.len() as u32)].into();
        }
        self.sentences.as_slice().into()
    }

    /// Notes something in the document's file that is not kept.
    pub(crate) fn leave_unread(&mut self, what: &'static str) {
        if let Some(origin) = self.origin.as_mut().filter(|origin| !origin.unread.contains(&what)) {
            origin.unread.push(what);
        }
    }

    /// The columns of every word, empty node and multiword token.
    pub(crate) fn rows_mut(&mut self) -> impl Iterator<Item = &mut Word> {
        let empty = self.empty_nodes.iter_mut().map(|node| &mut node.word);
        let multiword = self.multiword_tokens.iter_mut().map(|token| &mut token.token);
        self.words.iter_mut().chain(empty).chain(multiword)
    }
}

impl Word {
    /// A word with no annotation.
    pub fn new(form: impl Into<CompactString>) -> Self {
        Self { form: form.into(), ..Self::default() }
    }

    /// The value of a morphological feature, such as `Number`.
    pub fn feature(&self, name: &str) -> Option<&str> {
        value_in(&self.feats, name)
    }

    /// Whether a space follows in the text.
    pub fn space_after(&self) -> bool {
        value_in(&self.misc, "SpaceAfter") != Some("No")
    }

    /// Adds or removes `SpaceAfter=No`.
    pub fn set_space_after(&mut self, space: bool) {
        self.remove_misc(&["SpaceAfter"]);
        if !space {
            self.misc.push_str(if self.misc.is_empty() {
                "SpaceAfter=No"
            } else {
                "|SpaceAfter=No"
            });
        }
    }

    pub(crate) fn remove_misc(&mut self, names: &[&str]) {
        let unwanted = |item: &str| names.iter().any(|name| value_of(item, name).is_some());
        if self.misc.split('|').any(unwanted) {
            let kept: Vec<&str> = self.misc.split('|').filter(|item| !unwanted(item)).collect();
            self.misc = kept.join("|").into();
        }
    }
}

impl Sentence {
    /// A sentence of the first paragraph, with no speaker.
    pub fn new(words: Range<u32>) -> Self {
        Self { words, ..Self::default() }
    }

    /// The value of the comment `# key = value`.
    pub fn comment(&self, key: &str) -> Option<&str> {
        self.comments.lines().map(split_comment).find(|it| it.0 == key).map(|it| it.1)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path.display(), self.line)
    }
}

/// The key and value of `# key = value`. Without `=`, the value is empty.
pub(crate) fn split_comment(line: &str) -> (&str, &str) {
    let line = line.trim_start_matches('#');
    let (key, value) = line.split_once('=').unwrap_or((line, ""));
    (key.trim(), value.trim())
}

/// The value for `name` in a list such as `A=1|B=2`.
pub(crate) fn value_in<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    list.split('|').find_map(|item| value_of(item, name))
}

/// The value of `name=value`.
pub(crate) fn value_of<'a>(item: &'a str, name: &str) -> Option<&'a str> {
    item.strip_prefix(name)?.strip_prefix('=')
}
