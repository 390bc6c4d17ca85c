//! A self-contained page that shows the entities and replays the agent's merges.

use std::collections::HashMap;

use html_escape::{encode_double_quoted_attribute, encode_safe};

use super::segments::Segment;
use crate::Resolution;
use crate::naming::Entity;

/// The text goes into blocks of about this many bytes, so that a browser lays out only those in view.
const BLOCK: usize = 8000;

/// One page for several resolutions, each with its title. It loads nothing from elsewhere.
pub fn html_page<'a>(documents: impl IntoIterator<Item = (&'a str, &'a Resolution<'a>)>) -> String {
    let (titles, sections): (Vec<_>, String) =
        documents.into_iter().map(|(title, it)| (title, it.section(title))).unzip();
    let title = match titles[..] {
        [title] => encode_safe(title).into_owned(),
        _ => format!("{} documents", titles.len()),
    };
    format!(
        include_str!("page.html"),
        title = title,
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        sections = sections,
    )
}

impl Resolution<'_> {
    /// A self-contained page that highlights the entities, and replays the merges with their
    /// Q-values. See [`html_page`] for several texts.
    pub fn to_html(&self, title: &str) -> String {
        html_page([(title, self)])
    }

    fn section(&self, title: &str) -> String {
        let merges = self.merges.iter().zip(self.names_after_merges());
        let merges = Vec::from_iter(
            merges.map(|(it, name)| (it.clusters[0], it.clusters[1], it.value, name)),
        );
        format!(
            include_str!("section.html"),
            title = encode_safe(title),
            words = self.document.words.len(),
            mentions = self.clusters.iter().map(Vec::len).sum::<usize>(),
            entities = self.clusters.len(),
            merges = encode_double_quoted_attribute(
                &serde_json::to_string(&merges).expect("numbers and strings serialise")
            ),
            text = self.marked_up(),
        )
    }

    /// The name of the cluster that each merge makes, for the replay.
    fn names_after_merges(&self) -> Vec<String> {
        let mut clusters = HashMap::new();
        for (entity, spans) in self.entities().into_iter().zip(&self.clusters) {
            for (mention, span) in entity.mentions.into_iter().zip(spans) {
                let alone = Entity { mentions: vec![mention], kind: entity.kind };
                clusters.insert(span.mention, (alone, String::new(), spans.len()));
            }
        }
        let mut merge = |[a, b]: [usize; 2]| {
            let mut sides = [clusters.remove(&a)?, clusters.remove(&b)?];
            sides.sort_by_key(|side| side.0.mentions.len());
            let [(smaller, ..), (mut entity, mut name, final_size)] = sides;
            let before = entity.mentions.len();
            entity.mentions.extend(smaller.mentions);
            // A large cluster is named anew only as it doubles, which keeps a book's page quick.
            let size = entity.mentions.len();
            if size < 16 || size.ilog2() > before.ilog2() || size == final_size {
                entity.mentions.sort_by_key(|(words, _)| words.start);
                name = entity.name(&self.document);
            }
            clusters.insert(a.min(b), (entity, name.clone(), final_size));
            Some(name)
        };
        self.merges.iter().map(|it| merge(it.clusters).unwrap_or_default()).collect()
    }

    fn marked_up(&self) -> String {
        let (mut out, mut depth, mut block) = (String::from("<div>"), 0, 0);
        for segment in self.segments() {
            match segment {
                Segment::Text(text) => {
                    for line in text.split_inclusive('\n') {
                        out += &encode_safe(line);
                        block += line.len();
                        if depth == 0 && block > BLOCK && line.ends_with('\n') {
                            out += "</div><div>";
                            block = 0;
                        }
                    }
                }
                Segment::Open { entity, span } => {
                    let kind =
                        self.types.get(entity - 1).copied().flatten().map_or("", |it| it.name());
                    out += &format!(
                        r#"<mark data-mention="{}" data-confidence="{:.2}" data-type="{kind}" data-entity="{entity}" style="--entity:{entity}">"#,
                        span.mention, span.confidence,
                    );
                    depth += 1;
                }
                Segment::Close { .. } => {
                    out += "</mark>";
                    depth -= 1;
                }
            }
        }
        out + "</div>"
    }
}
