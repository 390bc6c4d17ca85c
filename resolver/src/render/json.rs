//! Offsets in code points, and the JSON that holds them.

use serde::Serialize;

use crate::rewriting::{Edit, apply};
use crate::{EntityType, MIN_CONFIDENCE, Resolution, Span};

/// A mention whose offsets count code points, as Python's strings do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CharSpan<'a> {
    /// The number of code points before it.
    pub start: usize,
    /// The number of code points up to its end.
    pub end: usize,
    /// Its text.
    pub text: &'a str,
}

/// A resolution as JSON and Python have it, with offsets in code points.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The mentions of each entity.
    pub clusters: Vec<Vec<CharSpan<'a>>>,
    /// What else is known of each entity.
    pub entities: Vec<EntityReport>,
    /// The [replacements](Resolution::edits) of pronouns.
    pub edits: Vec<EditReport<'a>>,
    /// The text with those replacements.
    pub rewritten: String,
}

/// An entity in a [`Report`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntityReport {
    /// The [name](Resolution::names) that it mostly goes by.
    pub name: String,
    /// Its type, if the model knows types.
    #[serde(rename = "type")]
    pub kind: Option<EntityType>,
    /// The [confidence](Span::confidence) of each of its mentions.
    pub confidences: Vec<f32>,
}

/// An [`Edit`] in a [`Report`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EditReport<'a> {
    /// What is replaced.
    #[serde(flatten)]
    pub span: CharSpan<'a>,
    /// What takes its place.
    pub replacement: String,
    /// The index of its cluster.
    pub entity: usize,
    /// The confidence of its link.
    pub confidence: f32,
}

/// Converts a text's byte offsets to code points, in constant time.
struct CodePoints<'a> {
    text: &'a str,
    /// The number of code points before each block of bytes.
    before: Vec<usize>,
}

impl<'a> CodePoints<'a> {
    const BLOCK: usize = 64;

    fn of(text: &'a str) -> Self {
        let mut before = vec![0];
        for block in text.as_bytes().chunks(Self::BLOCK) {
            before.push(before[before.len() - 1] + Self::count(block));
        }
        Self { text, before }
    }

    /// Every byte of UTF-8 starts a code point, except those of the form `10xxxxxx`.
    fn count(bytes: &[u8]) -> usize {
        bytes.iter().filter(|&byte| byte >> 6 != 0b10).count()
    }

    fn span(&self, bytes: &std::ops::Range<usize>) -> CharSpan<'a> {
        let [start, end] = [bytes.start, bytes.end].map(|at| {
            self.before[at / Self::BLOCK]
                + Self::count(&self.text.as_bytes()[at - at % Self::BLOCK..at])
        });
        CharSpan { start, end, text: &self.text[bytes.clone()] }
    }
}

impl<'a> Resolution<'a> {
    /// The [clusters](Self::clusters), with offsets in code points.
    pub fn char_clusters(&self) -> Vec<Vec<CharSpan<'a>>> {
        let code_points = CodePoints::of(self.text);
        let convert =
            |spans: &Vec<Span>| spans.iter().map(|it| code_points.span(&it.bytes)).collect();
        self.clusters.iter().map(convert).collect()
    }

    /// The clusters, their names, types and confidences, and the edits of at least `min_confidence`.
    pub fn report(&self, min_confidence: f32) -> Report<'a> {
        let (code_points, edits) = (CodePoints::of(self.text), self.edits(min_confidence));
        let entities = self.entities().into_iter().map(|entity| EntityReport {
            name: entity.name(&self.document),
            kind: entity.kind,
            confidences: entity.mentions.iter().map(|it| it.1).collect(),
        });
        let rewritten = apply(self.text, &edits);
        let edits = edits.into_iter().map(|Edit { bytes, replacement, entity, confidence }| {
            EditReport { span: code_points.span(&bytes), replacement, entity, confidence }
        });
        Report {
            clusters: self.char_clusters(),
            entities: entities.collect(),
            edits: edits.collect(),
            rewritten,
        }
    }

    /// The [report](Self::report) at [`MIN_CONFIDENCE`], on one line.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.report(MIN_CONFIDENCE)).expect("numbers and strings serialise")
    }
}
