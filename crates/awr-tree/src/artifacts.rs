//! Files that a receipt names one by one.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use awr_model::marks;
use awr_model::receipt::{Artifact, ArtifactRole, Reference};
use awr_model::schema::is_blank;

use crate::content::Reader;
use crate::{Error, Git, Pattern, paths};

/// Each artifact takes 14 of the 50,000 values that a receipt may hold.
pub const MAX_ARTIFACTS: usize = 3000;
/// The schemas' bound on a name or an id, in code points.
const MAX_NAME: usize = 512;

/// The files that some patterns name.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Artifacts {
    /// For the receipt. What could not be digested is here without a digest, so that no gate
    /// takes it as checked.
    pub recorded: Vec<Artifact>,
    /// What the user should be told.
    pub omissions: Vec<Omission>,
}

/// Something that a pattern asked for, and that has no digest.
#[derive(Debug)]
pub enum Omission {
    /// This pattern matches no file.
    NoMatch(String),
    /// The file of this name cannot be read.
    Unreadable(String, Error),
    /// A receipt cannot hold this name exactly.
    BadName(String),
    /// This many files are beyond [`MAX_ARTIFACTS`].
    TooMany(usize),
    /// The search was stopped.
    Interrupted,
}

impl Git {
    /// The files that `patterns` name from the folder `here`, by their paths from `base`. Both
    /// folders are absolute, and without links.
    pub fn artifacts(&self, patterns: &[Pattern], here: &Path, base: &Path) -> Artifacts {
        let mut artifacts = Artifacts::default();
        if artifacts.collect(self, patterns, here, base).is_err() {
            artifacts.omissions.push(Omission::Interrupted);
            artifacts.recorded.push(artifacts.next("(interrupted, not recorded)"));
        }
        artifacts
    }
}

impl Artifacts {
    fn collect(
        &mut self,
        git: &Git,
        patterns: &[Pattern],
        here: &Path,
        base: &Path,
    ) -> Result<(), Error> {
        let mut files = BTreeSet::new();
        for pattern in patterns {
            let found = pattern.files(here, git.progress())?;
            if found.is_empty() {
                self.omissions.push(Omission::NoMatch(pattern.as_str().into()));
            }
            files.extend(found.iter().map(|path| tidy(path, base)));
        }
        let mut reader = Reader::new(git.progress());
        for path in files.iter().take(MAX_ARTIFACTS) {
            let exact = paths::to_git(&relative(path, base));
            let name = String::from_utf8_lossy(&exact).into_owned();
            let mut artifact = self.next(&name).role(ArtifactRole::Output);
            match reader.digest(path) {
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => self.omissions.push(Omission::Unreadable(name, error)),
                Ok(_) if artifact.name.as_bytes() != exact => {
                    self.omissions.push(Omission::BadName(name));
                }
                Ok((digest, size)) => artifact = artifact.digest(digest).size_bytes(size),
            }
            self.recorded.push(artifact);
        }
        if files.len() > MAX_ARTIFACTS {
            let rest = files.len() - MAX_ARTIFACTS;
            self.omissions.push(Omission::TooMany(rest));
            self.recorded.push(self.next(&format!("({rest} more, not recorded)")));
        }
        Ok(())
    }

    /// An artifact with the next id, and no digest yet.
    fn next(&self, name: &str) -> Artifact {
        let (id, name) = (format!("file-{}", self.recorded.len() + 1), label(name));
        Artifact::new(id, marks::FILE, &name, Reference::new("filesystem", marks::FILE, &name))
    }
}

/// `text` as a receipt can hold it in a name or an id: not too long, and not blank.
pub fn label(text: &str) -> String {
    let text: String = text.chars().take(MAX_NAME).collect();
    if text.chars().all(is_blank) { "(unnamed)".into() } else { text }
}

/// `path` without dots. Links below `base` stay in it, so that a gate notices when one is moved.
fn tidy(path: &Path, base: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        // Only the real folder says where `..` leads, and whether a path has reached `base`.
        if part == Component::ParentDir || !tidied.starts_with(base) {
            tidied = tidied.canonicalize().unwrap_or(tidied);
        }
        if part == Component::ParentDir {
            tidied.pop();
        } else {
            tidied.push(part);
        }
    }
    tidied
}

fn relative(path: &Path, base: &Path) -> PathBuf {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}
