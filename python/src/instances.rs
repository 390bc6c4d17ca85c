//! Instances: from documents and from arrays, and the scores of labels for them.

use std::sync::Arc;

use corefgym::agents::{self, Policy};
use corefgym::corpus::Mismatch;
use corefgym::env::{self, PairValues, Rules, Schema};
use corefgym::features::{Extractor, FeatureConfig};
use corefgym::metrics::{Clustering, Contingency, Scores, Tally};
use corefgym::resolver::Config;
use numpy::ndarray::{Ix2, Ix3};
use numpy::{PyArray1, PyReadonlyArray2, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::background::{self, Interrupt};
use crate::documents::{Document, clustering};
use crate::error::{Error, Result, settings, warn};
use crate::preload;

/// One clustering problem: items, features of their pairs, and the answer if it is known.
#[pyclass(frozen, from_py_object, module = "corefgym")]
#[derive(Clone)]
pub struct Instance {
    pub inner: env::Instance,
    /// What it was extracted from, which is far smaller to pickle than its features.
    source: Option<(Document, Arc<FeatureConfig>)>,
}

impl From<env::Instance> for Instance {
    fn from(inner: env::Instance) -> Self {
        Self { inner, source: None }
    }
}

/// The instances as the library takes them.
pub fn inner(instances: &[Instance]) -> Vec<env::Instance> {
    instances.iter().map(|instance| instance.inner.clone()).collect()
}

/// For each item, the first item of its cluster.
pub type Labels<'py> = Bound<'py, PyArray1<i64>>;

pub fn labels<'py>(py: Python<'py>, clustering: &Clustering) -> Labels<'py> {
    PyArray1::from_iter(py, clustering.ids().iter().map(|&id| id.into()))
}

#[pymethods]
impl Instance {
    /// For pickle: a stored instance, or a document with the stored choice of its features.
    #[new]
    #[pyo3(signature = (stored, document=None))]
    fn new(py: Python<'_>, stored: &[u8], document: Option<Document>) -> Result<Self> {
        preload::features(py)?;
        py.detach(|| match document {
            None => Ok(postcard::from_bytes::<env::Instance>(stored)?.into()),
            Some(document) => {
                let config: Arc<FeatureConfig> = serde_json::from_slice(stored)?;
                let inner = Extractor::new((*config).clone())?.instance(&document.0)?;
                Ok(Self { inner, source: Some((document, config)) })
            }
        })
    }

    fn __getnewargs__(&self, py: Python<'_>) -> Result<(Vec<u8>, Option<Document>)> {
        Ok(match &self.source {
            None => (py.detach(|| postcard::to_stdvec(&self.inner))?, None),
            Some((document, config)) => (serde_json::to_vec(config)?, Some(document.clone())),
        })
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    fn __len__(&self) -> usize {
        self.inner.len()
    }

    fn __repr__(&self) -> String {
        format!("<Instance: {} items, {} pairs>", self.inner.len(), self.inner.pair_count())
    }

    /// The document that it was extracted from, if any.
    #[getter]
    fn document(&self) -> Option<Document> {
        self.source.as_ref().map(|(document, _)| document.clone())
    }

    /// The names of the columns of a merge's row.
    #[getter]
    fn feature_names<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.inner.schema().dense_names())
    }

    /// For each item, the first item of its true cluster. None if that is not known.
    #[getter]
    fn gold<'py>(&self, py: Python<'py>) -> Option<Labels<'py>> {
        self.inner.gold().map(|gold| labels(py, gold))
    }

    /// The same problem without its answer. Its rewards are 0, and it has no oracle.
    fn without_gold(&self) -> Self {
        self.inner.without_gold().into()
    }
}

#[pyfunction]
pub fn extract(py: Python<'_>, documents: Vec<Document>, config: &str) -> Result<Vec<Instance>> {
    let config = Arc::new(settings::<FeatureConfig>(config)?);
    let extractor = Extractor::new((*config).clone())?;
    preload::features(py)?;
    Config { features: (*config).clone(), ..Config::default() }
        .check_memory(extractor.schema(), documents.iter().map(|document| &*document.0))?;
    background::run(py, move |interrupt| {
        interrupt.map(&documents, |document| {
            let source = Some((document.clone(), Arc::clone(&config)));
            Ok(Instance { inner: extractor.instance(&document.0)?, source })
        })
    })
}

#[pyfunction]
pub fn from_arrays(
    py: Python<'_>,
    columns: &str,
    items: usize,
    values: PyReadonlyArrayDyn<'_, f32>,
    pairs: Option<PyReadonlyArray2<'_, u32>>,
    item_values: Option<PyReadonlyArray2<'_, f32>>,
    gold: Option<Vec<i64>>,
) -> Result<Instance> {
    let schema = Arc::new(settings::<Schema>(columns)?);
    let gold = gold.map(|gold| clustering(gold, items)).transpose()?;
    // Other threads may change the caller's arrays once the GIL is released.
    let values = values.as_array().to_owned();
    let pairs = pairs.map(|pairs| pairs.as_array().to_owned());
    let item_values = item_values.map(|values| values.as_array().to_owned());
    background::run(py, move |_| {
        let table = || values.view().into_dimensionality::<Ix2>().map_err(Error::value);
        let values = match (&pairs, values.view().into_dimensionality::<Ix3>()) {
            (Some(pairs), _) => PairValues::Sparse { items, pairs: pairs.view(), values: table()? },
            (None, Ok(square)) => PairValues::Square(square),
            (None, Err(_)) => PairValues::Condensed { items, values: table()? },
        };
        let item_values = item_values.as_ref().map(|values| values.view());
        Ok(env::Instance::from_arrays(schema, values, item_values, gold)?.into())
    })
}

/// The labels that a policy gives each instance, without its gold.
pub fn resolve_all<P: Policy>(
    py: Python<'_>,
    instances: Vec<Instance>,
    policy: impl Fn(&Arc<Schema>) -> Result<P, agents::Error> + Send + Sync + 'static,
) -> Result<Vec<Labels<'_>>> {
    let clusterings = background::run(py, move |interrupt: &Interrupt| {
        interrupt.map(&instances, |Instance { inner, .. }| {
            let (mut policy, mut rng) = (policy(inner.schema())?, agents::seeded(0, 0));
            Ok(agents::resolve(&mut policy, &Rules::default(), inner, &mut rng)?)
        })
    })?;
    Ok(clusterings.iter().map(|clustering| labels(py, clustering)).collect())
}

#[pyfunction]
pub fn same_head(py: Python<'_>, instances: Vec<Instance>) -> Result<Vec<Labels<'_>>> {
    resolve_all(py, instances, |schema| agents::same_head(schema))
}

#[pyfunction]
pub fn score_labels(
    py: Python<'_>,
    problems: Vec<(Vec<i64>, Vec<i64>)>,
    singletons: &str,
) -> Result<String> {
    let singletons = serde_json::from_value(singletons.into())?;
    let (json, doubt) = background::run(py, move |interrupt| {
        let (mut scores, mut pairwise) = (Scores::default(), Tally::default());
        for (gold, labels) in problems {
            interrupt.check();
            let response = clustering(labels, gold.len())?;
            let table = Contingency::between(&Clustering::from_labels(gold), &response);
            let (key, sums) = table.sums();
            pairwise += sums.links(&key, response.len() as u32).tally();
            scores += table.scores_with(singletons);
        }
        let mut json = serde_json::to_value(scores)?;
        json["pairwise"] = serde_json::to_value(pairwise.measures())?;
        Ok((json.to_string(), Mismatch::of_key_without_links(&scores)))
    })?;
    warn(py, doubt)?;
    Ok(json)
}
