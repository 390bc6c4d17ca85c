//! Writing a file so that a failure or a kill loses nothing.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// Lets `write` fill a file, which then replaces any at `path` whole or not at all. A read-only
/// file is refused.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &fs::File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out).and_then(|()| out.flush())
    };
    // A device or a pipe cannot be replaced.
    if path.exists() && !path.is_file() {
        return fill(&fs::File::create(path)?);
    }
    let path = resolve_link(path)?;
    let folder = path.parent().unwrap_or(&path);
    // Created like any other file, as a temporary one would be private to the user.
    let file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(old) = fs::metadata(&path) {
        check_writable(&path)?;
        file.as_file().set_permissions(old.permissions())?;
    }
    fill(file.as_file())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Passes unless a file is read-only. A rename ignores the old file's permissions, and so does the superuser.
pub fn check_writable(file: &Path) -> io::Result<()> {
    if fs::metadata(file)?.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    Ok(())
}

/// Through a symbolic link, it is the target that is written.
pub fn resolve_link(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

/// Whether nothing is at `path`, or a file with a `phrase` that only an earlier run would have written.
pub fn is_free_or_has(path: &std::path::Path, phrase: &str) -> bool {
    let has_phrase = || std::fs::read_to_string(path).is_ok_and(|text| text.contains(phrase));
    path.symlink_metadata().is_err() || path.is_file() && has_phrase()
}
