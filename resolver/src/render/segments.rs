//! A text cut at the edges of its mentions.

use std::cmp::Reverse;

use crate::{Resolution, Span};

/// A stretch of text, or an edge of a mention. Entities count from 1.
pub(super) enum Segment<'a> {
    Text(&'a str),
    Open { entity: usize, span: &'a Span<'a> },
    Close { entity: usize },
}

impl Resolution<'_> {
    /// The whole text, with properly nested edges: a mention that crosses the end of an earlier
    /// one is cut short there.
    pub(super) fn segments(&self) -> Vec<Segment<'_>> {
        let mut spans: Vec<_> = (self.clusters.iter().zip(1..))
            .flat_map(|(cluster, entity)| cluster.iter().map(move |span| (span, entity)))
            .collect();
        spans.sort_by_key(|(span, _)| (span.bytes.start, Reverse(span.bytes.end)));

        let (mut segments, mut open, mut done) = (Vec::new(), Vec::<(usize, usize)>::new(), 0);
        for next in spans.into_iter().map(Some).chain([None]) {
            let start = next.map_or(self.text.len(), |(span, _)| span.bytes.start);
            while let Some((end, entity)) = open.pop_if(|(end, _)| *end <= start) {
                segments.extend([Segment::Text(&self.text[done..end]), Segment::Close { entity }]);
                done = end;
            }
            segments.push(Segment::Text(&self.text[done..start]));
            done = start;
            if let Some((span, entity)) = next {
                let room = open.last().map_or(usize::MAX, |&(end, _)| end);
                open.push((span.bytes.end.min(room), entity));
                segments.push(Segment::Open { entity, span });
            }
        }
        segments
    }
}
