//! Tells an earlier report's files, which a new one may replace, from someone else's.

use std::path::{Path, PathBuf};

use super::{Error, experiments, report, table};

/// Passes if writing a report to this folder would replace nothing but an earlier report, and
/// returns the paths that it could write.
pub fn check_folder(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    // Each file, with a phrase that only ours would have.
    let mut files = vec![(folder.join("README.md"), report::OPENING.to_owned())];
    for experiments::Experiment { name, title, .. } in &experiments::ALL {
        files.push((folder.join(format!("{name}.csv")), table::CSV_HEADER.to_owned()));
        files.push((folder.join(format!("{name}.svg")), format!("\n{title}\n</text>")));
    }
    for (path, phrase) in &files {
        if !corefgym_common::is_free_or_has(path, phrase) {
            return Err(Error::ForeignFile { path: path.clone() });
        }
    }
    Ok(files.into_iter().map(|(path, _)| path).collect())
}
