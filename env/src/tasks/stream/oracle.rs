//! The stream's oracle: right links, and Bélády's rule for forgetting.

use super::{StreamAction, StreamEnv};
use crate::{Env, Error};

impl StreamEnv {
    /// Joins the mention's gold entity if that is remembered. Otherwise it forgets whichever entity
    /// returns last, the mention's own included. `None` after termination.
    pub fn oracle_action(&self) -> Result<Option<StreamAction>, Error> {
        let gold = self.instance.gold.as_ref().ok_or(Error::NoGold)?;
        if self.is_terminated() {
            return Ok(None);
        }
        let (mention, entities) =
            (self.position(), self.memory.iter().map(|it| it.main_gold_entity()));
        let (own, slots) = (gold.entity(mention), (0..).zip(entities));
        let joins = slots.clone().filter(|it| it.1 == Some(own)).map(|it| StreamAction::Join(it.0));
        let next_mention = |entity: Option<u32>| {
            entity.and_then(|it| gold.members(it).find(|&item| item > mention)).unwrap_or(u32::MAX)
        };
        let choices = slots.map(|(slot, entity)| (StreamAction::Replace(slot), entity));
        let forgets =
            choices.chain([(StreamAction::Pass, Some(own))]).max_by_key(|it| next_mention(it.1));
        Ok(joins.chain(forgets.map(|it| it.0)).find(|&action| self.is_legal(action)))
    }
}
