//! What Git has of the receipts in the working tree.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::{Error, RECEIPTS, Repository, git, paths};

impl Repository {
    /// Whether the file at `path`, which is absolute, is committed or staged.
    ///
    /// # Errors
    /// Git fails.
    pub fn tracks(&self, path: &Path) -> Result<bool, Error> {
        let words = ["--literal-pathspecs", "ls-files", "-z", "--"].map(OsStr::new);
        let words = [&words[..], &[path.as_os_str()]].concat();
        Ok(!self.ask(&words)?.answer()?.is_empty())
    }

    /// The receipts that `HEAD` does not have as they are, from the top. Ignored ones count.
    ///
    /// # Errors
    /// Git fails.
    pub fn uncommitted_receipts(&self) -> Result<Vec<PathBuf>, Error> {
        let options = ["--porcelain", "-z", "--untracked-files=all", "--ignored", "--no-renames"];
        let words = [&["--no-optional-locks", "status"][..], &options, &["--", RECEIPTS]].concat();
        let answer = self.ask(&words)?.answer()?;
        let mut found = Vec::new();
        for record in git::records(&answer) {
            // Two letters for the state and a space come before the path.
            let Some((state, path)) = record.split_at_checked(3) else { continue };
            if paths::is_receipt(path) && !state.contains(&b'D') {
                found.push(paths::from_git(path).into_owned());
            }
        }
        Ok(found)
    }
}
