//! Finds a model's files: in a folder, in the Hugging Face cache, or on the hub.
//!
//! The cache has the layout that `huggingface_hub` gives it, so Python and this crate share downloads.

use std::path::{Path, PathBuf};
use std::{env, fs};

use corefgym_common::replace_file;
use corefgym_corpus::data::download;
use serde::Deserialize;

use crate::{Error, Observer, Progress};

/// The files of a model.
pub(crate) const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// The most bytes in one of them. XLM-R large has 2.2 GB.
const LARGEST_FILE: u64 = 4 << 30;

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The folder that Hugging Face's libraries keep their files in.
pub(crate) fn home() -> PathBuf {
    let caches = variable("XDG_CACHE_HOME").map(PathBuf::from);
    let caches = caches.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache"));
    variable("HF_HOME").map_or(caches.join("huggingface"), PathBuf::from)
}

/// The folder that has a model's files, and its commit if it is from the hub. Files that are
/// missing are downloaded, from `revision` or else from the main branch.
pub(crate) fn locate(
    name: &str,
    revision: Option<&str>,
    observer: &Observer,
) -> Result<(PathBuf, Option<String>), Error> {
    if revision.is_none() && Path::new(name).is_dir() {
        return Ok((std::path::absolute(name).map_err(Error::io(name))?, None));
    }
    if name.split('/').count() > 2 || !name.split('/').chain(revision).all(is_plain) {
        return Err(Error::Name { name: name.into() });
    }
    let hub = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let hub = hub.trim_end_matches('/');
    let cache = variable("HF_HUB_CACHE").map_or(home().join("hub"), PathBuf::from);
    let repository = cache.join(format!("models--{}", name.replace('/', "--")));
    let get = |url: String, folder: &Path, arrived: &mut dyn FnMut(u64)| {
        download(&url, LARGEST_FILE, arrived).map_err(|cause| Error::Download {
            url: format!("{hub}/{name}/tree/{}", revision.unwrap_or("main")),
            folder: folder.into(),
            cause: cause.into(),
        })
    };

    let main = repository.join("refs/main");
    let commit = match revision.map(String::from).or_else(|| fs::read_to_string(&main).ok()) {
        Some(commit) => commit.trim().to_owned(),
        None => {
            #[derive(Deserialize)]
            struct Revision {
                sha: String,
            }
            let url = format!("{hub}/api/models/{name}/revision/main");
            let json = get(url.clone(), Path::new(name), &mut |_| ())?;
            let found =
                serde_json::from_slice::<Revision>(&json).ok().filter(|it| is_plain(&it.sha));
            let commit = found.ok_or_else(|| Error::file(url, "the answer names no commit"))?.sha;
            write(&main, commit.as_bytes())?;
            commit
        }
    };
    let folder = repository.join("snapshots").join(&commit);
    for file in FILES.into_iter().filter(|file| !folder.join(file).exists()) {
        let arrived = &mut |bytes| observer(Progress::Downloading { file, bytes });
        let content = get(format!("{hub}/{name}/resolve/{commit}/{file}"), &folder, arrived)?;
        write(&folder.join(file), &content)?;
    }
    Ok((folder, Some(commit)))
}

/// Whether text is safe as a part of a path and of a URL.
fn is_plain(part: &str) -> bool {
    part.starts_with(|it: char| it.is_ascii_alphanumeric())
        && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
}

/// Writes a file whole or not at all, and any folders above it.
pub(crate) fn write(path: &Path, content: &[u8]) -> Result<(), Error> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| replace_file(path, |out| out.write_all(content)))
        .map_err(Error::io(path))
}
