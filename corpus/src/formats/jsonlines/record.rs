//! From JSON text to records: one on each line, indented, or in an array.

use std::fmt;

use compact_str::CompactString;
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::clusters::{PLAIN, PREDICTED, Value};
use crate::{Limit, Problem};

pub(super) type Speaker = Option<CompactString>;

/// The keys of all layouts.
#[derive(Default)]
pub(super) struct Record<'a> {
    pub doc_key: Option<CompactString>,
    // e2e-coref: inclusive ends.
    pub sentences: Option<Vec<Vec<CompactString>>>,
    pub speakers: Option<Vec<Vec<Speaker>>>,
    // Word pieces: `sentences` holds segments of pieces, which the offsets count.
    pub subtoken_map: Option<Vec<u32>>,
    pub sentence_map: Option<Vec<u32>>,
    pub tokens: Option<Vec<CompactString>>,
    // wl-coref: exclusive ends.
    pub cased_words: Option<Vec<CompactString>>,
    pub sent_id: Option<Vec<u32>>,
    pub part_id: Option<u32>,
    pub speaker: Option<Vec<Speaker>>,
    /// The other keys, among which are the clusters.
    pub others: Vec<(CompactString, Value<'a>)>,
}

// Written out, since a derived `flatten` would copy the value of every other key.
impl<'de> Deserialize<'de> for Record<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Record::default())
    }
}

impl<'de> Visitor<'de> for Record<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut seen = hashbrown::HashSet::new();
        while let Some(key) = map.next_key::<CompactString>()? {
            let name = if key == "document_id" { "doc_key" } else { key.as_str() };
            if !seen.insert(CompactString::new(name)) {
                return Err(de::Error::custom(format_args!("{name:?} is given twice")));
            }
            match name {
                "doc_key" => self.doc_key = map.next_value()?,
                "sentences" => self.sentences = map.next_value()?,
                "speakers" => self.speakers = map.next_value()?,
                "subtoken_map" => self.subtoken_map = map.next_value()?,
                "sentence_map" => self.sentence_map = map.next_value()?,
                "tokens" => self.tokens = map.next_value()?,
                "cased_words" => self.cased_words = map.next_value()?,
                "sent_id" => self.sent_id = map.next_value()?,
                "part_id" => self.part_id = map.next_value()?,
                "speaker" => self.speaker = map.next_value()?,
                _ if name == PLAIN || PREDICTED.contains(&name) => {
                    self.others.push((key, Value::Read(map.next_value()?)));
                }
                _ => self.others.push((key, Value::Unread(map.next_value()?))),
            }
        }
        Ok(self)
    }
}

/// The records of a text, read one at a time so that limits stop a huge one early.
pub(super) struct Records<'a> {
    rest: &'a str,
    /// The line at which `rest` starts.
    line: usize,
    is_in_array: bool,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, is_in_array: false }
    }

    /// The next record with its first line, or a problem with its line.
    pub fn read(&mut self) -> Result<Option<(usize, Record<'a>)>, (usize, Problem)> {
        loop {
            if self.is_in_array {
                self.is_in_array = !self.skip(']');
                if self.is_in_array && !self.skip(',') {
                    let problem = Problem::unexpected("a comma or the end of the array", self.rest);
                    return Err((self.line, problem));
                }
            } else if self.skip('[') {
                self.is_in_array = !self.skip(']');
            } else if self.rest.is_empty() {
                return Ok(None);
            } else {
                break;
            }
            if self.is_in_array {
                break;
            }
        }
        self.skip_space();
        self.record().map(Some)
    }

    fn record(&mut self) -> Result<(usize, Record<'a>), (usize, Problem)> {
        let line = self.line;
        let text = &self.rest[..self.rest.floor_char_boundary(Limit::LineBytes.most())];
        let mut deserializer = serde_json::Deserializer::from_str(text).into_iter();
        match deserializer.next() {
            Some(Ok(record)) => {
                self.advance(deserializer.byte_offset());
                Ok((line, record))
            }
            Some(Err(error)) if error.is_eof() && text.len() < self.rest.len() => {
                Err((line, Problem::Limit(Limit::LineBytes)))
            }
            Some(Err(error)) => {
                // The parser counts lines from the record's first.
                let place = |line| format!(" at line {line} column ");
                let absolute = place(line + error.line().saturating_sub(1));
                let message = error.to_string().replace(&place(error.line()), &absolute);
                Err((line, Problem::Json(format!("expected a JSON document: {message}"))))
            }
            None => Err((line, Problem::UnendedDocument)),
        }
    }

    /// Passes over white space, and then over `mark` if that is next.
    fn skip(&mut self, mark: char) -> bool {
        self.skip_space();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    /// Joining files leaves byte-order marks between them.
    fn skip_space(&mut self) {
        let rest = self.rest.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
        self.advance(self.rest.len() - rest.len());
    }

    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += memchr::memchr_iter(b'\n', passed.as_bytes()).count();
        self.rest = rest;
    }
}
