//! From a configuration to an encoder that is checked and ready.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use corefgym_common::try_map;
use corefgym_neural::{Encoder, EncoderConfig, EncoderError, EncoderLoader};
use memmap2::Mmap;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::cache::Cache;
use crate::heads::Heads;
use crate::hub::{self, FILES};
use crate::tensors::Tensors;
use crate::transformer::{Architecture, Transformer};
use crate::windows::Tokenizer;
use crate::{Error, Precision, Pretrained};

/// What a configuration's checksums and errors call the adapters' file.
const ADAPTERS: &str = "adapters.safetensors";
const ADAPTERS_VERSION: &str = "1";

/// What an encoder is doing, for a progress bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants say what their fields mean")]
pub enum Progress {
    /// So many bytes of a file have arrived.
    Downloading { file: &'static str, bytes: u64 },
    /// It has been given a document of so many words.
    Started { words: usize },
    /// It has encoded so many more of them.
    Encoded { words: usize },
}

/// What is told of an encoder's [`Progress`], from any thread.
pub type Observer = dyn Fn(Progress) + Send + Sync;

/// How encoders are found and run.
#[derive(Clone)]
pub struct Loader {
    /// The file of adapters and heads, for a configuration that has `heads`. The default is the shipped one.
    pub adapters: Cow<'static, [u8]>,
    /// A name or folder to use instead of the configuration's. The checksums still apply.
    pub location: Option<String>,
    /// A folder that keeps each document's vectors, so that a corpus is encoded once.
    pub cache: Option<PathBuf>,
    /// The precision of the transformer's weights.
    pub precision: Precision,
    /// What is told of its progress.
    pub observer: Arc<Observer>,
}

impl Default for Loader {
    fn default() -> Self {
        Self {
            adapters: corefgym_model_adapters::ADAPTERS.into(),
            location: None,
            cache: None,
            precision: Precision::default(),
            observer: Arc::new(|_| ()),
        }
    }
}

impl Loader {
    /// The same with the usual cache: `assets/corefgym` in the Hugging Face folder.
    #[must_use]
    pub fn cached(self) -> Self {
        Self { cache: Some(hub::home().join("assets").join("corefgym")), ..self }
    }

    /// The folder with an encoder's files, which are downloaded if need be, and their commit.
    pub fn locate(&self, config: &EncoderConfig) -> Result<(PathBuf, Option<String>), Error> {
        match &self.location {
            Some(name) if *name != config.name => hub::locate(name, None, &*self.observer),
            _ => hub::locate(&config.name, config.revision.as_deref(), &*self.observer),
        }
    }

    /// Loads an encoder, if its files have the checksums that `config` gives.
    pub fn open(&self, config: &EncoderConfig) -> Result<Pretrained, Error> {
        let (folder, revision) = self.locate(config)?;
        let contents =
            try_map(FILES, |file| map(&folder.join(file)).map_err(Error::io(folder.join(file))))?;
        let mut files =
            BTreeMap::from_iter(FILES.into_iter().zip(contents.iter().map(|it| &it[..])));
        files.extend(config.heads.as_ref().map(|_| (ADAPTERS, &*self.adapters)));
        let (sha256, encoder) =
            rayon::join(|| checksums(&files), || self.read(config, &folder, &files));
        for (file, found) in &sha256 {
            if let Some(expected) = config.sha256.get(file).filter(|&it| it != found) {
                let path = if file == ADAPTERS { file.into() } else { folder.join(file) };
                let (found, expected) = (found.clone(), expected.clone());
                return Err(Error::Checksum { file: path.display().to_string(), found, expected });
            }
        }

        let encoder = encoder?;
        if let Some(adapters) = files.get(ADAPTERS) {
            Tensors::new(ADAPTERS, adapters)?.require("base_sha256", &sha256[FILES[2]])?;
        }
        let name = match (&revision, &self.location) {
            (None, _) => folder.to_string_lossy().into(),
            (_, name) => name.clone().unwrap_or(config.name.clone()),
        };
        let config = EncoderConfig { name, revision, sha256, ..encoder.config };
        let cache = self.cache.as_ref().map(|folder| Cache::new(folder, &config, self.precision));
        Ok(Pretrained { config, cache, ..encoder })
    }

    fn read(
        &self,
        config: &EncoderConfig,
        folder: &Path,
        files: &BTreeMap<&str, &[u8]>,
    ) -> Result<Pretrained, Error> {
        let [settings, tokenizer, weights] = FILES.map(|file| (folder.join(file), files[file]));
        let architecture = Architecture::parse(settings.1)
            .map_err(|problem| Error::file(settings.0.display(), problem))?;
        let &Architecture { num_hidden_layers: depth, hidden_size, vocab_size, .. } = &architecture;
        let layers = config.layers.unwrap_or(depth - depth / 4);
        if layers > depth {
            return Err(Error::Setting { name: "layers", allowed: format!("at most {depth}") });
        }
        let tokenizer = Tokenizer::parse(tokenizer.1, vocab_size, architecture.longest_input())
            .map_err(|problem| Error::file(tokenizer.0.display(), problem))?;
        let base = Tensors::new(weights.0.display(), weights.1)?;
        let adapters =
            files.get(ADAPTERS).map(|bytes| Tensors::new(ADAPTERS, bytes)).transpose()?;
        if let Some(adapters) = &adapters {
            adapters.require("version", ADAPTERS_VERSION)?;
            adapters.require("layers", &layers.to_string())?;
        }
        let heads = adapters.as_ref().zip(config.heads.as_ref());
        let heads = heads.map(|(it, scheme)| Heads::read(it, hidden_size, scheme)).transpose()?;
        Ok(Pretrained {
            config: EncoderConfig { layers: Some(layers), ..config.clone() },
            tokenizer,
            transformer: Transformer::read(
                architecture,
                &base,
                adapters.as_ref(),
                layers,
                self.precision,
            )?,
            heads: heads.map(Arc::new),
            cache: None,
            observer: Arc::clone(&self.observer),
        })
    }
}

/// Reading the weights into memory instead would add a third to the time of a first answer.
fn map(path: &Path) -> io::Result<Mmap> {
    let file = fs::File::open(path)?;
    // SAFETY: the file must not change while it is mapped, which is only until its weights have been
    // copied. This crate and `huggingface_hub` replace a cached file by renaming, never in place.
    unsafe { Mmap::map(&file) }
}

fn checksums(files: &BTreeMap<&str, &[u8]>) -> BTreeMap<String, String> {
    files.par_iter().map(|(&name, bytes)| (name.into(), sha256(bytes))).collect()
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl EncoderLoader for Loader {
    fn load(&self, config: &EncoderConfig) -> Result<Arc<dyn Encoder>, EncoderError> {
        Ok(Arc::new(self.open(config)?))
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader")
            .field("location", &self.location)
            .field("cache", &self.cache)
            .field("precision", &self.precision)
            .finish_non_exhaustive()
    }
}
