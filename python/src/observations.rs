//! Fresh NumPy arrays for observations.

use corefgym::env::{Observations, STATE_NAMES, View};
use numpy::{PyArrayDyn, PyArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple};

use crate::error::Result;

pub struct Arrays<'py> {
    features: Bound<'py, PyArrayDyn<f32>>,
    clusters: Bound<'py, PyArrayDyn<i32>>,
    mask: Bound<'py, PyArrayDyn<bool>>,
    state: Bound<'py, PyArrayDyn<f32>>,
}

impl<'py> Arrays<'py> {
    /// Arrays for one observation of `view`, or for a batch of them.
    pub fn new(py: Python<'py>, view: &View, batch: Option<usize>) -> PyResult<Self> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let (count, rows, from) = (batch.unwrap_or(1), view.rows(), usize::from(batch.is_none()));
        // Nearly all of the bytes are features, and zeroing them first would slow each step.
        let shape = PyTuple::new(py, &[count, rows, view.schema().width()][from..])?;
        let empty = EMPTY.import(py, "numpy", "empty")?;
        Ok(Self {
            features: empty.call1((shape, numpy::dtype::<f32>(py)))?.cast_into()?,
            clusters: PyArrayDyn::zeros(py, &[count, rows, 2][from..], false),
            mask: PyArrayDyn::zeros(py, &[count, rows + 1][from..], false),
            state: PyArrayDyn::zeros(py, &[count, STATE_NAMES.len()][from..], false),
        })
    }

    /// Lends the arrays' memory to `write`.
    pub fn fill<T>(&self, write: impl FnOnce(Observations<'_>) -> Result<T>) -> Result<T> {
        write(Observations {
            features: self.features.readwrite().as_slice_mut()?,
            clusters: self.clusters.readwrite().as_slice_mut()?,
            mask: self.mask.readwrite().as_slice_mut()?,
            state: self.state.readwrite().as_slice_mut()?,
            ..Observations::default()
        })
    }

    /// The observation. A ragged one has no padding, and so no mask.
    pub fn into_dict(self, is_padded: bool) -> Result<Bound<'py, PyDict>> {
        let py = self.features.py();
        let dict = PyDict::new(py);
        dict.set_item(intern!(py, "clusters"), self.clusters)?;
        dict.set_item(intern!(py, "features"), self.features)?;
        if is_padded {
            dict.set_item(intern!(py, "mask"), self.mask)?;
        }
        dict.set_item(intern!(py, "state"), self.state)?;
        Ok(dict)
    }
}
