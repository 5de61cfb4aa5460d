//! Where the receipt goes. It replaces nothing, and is not lost.

use std::fs;
use std::path::{Path, PathBuf};

use crate::exit::{Exit, Failure};
use crate::terminal::path_text;
use crate::tree::RECEIPTS;
use crate::{files, output};

pub(super) struct Destination {
    asked: Option<PathBuf>,
    usual: PathBuf,
}

impl Destination {
    /// Makes sure that the file is new and that its folder can be written.
    pub(super) fn prepare(asked: Option<&Path>, base: &Path, id: &str) -> Result<Self, Failure> {
        let usual = base.join(RECEIPTS).join(format!("{id}.json"));
        let path = asked.unwrap_or(&usual);
        let refused = |why: String| {
            let why = format!("cannot write the receipt to {}: {why}", path_text(path));
            Failure::new(Exit::Usage, why).help("name a new file with --output; nothing was run")
        };
        if files::is_stdin(path) {
            return Err(refused("standard output is the command's".into()));
        } else if path.symlink_metadata().is_ok() {
            return Err(refused("it already exists".into()));
        } else if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(refused("that names a folder".into()));
        }
        let folder = output::folder(path);
        fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempfile_in(folder))
            .map_err(|error| refused(error.kind().to_string()))?;
        Ok(Self { asked: asked.map(Into::into), usual })
    }

    /// Writes the receipt, and says where. If the command has taken the name that was asked for,
    /// that is a failure, and the receipt is kept in the usual place.
    pub(super) fn write(&self, text: &str) -> Result<&Path, Failure> {
        let create = |path: &Path| {
            // The command may have removed the folder. If this fails, so does the next step.
            let _ = fs::create_dir_all(output::folder(path));
            output::create(path, text)
        };
        let path = self.asked.as_deref().unwrap_or(&self.usual);
        let Err(failure) = create(path) else { return Ok(path) };
        // The command has run, so this is no longer a usage error.
        let taken =
            format!("cannot write {}: the command made a file of that name", path_text(path));
        let is_taken = path.symlink_metadata().is_ok();
        let failure = if is_taken { Failure::new(Exit::Internal, taken) } else { failure };
        if self.asked.is_some() && create(&self.usual).is_ok() {
            return Err(failure.help(format_args!("the receipt is in {}", path_text(&self.usual))));
        }
        Err(failure)
    }
}
