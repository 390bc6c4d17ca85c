//! Raw text to entities.

use corefgym::resolver::{CharSpan, Resolver};
use pyo3::prelude::*;

use crate::background;
use crate::error::{Error, Result};
use crate::model::Model;

/// A mention's start and end in code points.
type Offsets = (usize, usize);

/// A text's clusters, and the text with its pronouns replaced. `model` may be a scheme's name.
#[pyfunction]
pub fn resolve(
    py: Python<'_>,
    text: String,
    model: &Bound<'_, PyAny>,
) -> Result<(Vec<Vec<Offsets>>, String)> {
    let resolver = match model.cast::<Model>() {
        Ok(model) => Resolver::with_model(model.get().0.clone())?,
        Err(_) => Resolver::new(model.extract::<String>()?.parse().map_err(Error::value)?),
    };
    background::run(py, move |_| {
        let resolution = resolver.resolve(&text)?;
        let offsets = |spans: &Vec<CharSpan>| spans.iter().map(|it| (it.start, it.end)).collect();
        Ok((resolution.char_clusters().iter().map(offsets).collect(), resolution.to_rewritten()))
    })
}
