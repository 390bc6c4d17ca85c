//! The stream's fixed action space.

use super::{StreamAction, StreamEnv};
use crate::{Env, Error, Instance, Layout, Observations, Observer};

/// The action with this number, in a memory of so many slots.
#[inline]
pub(super) fn numbered(slots: u8, index: usize) -> Option<StreamAction> {
    match u8::try_from(index).ok()? {
        slot if slot < slots => Some(StreamAction::Join(slot)),
        index if index < 2 * slots => Some(StreamAction::Replace(index - slots)),
        index => (index == 2 * slots).then_some(StreamAction::Pass),
    }
}

/// With k slots, actions 0 to k − 1 join a slot's entity, the next k replace it, and the last passes.
/// Row `i` has the features of action `i`, or 0 if that is not legal.
#[derive(Clone, Copy, Debug, Default)]
pub struct StreamView {
    slots: u8,
    layout: Layout,
}

impl Observer for StreamView {
    type Env = StreamEnv;

    fn prepare(&mut self, env: &StreamEnv, instances: &[Instance]) -> Result<(), Error> {
        let first = env.instance();
        let differs =
            |it: &Instance| it.schema() != first.schema() || it.item_width() != first.item_width();
        if let Some(index) = instances.iter().position(differs) {
            return Err(Error::MixedSchemas { index });
        }
        self.slots = env.memory.len() as u8;
        let (rows, space) = (self.action_count(), env.feature_space());
        let (width, state) = (space.action_width(), space.state_width());
        self.layout = Layout { rows, width, actions: rows, state, ..Layout::default() };
        Ok(())
    }

    fn action_count(&self) -> usize {
        2 * usize::from(self.slots) + 1
    }

    fn layout(&self) -> Layout {
        self.layout
    }

    fn update(&mut self, _: &StreamEnv) -> Result<(), Error> {
        Ok(())
    }

    #[inline]
    fn action(&self, env: &StreamEnv, index: usize) -> Option<StreamAction> {
        numbered(self.slots, index).filter(|&action| env.is_legal(action))
    }

    fn observe(&self, env: &StreamEnv, out: &mut Observations<'_>) {
        for (index, row) in out.features.chunks_exact_mut(self.layout.width).enumerate() {
            let action = self.action(env, index);
            out.mask[index] = action.is_some();
            match action {
                Some(action) => env.action_features(action, row),
                None => row.fill(0.0),
            }
        }
        // `Pass` stays in the mask after termination, so that a policy can always sample from it.
        out.mask[self.layout.actions - 1] = true;
        env.state_features(out.state);
    }

    fn oracle_action(&self, env: &StreamEnv) -> Result<Option<usize>, Error> {
        let wanted = env.oracle_action()?.or(Some(StreamAction::Pass));
        Ok((0..self.action_count()).find(|&index| numbered(self.slots, index) == wanted))
    }

    fn episode_bytes(instance: &Instance) -> u64 {
        24 * instance.len() as u64
    }
}
