//! What every reader does with what it finds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::{Format, conll2012, conllu, jsonlines, muc, numbered_lines};
use crate::{Corpus, Document, Error, Limit, Mention, Origin, Problem, Reader, Warning};

/// A file being read: it takes a reader's documents, places its complaints, and keeps the limits.
pub(crate) struct SourceFile {
    path: Arc<Path>,
    format: Format,
    pub(super) settings: Reader,
    corpus: Corpus,
    words: usize,
    /// Those of the words that are in the document being read.
    document_words: usize,
    mentions: usize,
}

impl SourceFile {
    pub(crate) fn new(path: &Path, format: Format, settings: Reader) -> Self {
        Self {
            path: path.into(),
            format,
            settings,
            corpus: Corpus::default(),
            words: 0,
            document_words: 0,
            mentions: 0,
        }
    }

    pub(crate) fn read(mut self, text: &str) -> Result<Corpus, Error> {
        if text.len() > Limit::LineBytes.most() {
            numbered_lines(text)
                .try_for_each(|it| self.check(it.0, Limit::LineBytes, it.1.len()))?;
        }
        match self.format {
            Format::Conllu => conllu::read(text, &mut self)?,
            Format::Conll2012 => conll2012::read(text, &mut self)?,
            Format::Jsonlines => jsonlines::read(text, &mut self)?,
            Format::Muc => muc::read(text, &mut self)?,
        }
        Ok(self.corpus)
    }

    pub(super) fn error(&self, line: usize, problem: Problem) -> Error {
        Error::Malformed { path: self.path.to_path_buf(), line, problem }
    }

    fn check(&self, line: usize, limit: Limit, size: usize) -> Result<(), Error> {
        limit.check(size).map_err(|problem| self.error(line, problem))
    }

    /// Counts words, before memory is spent on them.
    pub(super) fn count_words(&mut self, line: usize, words: usize) -> Result<(), Error> {
        self.words += words;
        self.document_words += words;
        self.check(line, Limit::DocumentWords, self.document_words)?;
        self.check(line, Limit::FileWords, self.words)
    }

    pub(super) fn count_mention(&mut self, line: usize) -> Result<(), Error> {
        self.mentions += 1;
        self.check(line, Limit::Mentions, self.mentions)
    }

    /// Takes a document's mentions by their words and lines, before any time is spent inside them.
    pub(super) fn check_depth(
        &self,
        mentions: impl ExactSizeIterator<Item = (Range<u32>, usize)>,
    ) -> Result<(), Error> {
        if mentions.len() <= Limit::Depth.most() {
            return Ok(());
        }
        let mut mentions = Vec::from_iter(mentions);
        mentions.sort_by_key(|(words, _)| words.start);
        let mut ends = BinaryHeap::new();
        for (words, line) in mentions {
            while ends.peek().is_some_and(|&Reverse(end)| end <= words.start) {
                ends.pop();
            }
            ends.push(Reverse(words.end.max(words.start + 1)));
            self.check(line, Limit::Depth, ends.len())?;
        }
        Ok(())
    }

    pub(super) fn warn(&mut self, line: usize, problem: Problem) {
        self.note(line, problem, false);
    }

    /// Reports a malformed mention. If this returns `Ok`, the caller drops the mention and goes on.
    pub(super) fn reject(&mut self, line: usize, problem: Problem) -> Result<(), Error> {
        if !self.settings.lenient {
            return Err(self.error(line, problem));
        }
        self.note(line, problem, true);
        self.count_mention(line)
    }

    fn note(&mut self, line: usize, problem: Problem, dropped: bool) {
        let path = self.path.to_path_buf();
        self.corpus.warnings.push(Warning { path, line: Some(line), problem, dropped });
    }

    /// An empty document that starts at `line`. Without a name, it takes the file's stem.
    pub(super) fn begin(&self, name: &str, line: usize) -> Document {
        let stem = || crate::stem(&self.path);
        let id = match (name, self.corpus.documents.len()) {
            ("", 0) => stem().into(),
            ("", earlier) => format!("{}-{}", stem(), earlier + 1),
            _ => name.into(),
        };
        let (path, format, named) = (self.path.clone(), self.format, !name.is_empty());
        let origin = Some(Origin {
            path,
            line,
            format,
            named,
            unread: Vec::new(),
            clusters_key: None,
            fingerprint: 0,
        });
        Document { id, origin, ..Document::default() }
    }

    /// Takes a finished document, and its mentions in the order they open, each with its line.
    pub(super) fn finish(
        &mut self,
        mut document: Document,
        mut mentions: Vec<(Mention, usize)>,
    ) -> Result<(), Error> {
        let start = document.origin.as_ref().map_or(1, |origin| origin.line);
        self.check(start, Limit::Documents, self.corpus.documents.len() + 1)?;
        let speakers = document.sentences.iter().filter_map(|it| it.speaker.as_deref());
        for name in speakers.chain([document.id.as_str()]) {
            self.check(start, Limit::NameBytes, name.len())?;
            // JSON can escape one, which no other format could then hold.
            if name.contains('\0') {
                return Err(self.error(start, Problem::Nul));
            }
        }
        if !mentions.is_sorted_by_key(|(mention, _)| mention.order()) {
            mentions.sort_by_key(|(mention, _)| mention.order());
        }
        for ((first, _), (second, line)) in mentions.iter().zip(mentions.iter().skip(1)) {
            if first.order() == second.order()
                && first.entity != second.entity
                && first.pieces().eq(second.pieces())
            {
                let id =
                    |mention: &Mention| document.entity_ids[mention.entity as usize].to_string();
                self.warn(*line, Problem::SharedSpan(id(first), id(second)));
            }
        }
        document.mentions = mentions.into_iter().map(|(mention, _)| mention).collect();
        document.infer_heads();
        document.words.shrink_to_fit();
        document.sentences.shrink_to_fit();
        self.document_words = 0;
        self.corpus.documents.push(document);
        Ok(())
    }
}
