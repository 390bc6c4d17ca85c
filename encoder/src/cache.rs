//! Word vectors on disk, so that a corpus is encoded once.

use std::fs;
use std::path::{Path, PathBuf};

use corefgym_neural::EncoderConfig;
use half::f16;

use crate::loader::sha256;
use crate::{Error, Precision, Window, hub};

/// A change to how vectors are made or stored must raise this.
const VERSION: u32 = 1;

/// A folder for each encoder, with a file of 16-bit floats for each document.
pub(crate) struct Cache(PathBuf);

impl Cache {
    pub fn new(folder: &Path, config: &EncoderConfig, precision: Precision) -> Self {
        let identity = format!("{:?} {:?} {precision:?}", config.sha256, config.layers);
        Self(folder.join(format!("v{VERSION}-{}", &sha256(identity.as_bytes())[..16])))
    }

    /// The `count` values that are stored for these windows, or else those that `compute` gives,
    /// which are then stored.
    pub fn get_or_insert(
        &self,
        windows: &[Window],
        count: usize,
        compute: impl FnOnce() -> Vec<f16>,
    ) -> Result<Vec<f16>, Error> {
        let path = self.0.join(&sha256(format!("{windows:?}").as_bytes())[..32]);
        if let Some(bytes) = fs::read(&path).ok().filter(|bytes| bytes.len() == 2 * count) {
            return Ok(bytes.as_chunks().0.iter().map(|&it| f16::from_le_bytes(it)).collect());
        }
        let values = compute();
        hub::write(&path, &Vec::from_iter(values.iter().flat_map(|it| it.to_le_bytes())))?;
        Ok(values)
    }
}
