//! The command line and the downloader.

use std::ffi::OsString;
use std::path::PathBuf;

use corefgym::corpus::data::{self, Dataset, FetchError, Fetcher};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::background;
use crate::error::{Error, Result};

#[pyfunction]
pub fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| corefgym::cli::run(arguments))
}

/// The corpus's credit and licence.
#[pyfunction]
pub fn terms(name: &str) -> Result<String> {
    let Dataset { credit, licence, .. } = name.parse()?;
    Ok(format!("{name}: {credit}\nLicence: {licence}"))
}

#[pyfunction]
pub fn fetch(py: Python<'_>, name: &str, mirror: Option<&str>) -> Result<PathBuf> {
    let (dataset, mut fetcher) = (name.parse()?, Fetcher::new(data::folder()?));
    if let Some(url) = mirror {
        fetcher = fetcher.mirror(url);
    }
    background::run(py, move |interrupt| {
        fetcher.fetch(&dataset, |_| interrupt.check()).map_err(|error| match &error {
            FetchError::Write { cause, .. } => Error::os(cause, &error),
            _ => PyOSError::new_err(error.to_string()).into(),
        })
    })
}
