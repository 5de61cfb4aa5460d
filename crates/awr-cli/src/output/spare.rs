//! What an `--output` may not replace, beyond private keys: inputs, and signed receipts.

use std::path::Path;

use awr_model::{Document, schema};

use super::refused;
use crate::exit::Failure;
use crate::files;

/// Refuses a `target` that is one of the command's `inputs`, under any name.
pub(crate) fn spare_inputs(
    target: Option<&Path>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Failure> {
    match target.filter(|target| target.is_file()) {
        Some(target) if inputs.into_iter().any(|input| is_same(target, input.as_ref())) => {
            Err(refused(target, "it is an input"))
        }
        _ => Ok(()),
    }
}

pub(super) fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// Refuses to replace a signed receipt by `text` that is not one.
pub(super) fn spare_signed(target: &Path, text: &str) -> Result<(), Failure> {
    let is_signed = |text: &str| {
        let document = Document::parse_with(text, schema::LIMITS);
        document.is_ok_and(|it| it.root().pointer("/integrity/signatures/0").is_some())
    };
    let loses = target.is_file() && files::read_text(target).is_ok_and(|old| is_signed(&old));
    if loses && !is_signed(text) {
        Err(refused(target, "it holds a signed receipt"))
    } else {
        Ok(())
    }
}
