//! A text cut at the edges of its mentions.

use std::cmp::Reverse;

use crate::Resolution;

/// A stretch of text, or an edge of a mention. Entities count from 1.
pub(super) enum Mark<'a> {
    Text(&'a str),
    Open { entity: usize, mention: usize },
    Close { entity: usize },
}

impl<'a> Resolution<'a> {
    /// The whole text, with properly nested edges: a mention that crosses the end of an earlier
    /// one is cut short there.
    pub(super) fn marks(&self) -> Vec<Mark<'a>> {
        let mut spans: Vec<_> = (self.clusters.iter().zip(1..))
            .flat_map(|(cluster, entity)| cluster.iter().map(move |span| (span, entity)))
            .collect();
        spans.sort_by_key(|(span, _)| (span.bytes.start, Reverse(span.bytes.end)));

        let (mut marks, mut open, mut done) = (Vec::new(), Vec::<(usize, usize)>::new(), 0);
        for next in spans.into_iter().map(Some).chain([None]) {
            let start = next.map_or(self.text.len(), |(span, _)| span.bytes.start);
            while let Some((end, entity)) = open.pop_if(|(end, _)| *end <= start) {
                marks.extend([Mark::Text(&self.text[done..end]), Mark::Close { entity }]);
                done = end;
            }
            marks.push(Mark::Text(&self.text[done..start]));
            done = start;
            if let Some((span, entity)) = next {
                let room = open.last().map_or(usize::MAX, |&(end, _)| end);
                open.push((span.bytes.end.min(room), entity));
                marks.push(Mark::Open { entity, mention: span.mention });
            }
        }
        marks
    }
}
