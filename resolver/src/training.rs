//! From documents to a model.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use corefgym_agents::{Checkpoint, Progress, Trainer};
use corefgym_common::try_map;
use corefgym_corpus::Document;
use corefgym_env::Instance;
use corefgym_features::PairFeature;
use corefgym_neural::{
    Auxiliary, Calibrator, Detector, Encoder, EncoderLoader, Mentions, Networks, ScoredDocument,
};
use rayon::prelude::*;

use crate::checkpoint::run_checksum;
use crate::inputs::{Inputs, default_loader};
use crate::parsing::{needs_parsing, with_syntax};
use crate::{
    Config, Error, Extensions, Hint, KnownNames, MentionSource, MentionVectors, Model, Stopping,
    limits,
};

/// Without dev documents, one training document in this many is held out to tune the stop on.
const HELD_OUT_ONE_IN: usize = 10;

/// A training run, before it starts.
#[must_use]
pub struct Training<'a> {
    config: Config,
    train: &'a [Document],
    dev: &'a [Document],
    hints: &'a [Hint],
    auxiliary: &'a [Document],
    extensions: Extensions,
    out_of_fold: Option<Arc<dyn Encoder>>,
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
            auxiliary: &[],
            extensions: Extensions { encoders: default_loader(true), ..Extensions::default() },
            out_of_fold: None,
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

    /// Adds documents that are annotated by other rules, such as another corpus's. Only the
    /// antecedent scorer learns from them. They need learned inputs and predicted mentions.
    pub fn auxiliary(self, auxiliary: &'a [Document]) -> Self {
        Self { auxiliary, ..self }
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

    /// Sets what loads the configuration's encoder. The default caches its vectors on disk.
    pub fn encoders(mut self, loader: Arc<dyn EncoderLoader>) -> Self {
        self.extensions.encoders = Some(loader);
        self
    }

    /// Sets what encodes the documents that are trained on, if the configuration's encoder was tuned
    /// on them. Each must be encoded by adapters that have not seen it, or the networks and the agent
    /// will trust the encoder too much.
    pub fn out_of_fold_encoder(self, encoder: Arc<dyn Encoder>) -> Self {
        Self { out_of_fold: Some(encoder), ..self }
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
    pub fn run(mut self) -> Result<Model, Error> {
        self.check()?;
        let agent = self.config.agent_config();
        agent.check_reward()?;
        let inputs = self.load_inputs()?;
        let checksum =
            || run_checksum(&self.config, [self.train, self.dev], self.auxiliary, self.hints);
        let checkpoint =
            self.checkpoint.map(|(path, interval)| Checkpoint::new(path, interval, checksum()));
        let checkpoint = checkpoint.transpose()?;
        let Prepared { detector, inputs, train, dev, scored } =
            self.prepare(inputs, split(self.train, self.dev, self.config.stop))?;

        let trainer = Trainer::new(&agent, self.config.rules()?, &train).dev(&dev);
        let policy = trainer.checkpoint(checkpoint).observe(&mut self.observer).run()?;
        let mut model = Model { config: self.config, detector, inputs, policy, calibrator: None };
        if !scored.is_empty() {
            model.calibrator = Some(calibrate(&model, &scored, &train)?);
        }
        Ok(model)
    }

    /// The training and dev instances that the agent would see, for an agent of your own. With
    /// learned inputs, each training document is scored by networks that were trained without it.
    pub fn instances(mut self) -> Result<[Vec<Instance>; 2], Error> {
        self.check()?;
        let inputs = self.load_inputs()?;
        let Prepared { train, dev, .. } =
            self.prepare(inputs, [self.train, self.dev].map(Vec::from_iter))?;
        Ok([train, dev])
    }

    fn check(&self) -> Result<(), Error> {
        let &Self { ref config, train, dev, hints, auxiliary, .. } = self;
        config.check()?;
        let can_use_hints = config.learned_inputs && config.mentions == MentionSource::Predicted;
        if hints.len() + auxiliary.len() > 0 && !can_use_hints {
            return Err(Error::UnusedHints);
        }
        if let Some(hint) = hints.iter().find(|hint| needs_parsing(&hint.document)) {
            return Err(Error::UnparsedHint { document: hint.document.name().into_owned() });
        }
        if let Some(document) =
            train.iter().chain(dev).chain(auxiliary).find(|document| !document.has_coreference())
        {
            return Err(Error::Unannotated { document: document.name().into_owned() });
        }
        train.iter().chain(auxiliary).try_for_each(limits::check_training)?;
        dev.iter().try_for_each(limits::check_length)
    }

    /// The features and the encoder, whose exact identity the configuration then has.
    fn load_inputs(&mut self) -> Result<Inputs, Error> {
        let inputs = self.extensions.clone().inputs(&self.config, None)?;
        self.config.encoder = inputs.encoder.as_ref().map(|it| it.config().clone());
        Ok(inputs)
    }

    fn prepare(&mut self, inputs: Inputs, splits: [Vec<&Document>; 2]) -> Result<Prepared, Error> {
        let Self { config, hints, auxiliary, observer, .. } = self;
        let documents = self.train.iter().chain(self.dev).chain(*auxiliary);
        config.check_memory(inputs.featurizer.extractor.schema(), documents)?;
        let encoder = self.out_of_fold.clone().or(inputs.encoder.clone());
        let [train, dev] = splits;
        let mut prepared = prepare(
            config,
            Inputs { encoder, ..inputs.clone() },
            train,
            (hints, auxiliary),
            observer,
        )?;
        prepared.inputs.encoder = inputs.encoder;
        prepared.dev = try_map(dev, |document| {
            let document = &with_syntax(document, config.mentions);
            let mentions = prepared.inputs.mentions(prepared.detector.as_ref(), document)?;
            prepared.inputs.instance(document, &mentions, Some(mentions.gold_clustering(document)))
        })?;
        Ok(prepared)
    }
}

/// Learns how often the model's links are right, from its episodes on out-of-fold scores.
fn calibrate(
    model: &Model,
    scored: &[ScoredDocument],
    train: &[Instance],
) -> Result<Calibrator, Error> {
    let (rules, names) = (model.config.rules()?, KnownNames::default());
    let episodes = try_map(scored.par_iter().zip(train), |(scored, instance)| {
        let merges = scored.cluster(&rules, &names, |env| model.play(env))?;
        Ok::<_, Error>((scored, merges, instance.gold().expect("training instances have gold")))
    })?;
    Ok(Calibrator::train(&episodes, model.config.seed))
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
    /// The training documents' out-of-fold scores, with learned inputs.
    scored: Vec<ScoredDocument>,
}

/// Learns from the training documents. The dev instances are left to the caller.
fn prepare(
    config: &Config,
    mut inputs: Inputs,
    train: Vec<&Document>,
    (hints, auxiliary): (&[Hint], &[Document]),
    observer: &mut dyn FnMut(Progress<'_>),
) -> Result<Prepared, Error> {
    let parsed = |document| with_syntax(document, config.mentions);
    let train: Vec<_> = train.into_par_iter().map(parsed).collect();
    let train: Vec<&Document> = train.iter().map(AsRef::as_ref).collect();
    if train.iter().all(|document| document.mentions.len() < 2) {
        return Err(corefgym_agents::Error::NothingToLearn.into());
    }

    if inputs.encoder.is_some() {
        observer(Progress::Preparing("encoding"));
    }
    let encoded = try_map(&train, |document| inputs.encode(document))?;
    let (detector, mentions) = match config.mentions {
        MentionSource::Gold => {
            let own = train
                .iter()
                .zip(encoded)
                .map(|(it, encoded)| Mentions::gold(it).with_encoded(encoded));
            (None, own.collect())
        }
        MentionSource::Predicted => {
            observer(Progress::Preparing("learning to find mentions"));
            let (clusters, folds, seed) =
                (inputs.featurizer.word_clusters, config.folds, config.seed);
            let (detector, mentions) =
                Detector::train_with(&config.detector, folds, clusters, &train, &encoded, seed);
            (Some(detector), mentions)
        }
    };
    let problems: Vec<_> = train.into_iter().zip(mentions).collect();

    let mut scored = Vec::new();
    let train = if config.learned_inputs {
        observer(Progress::Preparing("learning to score links"));
        let find = |document: &Document| inputs.mentions(detector.as_ref(), document);
        let hints = try_map(hints, |hint| find(&hint.document).map(|found| (hint, found)))?;
        let hinted = hints.iter().map(|(hint, mentions)| (&hint.document, mentions));
        for (document, mentions) in problems.iter().map(|it| (it.0, &it.1)).chain(hinted) {
            let (count, rule) = (mentions.spans().len(), config.features.candidates);
            limits::check_pairs(document, count, rule, limits::TRAINING_PAIRS)?;
        }
        let others: Vec<_> = auxiliary.par_iter().map(parsed).collect();
        let others = try_map(&others, |it| find(it).map(|found| (&**it, found)))?;
        let auxiliary = Auxiliary { hints: &hints, documents: &others };
        let networks;
        (networks, scored) = Networks::train_with(
            &config.networks,
            config.folds,
            &inputs.featurizer,
            &problems,
            auxiliary,
            config.seed,
        )?;
        inputs.networks = Some(networks);
        try_map(scored.par_iter().zip(&problems), |(scored, (document, mentions))| {
            scored.instance(Some(mentions.gold_clustering(document)))
        })?
    } else {
        observer(Progress::Preparing("computing features"));
        try_map(&problems, |(document, mentions)| {
            inputs.instance(document, mentions, Some(mentions.gold_clustering(document)))
        })?
    };
    Ok(Prepared { detector, inputs, train, dev: Vec::new(), scored })
}

impl std::fmt::Debug for Training<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Training")
            .field("config", &self.config)
            .field("train", &self.train.len())
            .field("dev", &self.dev.len())
            .finish_non_exhaustive()
    }
}
