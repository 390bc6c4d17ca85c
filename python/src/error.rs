//! Rust errors and warnings as Python's own.

use std::ffi::CString;
use std::fmt::Display;
use std::io;
use std::str::FromStr;

use corefgym::corpus::printable;
use corefgym::{agents, corpus, env, features, resolver, syntax};
use pyo3::exceptions::{PyIndexError, PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An exception. Unlike `PyErr`, it can be given conversions from the library's errors.
pub struct Error(PyErr);

impl Error {
    pub fn value(message: impl Display) -> Self {
        Self(PyValueError::new_err(printable(message, &[])))
    }

    pub fn cannot_write(path: &std::path::Path, cause: &io::Error) -> Self {
        let message = format!("cannot write {}: {cause}", path.display());
        match cause.kind() {
            io::ErrorKind::InvalidInput => Self::value(message),
            _ => Self::os(cause, message),
        }
    }

    /// The subclass of `OSError` that fits `cause`.
    pub fn os(cause: &io::Error, message: impl Display) -> Self {
        Self(io::Error::new(cause.kind(), printable(message, &[])).into())
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self(error.into())
    }
}

impl From<env::Error> for Error {
    fn from(error: env::Error) -> Self {
        let cause = if let env::Error::InBatch { cause, .. } = &error { cause } else { &error };
        match cause {
            env::Error::NeedsReset => Self(PyRuntimeError::new_err(error.to_string())),
            env::Error::NoSuchInstance { .. } => Self(PyIndexError::new_err(error.to_string())),
            _ => Self::value(error),
        }
    }
}

impl From<corpus::Error> for Error {
    fn from(error: corpus::Error) -> Self {
        match &error {
            corpus::Error::Io { cause, .. } => Self::os(cause, &error),
            _ => Self::value(error),
        }
    }
}

impl From<resolver::Error> for Error {
    fn from(error: resolver::Error) -> Self {
        match error {
            resolver::Error::Training(cause) => cause.into(),
            resolver::Error::File { problem: resolver::FileProblem::Io(ref cause), .. } => {
                Self::os(cause, &error)
            }
            _ => Self::value(error),
        }
    }
}

impl From<agents::TrainingError> for Error {
    fn from(error: agents::TrainingError) -> Self {
        match &error {
            agents::TrainingError::File { problem: resolver::FileProblem::Io(cause), .. } => {
                Self::os(cause, &error)
            }
            agents::TrainingError::Toml(_) => {
                Self(PyValueError::new_err(printable(error, &['\n'])))
            }
            _ => Self::value(error),
        }
    }
}

macro_rules! value_errors {
    ($($source:ty),+) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::value(error)
            }
        }
    )+};
}

value_errors!(
    corefgym::benchmark::Error,
    corpus::Mismatch,
    corpus::data::LocateError,
    features::FeatureError,
    numpy::AsSliceError,
    postcard::DeserializerError<postcard::UnexpectedEnd, std::convert::Infallible>,
    postcard::SerializerError<std::convert::Infallible, std::convert::Infallible>,
    resolver::FileProblem,
    serde_json::Error,
    syntax::Error,
    toml::ser::Error
);

/// Shows each message as a `UserWarning` at the line that called the package.
pub fn warn(py: Python<'_>, messages: impl IntoIterator<Item = impl Display>) -> Result<()> {
    for message in messages {
        let text = CString::new(printable(message, &[])).map_err(Error::value)?;
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &text, 2)?;
    }
    Ok(())
}

/// The value of an option that is given by name.
pub fn choice<T: FromStr<Err: Display>>(name: &str) -> Result<T> {
    name.parse().map_err(|why| Error::value(format!("{name:?}: {why}")))
}

/// Reads settings that the package wrote as JSON, whose lines and columns mean nothing to a user.
pub fn settings<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    Ok(serde_json::from_value(serde_json::from_str(json)?)?)
}
