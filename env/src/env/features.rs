//! The shape of an environment's features.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Error, STATE_NAMES, Schema};

/// How many features describe an action and a state. It is Gym's observation space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureSpace {
    action_width: usize,
    state_width: usize,
    bound: f32,
    /// Where there is one, an action's features are its dense columns.
    schema: Option<Arc<Schema>>,
}

impl FeatureSpace {
    /// So many features of an action and of a state, each from −1 to 1.
    pub fn new(action_width: usize, state_width: usize) -> Self {
        Self { action_width, state_width, bound: 1.0, schema: None }
    }

    /// The same, with features from `-bound` to `bound`. Fitted-Q clips those that lie beyond.
    #[must_use]
    pub fn bounded(self, bound: f32) -> Self {
        Self { bound, ..self }
    }

    /// The number of features of an action.
    pub fn action_width(&self) -> usize {
        self.action_width
    }

    /// The number of features of a state.
    pub fn state_width(&self) -> usize {
        self.state_width
    }

    /// The columns of the instances, if these are [`CorefEnv`](crate::CorefEnv)'s features.
    pub fn schema(&self) -> Option<&Arc<Schema>> {
        self.schema.as_ref()
    }

    /// For each of an action's [fields](crate::Env::action_fields), the number of its nominal
    /// values, or 0 if it is a number. With a schema a field stands for several one-hot features.
    /// Otherwise each feature is a field.
    pub fn field_arities(&self) -> Vec<usize> {
        match &self.schema {
            Some(schema) => schema.fields().iter().map(|field| field.values.len()).collect(),
            None => vec![0; self.action_width],
        }
    }

    /// Spreads features evenly over 0 to 65,535.
    pub fn quantize(&self, features: &[f32], out: &mut [u16]) {
        // A schema's features are never negative.
        let least = if self.schema.is_some() { 0.0 } else { -self.bound };
        let span = self.bound - least;
        for (field, feature) in out.iter_mut().zip(features) {
            *field = ((feature - least) / span * f32::from(u16::MAX)) as u16;
        }
    }

    /// Passes if an agent that was made for this space can read an environment's.
    pub fn check(&self, found: &Self) -> Result<(), Error> {
        if self == found { Ok(()) } else { Err(Error::SchemaMismatch) }
    }
}

/// The features of a [`CorefEnv`](crate::CorefEnv) on instances of this schema, with `Reject` off.
impl From<Arc<Schema>> for FeatureSpace {
    fn from(schema: Arc<Schema>) -> Self {
        let plain = Self::new(schema.width(), STATE_NAMES.len());
        Self { schema: Some(schema), ..plain }
    }
}

impl From<&Arc<Schema>> for FeatureSpace {
    fn from(schema: &Arc<Schema>) -> Self {
        Arc::clone(schema).into()
    }
}

impl From<&FeatureSpace> for FeatureSpace {
    fn from(space: &FeatureSpace) -> Self {
        space.clone()
    }
}
