//! Paths as Git spells them, and those that hold receipts.

use std::borrow::Cow;
use std::path::Path;

use awr_model::Digest;
use awr_model::changes::{FileState, Mode};

/// Where receipts go, from the top of the tree.
pub const RECEIPTS: &str = ".awr/receipts/";
/// The file that folds receipts away in a diff, from the top of the tree.
pub const ATTRIBUTES: &str = ".awr/.gitattributes";
/// Its text. With any other text it is an ordinary file of the tree.
pub const ATTRIBUTES_TEXT: &str = "receipts/*.json linguist-generated gitlab-generated -diff\n";

/// Whether `path`, which starts at the top of the tree, is a receipt's.
pub(crate) fn is_receipt(path: &[u8]) -> bool {
    is_among_receipts(path, b".json")
}

/// Whether `path` is that of a proof that a receipt is in a ledger's log.
pub(crate) fn is_proof(path: &[u8]) -> bool {
    is_among_receipts(path, b".tlog-proof")
}

/// Whether a tree digest leaves `path` out. Both kinds of file come after the work that they record.
pub(crate) fn is_left_out(path: &[u8]) -> bool {
    is_receipt(path) || is_proof(path)
}

fn is_among_receipts(path: &[u8], ending: &[u8]) -> bool {
    let name = path.strip_prefix(RECEIPTS.as_bytes());
    name.is_some_and(|name| name.ends_with(ending) && !name.contains(&b'/'))
}

/// Whether this is the attributes file exactly as it is written beside receipts.
pub(crate) fn is_own_attributes(path: &[u8], state: FileState) -> bool {
    path == ATTRIBUTES.as_bytes()
        && state == FileState { mode: Mode::File, digest: Digest::of(ATTRIBUTES_TEXT) }
}

/// A path from Git: raw bytes on Unix, and UTF-8 elsewhere.
pub(crate) fn from_git(bytes: &[u8]) -> Cow<'_, Path> {
    #[cfg(unix)]
    return Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes)).into();
    #[cfg(not(unix))]
    std::path::PathBuf::from(String::from_utf8_lossy(bytes).into_owned()).into()
}

/// A relative path with `/` between its parts.
pub(crate) fn to_git(path: &Path) -> Vec<u8> {
    let parts: Vec<&[u8]> = path.iter().map(|part| part.as_encoded_bytes()).collect();
    parts.join(&b'/')
}
