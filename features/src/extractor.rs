//! From a document to an instance.

use std::fmt;
use std::sync::Arc;

use corefgym_corpus::{Document, Mention};
use corefgym_env::{Candidates, Column, DEFAULT_MEMORY_LIMIT, Instance, Schema};
use corefgym_metrics::Clustering;

use crate::error::locate;
use crate::{Analysis, CandidateRule, FeatureConfig, FeatureError, PairFeature, paper};

/// Turns documents into instances that share one schema. Threads can share an extractor.
///
/// The default has the paper's 55 learner features, on all pairs.
#[derive(Clone)]
pub struct Extractor {
    config: FeatureConfig,
    schema: Arc<Schema>,
    pub(crate) features: Vec<Arc<dyn PairFeature>>,
    pub(crate) memory_limit: u64,
}

impl Extractor {
    /// An extractor of the built-in features that `config` names.
    ///
    /// # Errors
    /// If there is no name, or one is unknown or repeated, or the configuration has another
    /// version.
    pub fn new(config: FeatureConfig) -> Result<Self, FeatureError> {
        Self::with_custom(config, [])
    }

    /// As [`new`](Self::new), where `config` may also name any of the `custom` features. This
    /// rebuilds the extractor of a saved model that was trained with features of your own.
    pub fn with_custom(
        config: FeatureConfig,
        custom: impl IntoIterator<Item = Arc<dyn PairFeature>>,
    ) -> Result<Self, FeatureError> {
        if config.version != FeatureConfig::VERSION {
            let supported = FeatureConfig::VERSION;
            return Err(FeatureError::Version { found: config.version, supported });
        }
        if config.features.is_empty() {
            return Err(FeatureError::NoFeatures);
        }
        let library: Vec<_> = paper::features().into_iter().chain(custom).collect();
        let known: Vec<String> = library.iter().map(|feature| feature.column().name).collect();
        if let Some(name) = repeated(&known).or(repeated(&config.features)) {
            return Err(FeatureError::DuplicateFeature(name.clone()));
        }
        let find = |name: &String| match known.iter().position(|known| known == name) {
            Some(index) => Ok(library[index].clone()),
            None if paper::BOOKKEEPING.contains(&name.as_str()) => {
                Err(FeatureError::Bookkeeping(name.clone()))
            }
            None => Err(FeatureError::UnknownFeature { name: name.clone(), known: known.clone() }),
        };
        let features = config.features.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let schema = schema_of(&features, config.candidates)?;
        Ok(Self { config, schema, features, memory_limit: DEFAULT_MEMORY_LIMIT })
    }

    /// Adds a feature after the others.
    ///
    /// # Errors
    /// If its name is a built-in feature's or already chosen, or its column is not valid.
    pub fn with_feature(
        mut self,
        feature: impl PairFeature + 'static,
    ) -> Result<Self, FeatureError> {
        let name = feature.column().name;
        if self.config.features.contains(&name) || FeatureConfig::default().features.contains(&name)
        {
            return Err(FeatureError::DuplicateFeature(name));
        }
        self.config.features.push(name);
        self.features.push(Arc::new(feature));
        self.schema = schema_of(&self.features, self.config.candidates)?;
        Ok(self)
    }

    /// Sets the bytes that all pairs of one document may need, in place of
    /// [`DEFAULT_MEMORY_LIMIT`].
    #[must_use]
    pub fn with_memory_limit(self, memory_limit: u64) -> Self {
        Self { memory_limit, ..self }
    }

    /// The configuration, for a model to record.
    pub fn config(&self) -> &FeatureConfig {
        &self.config
    }

    /// The columns of every instance that this extractor makes.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The instance of a document's own mentions, in the order of [`Document::gold`], with their
    /// entities as its gold if the document is annotated.
    ///
    /// # Errors
    /// If the document has no syntax, or all its pairs would pass the memory limit.
    pub fn instance(&self, document: &Document) -> Result<Instance, FeatureError> {
        let (mentions, gold) = document.gold();
        self.instance_of(document, &mentions, document.has_coreference().then_some(gold))
    }

    /// The instance of any mentions of a document, such as predicted ones, in order of their first
    /// words. Only their extents and heads are read.
    ///
    /// # Errors
    /// As [`instance`](Self::instance), and if a mention is out of order or out of bounds.
    pub fn instance_of(
        &self,
        document: &Document,
        mentions: &[Mention],
        gold: Option<Clustering>,
    ) -> Result<Instance, FeatureError> {
        let analysis = Analysis::new(document, mentions)?;
        let described = analysis.describe_items(self.instance_from(document, &analysis, gold)?);
        described.map_err(|cause| FeatureError::Instance { document: locate(document), cause })
    }

    /// As [`instance_of`](Self::instance_of), for an analysis that is already made, and without
    /// [item features](Analysis::describe_items).
    pub fn instance_from(
        &self,
        document: &Document,
        analysis: &Analysis,
        gold: Option<Clustering>,
    ) -> Result<Instance, FeatureError> {
        self.instance_on(self.config.candidates.candidates(analysis), document, analysis, gold)
    }

    /// As [`instance_from`](Self::instance_from), on candidates of your own.
    pub fn instance_on(
        &self,
        candidates: Candidates,
        document: &Document,
        analysis: &Analysis,
        gold: Option<Clustering>,
    ) -> Result<Instance, FeatureError> {
        Instance::builder(self.schema.clone(), analysis.mentions().len())
            .candidates(candidates)
            .gold(gold)
            .labels(analysis.labels().to_vec())
            .memory_limit(self.memory_limit)
            .build(|column, pairs, out| self.features[column].fill(analysis, pairs, out))
            .map_err(|cause| FeatureError::Instance { document: locate(document), cause })
    }
}

fn repeated(names: &[String]) -> Option<&String> {
    let mut seen = hashbrown::HashSet::new();
    names.iter().find(|&name| !seen.insert(name))
}

/// A column for each feature, in order, and on sparse candidates a last one that counts the edges.
fn schema_of(
    features: &[Arc<dyn PairFeature>],
    candidates: CandidateRule,
) -> Result<Arc<Schema>, FeatureError> {
    let edges = (candidates != CandidateRule::All).then(|| Column::count("Edges"));
    let columns = features.iter().map(|feature| feature.column()).chain(edges).collect();
    Schema::new(columns).map(Arc::new).map_err(FeatureError::Schema)
}

impl Default for Extractor {
    fn default() -> Self {
        Self::new(FeatureConfig::default()).expect("the paper's features make a valid schema")
    }
}

impl fmt::Debug for Extractor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("config", &self.config)
            .field("memory_limit", &self.memory_limit)
            .finish_non_exhaustive()
    }
}
