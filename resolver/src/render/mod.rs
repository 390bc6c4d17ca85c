//! The forms in which a [`Resolution`](crate::Resolution) is shown or saved.

mod conllu;
mod html;
mod json;
mod segments;
mod text;

pub use html::html_page;
pub use json::{CharSpan, EditReport, EntityReport, Report};
