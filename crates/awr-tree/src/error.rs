//! Why a question about a tree has no answer.

use std::io;
use std::path::{Path, PathBuf};

use awr_model::jcs::Printable;

/// Why a question about a tree has no answer. Its text is harmless to a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or a folder cannot be read.
    #[error("cannot read {}: {source}", shown(path))]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file or a folder cannot be written.
    #[error("cannot write {}: {source}", shown(path))]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The `git` program cannot be started, or its answer cannot be received.
    #[error("cannot run git: {0}")]
    RunGit(#[source] io::Error),
    /// Git failed, or said something that may mean that its answer is incomplete.
    #[error("git failed: {}", Printable::new(.0).clip(300))]
    Git(String),
    /// The folder belongs to a repository, but not to its working tree.
    #[error("{} is not in a working tree", shown(.0))]
    NotWorkingTree(PathBuf),
    /// No commit has this name.
    #[error("there is no commit named \"{}\" in this clone", Printable::new(.0))]
    UnknownRevision(String),
    /// The history of `HEAD` never meets that of this revision.
    #[error("HEAD and \"{}\" have no commit in common", Printable::new(.0))]
    NoMergeBase(String),
    /// The two histories have crossed, so no one commit shows what a merge would change.
    #[error("HEAD and \"{}\" have more than one merge base", Printable::new(.0))]
    SeveralMergeBases(String),
    /// The clone has too little history to show where `HEAD` left this revision, and all since.
    #[error("this clone is shallow, and lacks the history back to \"{}\"", Printable::new(.0))]
    Shallow(String),
    /// An object is not in the repository, as in a partial clone. Nothing is ever fetched.
    #[error("Git object {0} is missing: the clone is partial or damaged")]
    MissingObject(String),
    /// A file was edited between being digested and being copied.
    #[error("{} changed while the tree was copied", shown(.0))]
    Changed(PathBuf),
    /// Git takes the file in whatever `info/exclude` says.
    #[error("a .gitignore or the index takes it in")]
    NotExcluded,
    /// The bytes are not those of a whole snapshot.
    #[error("the stored snapshot is damaged, or of another version")]
    DamagedSnapshot,
    /// A glob is malformed.
    #[error("{0}")]
    Pattern(&'static str),
    /// [`Progress::stop`](crate::Progress::stop) was called.
    #[error("it was interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn read(path: &Path, source: io::Error) -> Self {
        Self::Read { path: path.into(), source }
    }

    pub(crate) fn write(path: &Path, source: io::Error) -> Self {
        Self::Write { path: path.into(), source }
    }

    pub(crate) fn unexpected(question: &str) -> Self {
        Self::Git(format!("the answer of `git {question}` has an unknown form"))
    }

    /// Whether a file was no longer there when it was read.
    pub(crate) fn is_gone(&self) -> bool {
        use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
        let Self::Read { source, .. } = self else { return false };
        matches!(source.kind(), NotFound | NotADirectory | IsADirectory)
    }
}

fn shown(path: &Path) -> String {
    Printable::new(&path.to_string_lossy()).to_string()
}
