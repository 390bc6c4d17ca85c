//! The instances of a study, and the training and scoring of one setting over its seeds.

use corefgym_agents::{
    AgentConfig, AgentKind, FittedParams, StopRule, Stopping, TdParams, Trainer, TrainingError,
    evaluate,
};
use corefgym_common::try_map;
use corefgym_corpus::Document;
use corefgym_env::{EnvConfig, Instance, Rules};
use corefgym_features::{CandidateRule, Extractor, FeatureConfig, SparseRule};
use corefgym_metrics::Scores;
use corefgym_resolver::Config;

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
    pub train: Vec<Instance>,
    pub dev: Vec<Instance>,
    pub test: Vec<Instance>,
    seeds: u32,
}

/// The settings of `sarsa` or `q-lambda`.
pub fn linear(agent: AgentKind, linear: TdParams) -> AgentConfig {
    AgentConfig { linear, ..AgentConfig::new(agent) }
}

/// The settings of `fitted-q`.
pub fn fitted_q(fitted: FittedParams) -> AgentConfig {
    AgentConfig { fitted, ..AgentConfig::new(AgentKind::FittedQ) }
}

/// How one seed ended.
#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "there are only hundreds")]
pub enum Run {
    Diverged { step: u64 },
    Scored { dev: Scores, test: Scores },
}

impl Lab {
    pub fn new(study: Study<'_>) -> Result<Self, Error> {
        let Study { train, dev, test, seeds } = study;
        corefgym_env::BadParameter::unless(seeds > 0, "seeds", 0.0, "at least 1")
            .map_err(corefgym_env::Error::from)?;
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
                Ok::<_, Error>(try_map(chosen, |it| extractor.instance(it))?)
            };
            Ok::<_, Error>(Data {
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
    ///
    /// `env` ends the training episodes only, since the ways to stop are what is being compared.
    pub fn runs(
        &self,
        agent: &AgentConfig,
        env: &EnvConfig,
        epochs: u32,
        stops: &[Stopping],
    ) -> Result<Vec<Vec<Run>>, Error> {
        let (rules, unlimited) = (env.rules()?, Rules::default());
        let by_seed = try_map(0..self.seeds, |seed| {
            let stop = Stopping::Fixed(StopRule::NEVER);
            let config = AgentConfig { seed: seed.into(), epochs, stop, ..agent.clone() };
            let trained = match Trainer::new(&config, rules.clone(), &self.train).run() {
                Err(TrainingError::Env(corefgym_env::Error::Diverged { step, .. })) => {
                    return Ok(vec![Run::Diverged { step }; stops.len()]);
                }
                outcome => outcome?,
            };
            let score = |&stop: &Stopping| {
                let mut trained = trained.clone();
                trained.set_stop(stop, &unlimited, &self.dev)?;
                let on = |part| evaluate(|| trained.policy::<Rules>(), &unlimited, part);
                Ok::<_, TrainingError>(Run::Scored { dev: on(&self.dev)?, test: on(&self.test)? })
            };
            stops.iter().map(score).collect::<Result<Vec<_>, _>>()
        })?;
        Ok((0..stops.len()).map(|at| by_seed.iter().map(|runs| runs[at]).collect()).collect())
    }
}
