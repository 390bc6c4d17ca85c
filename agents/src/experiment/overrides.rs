//! TOML that replaces only the settings that it names.

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::TrainingError;

/// The format version of configurations.
pub(super) const VERSION: u32 = 1;

/// The settings that a user's TOML names.
#[derive(Clone, Debug)]
pub struct Overrides(Table);

impl Overrides {
    /// Reads TOML for the configuration type `C`. It also returns the text read on its own, with
    /// `C`'s defaults for the rest.
    pub fn parse<C: DeserializeOwned>(text: &str) -> Result<(Self, C), TrainingError> {
        let given: Table = text.parse()?;
        // A later version may have keys that this one does not know, and that is the better message.
        let version = given.get("version").and_then(Value::as_integer);
        version.and_then(|it| it.try_into().ok()).map_or(Ok(()), Self::check_version)?;
        // Read from the text rather than the table, errors point to their line.
        Ok((Self(given), toml::from_str(text)?))
    }

    /// Passes if this release reads configurations of that version.
    pub fn check_version(found: u32) -> Result<(), TrainingError> {
        match (1..=VERSION).contains(&found) {
            true => Ok(()),
            false => Err(TrainingError::ConfigVersion { found, supported: VERSION }),
        }
    }

    /// Whether it names a setting, such as `epochs`, `linear` or `env.reward`.
    pub fn has(&self, setting: &str) -> bool {
        match setting.split_once('.') {
            Some((section, key)) => self.0.get(section).is_some_and(|it| it.get(key).is_some()),
            None => self.0.contains_key(setting),
        }
    }

    /// `base`, with the named settings in place of its own.
    pub fn apply<C: Serialize + DeserializeOwned>(&self, base: &C) -> Result<C, TrainingError> {
        let mut merged = table(base)?;
        for (key, value) in self.0.clone() {
            match (merged.get_mut(&key), value) {
                // `stop` is a choice of one rule, and not a section.
                (Some(Value::Table(section)), Value::Table(entries)) if key != "stop" => {
                    section.extend(entries)
                }
                (_, value) => drop(merged.insert(key, value)),
            }
        }
        Ok(merged.try_into()?)
    }

    /// Fails if it names one of the `ignored` settings, each of which comes with the runs that read it.
    pub fn refuse(
        &self,
        base: &impl Serialize,
        mut ignored: impl Iterator<Item = (&'static str, &'static str)>,
    ) -> Result<(), TrainingError> {
        // A model stores every setting, used or not, and that complete form is nobody's mistake.
        let is_complete = table(base)?.keys().all(|key| self.has(key));
        match ignored.find(|(setting, _)| !is_complete && self.has(setting)) {
            Some((setting, read)) => Err(TrainingError::IgnoredSetting { setting, read }),
            None => Ok(()),
        }
    }
}

/// It goes through text, in which a 32-bit float keeps its short form.
fn table(config: &impl Serialize) -> Result<Table, TrainingError> {
    Ok(toml::to_string(config).expect("TOML can hold every setting").parse()?)
}
