//! Changes as a receipt spells them.

use std::fmt;

use super::{Change, FileState, Mode};
use crate::digest::Encoding;
use crate::jcs::Kind;
use crate::receipt::{Json, Metadata};
use crate::{Digest, Value};

/// The namespace in `extensions` that holds a receipt's changes.
pub const EXTENSION: &str = "awr-changes/v1";

/// A receipt's list of changes cannot be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MalformedChanges {
    /// The item at fault, unless it is the list itself.
    index: Option<usize>,
}

impl fmt::Display for MalformedChanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            Some(index) => write!(f, "item {index} of the files in {EXTENSION} is malformed"),
            None => write!(f, "{EXTENSION} has no list of files"),
        }
    }
}

impl std::error::Error for MalformedChanges {}

/// The changes that a receipt records. Without the extension there are none.
///
/// # Errors
/// The extension is there, and does not have the form that this module describes.
pub fn recorded(receipt: Value<'_>) -> Result<Vec<Change>, MalformedChanges> {
    let Some(extension) = receipt.get("extensions").and_then(|all| all.get(EXTENSION)) else {
        return Ok(Vec::new());
    };
    let files = extension.get("files").and_then(Value::as_array);
    let mut changes = Vec::new();
    for (index, item) in files.ok_or(MalformedChanges { index: None })?.iter().enumerate() {
        changes.push(read_change(item).ok_or(MalformedChanges { index: Some(index) })?);
    }
    Ok(changes)
}

fn read_change(item: Value<'_>) -> Option<Change> {
    let path = match (item.str("path"), item.str("path_hex")) {
        (Some(text), None) => text.as_bytes().to_vec(),
        (None, Some(hex)) => base16ct::mixed::decode_vec(hex).ok()?,
        _ => return None,
    };
    let mut change = Change { path, before: None, after: None };
    for (name, state) in [("before", &mut change.before), ("after", &mut change.after)] {
        let value = item.get(name)?;
        if value.kind() != Kind::Null {
            *state = Some(read_state(value)?);
        }
    }
    Some(change)
}

fn read_state(state: Value<'_>) -> Option<FileState> {
    Some(FileState {
        mode: Mode::from_octal(state.str("mode")?)?,
        digest: Digest::decode(state.str("sha256")?, Encoding::Hex).ok()?,
    })
}

/// One item of the list of files.
pub(super) fn write_change(change: &Change) -> Json {
    let (name, path) = match str::from_utf8(&change.path) {
        Ok(text) => ("path", text.to_owned()),
        Err(_) => ("path_hex", base16ct::lower::encode_string(&change.path)),
    };
    Json::Object(Metadata::from([
        (name.into(), path.into()),
        ("before".into(), write_state(change.before)),
        ("after".into(), write_state(change.after)),
    ]))
}

fn write_state(state: Option<FileState>) -> Json {
    let Some(state) = state else { return Json::Null };
    Json::Object(Metadata::from([
        ("mode".into(), state.mode.octal().into()),
        ("sha256".into(), state.digest.to_string().into()),
    ]))
}
