//! Downloading a corpus.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::Dataset;

/// Each file's place here, its place in its repository, its size and its SHA-256.
const MANIFEST: &str = include_str!("manifest.tsv");
const CONNECTIONS: usize = 8;
const ATTEMPTS: usize = 3;

/// Downloads corpora.
#[derive(Clone, Debug)]
pub struct Fetcher {
    folder: PathBuf,
    mirror: String,
    agent: ureq::Agent,
}

/// How far a download has come, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What has arrived.
    pub done: u64,
    /// The size of the corpus.
    pub total: u64,
}

/// Why a corpus was not downloaded. Nothing of it is left behind.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum FetchError {
    #[error("cannot download {url}: the server answered with status {status}")]
    Status { url: String, status: u16 },
    #[error("cannot download {url}: {cause}")]
    Transfer { url: String, cause: io::Error },
    #[error("{url} does not have the expected SHA-256 checksum")]
    Checksum { url: String },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} is missing or changed; move {} away to download it again", file.display(), folder.display())]
    Changed { file: PathBuf, folder: PathBuf },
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
        let config = ureq::Agent::config_builder()
            .timeout_connect(Some(Duration::from_secs(20)))
            .timeout_recv_response(Some(Duration::from_secs(60)))
            .timeout_recv_body(Some(Duration::from_secs(600)));
        Self {
            folder: folder.into(),
            mirror: "https://raw.githubusercontent.com".into(),
            agent: config.build().into(),
        }
    }

    /// Downloads `URL/OWNER/REPOSITORY/COMMIT/FILE` instead. The checksums still apply.
    pub fn mirror(self, url: &str) -> Self {
        Self { mirror: url.trim_end_matches('/').into(), ..self }
    }

    /// Downloads a corpus, or checks it if it is there already, and returns its folder.
    ///
    /// The folder appears only when every file has its checksum.
    pub fn fetch(
        &self,
        dataset: &Dataset,
        progress: impl Fn(Progress) + Sync,
    ) -> Result<PathBuf, FetchError> {
        self.fetch_entries(dataset, &entries(MANIFEST, dataset), &progress)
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
            let staging = tempfile::tempdir_in(&self.folder).map_err(cannot_write(&self.folder))?;
            let staged = staging.path().join(dataset.name);
            self.download_all(dataset, entries, &staged, progress)?;
            match fs::rename(&staged, &folder) {
                Ok(()) => return Ok(folder),
                Err(cause) if !folder.exists() => return Err(cannot_write(&folder)(cause)),
                Err(_) => {} // Another process was quicker.
            }
        }
        let intact = |entry: &&Entry<'_>| {
            fs::read(folder.join(entry.local)).is_ok_and(|it| entry.matches(&it))
        };
        match entries.iter().find(|entry| !intact(entry)) {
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
        let total = entries.iter().map(|entry| entry.bytes).sum();
        let done = AtomicU64::new(0);
        let fetch = |entry: &Entry<'_>| {
            let url = format!(
                "{}/{}/{}/{}",
                self.mirror, dataset.repository, dataset.commit, entry.upstream
            );
            let mut counted = 0;
            let content = self.download_patiently(&url, entry, &mut |arrived| {
                let new = arrived.min(entry.bytes).saturating_sub(counted);
                counted += new;
                progress(Progress { done: done.fetch_add(new, Ordering::Relaxed) + new, total });
            })?;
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

    /// Tries a broken transfer again.
    fn download_patiently(
        &self,
        url: &str,
        entry: &Entry<'_>,
        arrived: &mut dyn FnMut(u64),
    ) -> Result<Vec<u8>, FetchError> {
        for _ in 1..ATTEMPTS {
            match self.download(url, entry, arrived) {
                Err(FetchError::Transfer { .. }) => {}
                outcome => return outcome,
            }
        }
        self.download(url, entry, arrived)
    }

    fn download(
        &self,
        url: &str,
        entry: &Entry<'_>,
        arrived: &mut dyn FnMut(u64),
    ) -> Result<Vec<u8>, FetchError> {
        let broken = |cause| FetchError::Transfer { url: url.into(), cause };
        let response = self.agent.get(url).call().map_err(|error| match error {
            ureq::Error::StatusCode(status) => FetchError::Status { url: url.into(), status },
            other => broken(other.into_io()),
        })?;
        // One byte too many is enough to know that it is the wrong file.
        let mut body = response.into_body().into_reader().take(entry.bytes + 1);
        let mut content = Vec::new();
        while body.by_ref().take(1 << 16).read_to_end(&mut content).map_err(broken)? > 0 {
            arrived(content.len() as u64);
        }
        if entry.matches(&content) {
            Ok(content)
        } else {
            Err(FetchError::Checksum { url: url.into() })
        }
    }
}

impl Entry<'_> {
    fn matches(&self, content: &[u8]) -> bool {
        format!("{:x}", Sha256::digest(content)) == self.sha256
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

#[cfg(test)]
mod tests;
