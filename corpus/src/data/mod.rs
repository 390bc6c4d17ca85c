//! The public corpora: where they are kept, and with the `fetch` feature how they get there.

#[cfg(feature = "fetch")]
mod fetch;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

#[cfg(feature = "fetch")]
pub use fetch::{FetchError, Fetcher, Progress, download};

/// The environment variable that names a folder of corpora to use instead of the cache.
pub const FOLDER_VARIABLE: &str = "COREFGYM_DATA";

/// A public corpus at a pinned commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dataset {
    /// Its name in `gum:train`, and that of its folder.
    pub name: &'static str,
    /// Who made it.
    pub credit: &'static str,
    /// The terms of its use.
    pub licence: &'static str,
    /// Its repository on GitHub.
    pub repository: &'static str,
    /// The commit that is downloaded.
    pub commit: &'static str,
    /// Each split's name, and its file or folder.
    pub splits: &'static [(&'static str, &'static str)],
}

const GUM: Dataset = Dataset {
    name: "gum",
    credit: "the Georgetown University Multilayer corpus, by Amir Zeldes and its annotators",
    licence: "CC BY 4.0 for the annotation; the texts have their own licences, some non-commercial \
        and some ShareAlike",
    repository: "amir-zeldes/gum",
    commit: "72ce5ac14978a324c2fd18d49484e65292cbe316",
    splits: &[("train", "train"), ("dev", "dev"), ("test", "test")],
};

/// Why a corpus is not to be found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum LocateError {
    #[error("there is no corpus {0:?}; choose from {names}", names = Dataset::ALL.map(|it| it.name).join(", "))]
    UnknownDataset(String),
    #[error("{dataset} has no split {split:?}; choose from {}", dataset.split_names())]
    UnknownSplit { dataset: &'static Dataset, split: String },
    #[error("{} does not exist; run `corefgym data fetch {name}` (in Python, corefgym.fetch({name:?})), or set {FOLDER_VARIABLE}", path.display())]
    NotFetched { name: &'static str, path: PathBuf },
    #[error("this user has no cache folder; set {FOLDER_VARIABLE}")]
    NoCacheFolder,
}

impl Dataset {
    /// Every corpus that can be fetched.
    pub const ALL: [Self; 5] = [
        GUM,
        Self {
            name: "ontogum",
            credit: "GUM under OntoNotes' rules, by Amir Zeldes and GUM's annotators",
            ..GUM
        },
        Self {
            name: "litbank",
            credit: "LitBank, by David Bamman, Olivia Lewke and Anya Mansoor",
            licence: "CC BY 4.0",
            repository: "dbamman/litbank",
            commit: "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8",
            ..GUM
        },
        Self {
            name: "ewt",
            credit: "the UD English Web Treebank, by Natalia Silveira and others",
            licence: "CC BY-SA 4.0 for the annotation, © The Board of Trustees of The Leland \
                Stanford Junior University; parts of the texts are under their authors' copyright",
            repository: "UniversalDependencies/UD_English-EWT",
            commit: "15d613d8447b3478787d4c278730a1e48a945efb",
            splits: &[("train", "train.conllu"), ("dev", "dev.conllu"), ("test", "test.conllu")],
        },
        Self {
            name: "gap",
            credit: "GAP, by Kellie Webster and others",
            licence: "Apache-2.0",
            repository: "google-research-datasets/gap-coreference",
            commit: "83135f26025cdd705c04f77e940d0c9201116b80",
            splits: &[
                ("development", "gap-development.tsv"),
                ("validation", "gap-validation.tsv"),
                ("test", "gap-test.tsv"),
            ],
        },
    ];

    /// The file or folder of a split, under a folder of corpora.
    pub fn split(&'static self, split: &str, folder: &Path) -> Result<PathBuf, LocateError> {
        let known = self.splits.iter().find(|it| it.0 == split);
        let path = folder.join(self.name).join(known.map_or(split, |it| it.1));
        match known {
            _ if !split.is_empty() && path.exists() => Ok(path),
            Some(_) => Err(LocateError::NotFetched { name: self.name, path }),
            None => Err(LocateError::UnknownSplit { dataset: self, split: split.into() }),
        }
    }

    fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|dataset| dataset.name == name)
    }

    fn split_names(&self) -> String {
        self.splits.iter().map(|split| split.0).collect::<Vec<_>>().join(", ")
    }
}

impl FromStr for Dataset {
    type Err = LocateError;

    fn from_str(name: &str) -> Result<Self, LocateError> {
        Self::named(name).copied().ok_or_else(|| LocateError::UnknownDataset(name.into()))
    }
}

impl fmt::Display for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// The folder of corpora: the one that `COREFGYM_DATA` names, or else one in the user's cache.
pub fn folder() -> Result<PathBuf, LocateError> {
    match std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(folder.into()),
        None => Ok(dirs::cache_dir().ok_or(LocateError::NoCacheFolder)?.join("corefgym")),
    }
}

/// The file or folder that a name such as `gum:train` stands for. Any other path, and any that
/// exists, is returned as it is.
pub fn locate(path: impl AsRef<Path>) -> Result<PathBuf, LocateError> {
    let path = path.as_ref();
    let name = path.to_str().and_then(|text| text.split_once(':')).filter(|_| !path.exists());
    match name.and_then(|(name, split)| Some((Dataset::named(name)?, split))) {
        Some((dataset, split)) => dataset.split(split, &folder()?),
        None => Ok(path.into()),
    }
}
