//! The digest of a tree of files, `awr-tree/v1`.

use sha2::{Digest as _, Sha256};

use crate::Digest;

/// The construction's name, with which the hashed bytes start.
pub const CONSTRUCTION: &str = "awr-tree/v1";

/// What kind of thing is at a path, as Git tells them apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    /// An ordinary file.
    File,
    /// A file that its owner may execute.
    Executable,
    /// A symbolic link.
    Link,
    /// A submodule, which stands for its commit.
    Submodule,
}

impl Mode {
    /// The mode as Git spells it, such as `100644`.
    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
            Self::Submodule => "160000",
        }
    }

    /// The mode with this spelling.
    pub fn from_octal(text: &str) -> Option<Self> {
        let all = [Self::File, Self::Executable, Self::Link, Self::Submodule];
        all.into_iter().find(|mode| mode.octal() == text)
    }
}

/// One path of a tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry<'a> {
    /// The path from the top of the tree, with `/` between its parts and no zero byte.
    pub path: &'a [u8],
    /// What kind of thing is there.
    pub mode: Mode,
    /// The SHA-256 of a file's bytes, a link's target, or a submodule's commit id in hex.
    pub digest: Digest,
}

/// The digest of the tree that has exactly these entries, which may come in any order.
///
/// It is SHA-256 of [`CONSTRUCTION`] and a zero byte, and then for each path in byte order: its
/// mode, a space, its digest in lower-case hex, a space, the path and a zero byte.
///
/// ```
/// use awr_digest::Digest;
/// use awr_digest::tree::{Entry, Mode, digest};
///
/// let content = Digest::of("hello\n");
/// let tree = digest([Entry { path: b"a.txt", mode: Mode::File, digest: content }]);
/// assert_eq!(tree, Digest::of(format!("awr-tree/v1\x00100644 {content} a.txt\0")));
/// ```
pub fn digest<'a>(entries: impl IntoIterator<Item = Entry<'a>>) -> Digest {
    let mut entries: Vec<Entry<'_>> = entries.into_iter().collect();
    entries.sort_by_key(|entry| entry.path);
    let mut hasher = Sha256::new();
    hasher.update(CONSTRUCTION);
    hasher.update(b"\0");
    let mut buffer = [0; 64];
    for entry in entries {
        let hex = base16ct::lower::encode(&entry.digest.0, &mut buffer).expect("32 bytes fit");
        for part in [entry.mode.octal().as_bytes(), b" ", hex, b" ", entry.path, b"\0"] {
            hasher.update(part);
        }
    }
    Digest(hasher.finalize().into())
}
