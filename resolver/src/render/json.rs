//! Offsets in code points, and the JSON that holds them.

use serde::Serialize;

use crate::{Resolution, Span};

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

impl<'a> Resolution<'a> {
    /// The [clusters](Self::clusters), with offsets in code points.
    pub fn char_clusters(&self) -> Vec<Vec<CharSpan<'a>>> {
        let mut starts: Vec<_> =
            self.clusters.iter().flatten().map(|span| (span.bytes.start, 0)).collect();
        starts.sort_unstable();
        let (mut counted, mut chars) = (0, 0);
        for (byte, before) in &mut starts {
            chars += self.text[counted..*byte].chars().count();
            (counted, *before) = (*byte, chars);
        }
        let convert = |span: &Span<'a>| {
            let (_, start) = starts[starts.partition_point(|&(byte, _)| byte < span.bytes.start)];
            CharSpan { start, end: start + span.text.chars().count(), text: span.text }
        };
        self.clusters.iter().map(|cluster| cluster.iter().map(convert).collect()).collect()
    }

    /// One line, `{"clusters": [[{"start", "end", "text"}]]}`, with offsets in code points.
    pub fn to_json(&self) -> String {
        let clusters = serde_json::to_string(&self.char_clusters());
        format!(r#"{{"clusters":{}}}"#, clusters.expect("numbers and strings serialise"))
    }
}
