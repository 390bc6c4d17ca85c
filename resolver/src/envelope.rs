//! The frame around every stored file: what it is, its format version, its length and a checksum.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::FileProblem;

/// A kind of file. The magic is followed by the version (4 bytes), the body's length (8) and its
/// CRC-32 (4), all little-endian, and then by the body in postcard.
pub(crate) struct Envelope {
    pub kind: &'static str,
    pub magic: &'static [u8; 16],
    pub version: u32,
}

const HEADER: usize = 32;

impl Envelope {
    pub fn seal(&self, content: &impl Serialize) -> Vec<u8> {
        let body = postcard::to_stdvec(content).expect("stored types have known lengths");
        let (length, checksum) =
            ((body.len() as u64).to_le_bytes(), crc32fast::hash(&body).to_le_bytes());
        [self.magic.as_slice(), &self.version.to_le_bytes(), &length, &checksum, &body].concat()
    }

    pub fn write(&self, path: &Path, content: &impl Serialize) -> Result<(), FileProblem> {
        Ok(corefgym_corpus::replace_file(path, |out| out.write_all(&self.seal(content)))?)
    }

    pub fn open<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, FileProblem> {
        let kind = self.kind;
        let rest = bytes.strip_prefix(self.magic).ok_or(FileProblem::Foreign { kind })?;
        let cut_off = |expected| FileProblem::CutOff { kind, found: bytes.len() as u64, expected };
        let (version, rest) = rest.split_first_chunk().ok_or(cut_off(HEADER as u64))?;
        let (length, rest) = rest.split_first_chunk().ok_or(cut_off(HEADER as u64))?;
        let (checksum, body) = rest.split_first_chunk().ok_or(cut_off(HEADER as u64))?;

        let (found, length) = (u32::from_le_bytes(*version), u64::from_le_bytes(*length));
        if !(1..=self.version).contains(&found) {
            return Err(FileProblem::Version { kind, found, supported: self.version });
        }
        if (body.len() as u64) < length {
            return Err(cut_off(length.saturating_add(HEADER as u64)));
        }
        if body.len() as u64 != length || crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return Err(self.damaged("its length or its checksum is wrong"));
        }
        postcard::from_bytes(body).map_err(|cause| self.damaged(cause))
    }

    /// A file's bytes, or just the first few if it is of another kind, however large it is.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, FileProblem> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.by_ref().take(self.magic.len() as u64).read_to_end(&mut bytes)?;
        if bytes == self.magic {
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    pub fn damaged(&self, cause: impl ToString) -> FileProblem {
        FileProblem::Damaged { kind: self.kind, cause: cause.to_string() }
    }
}
