//! A self-contained page that shows the entities and replays the agent's merges.

use html_escape::encode_safe;

use super::marks::Mark;
use crate::Resolution;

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
        let merges: Vec<_> =
            self.merges.iter().map(|it| (it.clusters[0], it.clusters[1], it.value)).collect();
        format!(
            include_str!("section.html"),
            title = encode_safe(title),
            words = self.document.words.len(),
            mentions = self.clusters.iter().map(Vec::len).sum::<usize>(),
            entities = self.clusters.len(),
            merges = serde_json::to_string(&merges).expect("numbers serialise"),
            text = self.marked_up(),
        )
    }

    fn marked_up(&self) -> String {
        let (mut out, mut depth, mut block) = (String::from("<div>"), 0, 0);
        for mark in self.marks() {
            match mark {
                Mark::Text(text) => {
                    for line in text.split_inclusive('\n') {
                        out += &encode_safe(line);
                        block += line.len();
                        if depth == 0 && block > BLOCK && line.ends_with('\n') {
                            out += "</div><div>";
                            block = 0;
                        }
                    }
                }
                Mark::Open { entity, mention } => {
                    let head = &self.document.words[self.document.mentions[mention].head as usize];
                    out += &format!(
                        r#"<mark data-mention="{mention}" data-head="{}" data-entity="{entity}" style="--entity:{entity}">"#,
                        encode_safe(&head.upos),
                    );
                    depth += 1;
                }
                Mark::Close { .. } => {
                    out += "</mark>";
                    depth -= 1;
                }
            }
        }
        out + "</div>"
    }
}
