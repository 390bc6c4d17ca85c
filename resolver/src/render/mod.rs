//! The forms in which a [`Resolution`](crate::Resolution) is shown or saved.

mod json;

pub use json::CharSpan;
