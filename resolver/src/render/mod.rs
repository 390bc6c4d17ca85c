//! The forms in which a [`Resolution`] is shown or saved.

mod html;
mod json;
mod marks;
mod phrase;
mod rewrite;
mod text;

use corefgym_corpus::{Document, Format};
pub use html::html_page;
pub use json::CharSpan;
pub use rewrite::{RewriteError, rewrite};

use crate::Resolution;

impl Resolution<'_> {
    /// The words, trees and entities as CoNLL-U, in a document called `id`.
    pub fn to_conllu(&self, id: &str) -> String {
        let (document, mut out) = (Document { id: id.into(), ..self.document.clone() }, Vec::new());
        if !document.words.is_empty() {
            corefgym_corpus::write(&[document], Format::Conllu, &mut out)
                .expect("writing to memory succeeds");
        }
        String::from_utf8(out).expect("the writer writes text")
    }
}
