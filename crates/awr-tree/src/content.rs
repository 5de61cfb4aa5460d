//! SHA-256 of files and streams, in constant memory.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use awr_model::Digest;
use sha2::{Digest as _, Sha256};

/// A running digest and count of bytes.
#[derive(Default)]
pub struct Hasher(Sha256, u64);

impl Hasher {
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
        self.1 += bytes.len() as u64;
    }

    pub fn finish(self) -> (Digest, u64) {
        (Digest(self.0.finalize().into()), self.1)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Content {
    pub(crate) digest: Digest,
    /// Whether it has a CR and no zero byte, so that Git might change its line ends.
    pub(crate) has_crlf: bool,
}

impl Content {
    pub(crate) fn read(path: &Path, found: &Metadata, buffer: &mut [u8]) -> io::Result<Self> {
        let (mut hasher, mut binary, mut has_return) = (Hasher::default(), false, false);
        pieces(path, found, buffer, |piece| {
            hasher.update(piece);
            if !binary && memchr::memchr2(b'\r', 0, piece).is_some() {
                has_return = true;
                binary = memchr::memchr(0, piece).is_some();
            }
        })?;
        Ok(Self { digest: hasher.finish().0, has_crlf: has_return && !binary })
    }
}

/// The digest and size of a regular file.
pub fn file_digest(path: &Path) -> io::Result<(Digest, u64)> {
    let mut hasher = Hasher::default();
    pieces(path, &path.metadata()?, &mut buffer(), |piece| hasher.update(piece))?;
    Ok(hasher.finish())
}

/// Large enough to make reads cheap, and small enough for the processor's cache.
pub(crate) fn buffer() -> Vec<u8> {
    vec![0; 64 << 10]
}

/// Hands the bytes of the file that was `found` at `path` to `take`.
pub(crate) fn pieces(
    path: &Path,
    found: &Metadata,
    buffer: &mut [u8],
    mut take: impl FnMut(&[u8]),
) -> io::Result<()> {
    // Opening a named pipe could wait for ever, and a device may never end.
    if !found.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut file = File::open(path)?;
    loop {
        match file.read(buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => take(&buffer[..length]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
