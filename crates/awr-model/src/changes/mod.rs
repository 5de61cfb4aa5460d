//! What a piece of work changed: each path's mode and digest, before and after.
//!
//! A receipt holds them under `extensions["awr-changes/v1"]`, as
//! `{"files": [{"path", "before", "after"}]}`. A state is `{"mode", "sha256"}`, or `null` where
//! there is no file. A path that is not UTF-8 is given as `path_hex`.

mod json;
mod parts;

use crate::Digest;
pub use crate::digest::tree::Mode;
pub use json::{EXTENSION, MalformedChanges, recorded};
pub use parts::{MAX_PART_BYTES, attach};

/// What is at one path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileState {
    /// Its kind.
    pub mode: Mode,
    /// The SHA-256 of its content, as the tree digest counts it.
    pub digest: Digest,
}

/// One path that was added, edited or removed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Change {
    /// The path from the top of the repository, with `/` between its parts.
    pub path: Vec<u8>,
    /// What was there before, if anything.
    pub before: Option<FileState>,
    /// What is there afterwards, if anything.
    pub after: Option<FileState>,
}

/// The digest of a whole change, which an approval names. No commit is part of it, so it outlives
/// a rebase that leaves these paths alone.
///
/// It is SHA-256 of `awr-change/v1` and a zero byte, and then for each path in byte order: its
/// state before, its state after, the path and a zero byte. A state is its mode, a space, its
/// digest in hex and a space; or `- ` where there is no file.
pub fn digest(changes: &[Change]) -> Digest {
    let mut sorted: Vec<&Change> = changes.iter().collect();
    sorted.sort_by_key(|change| &change.path);
    let mut bytes = format!("{}\0", crate::marks::CHANGE).into_bytes();
    for change in sorted {
        for state in [change.before, change.after] {
            match state {
                Some(state) => {
                    bytes.extend(format!("{} {} ", state.mode.octal(), state.digest).as_bytes());
                }
                None => bytes.extend(b"- "),
            }
        }
        bytes.extend(&change.path);
        bytes.push(0);
    }
    Digest::of(bytes)
}
