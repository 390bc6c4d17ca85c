//! Coreference in one pass, with a memory of a few entities.
//!
//! The mentions come in reading order. Each joins a remembered entity, starts a new one in place of
//! one, or is passed over. Links earn at once. Forgetting earns nothing when it happens, and costs
//! the links that can no longer be made, so only an agent that looks ahead learns what to keep.

mod entity;
mod oracle;
mod view;

use std::fmt;

use corefgym_common::BadParameter;
use corefgym_metrics::Scores;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use self::entity::{Entity, description_names, description_width};
pub use self::view::StreamView;
use crate::{
    Env, EpisodeEnd, Error, FeatureSpace, Instance, Partition, Restore, Rng, Singletons,
    StepResult, Task,
};

/// The features of a join that come before its link's row.
const JOIN_NAMES: [&str; 3] = ["join", "join.has_link", "join.recency"];

/// With more mentions than this to come, the end of the document is out of sight.
const HORIZON: u32 = 32;

/// The stream task. A join earns its share of right pairs minus its share of wrong ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream {
    /// The entities that can be remembered at once, from 1 to 64. By default, 8.
    pub slots: u8,
    /// Whether clusters of one count in the score.
    pub singletons: Singletons,
}

impl Default for Stream {
    fn default() -> Self {
        Self { slots: 8, singletons: Singletons::Drop }
    }
}

/// What becomes of the current mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StreamAction {
    /// It joins the entity in this slot.
    Join(u8),
    /// It starts a new entity in this slot. Any entity that was there is forgotten.
    Replace(u8),
    /// It stays alone, and is not remembered.
    Pass,
}

impl Task for Stream {
    type Env = StreamEnv;
    type Score = Scores;

    const HIDES_REWARDS: bool = true;

    fn env(&self, instance: &Instance) -> Result<StreamEnv, Error> {
        BadParameter::unless((1..=64).contains(&self.slots), "slots", self.slots, "from 1 to 64")?;
        let (partition, history, slot_of, arriving) = Default::default();
        let (instance, memory) = (instance.clone(), vec![Entity::default(); self.slots.into()]);
        let mut env = StreamEnv {
            instance: instance.clone(),
            partition,
            history,
            memory,
            slot_of,
            arriving,
            links: vec![Vec::new(); self.slots.into()],
            joinable: 0,
        };
        env.reset(&instance).map(|()| env)
    }

    fn test_env(&self, instance: &Instance) -> Result<StreamEnv, Error> {
        self.env(&instance.without_gold())
    }

    fn score(&self, instance: &Instance, end: &EpisodeEnd) -> Result<Scores, Error> {
        instance.score(end, self.singletons)
    }

    fn check_training(&self, instances: &[Instance]) -> Result<(), Error> {
        Instance::check_training(instances)
    }
}

/// An episode of [`Stream`].
///
/// The state's features are the mean description of the entities in memory. An action's features are
/// how it changes their sum and, for a join, the greatest value of each dense column over the
/// candidate pairs between the mention and the entity: see [`action_names`](Self::action_names).
#[derive(Clone)]
pub struct StreamEnv {
    instance: Instance,
    partition: Partition,
    /// An action for each mention so far. Its length is the index of the current mention.
    history: Vec<StreamAction>,
    memory: Vec<Entity>,
    /// By the id of a cluster: the slot that remembers it.
    slot_of: Vec<Option<u8>>,
    /// The current mention, as an entity of its own.
    arriving: Entity,
    /// For each slot, the packed rows of the candidate pairs between its entity and the current mention.
    links: Vec<Vec<u8>>,
    /// A bit for each slot that holds an entity which the current mention may join.
    joinable: u64,
}

/// All that an episode of [`Stream`] has done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StreamState {
    version: u32,
    actions: Vec<StreamAction>,
}

const STATE_VERSION: u32 = 1;

impl StreamEnv {
    /// The current instance.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// The index of the current mention, which is the number of steps taken.
    #[inline]
    pub fn position(&self) -> u32 {
        self.history.len() as u32
    }

    /// For each slot, the id of the cluster that it remembers.
    pub fn remembered(&self) -> impl ExactSizeIterator<Item = Option<u32>> + '_ {
        self.memory.iter().map(Entity::id)
    }

    /// An empty slot if there is one, and otherwise that of the entity last mentioned longest ago.
    pub fn least_recently_used(&self) -> u8 {
        let slots = (0..).zip(&self.memory);
        slots.min_by_key(|(_, entity)| entity.last_mention()).map_or(0, |(slot, _)| slot)
    }

    /// The names of an action's features.
    pub fn action_names(&self) -> Vec<String> {
        let links =
            self.instance.schema().dense_names().into_iter().map(|name| format!("link.{name}"));
        let changes = description_names(&self.instance).map(|name| format!("change.{name}"));
        JOIN_NAMES.map(String::from).into_iter().chain(links).chain(changes).collect()
    }

    /// The names of the state's features.
    pub fn state_names(&self) -> Vec<String> {
        description_names(&self.instance).chain(["mentions_left".into()]).collect()
    }

    /// The features that only joins have.
    #[inline]
    fn join_width(&self) -> usize {
        JOIN_NAMES.len() + self.instance.schema().width()
    }

    #[inline]
    fn is_legal(&self, action: StreamAction) -> bool {
        !self.is_terminated()
            && match action {
                StreamAction::Join(slot) => slot < 64 && self.joinable >> slot & 1 == 1,
                StreamAction::Replace(slot) => usize::from(slot) < self.memory.len(),
                StreamAction::Pass => true,
            }
    }

    /// Looks up the current mention's features, links and constraints.
    #[inline]
    fn read_mention(&mut self) {
        self.joinable = 0;
        if self.is_terminated() {
            return;
        }
        let Self { instance, partition, memory, slot_of, links, .. } = self;
        let (mention, observable) = (self.history.len() as u32, &*instance.observable);
        self.arriving.start(instance, mention);
        let slot_of = |item: u32| slot_of[partition.id(item) as usize];

        let stride = observable.schema.part_offsets().1;
        let append = |rows: &mut Vec<u8>, earlier: u32, index: usize| {
            let row = observable.pair_row(index, [earlier, mention]);
            rows.reserve(stride);
            row.parts.iter().for_each(|part| rows.extend_from_slice(part));
        };
        links.iter_mut().for_each(Vec::clear);
        match &observable.graph {
            Some(graph) => {
                let edges = graph.incident(mention).iter().take_while(|it| it.0 < mention);
                for &(earlier, edge) in edges {
                    if let Some(slot) = slot_of(earlier) {
                        append(&mut links[usize::from(slot)], earlier, edge as usize);
                    }
                }
            }
            None => {
                let start = mention as usize * observable.pitch();
                for (entity, rows) in memory.iter().zip(links) {
                    entity.mentions().iter().for_each(|&it| append(rows, it, start + it as usize));
                }
            }
        }

        for (slot, entity) in memory.iter().enumerate() {
            self.joinable |= u64::from(entity.id().is_some()) << slot;
        }
        if let Some(constraints) = &instance.extras.cannot_link {
            let barred =
                constraints.incident(mention).iter().filter_map(|&(item, _)| slot_of(item));
            barred.for_each(|slot| self.joinable &= !(1 << slot));
        }
    }
}

impl Env for StreamEnv {
    type Instance = Instance;
    type Action = StreamAction;

    fn feature_space(&self) -> FeatureSpace {
        let description = description_width(&self.instance);
        FeatureSpace::new(self.join_width() + description, description + 1)
    }

    fn reset(&mut self, instance: &Instance) -> Result<(), Error> {
        self.instance = instance.clone();
        self.partition.reset(instance.len() as u32);
        self.history.clear();
        self.memory.iter_mut().for_each(|entity| entity.clear(instance));
        self.slot_of.clear();
        self.slot_of.resize(instance.len(), None);
        self.read_mention();
        Ok(())
    }

    #[inline]
    fn step(&mut self, action: StreamAction) -> Result<StepResult, Error> {
        if !self.is_legal(action) {
            return Err(Error::IllegalStreamAction { action, position: self.position() });
        }
        let (mention, mut reward) = (self.position(), 0.0);
        match action {
            StreamAction::Join(slot) => {
                let entity = &mut self.memory[usize::from(slot)];
                reward = entity.join(&self.arriving);
                self.partition.merge(self.partition.roots(entity.mentions()[0], mention));
            }
            StreamAction::Replace(slot) => {
                let entity = &mut self.memory[usize::from(slot)];
                entity.id().into_iter().for_each(|id| self.slot_of[id as usize] = None);
                std::mem::swap(entity, &mut self.arriving);
                self.slot_of[mention as usize] = Some(slot);
            }
            StreamAction::Pass => {}
        }
        self.memory.iter_mut().for_each(Entity::age);
        self.history.push(action);
        self.read_mention();
        Ok(StepResult { reward, terminated: self.is_terminated(), truncated: false })
    }

    fn legal_actions(&self) -> Vec<StreamAction> {
        let slots = self.memory.len() as u8;
        let actions = (0..=2 * usize::from(slots)).filter_map(|it| view::numbered(slots, it));
        actions.filter(|&action| self.is_legal(action)).collect()
    }

    #[inline]
    fn action_features(&self, action: StreamAction, out: &mut [f32]) {
        let (join, change) = out.split_at_mut(self.join_width());
        match action {
            StreamAction::Join(slot) => {
                let (entity, links) =
                    (&self.memory[usize::from(slot)], &self.links[usize::from(slot)]);
                let (own, link) = join.split_at_mut(JOIN_NAMES.len());
                own.copy_from_slice(&[1.0, f32::from(!links.is_empty()), entity.recency()]);
                self.instance.schema().expander.write_greatest(links, link);
                entity.change_by_join(&self.arriving, change);
            }
            StreamAction::Replace(slot) => {
                join.fill(0.0);
                self.memory[usize::from(slot)].change_by_replacement(&self.arriving, change);
            }
            StreamAction::Pass => out.fill(0.0),
        }
    }

    #[inline]
    fn state_features(&self, out: &mut [f32]) {
        out.fill(0.0);
        let (mean, left) = out.split_at_mut(out.len() - 1);
        let share = 1.0 / self.memory.len() as f32;
        for entity in &self.memory {
            mean.iter_mut().zip(entity.description()).for_each(|(mean, it)| *mean += share * it);
        }
        left[0] = (self.partition.items() - self.position()).min(HORIZON) as f32 / HORIZON as f32;
    }

    fn partition(&self) -> Option<&Partition> {
        Some(&self.partition)
    }

    #[inline]
    fn is_terminated(&self) -> bool {
        self.position() == self.partition.items()
    }

    #[inline]
    fn random_action(&self, rng: &mut Rng) -> Option<StreamAction> {
        let slots = self.memory.len() as u8;
        let draws = std::iter::repeat_with(|| rng.random_range(0..=2 * u32::from(slots)));
        let draws = draws.take_while(|_| !self.is_terminated());
        draws.filter_map(|it| view::numbered(slots, it as usize)).find(|&it| self.is_legal(it))
    }
}

impl Restore for StreamEnv {
    type State = StreamState;

    fn state(&self) -> StreamState {
        StreamState { version: STATE_VERSION, actions: self.history.clone() }
    }

    fn restore(&mut self, state: &StreamState) -> Result<(), Error> {
        Error::require_version("state", state.version, STATE_VERSION)?;
        let mut restored = self.clone();
        restored.reset(&self.instance)?;
        state.actions.iter().try_for_each(|&action| restored.step(action).map(drop))?;
        *self = restored;
        Ok(())
    }
}

impl fmt::Debug for StreamEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamEnv")
            .field("instance", &self.instance)
            .field("position", &self.position())
            .field("remembered", &Vec::from_iter(self.remembered()))
            .finish_non_exhaustive()
    }
}
