//! Digests of files and streams, in constant memory.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use awr_model::Digest;
use awr_model::digest::Encoding;
use sha1::Sha1;
use sha2::{Digest as _, Sha256};

use crate::error::Error;
use crate::progress::Progress;

/// Large enough to make reads cheap, and small enough for the processor's cache.
const BUFFER_BYTES: usize = 64 << 10;
/// Set by the Git LFS specification.
const MAX_POINTER_BYTES: usize = 1024;
const POINTER_START: &[u8] = b"version https://git-lfs.github.com/spec/v1\n";

/// A running SHA-256 and count of bytes.
#[derive(Debug, Default)]
pub struct Hasher {
    sha256: Sha256,
    size: u64,
}

impl Hasher {
    /// Adds bytes.
    pub fn update(&mut self, bytes: &[u8]) {
        self.sha256.update(bytes);
        self.size += bytes.len() as u64;
    }

    /// The digest of all the bytes, and their number.
    pub fn finish(self) -> (Digest, u64) {
        (Digest(self.sha256.finalize().into()), self.size)
    }
}

/// The SHA-256 and size of the regular file at `path`, through any links.
///
/// # Errors
/// It cannot be read, or is not a regular file.
pub fn file_digest(path: &Path) -> Result<(Digest, u64), Error> {
    Reader::new(&Progress::default()).digest(path)
}

/// `bytes` and then their digest, so that damage to them shows.
pub(crate) fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(Digest::of(&bytes).0);
    bytes
}

/// Undoes [`with_checksum`], unless the bytes are damaged.
pub(crate) fn without_checksum(bytes: &[u8]) -> Option<&[u8]> {
    let (body, checksum) = bytes.split_last_chunk()?;
    (Digest::of(body).0 == *checksum).then_some(body)
}

/// Reads files piece by piece, through one buffer.
pub(crate) struct Reader<'a> {
    progress: &'a Progress,
    buffer: Vec<u8>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(progress: &'a Progress) -> Self {
        Self { progress, buffer: vec![0; BUFFER_BYTES] }
    }

    pub(crate) fn digest(&mut self, path: &Path) -> Result<(Digest, u64), Error> {
        require_regular(path, &path.metadata().map_err(|error| Error::read(path, error))?)?;
        let mut hasher = Hasher::default();
        self.read(path, |piece| {
            hasher.update(piece);
            Ok(())
        })?;
        Ok(hasher.finish())
    }

    /// Hands the bytes of a file, which was seen to be a regular one, to `take`.
    pub(crate) fn read(
        &mut self,
        path: &Path,
        mut take: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut file = File::open(path).map_err(|error| Error::read(path, error))?;
        loop {
            self.progress.check()?;
            match file.read(&mut self.buffer) {
                Ok(0) => return Ok(()),
                Ok(length) => {
                    self.progress.advance(length);
                    take(&self.buffer[..length])?;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::read(path, error)),
            }
        }
    }
}

/// Opening a named pipe could wait for ever, and a device may never end.
pub(crate) fn require_regular(path: &Path, found: &std::fs::Metadata) -> Result<(), Error> {
    if found.is_file() {
        return Ok(());
    }
    Err(Error::read(path, io::Error::other("not a regular file")))
}

/// What one reading tells about a file's bytes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Content {
    pub(crate) digest: Digest,
    pub(crate) has_crlf: bool,
    pub(crate) has_zero: bool,
    /// If the bytes have the form of a Git LFS pointer, the digest of what they point to.
    pub(crate) pointee: Option<Digest>,
}

impl Content {
    /// For what has no line ends to convert, such as a link's target.
    pub(crate) fn plain(digest: Digest) -> Self {
        Self { digest, has_crlf: false, has_zero: false, pointee: None }
    }
}

/// Works out a [`Content`] from pieces.
#[derive(Default)]
pub(crate) struct ContentHasher {
    hasher: Hasher,
    has_crlf: bool,
    has_zero: bool,
    ends_with_return: bool,
    /// The first bytes, one more than a pointer can have.
    start: Vec<u8>,
}

impl ContentHasher {
    pub(crate) fn update(&mut self, piece: &[u8]) {
        self.hasher.update(piece);
        self.has_crlf = self.has_crlf
            || (self.ends_with_return && piece.starts_with(b"\n"))
            || memchr::memchr_iter(b'\r', piece).any(|at| piece.get(at + 1) == Some(&b'\n'));
        self.has_zero = self.has_zero || memchr::memchr(0, piece).is_some();
        self.ends_with_return = piece.ends_with(b"\r");
        let wanted = (MAX_POINTER_BYTES + 1 - self.start.len()).min(piece.len());
        self.start.extend_from_slice(&piece[..wanted]);
    }

    pub(crate) fn finish(self) -> Content {
        let (digest, pointee) = (self.hasher.finish().0, pointee(&self.start));
        Content { digest, has_crlf: self.has_crlf, has_zero: self.has_zero, pointee }
    }
}

/// Only the three lines that Git LFS itself writes count, so that nothing can hide beside them.
fn pointee(bytes: &[u8]) -> Option<Digest> {
    let rest = bytes.strip_prefix(POINTER_START).filter(|_| bytes.len() <= MAX_POINTER_BYTES)?;
    let (oid, size) = str::from_utf8(rest).ok()?.strip_suffix('\n')?.split_once("\nsize ")?;
    size.parse::<u64>().ok()?;
    Digest::decode(oid.strip_prefix("oid sha256:")?, Encoding::Hex).ok()
}

/// The hash by which a repository names its objects.
#[derive(Debug, Clone, Copy)]
pub(crate) enum ObjectFormat {
    Sha1,
    Sha256,
}

/// Works out the id that Git gives an object.
pub(crate) enum IdHasher {
    Sha1(Sha1),
    Sha256(Sha256),
}

impl IdHasher {
    pub(crate) fn new(format: ObjectFormat, kind: &str, size: u64) -> Self {
        let mut hasher = match format {
            ObjectFormat::Sha1 => Self::Sha1(Sha1::new()),
            ObjectFormat::Sha256 => Self::Sha256(Sha256::new()),
        };
        hasher.update(format!("{kind} {size}\0").as_bytes());
        hasher
    }

    pub(crate) fn update(&mut self, piece: &[u8]) {
        match self {
            Self::Sha1(hasher) => hasher.update(piece),
            Self::Sha256(hasher) => hasher.update(piece),
        }
    }

    pub(crate) fn finish(self) -> String {
        match self {
            Self::Sha1(hasher) => base16ct::lower::encode_string(&hasher.finalize()),
            Self::Sha256(hasher) => base16ct::lower::encode_string(&hasher.finalize()),
        }
    }
}
