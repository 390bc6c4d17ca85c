//! From instances and a configuration to a trained policy.

use corefgym_env::{Env, Rules, Scores, Task};

use super::learner::Learner;
use crate::{
    AgentConfig, AgentKind, Checkpoint, Error, Experiment, InstanceOf, Point, StopRule, Trainable,
    TrainedPolicy, TrainingError,
};

/// What a training run reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a, S = Scores> {
    /// It begins this work, which comes before the epochs.
    Preparing(&'static str),
    /// It goes on from a checkpoint, after this many epochs.
    Resumed(u32),
    /// An epoch is done. Its dev scores are at the agent's own stopping point.
    Epoch(&'a Point<S>),
    /// The stopping rule is tuned, and scores this on the dev instances that it was tuned on.
    Tuned(StopRule, &'a S),
    /// There were no dev instances, so the rule is tuned on the training ones. These are training
    /// scores, which flatter the policy.
    TunedOnTraining(StopRule, &'a S),
}

type Callback<'a, S> = Box<dyn FnMut(Progress<'_, S>) + 'a>;

/// The training of a built-in agent on any task, before it starts.
#[must_use]
pub struct Trainer<'a, T: Task = Rules> {
    config: &'a AgentConfig,
    experiment: Experiment<'a, T>,
    checkpoint: Option<Checkpoint>,
    observer: Callback<'a, T::Score>,
}

impl<'a, T: Task<Env: Trainable>> Trainer<'a, T> {
    /// A run on some instances of `task`. For coreference that is `config.env.rules()?`.
    pub fn new(config: &'a AgentConfig, task: T, train: &'a [InstanceOf<T>]) -> Self {
        let experiment = Experiment { rules: task, train, dev: &[], epochs: config.epochs };
        Self { config, experiment, checkpoint: None, observer: Box::new(|_| ()) }
    }

    /// Sets the instances that each epoch is scored on, and the stop is tuned on.
    pub fn dev(mut self, dev: &'a [InstanceOf<T>]) -> Self {
        self.experiment.dev = dev;
        self
    }

    /// Keeps its place in a file between epochs, and resumes from that if it is there.
    pub fn checkpoint(self, checkpoint: impl Into<Option<Checkpoint>>) -> Self {
        Self { checkpoint: checkpoint.into(), ..self }
    }

    /// Sets what is called as the run makes progress.
    pub fn observe(self, observer: impl FnMut(Progress<'_, T::Score>) + 'a) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Trains the agent, and sets its stopping rule.
    pub fn run(self) -> Result<TrainedPolicy, TrainingError> {
        let Self { config, experiment, mut checkpoint, mut observer } = self;
        let Experiment { rules: task, train, dev, .. } = &experiment;
        config.check()?;
        let space = task.env(train.first().ok_or(Error::NoInstances)?)?.feature_space();
        let (mut done, mut learner) = (0, Learner::new(config, &space)?);
        if let Some(checkpoint) = &checkpoint
            && let Some(epochs) = checkpoint.load(&mut learner, T::Env::coref_instances(train))?
        {
            observer(Progress::Resumed(epochs));
            done = epochs;
        }

        for epoch in done..config.epochs {
            let agent =
                learner.agent().ok_or(TrainingError::NeedsGoldClusters { agent: config.agent })?;
            let point = experiment.epoch(agent, config.seed, epoch)?;
            if point.stats.steps == 0 {
                return Err(TrainingError::NoSteps);
            }
            checkpoint.as_mut().map(|it| it.save(epoch + 1, &learner)).transpose()?;
            observer(Progress::Epoch(&point));
        }

        let search = (config.agent == AgentKind::Search).then(|| config.search.unwrap_or_default());
        let mut policy =
            TrainedPolicy { space, values: learner.values(), stop: StopRule::NEVER, search };
        if let Some(score) =
            policy.set_stop(config.stop, task, if dev.is_empty() { train } else { dev })?
        {
            let report = if dev.is_empty() { Progress::TunedOnTraining } else { Progress::Tuned };
            observer(report(policy.stop, &score));
        }
        Ok(policy)
    }
}

impl<T: Task> std::fmt::Debug for Trainer<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Trainer")
            .field("config", self.config)
            .field("experiment", &self.experiment)
            .field("checkpoint", &self.checkpoint)
            .finish_non_exhaustive()
    }
}
