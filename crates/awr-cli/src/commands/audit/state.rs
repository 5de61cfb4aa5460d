//! The files of an auditor: the checkpoint of the last audit, and those that show a fork.

use std::io::Write;
use std::path::Path;

use awr_log::{Proof, SignedCheckpoint};
use awr_model::Digest;

use crate::exit::Failure;
use crate::terminal::{BAD, path_text};
use crate::{files, output};

/// The saved checkpoint. Only a file that is not there means a first audit: an empty or damaged one
/// must not pass for that.
pub(super) fn load(path: &Path) -> Result<Option<SignedCheckpoint>, Failure> {
    if path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
        return Ok(None);
    }
    let checkpoint = SignedCheckpoint::parse_saved(&read(path)?).map_err(|error| {
        Failure::invalid(path_text(path), error)
            .help("restore the file; or, for a first audit, name one that does not exist")
    })?;
    Ok(Some(checkpoint))
}

/// A checkpoint, or the one in a proof.
pub(super) fn load_other(path: &Path) -> Result<SignedCheckpoint, Failure> {
    let text = read(path)?;
    let parsed = if text.trim_start().starts_with("c2sp.org/tlog-proof") {
        Proof::parse(&text).map(|proof| proof.checkpoint)
    } else {
        SignedCheckpoint::parse_saved(&text)
    };
    parsed.map_err(|error| Failure::invalid(path_text(path), error))
}

fn read(path: &Path) -> Result<String, Failure> {
    files::read_text(path).map_err(|error| Failure::invalid(path_text(path), error))
}

pub(super) fn save(path: &Path, checkpoint: &SignedCheckpoint) -> Result<(), Failure> {
    output::create_folder(output::folder(path))?;
    output::replace(path, &checkpoint.to_string())
}

/// Writes each checkpoint into the folder `STATE.fork`, under a name that its content gives, so
/// that no evidence replaces other evidence. Returns the files' names, printably.
pub(super) fn keep_evidence(state: &Path, checkpoints: &[SignedCheckpoint]) -> Vec<String> {
    let mut files = Vec::new();
    for checkpoint in checkpoints {
        let text = checkpoint.to_string();
        let name = format!("{}-{:.12}.checkpoint", checkpoint.unverified().size, Digest::of(&text));
        let path = state.with_added_extension("fork").join(name);
        match output::write_own(&path, text.as_bytes()) {
            Ok(()) if files.contains(&path_text(&path)) => {}
            Ok(()) => files.push(path_text(&path)),
            // The server may never show this checkpoint again.
            Err(failure) => {
                let quoted = serde_json::Value::from(text).to_string();
                let quoted = awr_model::jcs::Printable::new(&quoted);
                let _ = writeln!(
                    anstream::stderr(),
                    "{BAD}error:{BAD:#} {failure}. Keep this: {quoted}"
                );
            }
        }
    }
    files
}
