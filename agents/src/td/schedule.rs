//! Parameters that change over a training run.

use corefgym_env::BadParameter;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A rate over the course of training. In TOML: `0.1`, or `{ from = 0.1, to = 0.0 }`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    remote = "Self",
    untagged,
    deny_unknown_fields,
    expecting = "a number, or a table of `from`, `to` and `decay`"
)]
pub enum Schedule {
    /// The same throughout.
    Constant(f64),
    /// From one value to another.
    Moving {
        /// The value at the start.
        from: f64,
        /// The value at the end.
        to: f64,
        /// The path between them.
        #[serde(default)]
        decay: Decay,
    },
}

/// How a [`Schedule`] moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decay {
    /// By equal steps.
    #[default]
    Linear,
    /// By equal ratios. Both ends must be above 0.
    Exponential,
}

// Binary formats cannot tell untagged variants apart, so there a schedule is a tuple.
impl Serialize for Schedule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            _ if serializer.is_human_readable() => Self::serialize(self, serializer),
            Self::Constant(value) => (value, None::<(f64, Decay)>).serialize(serializer),
            Self::Moving { from, to, decay } => (from, Some((to, decay))).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Schedule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Self::deserialize(deserializer);
        }
        let (from, end) = <(f64, Option<_>)>::deserialize(deserializer)?;
        Ok(end.map_or(Self::Constant(from), |(to, decay)| Self::Moving { from, to, decay }))
    }
}

impl Schedule {
    /// The value once `progress`, from 0 to 1, of the run is done.
    pub fn at(self, progress: f64) -> f64 {
        match self {
            Self::Constant(value) => value,
            Self::Moving { from, to, decay: Decay::Linear } => from + (to - from) * progress,
            Self::Moving { from, to, decay: Decay::Exponential } => {
                from * (to / from).powf(progress)
            }
        }
    }

    /// Passes if it stays from 0 to 1.
    pub(crate) fn check(self, name: &'static str) -> Result<(), BadParameter> {
        let (ends, decay) = match self {
            Self::Constant(value) => ([value; 2], Decay::Linear),
            Self::Moving { from, to, decay } => ([from, to], decay),
        };
        ends.into_iter().try_for_each(|end| {
            BadParameter::unless_fraction(name, end)?;
            BadParameter::unless(
                end > 0.0 || decay == Decay::Linear,
                name,
                end,
                "above 0 to decay exponentially",
            )
        })
    }
}
