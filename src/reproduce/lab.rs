//! The instances of a study, and the training and scoring of one setting over its seeds.

use std::sync::Arc;

use corefgym_agents::{
    self as agents, Experiment, FittedAgent, FittedParams, Greedy, LinearAgent, Method,
    PairwiseAgent, PerceptronAgent, PerceptronParams, Ranker, StopKind, StopRule, TdParams,
    evaluate,
};
use corefgym_corpus::Document;
use corefgym_env::{EnvConfig, Instance, Rules, Schema, Singletons};
use corefgym_features::{CandidateRule, Extractor, FeatureConfig, SparseRule};
use corefgym_metrics::Scores;
use corefgym_resolver::Config;
use rayon::prelude::*;

use super::{Error, Study};

/// The size of the paper's training set.
const PAPER_DOCUMENTS: usize = 70;

pub struct Lab {
    /// All pairs, and no more training documents than the paper had.
    pub paper: Data,
    /// Sparse candidates, and every training document.
    pub sparse: Data,
    pub seeds: u32,
}

pub struct Data {
    schema: Arc<Schema>,
    pub train: Vec<Instance>,
    pub dev: Vec<Instance>,
    pub test: Vec<Instance>,
    seeds: u32,
}

#[derive(Clone)]
pub enum Learner {
    Linear(Method, TdParams),
    Fitted(FittedParams),
    Perceptron,
    Pairwise,
}

#[derive(Clone, Copy)]
pub enum Stop {
    Fixed(StopRule),
    Tuned(StopKind),
}

/// How one seed ended.
#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "there are only hundreds")]
pub enum Run {
    Diverged { step: u64 },
    Scored { dev: Scores, test: Scores },
}

type Rankers<'a> = Box<dyn Fn() -> Result<Box<dyn Ranker>, agents::Error> + Sync + 'a>;

impl Lab {
    pub fn new(study: Study<'_>) -> Result<Self, Error> {
        let Study { train, dev, test, seeds } = study;
        corefgym_env::Error::require(seeds > 0, "seeds", 0.0, "at least 1")?;
        for (split, documents) in [("train", train), ("dev", dev), ("test", test)] {
            if documents.is_empty() {
                return Err(Error::NoDocuments { split });
            }
            if let Some(document) = documents.iter().find(|it| !it.has_coreference()) {
                return Err(Error::Unannotated { split, document: document.name().into_owned() });
            }
        }
        let data = |candidates, most: usize| {
            let extractor = Extractor::new(FeatureConfig { candidates, ..Default::default() })?;
            let config = Config { features: extractor.config().clone(), ..Config::default() };
            // Evenly spaced, since corpora tend to be sorted by genre.
            let instances = |documents: &[Document], most: usize| {
                let count = documents.len().min(most);
                let chosen =
                    Vec::from_iter((0..count).map(|at| &documents[at * documents.len() / count]));
                config.check_memory(extractor.schema(), chosen.iter().copied())?;
                let outcomes: Vec<_> = chosen.par_iter().map(|it| extractor.instance(it)).collect();
                Ok::<_, Error>(outcomes.into_iter().collect::<Result<Vec<_>, _>>()?)
            };
            Ok::<_, Error>(Data {
                schema: extractor.schema().clone(),
                train: instances(train, most)?,
                dev: instances(dev, usize::MAX)?,
                test: instances(test, usize::MAX)?,
                seeds,
            })
        };
        let sparse = data(CandidateRule::Sparse(SparseRule::default()), usize::MAX)?;
        Ok(Self { paper: data(CandidateRule::All, PAPER_DOCUMENTS)?, sparse, seeds })
    }
}

impl Data {
    /// Trains once for each seed. For each way to stop, it gives each seed's run.
    pub fn runs(
        &self,
        learner: &Learner,
        env: &EnvConfig,
        epochs: u32,
        stops: &[Stop],
    ) -> Result<Vec<Vec<Run>>, Error> {
        let experiment = Experiment { rules: env.rules()?, train: &self.train, dev: &[], epochs };
        let run = |seed: u32| match self.train(learner, &experiment, seed.into()) {
            Ok(rankers) => stops.iter().map(|&stop| self.score(&rankers, stop)).collect(),
            Err(agents::Error::Diverged { step, .. }) => {
                Ok(vec![Run::Diverged { step }; stops.len()])
            }
            Err(error) => Err(error),
        };
        let by_seed: Vec<_> = (0..self.seeds).into_par_iter().map(run).collect();
        let by_seed = by_seed.into_iter().collect::<Result<Vec<Vec<Run>>, _>>()?;
        Ok((0..stops.len()).map(|at| by_seed.iter().map(|runs| runs[at]).collect()).collect())
    }

    fn train(
        &self,
        learner: &Learner,
        experiment: &Experiment<'_>,
        seed: u64,
    ) -> Result<Rankers<'_>, agents::Error> {
        let (schema, plain) = (self.schema.clone(), PerceptronParams::paper());
        // The agents' frozen values have a `ranker` each, but no trait in common.
        macro_rules! rankers {
            ($agent:expr) => {{
                let q = experiment.train($agent?, seed)?.agent.q();
                Box::new(move || Ok(Box::new(q.ranker(&self.schema)?) as Box<dyn Ranker>))
            }};
        }
        Ok(match learner.clone() {
            Learner::Linear(method, params) => rankers!(LinearAgent::new(method, params, schema)),
            Learner::Fitted(params) => rankers!(FittedAgent::new(params, schema)),
            Learner::Perceptron => rankers!(PerceptronAgent::new(plain, schema)),
            Learner::Pairwise => rankers!(PairwiseAgent::new(plain, schema)),
        })
    }

    fn score(&self, rankers: &Rankers<'_>, stop: Stop) -> Result<Run, agents::Error> {
        let rule = match stop {
            Stop::Fixed(rule) => rule,
            Stop::Tuned(kind) => kind.tune(rankers, &self.dev, Singletons::Drop)?.0,
        };
        let on = |part| evaluate(|| Ok(Greedy::new(rankers()?, rule)), &Rules::default(), part);
        Ok(Run::Scored { dev: on(&self.dev)?, test: on(&self.test)? })
    }
}
