//! Fresh NumPy arrays for observations.

use corefgym::env::{Layout, Observations};
use numpy::{Element, PyArrayDyn, PyArrayMethods, PyReadwriteArrayDyn};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple};

use crate::error::Result;

/// `None` where the layout has no such array.
type Array<'py, T> = Option<Bound<'py, PyArrayDyn<T>>>;

pub struct Arrays<'py> {
    py: Python<'py>,
    features: Array<'py, f32>,
    clusters: Array<'py, i32>,
    mask: Array<'py, bool>,
    state: Array<'py, f32>,
    nodes: Array<'py, f32>,
    labels: Array<'py, i32>,
    changed: Array<'py, bool>,
}

impl<'py> Arrays<'py> {
    /// Arrays for one observation, or for a batch of them.
    pub fn new(py: Python<'py>, layout: Layout, batch: Option<usize>) -> PyResult<Self> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let Layout { rows, width, has_clusters, actions, state, nodes, node_width } = layout;
        let (count, from, has_nodes) =
            (batch.unwrap_or(1), usize::from(batch.is_none()), nodes > 0);
        // Nearly all of the bytes are in these matrices, and zeroing them first would slow each step.
        let matrix = |rows, width| -> PyResult<_> {
            let shape = PyTuple::new(py, &[count, rows, width][from..])?;
            let empty = EMPTY.import(py, "numpy", "empty")?;
            Ok(empty.call1((shape, numpy::dtype::<f32>(py)))?.cast_into()?)
        };
        Ok(Self {
            py,
            features: Some(matrix(rows, width)?),
            clusters: has_clusters.then(|| PyArrayDyn::zeros(py, &[count, rows, 2][from..], false)),
            mask: Some(PyArrayDyn::zeros(py, &[count, actions][from..], false)),
            state: Some(PyArrayDyn::zeros(py, &[count, state][from..], false)),
            nodes: has_nodes.then(|| matrix(nodes, node_width)).transpose()?,
            labels: has_nodes.then(|| PyArrayDyn::zeros(py, &[count, nodes][from..], false)),
            changed: has_nodes.then(|| PyArrayDyn::zeros(py, &[count, nodes][from..], false)),
        })
    }

    /// Lends the arrays' memory to `write`.
    pub fn fill<T>(&self, write: impl FnOnce(Observations<'_>) -> Result<T>) -> Result<T> {
        fn borrow<'py, T: Element>(array: &Array<'py, T>) -> Option<PyReadwriteArrayDyn<'py, T>> {
            array.as_ref().map(PyArrayMethods::readwrite)
        }
        fn slice<'a, T: Element>(
            array: &'a mut Option<PyReadwriteArrayDyn<'_, T>>,
        ) -> Result<&'a mut [T]> {
            array.as_mut().map_or(Ok(&mut []), |array| Ok(array.as_slice_mut()?))
        }
        write(Observations {
            features: slice(&mut borrow(&self.features))?,
            clusters: slice(&mut borrow(&self.clusters))?,
            mask: slice(&mut borrow(&self.mask))?,
            state: slice(&mut borrow(&self.state))?,
            nodes: slice(&mut borrow(&self.nodes))?,
            labels: slice(&mut borrow(&self.labels))?,
            changed: slice(&mut borrow(&self.changed))?,
        })
    }

    /// The observation, with its keys in order. A ragged one has no padding, and so no mask.
    pub fn into_dict(self, is_padded: bool) -> Result<Bound<'py, PyDict>> {
        let (py, dict) = (self.py, PyDict::new(self.py));
        let entries = [
            (intern!(py, "changed"), self.changed.map(Bound::into_any)),
            (intern!(py, "clusters"), self.clusters.map(Bound::into_any)),
            (intern!(py, "features"), self.features.map(Bound::into_any)),
            (intern!(py, "labels"), self.labels.map(Bound::into_any)),
            (intern!(py, "mask"), self.mask.filter(|_| is_padded).map(Bound::into_any)),
            (intern!(py, "nodes"), self.nodes.map(Bound::into_any)),
            (intern!(py, "state"), self.state.map(Bound::into_any)),
        ];
        for (key, array) in entries {
            array.map(|array| dict.set_item(key, array)).transpose()?;
        }
        Ok(dict)
    }
}
