//! The CoNLL-U reader.

use compact_str::CompactString;
use memchr::memmem::Finder;

use super::comments::Key;
use super::{Fields, field, fingerprint};
use crate::entities::STANDARD_FIELDS;
use crate::formats::brackets::{Bracket, Pairing, Piece};
use crate::formats::{SourceFile, numbered_lines, split_tabs};
use crate::{
    Document, EmptyNode, Error, Limit, Mention, MultiwordToken, Node, Problem, Sentence, Shape,
    Word,
};

pub(in crate::formats) fn read(text: &str, source: &mut SourceFile) -> Result<(), Error> {
    let mut reader = Reader {
        document: source.begin("", 1),
        source,
        field_names: "",
        fields: Fields::STANDARD,
        entity_key: Finder::new("Entity="),
        pairing: Pairing::default(),
        comments: Vec::new(),
        sentence: None,
        word_lines: Vec::new(),
        empty_nodes: 0,
    };
    let mut columns = Vec::new();
    for (number, line) in numbered_lines(text) {
        if line.starts_with('#') {
            reader.end_sentence()?;
            reader.comments.push((number, line));
        } else if line.trim_start().is_empty() {
            reader.end_sentence()?;
        } else {
            split_tabs(line.trim_ascii_end(), &mut columns);
            reader.row(&columns, number)?;
        }
    }
    reader.end_sentence()?;
    if let Some(&(line, _)) = reader.comments.first() {
        return Err(reader.source.error(line, Problem::EmptySentence));
    }
    reader.end_document()
}

struct Reader<'a, 's> {
    source: &'s mut SourceFile,
    /// The latest `global.Entity`, which holds for the documents after it too.
    field_names: &'a str,
    fields: Fields,
    entity_key: Finder<'static>,
    document: Document,
    pairing: Pairing<'a>,
    /// The comments for the next sentence, with their lines.
    comments: Vec<(usize, &'a str)>,
    /// The sentence being read, and the line of its first row.
    sentence: Option<(Sentence, usize)>,
    /// The line of each word of that sentence.
    word_lines: Vec<usize>,
    /// How many empty nodes it has.
    empty_nodes: usize,
}

impl<'a> Reader<'a, '_> {
    fn row(&mut self, columns: &[&'a str], line: usize) -> Result<(), Error> {
        let Ok(columns) = <&[&str; 10]>::try_from(columns) else {
            return Err(self.source.error(line, Problem::ConlluColumns(columns.len())));
        };
        if self.sentence.is_none() {
            self.sentence = Some((self.begin_sentence()?, line));
        }
        self.source.count_words(line, 1)?;
        let node =
            self.add_row(columns, line).map_err(|problem| self.source.error(line, problem))?;
        let misc = columns[9];
        let mut from = 0;
        while let Some(at) = self.entity_key.find(&misc.as_bytes()[from..]).map(|at| from + at) {
            from = at + "Entity=".len();
            if at == 0 || misc.as_bytes()[at - 1] == b'|' {
                let rest = &misc[from..];
                self.add_brackets(rest.split_once('|').map_or(rest, |it| it.0), node, line)?;
            }
        }
        Ok(())
    }

    fn add_brackets(
        &mut self,
        cell: &'a str,
        node: Option<Node>,
        line: usize,
    ) -> Result<(), Error> {
        let Some(node) = node else {
            return self
                .source
                .reject(line, Problem::unexpected("no Entity on a range line", cell));
        };
        self.pairing.add_cell(cell, |it| identify(it, self.fields), node, line, self.source)
    }

    /// Adds a word, an empty node or (returning no node) a multiword token.
    fn add_row(&mut self, columns: &[&str; 10], line: usize) -> Result<Option<Node>, Problem> {
        let &[id, form, lemma, upos, xpos, feats, head, deprel, deps, misc] = columns;
        let document = &mut self.document;
        let (position, after) = (document.words.len() as u32, self.word_lines.len() as u32);
        let value = |column| {
            if column == "_" { CompactString::default() } else { CompactString::new(column) }
        };
        let mut word = Word {
            form: form.into(),
            lemma: value(lemma),
            upos: value(upos),
            xpos: value(xpos),
            feats: value(feats),
            deprel: value(deprel),
            parent: None,
            unlabelled_root: head == "0" && deprel == "_",
            deps: value(deps),
            misc: value(misc),
        };
        let numbers = |separator| {
            let (first, second) = id.split_once(separator)?;
            Some((first.parse::<u32>().ok()?, second.parse::<u32>().ok()?))
        };
        if id.parse() == Ok(after + 1) {
            if head != "0" && head != "_" {
                let local = head.parse::<u32>().ok().and_then(|head| head.checked_sub(1));
                let parent = local.and_then(|local| local.checked_add(position - after));
                word.parent = Some(parent.ok_or_else(|| Problem::Parent(head.into()))?);
            }
            document.words.push(word);
            self.word_lines.push(line);
            Ok(Some(Node::word(position)))
        } else if let Some((first, last)) = numbers('-')
            && (first == after + 1 && first <= last)
            && document.multiword_tokens.last().is_none_or(|token| token.words.end <= position)
        {
            let words = position..position.saturating_add(last - after);
            document.multiword_tokens.push(MultiwordToken { words, token: word });
            Ok(None)
        } else if numbers('.').is_some_and(|(previous, _)| previous == after) {
            self.empty_nodes += 1;
            Limit::EmptyNodes.check(self.empty_nodes)?;
            document.empty_nodes.push(EmptyNode { position, opens_sentence: after == 0, word });
            Ok(Some(Node::empty(position, document.empty_nodes.len() - 1)))
        } else {
            Err(Problem::WordId { found: id.into(), after })
        }
    }

    fn begin_sentence(&mut self) -> Result<Sentence, Error> {
        let comments = std::mem::take(&mut self.comments);
        let mut sentence = Sentence::default();
        sentence.comments.reserve(comments.iter().map(|(_, text)| text.len() + 1).sum());
        let (mut new_paragraph, mut declared) = (false, None);
        for &(line, text) in &comments {
            sentence.comments.push_str(text);
            sentence.comments.push('\n');
            match Key::parse(text) {
                Some((Key::Newdoc, name)) => {
                    self.end_document()?;
                    self.document = self.source.begin(name, line);
                }
                Some((Key::Newpar, _)) => new_paragraph = true,
                Some((Key::Speaker, name)) => sentence.speaker = Some(name.into()),
                Some((Key::Addressee, name)) => sentence.addressee = Some(name.into()),
                Some((Key::GlobalEntity, names)) => declared = Some((line, names)),
                _ => {}
            }
        }
        if let Some((line, names)) = declared {
            let problem = || Problem::unexpected("eid or GRP among the fields", names);
            self.fields = Fields::parse(names).ok_or_else(|| self.source.error(line, problem()))?;
            self.field_names = names;
        }
        let previous = self.document.sentences.last();
        sentence.paragraph = previous.map_or(0, |it| it.paragraph + u32::from(new_paragraph));
        sentence.words.start = self.document.words.len() as u32;
        Ok(sentence)
    }

    fn end_sentence(&mut self) -> Result<(), Error> {
        let Some((mut sentence, line)) = self.sentence.take() else { return Ok(()) };
        let (start, end) = (sentence.words.start, self.document.words.len() as u32);
        if start == end {
            return Err(self.source.error(line, Problem::EmptySentence));
        }
        if let Some(last) = self.document.multiword_tokens.last().filter(|it| it.words.end > end) {
            let problem = Problem::unexpected("all the words of the token", &last.token.form);
            return Err(self.source.error(self.word_lines[self.word_lines.len() - 1], problem));
        }
        check_tree(&self.document.words[start as usize..], start)
            .map_err(|(word, problem)| self.source.error(self.word_lines[word], problem))?;
        sentence.words.end = end;
        self.document.sentences.push(sentence);
        self.word_lines.clear();
        self.empty_nodes = 0;
        Ok(())
    }

    fn end_document(&mut self) -> Result<(), Error> {
        let mut document = std::mem::take(&mut self.document);
        if document.words.is_empty() {
            return Ok(());
        }
        let found = std::mem::take(&mut self.pairing).into_mentions(&mut document, self.source)?;
        let undeclared = self.field_names.is_empty() && !found.is_empty();
        document.label_fields = if undeclared { STANDARD_FIELDS } else { self.field_names }.into();
        let mut mentions = Vec::with_capacity(found.len());
        for (mut mention, line) in found {
            let sentence = document.sentences.get(document.sentence_of(mention.start));
            if sentence.is_some_and(|sentence| sentence.words.end < mention.end) {
                let id = document.entity_ids[mention.entity as usize].to_string();
                self.source.warn(line, Problem::CrossesSentence(id));
            }
            match read_label(&mut mention, self.fields, &document) {
                Ok(()) => mentions.push((mention, line)),
                Err(problem) => self.source.reject(line, problem)?,
            }
        }
        let fingerprint = fingerprint(&document);
        document.origin.iter_mut().for_each(|origin| origin.fingerprint = fingerprint);
        self.source.finish(document, mentions)
    }
}

/// The entity id and piece of a well-formed bracket. A closing one has the id alone.
fn identify(bracket: Bracket<'_>, fields: Fields) -> Option<(&str, Piece)> {
    let whole = !bracket.opens && !bracket.label.contains('-');
    let id = field(bracket.label, Some(if whole { 0 } else { fields.id }))?;
    if !bracket.opens && !bracket.closes {
        return None;
    }
    let Some(rest) = id.strip_suffix(']') else { return Some((id, Piece::WHOLE)) };
    let (id, piece) = rest.split_once('[')?;
    let (number, count) = piece.split_once('/')?;
    let piece = Piece { number: number.parse().ok()?, count: count.parse().ok()? };
    (1..=piece.count).contains(&piece.number).then_some((id, piece))
}

/// Sets a mention's type and head from its label.
fn read_label(mention: &mut Mention, fields: Fields, document: &Document) -> Result<(), Problem> {
    mention.entity_type = field(&mention.label, fields.entity_type).unwrap_or_default().into();
    let Some(head) = field(&mention.label, fields.head) else { return Ok(()) };
    let index = head.parse::<usize>().ok().and_then(|head| head.checked_sub(1));
    let node = index.and_then(|index| document.nodes(mention).nth(index));
    let node = node.ok_or_else(|| Problem::MentionHead(head.into()))?;
    let empty_head = node.empty_index();
    mention.head_inferred = false;
    mention.head = empty_head.map_or(node.position(), |_| document.head_word(mention));
    if empty_head.is_some() || mention.shape.is_some() {
        mention.shape = Some(Box::new(Shape { pieces: mention.pieces().collect(), empty_head }));
    }
    Ok(())
}

/// Finds a word whose parent is outside its sentence, or whose ancestors never reach a root.
fn check_tree(words: &[Word], start: u32) -> Result<(), (usize, Problem)> {
    // Each walk marks the words it passes, and stops at the first that an earlier walk marked.
    let mut walked_by = vec![usize::MAX; words.len()];
    for walk in 0..words.len() {
        let mut word = walk;
        while walked_by[word] == usize::MAX {
            walked_by[word] = walk;
            let Some(parent) = words[word].parent.map(|it| (it - start) as usize) else { break };
            match walked_by.get(parent) {
                None => return Err((word, Problem::Parent((parent + 1).to_string()))),
                Some(&mark) if mark == walk => return Err((word, Problem::Cycle)),
                Some(_) => word = parent,
            }
        }
    }
    Ok(())
}
