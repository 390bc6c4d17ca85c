//! Mentions, the nodes that they cover, and their heads.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use compact_str::CompactString;

use crate::{Document, Word};

/// A phrase that refers to an entity.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mention {
    /// The first word.
    pub start: u32,
    /// One past the last word. It equals `start` if the mention has empty nodes only.
    pub end: u32,
    /// The head word. Where an empty node is the head, this is the head among the words.
    pub head: u32,
    /// The entity's index.
    pub entity: u32,
    /// The annotated type, such as `person`, or empty. A training target, never an input.
    pub entity_type: CompactString,
    /// Whether the file gave no head, so that it follows from [`Document::head_of`].
    pub head_inferred: bool,
    /// The label in the file, with its gold attributes. See [`Document::attribute`].
    pub label: CompactString,
    /// The exact nodes, if the mention has gaps or an empty node is its edge or head.
    pub shape: Option<Box<Shape>>,
    /// MUC's `MIN`: the words that a response must include.
    pub minimal: Option<Range<u32>>,
    /// MUC's `STATUS="OPT"`.
    pub optional: bool,
}

/// The nodes of a mention that a span of words does not describe.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// Each continuous piece, in order.
    pub pieces: Vec<RangeInclusive<Node>>,
    /// The head's index in [`Document::empty_nodes`], if it is an empty node.
    pub empty_head: Option<u32>,
}

/// A word or an empty node. Nodes sort in the order of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    position: u32,
    /// The index among the empty nodes. A word has the maximum, as it follows those at its position.
    empty: u32,
}

impl Node {
    /// The word with this index.
    pub fn word(index: u32) -> Self {
        Self { position: index, empty: u32::MAX }
    }

    pub(crate) fn empty(position: u32, index: usize) -> Self {
        Self { position, empty: index as u32 }
    }

    /// The number of words before it, which for a word is its index.
    pub fn position(self) -> u32 {
        self.position
    }

    /// Its index in [`Document::empty_nodes`], unless it is a word.
    pub fn empty_index(self) -> Option<u32> {
        (self.empty != u32::MAX).then_some(self.empty)
    }

    /// The number of words up to and including it.
    pub(crate) fn end(self) -> u32 {
        self.position + u32::from(self.empty == u32::MAX)
    }
}

impl Mention {
    /// A mention of entity 0 with the given words and head.
    pub fn new(words: Range<u32>, head: u32) -> Self {
        Self { start: words.start, end: words.end, head, ..Self::default() }
    }

    /// The words from the first to the last, gaps included.
    pub fn span(&self) -> Range<u32> {
        self.start..self.end
    }

    /// The first and last node of each continuous piece.
    pub fn pieces(&self) -> impl Iterator<Item = RangeInclusive<Node>> {
        let whole = (self.shape.is_none() && self.start < self.end)
            .then(|| Node::word(self.start)..=Node::word(self.end - 1));
        self.shape.iter().flat_map(|shape| shape.pieces.iter().cloned()).chain(whole)
    }

    /// The key by which a document's mentions are sorted.
    pub(crate) fn order(&self) -> (u32, Reverse<u32>) {
        (self.start, Reverse(self.end))
    }
}

impl Document {
    /// The head of a span: its first word, punctuation aside, whose parent is outside it.
    pub fn head_of(&self, words: Range<u32>) -> u32 {
        self.first_head(words.clone(), |word| words.contains(&word)).unwrap_or(words.start)
    }

    /// Sets every mention's head by the rule of [`head_of`](Self::head_of), as after parsing.
    pub fn recompute_heads(&mut self) {
        self.mentions.iter_mut().for_each(|mention| mention.head_inferred = true);
        self.infer_heads();
    }

    /// The words and empty nodes of a mention, in order.
    pub fn nodes(&self, mention: &Mention) -> impl Iterator<Item = Node> {
        mention.pieces().flat_map(|piece| {
            let last = *piece.end();
            std::iter::successors(Some(*piece.start()), |&node| Some(self.node_after(node)))
                .take_while(move |&node| node <= last)
        })
    }

    /// The word or empty node that heads a mention.
    pub fn head_node(&self, mention: &Mention) -> Node {
        let empty = mention.shape.as_ref().and_then(|shape| shape.empty_head);
        empty.and_then(|index| self.empty_node(index as usize)).unwrap_or(Node::word(mention.head))
    }

    /// A field of a mention's label by its name in `global.Entity`, such as `infstat`.
    pub fn attribute<'a>(&self, mention: &'a Mention, name: &str) -> Option<&'a str> {
        let mut fields = self.label_fields.split('-').zip(mention.label.split('-'));
        fields.find(|field| field.0 == name).map(|field| field.1).filter(|value| !value.is_empty())
    }

    pub(crate) fn empty_node(&self, index: usize) -> Option<Node> {
        self.empty_nodes.get(index).map(|node| Node::empty(node.position, index))
    }

    /// A word itself, or the neighbour whose sentence an empty node is in.
    pub(crate) fn host_word(&self, node: Node) -> u32 {
        let follows =
            node.empty_index().is_some_and(|it| !self.empty_nodes[it as usize].opens_sentence);
        node.position.saturating_sub(u32::from(follows))
    }

    pub(crate) fn row(&self, node: Node) -> &Word {
        match node.empty_index() {
            Some(index) => &self.empty_nodes[index as usize].word,
            None => &self.words[node.position as usize],
        }
    }

    pub(crate) fn infer_heads(&mut self) {
        let mut mentions = std::mem::take(&mut self.mentions);
        for mention in mentions.iter_mut().filter(|mention| mention.head_inferred) {
            mention.head = self.head_word(mention);
        }
        self.mentions = mentions;
    }

    /// The head among a mention's words, or the nearest word if it has none.
    pub(crate) fn head_word(&self, mention: &Mention) -> u32 {
        let words = || mention.pieces().map(|piece| piece.start().position..piece.end().end());
        let inside = |word| words().any(|piece| piece.contains(&word));
        let nearest = mention.start.min(self.words.len().saturating_sub(1) as u32);
        self.first_head(words().flatten(), inside).or(words().flatten().next()).unwrap_or(nearest)
    }

    fn first_head(
        &self,
        mut words: impl Iterator<Item = u32>,
        inside: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        words.find(|&index| {
            let word = &self.words[index as usize];
            word.upos != "PUNCT" && word.deprel != "punct" && !word.parent.is_some_and(&inside)
        })
    }

    fn node_after(&self, node: Node) -> Node {
        let candidate = match node.empty_index() {
            Some(index) => index as usize + 1,
            None => self.empty_nodes.partition_point(|empty| empty.position <= node.position),
        };
        let word = Node::word(node.end());
        self.empty_node(candidate).map_or(word, |empty| empty.min(word))
    }
}
