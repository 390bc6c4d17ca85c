//! From documents to a model.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use corefgym_agents::{Experiment, Point, StopRule};
use corefgym_corpus::Document;
use corefgym_env::Instance;
use corefgym_features::PairFeature;
use corefgym_learn::try_map;
use corefgym_metrics::Scores;
use corefgym_neural::{Detector, Featurizer, Mentions, Networks};
use rayon::prelude::*;

use crate::checkpoint::Checkpoints;
use crate::inputs::Inputs;
use crate::learners::Learner;
use crate::parsing::{needs_parsing, with_syntax};
use crate::{
    Config, Error, Extensions, Hint, MentionSource, MentionVectors, Model, Stopping, limits,
};

/// Without dev documents, one training document in this many is held out to tune the stop on.
const HELD_OUT_ONE_IN: usize = 10;

/// What a training run reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// It begins this work, which comes before the epochs.
    Preparing(&'static str),
    /// It goes on from a checkpoint, after this many epochs.
    Resumed(u32),
    /// An epoch is done. Its dev scores are at the agent's own stopping point.
    Epoch(&'a Point),
    /// The stopping rule is tuned, and scores this on the dev documents that it was tuned on.
    Tuned(StopRule, &'a Scores),
    /// There were too few documents to hold any out, so the rule is tuned on the training ones.
    /// These are training scores, which flatter the model.
    TunedOnTraining(StopRule, &'a Scores),
}

/// A training run, before it starts.
#[must_use]
pub struct Training<'a> {
    config: Config,
    train: &'a [Document],
    dev: &'a [Document],
    hints: &'a [Hint],
    extensions: Extensions,
    checkpoint: Option<(&'a Path, Duration)>,
    observer: Box<dyn FnMut(Progress<'_>) + 'a>,
}

impl<'a> Training<'a> {
    /// A run on some annotated documents. Any that lack syntax are parsed.
    pub fn new(config: Config, train: &'a [Document]) -> Self {
        Self {
            config,
            train,
            dev: &[],
            hints: &[],
            extensions: Extensions::default(),
            checkpoint: None,
            observer: Box::new(|_| ()),
        }
    }

    /// Sets the documents that each epoch is scored on, and the stop is tuned on.
    pub fn dev(self, dev: &'a [Document]) -> Self {
        Self { dev, ..self }
    }

    /// Adds partly annotated texts. They need learned inputs and predicted mentions.
    pub fn hints(self, hints: &'a [Hint]) -> Self {
        Self { hints, ..self }
    }

    /// Adds a feature of your own.
    pub fn feature(mut self, feature: Arc<dyn PairFeature>) -> Self {
        self.config.features.features.push(feature.column().name);
        self.extensions.features.push(feature);
        self
    }

    /// Adds mention vectors of your own, for the networks.
    pub fn vectors(mut self, vectors: Arc<dyn MentionVectors>) -> Self {
        self.extensions.vectors = Some(vectors);
        self
    }

    /// Resumes from the file at `path` if there is one, and replaces it after an epoch whenever
    /// `interval` has passed. Delete it once the model is safely stored.
    pub fn checkpoint(self, path: &'a Path, interval: Duration) -> Self {
        Self { checkpoint: Some((path, interval)), ..self }
    }

    /// Sets what is called as the run makes progress.
    pub fn observe(self, observer: impl FnMut(Progress<'_>) + 'a) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Trains the model.
    pub fn run(self) -> Result<Model, Error> {
        let Self { config, train, dev, hints, extensions, checkpoint, mut observer } = self;
        config.check()?;
        let can_use_hints = config.learned_inputs && config.mentions == MentionSource::Predicted;
        if !hints.is_empty() && !can_use_hints {
            return Err(Error::UnusedHints);
        }
        if let Some(hint) = hints.iter().find(|hint| needs_parsing(&hint.document)) {
            return Err(Error::UnparsedHint { document: hint.document.name().into_owned() });
        }
        if let Some(document) = train.iter().chain(dev).find(|document| !document.has_coreference())
        {
            return Err(Error::Unannotated { document: document.name().into_owned() });
        }
        train.iter().try_for_each(limits::check_training)?;
        dev.iter().try_for_each(limits::check_length)?;
        let mut checkpoints = checkpoint
            .map(|(path, interval)| Checkpoints::new(path, interval, &config, [train, dev], hints));
        let resumed = checkpoints.as_ref().map(Checkpoints::load).transpose()?.flatten();
        let featurizer = extensions.featurizer(&config)?;
        config.check_memory(featurizer.extractor.schema(), train.iter().chain(dev))?;
        let Prepared { detector, inputs, train, dev } =
            prepare(&config, featurizer, split(train, dev, config.stop), hints, &mut observer)?;

        let (done, mut learner) = match resumed {
            Some(resumed) => {
                observer(Progress::Resumed(resumed.0));
                resumed
            }
            None => (0, Learner::new(&config, inputs.schema())?),
        };
        let experiment = Experiment {
            rules: config.env.rules()?,
            train: &train,
            dev: &dev,
            epochs: config.epochs,
        };
        for epoch in done..config.epochs {
            let point = experiment.epoch(learner.agent(), config.seed, epoch)?;
            if point.effort.steps == 0 {
                return Err(Error::NoSteps);
            }
            checkpoints.as_mut().map(|it| it.save(epoch + 1, &learner)).transpose()?;
            observer(Progress::Epoch(&point));
        }

        let values = learner.values();
        let stop = match config.stop {
            Stopping::Fixed(rule) => rule,
            Stopping::Tune(kind) => {
                let instances = if dev.is_empty() { &train } else { &dev };
                let (rule, scores) =
                    kind.tune(|| values.ranker(inputs.schema()), instances, config.env.singletons)?;
                let report =
                    if dev.is_empty() { Progress::TunedOnTraining } else { Progress::Tuned };
                observer(report(rule, &scores));
                rule
            }
        };
        Ok(Model { config, detector, inputs, values, stop })
    }
}

/// The documents to train on, and those to score and tune on.
fn split<'a>(train: &'a [Document], dev: &'a [Document], stop: Stopping) -> [Vec<&'a Document>; 2] {
    let holds_out = dev.is_empty() && matches!(stop, Stopping::Tune(_));
    let (mut kept, mut held_out) = (Vec::new(), Vec::from_iter(dev));
    for (number, document) in (1..).zip(train) {
        if holds_out && number % HELD_OUT_ONE_IN == 0 { &mut held_out } else { &mut kept }
            .push(document);
    }
    [kept, held_out]
}

/// All that is learned before the agent, and the instances that come of it.
struct Prepared {
    detector: Option<Detector>,
    inputs: Inputs,
    train: Vec<Instance>,
    dev: Vec<Instance>,
}

fn prepare(
    config: &Config,
    featurizer: Featurizer,
    splits: [Vec<&Document>; 2],
    hints: &[Hint],
    observer: &mut dyn FnMut(Progress<'_>),
) -> Result<Prepared, Error> {
    let parsed = |document| with_syntax(document, config.mentions);
    let [train, dev] = splits.map(|split| split.into_par_iter().map(parsed).collect::<Vec<_>>());
    let train: Vec<&Document> = train.iter().map(AsRef::as_ref).collect();
    if train.iter().all(|document| document.mentions.len() < 2) {
        return Err(corefgym_agents::Error::NothingToLearn.into());
    }

    let clusters = featurizer.word_clusters;
    let (detector, mentions) = match config.mentions {
        MentionSource::Gold => {
            (None, train.iter().map(|document| Mentions::gold(document)).collect())
        }
        MentionSource::Predicted => {
            observer(Progress::Preparing("learning to find mentions"));
            let (detector, mentions) =
                Detector::train(&config.detector, config.folds, clusters, &train, config.seed);
            (Some(detector), mentions)
        }
    };
    let problems: Vec<_> = train.into_iter().zip(mentions).collect();

    let mut inputs = Inputs { featurizer, networks: None };
    let instance = |inputs: &Inputs, document: &Document, mentions: &Mentions| {
        let gold = mentions.gold_clustering(document);
        inputs.problem(document, mentions, Some(gold)).map(|problem| problem.instance)
    };
    let train = if config.learned_inputs {
        observer(Progress::Preparing("learning to score links"));
        let hints: Vec<_> = hints
            .par_iter()
            .filter_map(|hint| Some((hint, detector.as_ref()?.find(clusters, &hint.document))))
            .collect();
        let hinted = hints.iter().map(|(hint, mentions)| (&hint.document, mentions));
        for (document, mentions) in problems.iter().map(|it| (it.0, &it.1)).chain(hinted) {
            let (count, rule) = (mentions.spans().len(), config.features.candidates);
            limits::check_pairs(document, count, rule, limits::TRAINING_PAIRS)?;
        }
        let (networks, instances) = Networks::train(
            &config.networks,
            config.folds,
            &inputs.featurizer,
            &problems,
            &hints,
            config.seed,
        )?;
        inputs.networks = Some(networks);
        instances
    } else {
        observer(Progress::Preparing("computing features"));
        try_map(&problems, |(document, mentions)| instance(&inputs, document, mentions))?
    };
    let dev = try_map(&dev, |document| {
        instance(
            &inputs,
            document,
            &detector
                .as_ref()
                .map_or_else(|| Mentions::gold(document), |it| it.find(clusters, document)),
        )
    })?;
    Ok(Prepared { detector, inputs, train, dev })
}
