//! Keeps two processes from writing one file or folder at once.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use corefgym_common::resolve_link;

/// The sole right to write to a path, until this is dropped or the process ends.
///
/// It is held on a hidden file beside the path, since the path itself gets replaced.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    /// Takes the lock, or fails with [`io::ErrorKind::ResourceBusy`] if another has it.
    pub fn take(target: &Path) -> io::Result<Self> {
        Self::acquire(target, |file| match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Err(io::Error::new(io::ErrorKind::ResourceBusy, "another run is writing it"))
            }
            outcome => Ok(outcome?),
        })
    }

    /// Takes the lock as soon as it is free.
    pub fn wait(target: &Path) -> io::Result<Self> {
        Self::acquire(target, File::lock)
    }

    fn acquire(target: &Path, lock: impl Fn(&File) -> io::Result<()>) -> io::Result<Self> {
        let target = resolve_link(target)?;
        let name = [".".as_ref(), target.file_name().unwrap_or_default(), ".corefgym".as_ref()];
        let path = target.with_file_name(OsString::from_iter(name));
        loop {
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            lock(&file)?;
            // The last holder may have removed the file since it was opened here.
            let held = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|current| current == held) {
                return Ok(Self { path, _held: held });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
