//! Generated instances of the multicut task.

use corefgym::env::tasks::multicut;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;

use crate::background;
use crate::documents::clustering;
use crate::error::Result;
use crate::instances::{Labels, labels};

/// The weights between each two of some items, generated from a seed.
#[pyclass(frozen, from_py_object, module = "corefgym")]
#[derive(Clone)]
pub struct MulticutInstance(pub multicut::MulticutInstance);

#[pymethods]
impl MulticutInstance {
    #[new]
    fn new(py: Python<'_>, items: usize, seed: u64) -> Result<Self> {
        Ok(Self(py.detach(|| multicut::MulticutInstance::generate(items, seed))?))
    }

    /// `count` instances. Each `seed` gives a set of its own, and a smaller set begins a larger one.
    #[staticmethod]
    fn many(py: Python<'_>, items: usize, count: usize, seed: u64) -> Result<Vec<Self>> {
        background::run(py, move |_| {
            let instances = multicut::MulticutInstance::generate_many(items, count, seed)?;
            Ok(instances.into_iter().map(Self).collect())
        })
    }

    fn __getnewargs__(&self) -> (usize, u64) {
        (self.0.len(), self.0.seed())
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __repr__(&self) -> String {
        format!("MulticutInstance({}, {})", self.0.len(), self.0.seed())
    }

    /// The seed that it was generated from.
    #[getter]
    fn seed(&self) -> u64 {
        self.0.seed()
    }

    /// The symmetric matrix of weights, with 0 on its diagonal.
    #[getter]
    fn weights<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f32>> {
        self.0.weights().into_pyarray(py)
    }

    /// The sum of the weights between items with equal labels, which is the task's score.
    fn score(&self, labels: Vec<i64>) -> Result<f64> {
        Ok(self.0.weight_inside(&clustering(labels, self.0.len())?))
    }

    /// The labels of the best clustering. It is for instances of up to 18 items.
    fn optimum<'py>(&self, py: Python<'py>) -> Result<Labels<'py>> {
        Ok(labels(py, &py.detach(|| self.0.optimum())?))
    }
}
