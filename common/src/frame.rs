//! The frame around every stored file: what it is, its format version, and a checksum.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A kind of file. Its magic string is followed by a [`Header`], and then by the body in postcard.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// What messages call the file.
    pub kind: &'static str,
    /// The file's first bytes.
    pub magic: &'static [u8; 16],
    /// The format version that is written. It and all earlier ones are read.
    pub version: u32,
    /// The layout of the header.
    pub header: Header,
}

/// The little-endian numbers between the magic string and the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    /// The version in 4 bytes, the body's length in 8, and its CRC-32 in 4.
    WithLength,
    /// The version in 1 byte, and the body's CRC-32 in 4.
    Short,
}

/// Why a stored file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum FileProblem {
    #[error(transparent)]
    Io(#[from] std::io::Error),

    #[error("this is not a corefgym {kind}")]
    Foreign { kind: &'static str },

    #[error("the {kind} has format version {found}, and this release reads up to {supported}")]
    Version { kind: &'static str, found: u32, supported: u32 },

    #[error("the {kind} is cut off: it has {found} of its {expected} bytes")]
    CutOff { kind: &'static str, found: u64, expected: u64 },

    #[error(
        "the checkpoint is from a run with other settings or documents: delete it to start afresh"
    )]
    OtherRun,

    #[error("the {kind} is damaged: {cause}")]
    Damaged { kind: &'static str, cause: String },
}

impl Frame {
    /// The bytes that the version, the length and the checksum take.
    fn widths(&self) -> [usize; 3] {
        match self.header {
            Header::WithLength => [4, 8, 4],
            Header::Short => [1, 0, 4],
        }
    }

    /// The bytes of a file that holds `content`.
    pub fn seal(&self, content: &impl Serialize) -> Vec<u8> {
        let body = postcard::to_vec(content).expect("stored types have known lengths");
        let numbers = [self.version.into(), body.len() as u64, crc32fast::hash(&body).into()];
        let mut bytes = self.magic.to_vec();
        for (number, width) in numbers.into_iter().zip(self.widths()) {
            bytes.extend(&u64::to_le_bytes(number)[..width]);
        }
        bytes.extend(body);
        bytes
    }

    /// Writes a file, which replaces any old one whole or not at all.
    pub fn write(&self, path: &Path, content: &impl Serialize) -> Result<(), FileProblem> {
        Ok(crate::replace_file(path, |out| out.write_all(&self.seal(content)))?)
    }

    /// A file's bytes. Of another kind of file, however large, it reads only the first few.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, FileProblem> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.by_ref().take(self.magic.len() as u64).read_to_end(&mut bytes)?;
        if bytes == self.magic {
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    /// Checks a file's bytes, and returns its version and its body.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), FileProblem> {
        let kind = self.kind;
        let rest = bytes.strip_prefix(self.magic).ok_or(FileProblem::Foreign { kind })?;
        let header_length: usize = self.widths().iter().sum();
        let cut_off = |body_length: u64| {
            let expected = body_length.saturating_add((self.magic.len() + header_length) as u64);
            FileProblem::CutOff { kind, found: bytes.len() as u64, expected }
        };
        let (mut header, body) = rest.split_at_checked(header_length).ok_or(cut_off(0))?;
        let [version, length, checksum] = self.widths().map(|width| {
            let digits = header.split_off(..width).unwrap_or_default();
            digits.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
        });

        let found = version as u32;
        if !(1..=self.version).contains(&found) {
            return Err(FileProblem::Version { kind, found, supported: self.version });
        }
        if (body.len() as u64) < length {
            return Err(cut_off(length));
        }
        let has_length = self.header == Header::Short || body.len() as u64 == length;
        if !has_length || u64::from(crc32fast::hash(body)) != checksum {
            return Err(self.damaged("its length or its checksum is wrong"));
        }
        Ok((found, body))
    }

    /// The content of a body from [`open`](Self::open).
    pub fn decode<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, FileProblem> {
        postcard::from_bytes(body).map_err(|cause| self.damaged(cause))
    }

    /// The error for a file of this kind whose content makes no sense.
    pub fn damaged(&self, cause: impl ToString) -> FileProblem {
        FileProblem::Damaged { kind: self.kind, cause: cause.to_string() }
    }
}
