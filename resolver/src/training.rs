//! From documents to a model.

use std::sync::Arc;

use corefgym_agents::{Experiment, Point, StopRule};
use corefgym_corpus::Document;
use corefgym_env::Instance;
use corefgym_features::{Extractor, PairFeature};
use corefgym_metrics::Scores;
use rayon::prelude::*;

use crate::learners::Learner;
use crate::{Config, Error, Model, Stopping};

/// Without dev documents, one training document in this many is held out to tune the stop on.
const HELD_OUT_ONE_IN: usize = 10;

/// What a training run reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// An epoch is done. Its dev scores are at the agent's own stopping point.
    Epoch(&'a Point),
    /// The stopping rule is tuned, and scores this on the documents that it was tuned on.
    Tuned(StopRule, &'a Scores),
}

/// A training run, before it starts.
#[must_use]
pub struct Training<'a> {
    config: Config,
    train: &'a [Document],
    dev: &'a [Document],
    custom: Vec<Arc<dyn PairFeature>>,
    observer: Box<dyn FnMut(Progress<'_>) + 'a>,
}

impl<'a> Training<'a> {
    /// A run on some annotated documents.
    pub fn new(config: Config, train: &'a [Document]) -> Self {
        Self { config, train, dev: &[], custom: Vec::new(), observer: Box::new(|_| ()) }
    }

    /// Sets the documents that each epoch is scored on, and the stop is tuned on.
    pub fn dev(self, dev: &'a [Document]) -> Self {
        Self { dev, ..self }
    }

    /// Adds a feature of your own.
    pub fn feature(mut self, feature: Arc<dyn PairFeature>) -> Self {
        self.config.features.features.push(feature.column().name);
        self.custom.push(feature);
        self
    }

    /// Sets what is called as the run makes progress.
    pub fn observe(self, observer: impl FnMut(Progress<'_>) + 'a) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Trains the model.
    pub fn run(self) -> Result<Model, Error> {
        let Self { config, train, dev, custom, mut observer } = self;
        config.check()?;
        if let Some(document) = train.iter().chain(dev).find(|document| !document.has_coreference())
        {
            return Err(Error::Unannotated { document: document.name().into_owned() });
        }
        let extractor = Extractor::with_custom(config.features.clone(), custom)?;
        let (train, dev) = split(train, dev, config.stop);
        let instances = |documents: &[&Document]| -> Result<Vec<Instance>, _> {
            let outcomes: Vec<_> =
                documents.par_iter().map(|document| extractor.instance(document)).collect();
            outcomes.into_iter().collect::<Result<_, _>>()
        };
        let (train, dev) = (instances(&train)?, instances(&dev)?);

        let experiment = Experiment {
            rules: config.env.rules()?,
            train: &train,
            dev: &dev,
            epochs: config.epochs,
        };
        let mut learner = Learner::new(&config, extractor.schema())?;
        for epoch in 0..config.epochs {
            observer(Progress::Epoch(&experiment.epoch(learner.agent(), config.seed, epoch)?));
        }

        let values = learner.values();
        let stop = match config.stop {
            Stopping::Fixed(rule) => rule,
            Stopping::Tune(kind) => {
                // With too few documents to hold any out, the training ones must serve.
                let instances = if dev.is_empty() { &train } else { &dev };
                let (rule, scores) = kind.tune(
                    || values.ranker(extractor.schema()),
                    instances,
                    config.env.singletons,
                )?;
                observer(Progress::Tuned(rule, &scores));
                rule
            }
        };
        Ok(Model { config, extractor, values, stop })
    }
}

/// The documents to train on, and those to score and tune on.
fn split<'a>(
    train: &'a [Document],
    dev: &'a [Document],
    stop: Stopping,
) -> (Vec<&'a Document>, Vec<&'a Document>) {
    let holds_out = dev.is_empty() && matches!(stop, Stopping::Tune(_));
    let (mut kept, mut held_out) = (Vec::new(), Vec::from_iter(dev));
    for (number, document) in (1..).zip(train) {
        if holds_out && number % HELD_OUT_ONE_IN == 0 { &mut held_out } else { &mut kept }
            .push(document);
    }
    (kept, held_out)
}
