//! `corefgym._core`: conversions between Python and the Rust library. Settings and scores cross as
//! JSON, and the Python package around this module gives them their signatures.

#![allow(missing_debug_implementations, reason = "only Python sees these types")]

mod background;
mod benchmark;
mod command;
mod corpus;
mod document_text;
mod documents;
mod env;
mod error;
mod instances;
mod linear;
mod model;
mod multicut;
mod observations;
mod policy;
mod preload;
mod tasks;
mod text;
mod vector;

/// A batch's episodes are far larger than any cache, and this keeps them on huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::benchmark::Benchmark;
    #[pymodule_export]
    use crate::command::{fetch, run_command, terms};
    #[pymodule_export]
    use crate::corpus::{read, sample, score, write};
    #[pymodule_export]
    use crate::document_text::DocumentText;
    #[pymodule_export]
    use crate::documents::Document;
    #[pymodule_export]
    use crate::env::Env;
    #[pymodule_export]
    use crate::instances::{Instance, extract, from_arrays, same_head, score_labels};
    #[pymodule_export]
    use crate::linear::{fit_linear, linear_policy, run_linear};
    #[pymodule_export]
    use crate::model::{Model, learned_instances, train};
    #[pymodule_export]
    use crate::multicut::MulticutInstance;
    #[pymodule_export]
    use crate::policy::Policy;
    #[pymodule_export]
    use crate::text::{parse, read_texts, resolve, rewrite};
    #[pymodule_export]
    use crate::vector::VectorEnv;

    /// A mistake in `COREFGYM_SIMD` fails the import, as it would otherwise only slow everything.
    #[pymodule_init]
    fn init(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        let name = corefgym_common::simd::name();
        let name =
            name.map_err(|error| pyo3::exceptions::PyValueError::new_err(error.to_string()))?;
        pyo3::types::PyModuleMethods::add(module, "INSTRUCTION_SET", name)
    }

    #[pymodule_export]
    const MIN_CONFIDENCE: f32 = corefgym::resolver::MIN_CONFIDENCE;
    #[pymodule_export]
    const BEST_LINK_FIELD: &str = corefgym::neural::BEST_LINK_FIELD;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const STATE_NAMES: [&str; corefgym::env::STATE_NAMES.len()] = corefgym::env::STATE_NAMES;
}
