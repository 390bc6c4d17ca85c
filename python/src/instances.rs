//! Instances: from documents and from arrays, and the scores of labels for them.

use std::sync::Arc;

use corefgym::agents::{self, Policy};
use corefgym::corpus::Mismatch;
use corefgym::env::{self, PairValues, Rules, Schema};
use corefgym::features::{Extractor, FeatureConfig};
use corefgym::metrics::{Clustering, Contingency, Scores, Tally};
use corefgym::resolver::Config;
use numpy::ndarray::{Array2, Ix2, Ix3};
use numpy::{
    AllowTypeChange, IntoPyArray, PyArray1, PyArray2, PyArrayLike2, PyReadonlyArray2,
    PyReadonlyArrayDyn,
};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::background::{self, Interrupt};
use crate::document_text::DocumentText;
use crate::documents::{Document, clustering};
use crate::error::{Error, Result, settings, warn};
use crate::preload;

/// One clustering problem: items, features of their pairs, and the answer if it is known.
#[pyclass(frozen, from_py_object, module = "corefgym")]
#[derive(Clone)]
pub struct Instance {
    pub inner: env::Instance,
    source: Source,
}

/// What an instance was made from.
#[derive(Clone)]
enum Source {
    Arrays,
    /// With the choice of features, if extracting them again gives the instance. That is far smaller
    /// to pickle than the features are.
    Document(Document, Option<Arc<FeatureConfig>>),
    /// A document whose entities are hidden.
    Text(Arc<DocumentText>),
}

/// An instance's text, as a pickle holds it.
#[derive(FromPyObject, IntoPyObject)]
#[allow(clippy::large_enum_variant, reason = "one is made at a time, to hand to Python")]
enum Pickled {
    Document(Document),
    Text(DocumentText),
}

impl Instance {
    /// An instance of a document's own mentions.
    pub fn of(document: &Document, inner: env::Instance) -> Self {
        Self { inner, source: Source::Document(document.clone(), None) }
    }

    /// Another instance of the same items.
    fn changed(&self, inner: env::Instance) -> Self {
        match &self.source {
            Source::Document(document, _) => Self::of(document, inner),
            source => Self { inner, source: source.clone() },
        }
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
    /// For pickle: a document with the stored choice of its features, or a stored instance with any
    /// text.
    #[new]
    #[pyo3(signature = (stored, document=None, text=None))]
    fn new(
        py: Python<'_>,
        stored: &[u8],
        document: Option<Document>,
        text: Option<Pickled>,
    ) -> Result<Self> {
        preload::features(py)?;
        py.detach(|| match document {
            None => {
                let source = text.map_or(Source::Arrays, |text| match text {
                    Pickled::Document(document) => Source::Document(document, None),
                    Pickled::Text(text) => Source::Text(text.into()),
                });
                Ok(Self { inner: postcard::from_bytes(stored)?, source })
            }
            Some(document) => {
                let config: Arc<FeatureConfig> = serde_json::from_slice(stored)?;
                let inner = Extractor::new((*config).clone())?.instance(&document.0)?;
                Ok(Self { inner, source: Source::Document(document, Some(config)) })
            }
        })
    }

    fn __getnewargs__(
        &self,
        py: Python<'_>,
    ) -> Result<(Vec<u8>, Option<Document>, Option<Pickled>)> {
        let text = match &self.source {
            Source::Document(document, Some(config)) => {
                return Ok((serde_json::to_vec(config)?, Some(document.clone()), None));
            }
            Source::Document(document, None) => Some(Pickled::Document(document.clone())),
            _ => self.text().map(Pickled::Text),
        };
        Ok((py.detach(|| postcard::to_vec(&self.inner))?, None, text))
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
        if let Source::Document(document, _) = &self.source { Some(document.clone()) } else { None }
    }

    /// The words, syntax, speakers and mentions of its document, if it has one. They hold no gold.
    #[getter]
    fn text(&self) -> Option<DocumentText> {
        match &self.source {
            Source::Arrays => None,
            Source::Document(document, _) => Some(document.text()),
            Source::Text(text) => Some((**text).clone()),
        }
    }

    /// The number of candidate pairs.
    #[getter]
    fn pair_count(&self) -> usize {
        self.inner.pair_count()
    }

    /// The names of the columns of `item_features`.
    #[getter]
    fn item_feature_names<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.inner.item_feature_names())
    }

    /// Items × features: what is known of single items.
    #[getter]
    fn item_features<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f32>> {
        let mut values = Array2::zeros((self.inner.len(), self.inner.item_width()));
        for (item, row) in (0..).zip(values.rows_mut()) {
            self.inner.write_item_features(item, row.into_slice().expect("rows are contiguous"));
        }
        values.into_pyarray(py)
    }

    /// The same problem with more features of single items, such as embeddings: a row of `values`
    /// for each item. The graph observation and the stream task show them.
    #[pyo3(signature = (values, names=None))]
    fn with_item_features(
        &self,
        values: PyArrayLike2<'_, f32, AllowTypeChange>,
        names: Option<Vec<String>>,
    ) -> Result<Self> {
        let (values, first) = (values.as_array(), self.inner.item_width());
        let numbered = || (first..first + values.ncols()).map(|at| format!("item{at}")).collect();
        let names = names.unwrap_or_else(numbered);
        Ok(self.changed(self.inner.clone().with_item_features(names, values)?))
    }

    /// The same problem, in which no cluster may hold both items of any of these pairs.
    fn with_cannot_link(&self, pairs: Vec<[u32; 2]>) -> Result<Self> {
        let pairs = pairs.into_iter().map(|[a, b]| env::Pair::new(a, b));
        Ok(self.changed(self.inner.clone().with_cannot_link(pairs)?))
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
        let source = self.text().map_or(Source::Arrays, |text| Source::Text(text.into()));
        Self { inner: self.inner.without_gold(), source }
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
            let source = Source::Document(document.clone(), Some(Arc::clone(&config)));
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
        let inner = env::Instance::from_arrays(schema, values, item_values, gold)?;
        Ok(Instance { inner, source: Source::Arrays })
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
