//! Downloading a corpus.

mod client;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use self::client::{Client, Patience};
use super::{Dataset, FOLDER_VARIABLE};
use crate::Lock;

/// Each file's place here, its place in its repository, its size and its SHA-256.
const MANIFEST: &str = include_str!("manifest.tsv");
const CONNECTIONS: usize = 8;

/// Downloads corpora.
#[derive(Clone, Debug)]
pub struct Fetcher {
    folder: PathBuf,
    mirror: String,
    patience: Patience,
    /// Reads the environment's proxy settings.
    variable: fn(&str) -> Option<String>,
}

/// How far a download has come, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What has arrived.
    pub done: u64,
    /// The size of the corpus.
    pub total: u64,
}

/// Why a corpus was not downloaded. The files that did arrive are kept for the next try.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum FetchError {
    #[error("cannot download {url}: the server answered with status {status}")]
    Status { url: String, status: u16 },
    #[error(
        "cannot download {url}: the server asks for a wait of {seconds} s; fetch again later, and \
         the files that arrived will be kept"
    )]
    RateLimited { url: String, seconds: u64 },
    #[error("{variable} is not the URL of an HTTP or SOCKS proxy")]
    Proxy { variable: String },
    #[error("cannot download {url}: {cause}")]
    Transfer { url: String, cause: io::Error },
    #[error("{url} does not have the expected SHA-256 checksum")]
    Checksum { url: String },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} is missing or changed; move {} away to download it again", file.display(), folder.display())]
    Changed { file: PathBuf, folder: PathBuf },
}

/// Up to `limit` bytes of any URL's content, with the retries and proxies of a [`Fetcher`].
/// `arrived` is told how many there are so far.
pub fn download(
    url: &str,
    limit: u64,
    arrived: &mut dyn FnMut(u64),
) -> Result<Vec<u8>, FetchError> {
    Client::new(url, Patience::DEFAULT, |name| std::env::var(name).ok())?.get(url, limit, arrived)
}

/// A line of the manifest.
struct Entry<'a> {
    local: &'a str,
    upstream: &'a str,
    bytes: u64,
    sha256: &'a str,
}

impl Fetcher {
    /// Downloads from GitHub into a folder of corpora, such as [`folder`](super::folder) gives.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            mirror: "https://raw.githubusercontent.com".into(),
            patience: Patience::DEFAULT,
            variable: |name| std::env::var(name).ok(),
        }
    }

    /// Downloads `URL/OWNER/REPOSITORY/COMMIT/FILE` instead. The checksums still apply.
    pub fn mirror(self, url: &str) -> Self {
        Self { mirror: url.trim_end_matches('/').into(), ..self }
    }

    /// Downloads a corpus, or checks it if it is there already, and returns its folder.
    ///
    /// The folder appears only when every file has its checksum. A corpus in the folder that
    /// `COREFGYM_DATA` names is the user's own, and is taken as it is.
    pub fn fetch(
        &self,
        dataset: &Dataset,
        progress: impl Fn(Progress) + Sync,
    ) -> Result<PathBuf, FetchError> {
        if self.has_users_own(dataset) {
            return Ok(self.folder.join(dataset.name));
        }
        self.fetch_entries(dataset, &entries(MANIFEST, dataset), &progress)
    }

    /// Whether the folder is the one that `COREFGYM_DATA` names, and has this corpus already.
    pub fn has_users_own(&self, dataset: &Dataset) -> bool {
        std::env::var_os(FOLDER_VARIABLE).is_some_and(|it| it == self.folder)
            && self.folder.join(dataset.name).exists()
    }

    fn fetch_entries(
        &self,
        dataset: &Dataset,
        entries: &[Entry<'_>],
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<PathBuf, FetchError> {
        let folder = self.folder.join(dataset.name);
        if !folder.exists() {
            fs::create_dir_all(&self.folder).map_err(cannot_write(&self.folder))?;
            let _lock = Lock::wait(&folder).map_err(cannot_write(&folder))?;
            // Another process may have fetched it during the wait.
            if !folder.exists() {
                let staged = self.folder.join(format!(".{}.partial", dataset.name));
                self.download_all(dataset, entries, &staged, progress)?;
                fs::rename(&staged, &folder).map_err(cannot_write(&folder))?;
                return Ok(folder);
            }
        }
        match entries.iter().find(|entry| !entry.is_in(&folder)) {
            Some(entry) => Err(FetchError::Changed { file: folder.join(entry.local), folder }),
            None => Ok(folder),
        }
    }

    fn download_all(
        &self,
        dataset: &Dataset,
        entries: &[Entry<'_>],
        folder: &Path,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), FetchError> {
        let client = Client::new(&self.mirror, self.patience, self.variable)?;
        let total = entries.iter().map(|entry| entry.bytes).sum();
        let done = AtomicU64::new(0);
        let fetch = |entry: &Entry<'_>| {
            let url = format!(
                "{}/{}/{}/{}",
                self.mirror, dataset.repository, dataset.commit, entry.upstream
            );
            let mut counted = 0;
            let mut report = |arrived: u64| {
                let new = arrived.min(entry.bytes).saturating_sub(counted);
                counted += new;
                progress(Progress { done: done.fetch_add(new, Ordering::Relaxed) + new, total });
            };
            if entry.is_in(folder) {
                report(entry.bytes);
                return Ok(());
            }
            // One byte too many is enough to know that it is the wrong file.
            let content = client.get(&url, entry.bytes + 1, &mut report)?;
            if !entry.matches(&content) {
                return Err(FetchError::Checksum { url });
            }
            let path = folder.join(entry.local);
            let parent = path.parent().unwrap_or(folder);
            fs::create_dir_all(parent)
                .and_then(|()| fs::write(&path, content))
                .map_err(cannot_write(&path))
        };
        // The threads mostly wait, so there are more than the processor has.
        match rayon::ThreadPoolBuilder::new().num_threads(CONNECTIONS).build() {
            Ok(pool) => pool.install(|| entries.par_iter().try_for_each(fetch)),
            Err(_) => entries.iter().try_for_each(fetch),
        }
    }
}

impl Entry<'_> {
    fn is_in(&self, folder: &Path) -> bool {
        fs::read(folder.join(self.local)).is_ok_and(|content| self.matches(&content))
    }

    fn matches(&self, content: &[u8]) -> bool {
        checksum(content) == self.sha256
    }
}

fn entries<'a>(manifest: &'a str, dataset: &Dataset) -> Vec<Entry<'a>> {
    let entry = |line: &'a str| {
        let [local, upstream, bytes, sha256] =
            line.split('\t').collect::<Vec<_>>().try_into().ok()?;
        let local = local.strip_prefix(dataset.name)?.strip_prefix('/')?;
        Some(Entry { local, upstream, bytes: bytes.parse().ok()?, sha256 })
    };
    manifest.lines().filter_map(entry).collect()
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> FetchError {
    move |cause| FetchError::Write { path: path.into(), cause }
}

/// SHA-256, in hexadecimal.
fn checksum(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests;
