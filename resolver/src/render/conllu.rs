//! Entities' names and links' confidences, in CorefUD's `other` field.

use corefgym_corpus::{Document, Format};

use crate::Resolution;

impl Resolution<'_> {
    /// The [document](Self::document), called `id`, in which the label of each linked mention has
    /// `confidence:0.97,name:Ada%20Lee` for its `other` field.
    pub fn to_document(&self, id: &str) -> Document {
        let mut document = Document { id: id.into(), ..self.document.clone() };
        for (cluster, name) in self.clusters.iter().zip(self.names()) {
            let name = escaped(&name);
            for span in cluster {
                // The writer fills in the id, the type and the head.
                let label = format!("---confidence:{:.2},name:{name}", span.confidence);
                document.mentions[span.mention].label = label.into();
            }
        }
        document
    }

    /// The words, trees and entities of [`to_document`](Self::to_document) as CoNLL-U.
    pub fn to_conllu(&self, id: &str) -> String {
        let (document, mut out) = (self.to_document(id), Vec::new());
        if !document.words.is_empty() {
            corefgym_corpus::write(&[document], Format::Conllu, &mut out)
                .expect("writing to memory succeeds");
        }
        String::from_utf8(out).expect("the writer writes text")
    }
}

/// Percent-encodes what has a meaning in a label, as GUM does in its own names.
fn escaped(name: &str) -> String {
    let escape = |c: char| match c.is_ascii() && !c.is_alphanumeric() && !".'".contains(c) {
        true => format!("%{:02X}", c as u8),
        false => c.into(),
    };
    name.chars().map(escape).collect()
}
