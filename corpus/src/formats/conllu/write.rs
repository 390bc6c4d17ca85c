//! The CoNLL-U writer.
//!
//! Everything is written from the document's fields. Where the comments or the `Entity` value that
//! a file had still say the same, their spelling is kept, and so a valid file comes back unchanged.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io;
use std::ops::Range;

use hashbrown::HashSet;

use super::comments::{Comments, Key};
use super::fingerprint;
use super::labels::{FileLabels, Labels};
use crate::document::{value_in, value_of};
use crate::formats::brackets::{self, Piece};
use crate::formats::placement::{Placed, Stretch, place, take_at};
use crate::{Document, Format, Losses, Node, Origin, Sentence, Word};

pub(crate) fn write(
    documents: &[Document],
    out: &mut impl io::Write,
    losses: &mut Losses,
) -> io::Result<()> {
    let mut file_labels = FileLabels::new(documents);
    let mut declared = false;
    let mut text = String::new();
    let same_file = |a: &Origin, b: &Origin| a.path == b.path;
    let one_file = documents.windows(2).all(|pair| {
        pair[0].origin.as_ref().zip(pair[1].origin.as_ref()).is_some_and(|(a, b)| same_file(a, b))
    });
    let fills_deps = documents.iter().any(has_stranded_empty_nodes);
    for (index, document) in documents.iter().enumerate() {
        losses.count("documents without words", usize::from(document.words.is_empty()));
        let from_conllu = document.origin.as_ref().filter(|origin| origin.format == Format::Conllu);
        let sentences = sentence_ranges(document, losses);
        let untouched = sentences.len() == document.sentences.len()
            && from_conllu.is_some_and(|origin| origin.fingerprint == fingerprint(document));
        let has = |key| {
            document.sentences.iter().any(|it| Comments::new(&it.comments).get(key).is_some())
        };
        // A document that had no name in its file gets one only where it would lose its own.
        let nameless = from_conllu.is_some_and(|origin| !origin.named)
            && one_file
            && (index == 0 || has(Key::Newdoc));
        let placed = place(stretches(document), losses);
        Writer {
            document,
            labels: file_labels.of(document, losses),
            field_names: file_labels.field_names,
            declare: document.has_coreference()
                && !(untouched && (declared || has(Key::GlobalEntity))),
            nameless,
            untouched,
            fills_deps,
            placed: &placed,
            sentence_ids: HashSet::new(),
            losses,
            out: &mut text,
        }
        .document(sentences);
        declared |= document.has_coreference() && !text.is_empty();
        out.write_all(text.as_bytes())?;
        text.clear();
    }
    Ok(())
}

struct Writer<'a> {
    document: &'a Document,
    labels: Labels<'a>,
    field_names: &'a str,
    /// Whether to add `global.Entity`.
    declare: bool,
    /// Whether to leave `newdoc` as it is.
    nameless: bool,
    /// Whether the words and sentences are still those of the file that it was read from.
    untouched: bool,
    /// Whether a row without DEPS gets them from its basic relation.
    fills_deps: bool,
    /// The brackets that are still to write.
    placed: &'a [Placed],
    sentence_ids: HashSet<String>,
    losses: &'a mut Losses,
    out: &'a mut String,
}

impl Writer<'_> {
    fn document(mut self, sentences: Vec<Range<u32>>) {
        let (document, unsplit) = (self.document, Sentence::default());
        let mut previous = None;
        for (number, words) in (1..).zip(sentences) {
            let sentence =
                document.sentences.get(document.sentence_of(words.start)).unwrap_or(&unsplit);
            self.comments(sentence, previous, number, words.clone());
            self.rows(words.clone(), sentence.words == words);
            self.out.push('\n');
            previous = Some(sentence);
        }
    }

    fn comments(
        &mut self,
        sentence: &Sentence,
        previous: Option<&Sentence>,
        number: usize,
        words: Range<u32>,
    ) {
        let document = self.document;
        let mut comments = Comments::new(&sentence.comments);
        let first = previous.is_none();
        if !(first && self.nameless) {
            comments.set(Key::Newdoc, first.then(|| document.name()).as_deref());
        }
        let redeclare = self.untouched && comments.get(Key::GlobalEntity).is_some();
        let declare = first && self.declare || redeclare;
        comments.set(Key::GlobalEntity, declare.then_some(self.field_names));
        let has_paragraphs = document.origin.is_none()
            || document.sentences.last().is_some_and(|last| last.paragraph > 0);
        if previous.is_some_and(|previous| previous.paragraph == sentence.paragraph) {
            comments.set(Key::Newpar, None);
        } else if comments.get(Key::Newpar).is_none()
            && (!first || has_paragraphs && !self.untouched)
        {
            comments.set(Key::Newpar, Some(""));
        }
        comments.set(Key::Speaker, sentence.speaker.as_deref());
        comments.set(Key::Addressee, sentence.addressee.as_deref());
        if !self.untouched {
            let name = document.name().replace(|it: char| it.is_whitespace() || it == '/', "_");
            let fresh = (number..).map(|number| format!("{name}-{number}"));
            let mut ids = comments.get(Key::SentId).map(String::from).into_iter().chain(fresh);
            let id = ids.find(|id| self.sentence_ids.insert(id.clone()));
            comments.set(Key::SentId, id.as_deref());
            comments.set(Key::Text, Some(&document.text(words).replace(breaks_cell, "_")));
        }
        comments.write(self.out);
    }

    /// Writes a sentence's lines. DEPS holds only if the sentence was not joined to another.
    fn rows(&mut self, words: Range<u32>, keep_deps: bool) {
        let document = self.document;
        let (nodes, tokens) = (&document.empty_nodes, &document.multiword_tokens);
        let earlier =
            |at: u32| nodes.partition_point(|it| (it.position, it.opens_sentence) < (at, true));
        let mut empty = (earlier(words.start)..earlier(words.end)).peekable();
        for position in words.start..=words.end {
            let before = position - words.start;
            let here = std::iter::from_fn(|| empty.next_if(|&it| nodes[it].position == position));
            for (number, index) in (1..).zip(here) {
                let _ = write!(self.out, "{before}.{number}");
                self.columns(
                    &nodes[index].word,
                    Some(Node::empty(position, index)),
                    words.start,
                    keep_deps,
                );
            }
            if position == words.end {
                break;
            }
            if let Ok(index) = tokens.binary_search_by_key(&position, |token| token.words.start)
                && tokens[index].words.end <= words.end
            {
                let _ =
                    write!(self.out, "{}-{}", before + 1, tokens[index].words.end - words.start);
                self.columns(&tokens[index].token, None, words.start, keep_deps);
            }
            let _ = write!(self.out, "{}", before + 1);
            self.columns(
                &document.words[position as usize],
                Some(Node::word(position)),
                words.start,
                keep_deps,
            );
        }
    }

    /// Writes the rest of a line after its ID.
    fn columns(&mut self, word: &Word, node: Option<Node>, sentence_start: u32, keep_deps: bool) {
        let head: Cow<'_, str> = match word.parent {
            Some(parent) => (parent.saturating_sub(sentence_start) + 1).to_string().into(),
            None if word.unlabelled_root || !word.deprel.is_empty() => "0".into(),
            None => "".into(),
        };
        self.losses.layer("the DEPS of joined sentences", !keep_deps && !word.deps.is_empty());
        let mut deps = Cow::from(if keep_deps { word.deps.as_str() } else { "" });
        if self.fills_deps && deps.is_empty() {
            if !word.deprel.is_empty() {
                deps = format!("{head}:{}", word.deprel).into();
            } else if node.is_some_and(|node| node.empty_index().is_some()) {
                deps = "0:root".into();
            }
        }
        let misc = self.misc(word, node);
        let Word { form, lemma, upos, xpos, feats, deprel, .. } = word;
        for column in [form.as_str(), lemma, upos, xpos, feats, &head, deprel, &deps, &misc] {
            self.out.push('\t');
            self.out.push_str(&self.losses.cell(column, breaks_cell));
        }
        self.out.push('\n');
    }

    /// The MISC column with the node's current brackets.
    fn misc<'w>(&mut self, word: &'w Word, node: Option<Node>) -> Cow<'w, str> {
        let mut entity = String::new();
        for bracket in node.map_or(&[][..], |node| take_at(node, &mut self.placed)) {
            self.labels.write(bracket, &mut entity);
        }
        if entity.is_empty() && !word.misc.contains("Entity=") && !word.misc.contains('<') {
            return word.misc.as_str().into();
        }
        let old = value_in(&word.misc, "Entity");
        let entity = old.filter(|old| same_brackets(old, &entity)).unwrap_or(&entity);
        let is_entity = |item: &str| value_of(item, "Entity").is_some();
        let mut items: Vec<Cow<'_, str>> = (word.misc.split('|'))
            .filter(|_| !word.misc.is_empty())
            .filter_map(|item| self.labels.relinked(item, self.losses))
            .collect();
        let at = items.iter().position(|item| is_entity(item));
        let at =
            at.unwrap_or_else(|| items.iter().take_while(|item| item.as_ref() < "Entity").count());
        items.retain(|item| !is_entity(item));
        if !entity.is_empty() {
            items.insert(at, format!("Entity={entity}").into());
        }
        items.join("|").into()
    }
}

fn breaks_cell(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | '\0')
}

/// Whether parsing has cleared the DEPS of the words and left empty nodes. UD allows those only in
/// a file in which every sentence has DEPS.
fn has_stranded_empty_nodes(document: &Document) -> bool {
    !document.empty_nodes.is_empty()
        && document.has_syntax()
        && document.words.iter().all(|word| word.deps.is_empty())
}

/// Whether two `Entity` values have the same brackets in any order.
fn same_brackets(old: &str, new: &str) -> bool {
    let sorted = |value| {
        let mut brackets: Vec<_> = brackets::split(value).collect();
        brackets.sort_unstable();
        brackets
    };
    old == new || sorted(old) == sorted(new)
}

fn stretches(document: &Document) -> Vec<Stretch> {
    let mut stretches = Vec::with_capacity(document.mentions.len());
    for (index, mention) in document.mentions.iter().enumerate() {
        let count = mention.pieces().count() as u32;
        stretches.extend((1..).zip(mention.pieces()).map(|(number, nodes)| Stretch {
            mention: index,
            entity: mention.entity,
            piece: Piece { number, count },
            nodes,
        }));
    }
    stretches
}

/// The sentences, joined where a mention or a dependency would cross from one to the next.
fn sentence_ranges(document: &Document, losses: &mut Losses) -> Vec<Range<u32>> {
    // For each word, the last one that must be in its sentence.
    let mut reach = vec![0; document.words.len()];
    let mut tie = |a: u32, b: u32| {
        let first = &mut reach[a.min(b) as usize];
        *first = a.max(b).max(*first);
    };
    for mention in &document.mentions {
        if let Some((first, last)) = mention.pieces().next().zip(mention.pieces().last()) {
            tie(document.host_word(*first.start()), document.host_word(*last.end()));
        }
    }
    (0..).zip(&document.words).for_each(|(index, word)| tie(index, word.parent.unwrap_or(index)));
    let (mut ranges, mut start, mut furthest) = (Vec::new(), 0, 0);
    for Sentence { words, .. } in
        document.sentences_or_whole().iter().filter(|it| !it.words.is_empty())
    {
        furthest = words.clone().map(|word| reach[word as usize]).fold(furthest, u32::max);
        if furthest >= words.end {
            losses.count("sentence boundaries inside a mention", 1);
        } else {
            ranges.push(std::mem::replace(&mut start, words.end)..words.end);
        }
    }
    ranges
}
