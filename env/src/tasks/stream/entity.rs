//! One slot of the stream's memory.

use crate::Instance;
use crate::reward::contingency::{Shares, add_share};

/// The factor by which an entity's recency falls at each mention of another.
const RECENCY_DECAY: f32 = 0.9;

/// Recency stops falling here, which keeps it clear of the slow subnormal numbers.
const LEAST_RECENCY: f32 = 1e-6;

/// What describes an entity, before the item features of its last mention.
const OWN_NAMES: [&str; 4] = ["entity", "several_mentions", "many_mentions", "log_size"];

/// The length of an entity's description.
#[inline]
pub(super) fn description_width(instance: &Instance) -> usize {
    2 * (OWN_NAMES.len() + instance.item_width())
}

/// A description has each of its features twice: as it is, and multiplied by the recency.
pub(super) fn description_names(instance: &Instance) -> impl Iterator<Item = String> + use<> {
    let names = Vec::from_iter(
        OWN_NAMES.map(String::from).into_iter().chain(instance.item_feature_names()),
    );
    names.clone().into_iter().chain(names.into_iter().map(|name| format!("{name}*recency")))
}

#[inline]
fn own_features(size: u32) -> [f32; OWN_NAMES.len()] {
    [1.0, f32::from(size > 1), f32::from(size > 3), size.ilog2().min(8) as f32 / 8.0]
}

/// A remembered entity, or an empty slot, whose description is all 0.
#[derive(Clone, Debug, Default)]
pub(super) struct Entity {
    mentions: Vec<u32>,
    description: Vec<f32>,
    /// Its mentions of each gold entity. Only rewards and the oracle read this.
    gold: Shares,
}

impl Entity {
    pub fn clear(&mut self, instance: &Instance) {
        self.mentions.clear();
        self.description.clear();
        self.description.resize(description_width(instance), 0.0);
        self.gold.clear();
    }

    /// Becomes the entity of one mention.
    #[inline]
    pub fn start(&mut self, instance: &Instance, mention: u32) {
        self.mentions.clear();
        self.mentions.push(mention);
        let half = description_width(instance) / 2;
        self.description.resize(2 * half, 0.0);
        let (plain, recent) = self.description.split_at_mut(half);
        let (own, item) = plain.split_at_mut(OWN_NAMES.len());
        own.copy_from_slice(&own_features(1));
        instance.write_item_features(mention, item);
        recent.copy_from_slice(plain);
        self.gold.clear();
        self.gold.extend(instance.gold.as_ref().map(|gold| (gold.entity(mention), 1)));
    }

    /// Takes in the entity of one mention, and returns the reward.
    #[inline]
    pub fn join(&mut self, mention: &Self) -> f64 {
        let reward = mention.gold.first().map_or(0.0, |&share| {
            let right = self.mentions_of(share.0);
            add_share(&mut self.gold, share);
            (2.0 * f64::from(right) - f64::from(self.size())) / f64::from(self.size())
        });
        self.mentions.extend(&mention.mentions);
        let own = own_features(self.size());
        self.description.copy_from_slice(&mention.description);
        for start in [0, self.description.len() / 2] {
            self.description[start..][..OWN_NAMES.len()].copy_from_slice(&own);
        }
        reward
    }

    /// Lets one mention go by.
    #[inline]
    pub fn age(&mut self) {
        if self.recency() > LEAST_RECENCY {
            let half = self.description.len() / 2;
            self.description[half..].iter_mut().for_each(|feature| *feature *= RECENCY_DECAY);
        }
    }

    /// Writes how the description would change if another entity took its slot.
    #[inline]
    pub fn change_by_replacement(&self, other: &Self, out: &mut [f32]) {
        for (out, (new, old)) in out.iter_mut().zip(other.description.iter().zip(&self.description))
        {
            *out = new - old;
        }
    }

    /// Writes how the description would change if a mention joined it.
    #[inline]
    pub fn change_by_join(&self, mention: &Self, out: &mut [f32]) {
        self.change_by_replacement(mention, out);
        for start in [0, out.len() / 2] {
            for (at, new) in (start..).zip(own_features(self.size() + 1)) {
                out[at] = new - self.description[at];
            }
        }
    }

    #[inline]
    pub fn description(&self) -> &[f32] {
        &self.description
    }

    /// 1 when it was just mentioned, falling toward 0.
    #[inline]
    pub fn recency(&self) -> f32 {
        self.description[self.description.len() / 2]
    }

    /// The id of its cluster, unless the slot is empty.
    #[inline]
    pub fn id(&self) -> Option<u32> {
        self.mentions.first().copied()
    }

    #[inline]
    pub fn mentions(&self) -> &[u32] {
        &self.mentions
    }

    #[inline]
    fn size(&self) -> u32 {
        self.mentions.len() as u32
    }

    pub fn last_mention(&self) -> Option<u32> {
        self.mentions.last().copied()
    }

    #[inline]
    fn mentions_of(&self, gold_entity: u32) -> u32 {
        self.gold.iter().find(|share| share.0 == gold_entity).map_or(0, |share| share.1)
    }

    /// The gold entity that most of its mentions belong to.
    pub fn main_gold_entity(&self) -> Option<u32> {
        self.gold.iter().max_by_key(|share| share.1).map(|share| share.0)
    }
}
