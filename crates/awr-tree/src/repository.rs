//! Finding a repository, and its settings.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::content::ObjectFormat;
use crate::git::{self, Question};
use crate::{Error, Git, Progress, paths};

/// A Git repository with a working tree. [`Git::covering`] finds one.
///
/// It reads its settings once, so find it again after work that may have changed them.
#[derive(Debug)]
pub struct Repository {
    pub(crate) git: Git,
    pub(crate) format: ObjectFormat,
    top: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    settings: OnceLock<Settings>,
}

/// The settings that decide how a file on the disk is committed and checked out.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) trusts_modes: bool,
    pub(crate) has_links: bool,
    /// Whether line ends are converted where no attribute says.
    pub(crate) converts: bool,
    /// Whether a checkout writes CRLF where no attribute says.
    pub(crate) writes_crlf: bool,
}

impl Git {
    /// The repository whose tree covers `folder`. There is none for a folder that it ignores,
    /// about which its digest says nothing.
    ///
    /// # Errors
    /// The folder cannot be read, or Git refuses the repository above it.
    pub fn covering(&self, folder: &Path) -> Result<Option<Repository>, Error> {
        let folder = folder.canonicalize().map_err(|error| Error::read(folder, error))?;
        // Git's own search would also stop at a committed folder that looks like a repository.
        let ceilings = ceilings();
        let mut searched =
            folder.ancestors().take_while(|it| *it == folder || !ceilings.iter().any(|c| c == it));
        let Some(top) = searched.find(|above| has_repository(above)) else {
            return Ok(None);
        };
        if folder.starts_with(top.join(".git")) {
            return Err(Error::NotWorkingTree(folder));
        }
        let repository = self.open(top)?;
        if top != folder && repository.ignores(&folder)? {
            return Ok(None);
        }
        Ok(Some(repository))
    }

    /// The repository whose `.git` is in `top`.
    pub(crate) fn open(&self, top: &Path) -> Result<Repository, Error> {
        let question = [
            "rev-parse",
            "--is-inside-work-tree",
            "--show-cdup",
            "--show-object-format",
            "--git-dir",
        ];
        let answer = self.ask(top, &question)?.answer()?;
        // An empty way up means that no setting has put the working tree elsewhere.
        let Some(rest) = answer.strip_prefix(b"true\n\n") else {
            return Err(Error::NotWorkingTree(top.into()));
        };
        let (format, git_dir) = if let Some(git_dir) = rest.strip_prefix(b"sha1\n") {
            (ObjectFormat::Sha1, git_dir)
        } else if let Some(git_dir) = rest.strip_prefix(b"sha256\n") {
            (ObjectFormat::Sha256, git_dir)
        } else {
            return Err(Error::unexpected("rev-parse"));
        };
        let git_dir = top.join(paths::from_git(git_dir.strip_suffix(b"\n").unwrap_or(git_dir)));
        let common_dir = match fs::read(git_dir.join("commondir")) {
            Ok(way) => git_dir.join(paths::from_git(way.trim_ascii_end())),
            Err(_) => git_dir.clone(),
        };
        let common_dir = common_dir.canonicalize().map_err(|it| Error::read(&common_dir, it))?;
        let (git, top) = (self.clone(), top.into());
        Ok(Repository { git, format, top, git_dir, common_dir, settings: OnceLock::new() })
    }
}

/// The folders into which the user has told Git not to search upwards.
fn ceilings() -> Vec<PathBuf> {
    let list = std::env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
    let absolute = std::env::split_paths(&list).filter(|folder| folder.is_absolute());
    absolute.filter_map(|folder| folder.canonicalize().ok()).collect()
}

/// Whether `folder` is the top of a working tree. Git passes over an empty `.git` too.
pub(crate) fn has_repository(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("HEAD").symlink_metadata().is_ok()
}

impl Repository {
    /// The top of the working tree: absolute, and without links.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// Git's folder for this working tree.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// Git's folder for all linked working trees of the repository.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The progress of all that is read here.
    pub fn progress(&self) -> &Progress {
        self.git.progress()
    }

    /// Where a path that Git listed is on the disk.
    pub(crate) fn place(&self, path: &[u8]) -> PathBuf {
        self.top.join(paths::from_git(path))
    }

    pub(crate) fn ask(&self, words: &[impl AsRef<OsStr>]) -> Result<Question<'_>, Error> {
        self.git.ask(&self.top, words)
    }

    /// The whole answer to a question that takes `input`.
    pub(crate) fn answer_to(&self, words: &[&str], input: &[u8]) -> Result<Vec<u8>, Error> {
        self.git.converse(&self.top, words, input, |output| {
            let mut answer = Vec::new();
            output.read_to_end(&mut answer).map_err(Error::RunGit)?;
            Ok(answer)
        })
    }

    /// Whether Git ignores `path`, which is absolute.
    pub(crate) fn ignores(&self, path: &Path) -> Result<bool, Error> {
        Ok(self.ask(&[Path::new("check-ignore"), path])?.answer_or_none()?.is_some())
    }

    pub(crate) fn settings(&self) -> Result<Settings, Error> {
        if let Some(settings) = self.settings.get() {
            return Ok(*settings);
        }
        let names = r"^core\.(filemode|symlinks|autocrlf|eol)$";
        let answer = self.ask(&["config", "-z", "--get-regexp", names])?.answer_or_none()?;
        let answer = answer.unwrap_or_default().to_ascii_lowercase();
        let mut values = HashMap::new();
        for record in git::records(&answer) {
            let record = str::from_utf8(record).unwrap_or_default();
            // A name with no value is on, and a later value replaces an earlier one.
            let (name, value) = record.split_once('\n').unwrap_or((record, "true"));
            values.insert(name, value);
        }
        let autocrlf = values.get("core.autocrlf").copied();
        let converts = autocrlf.is_some_and(is_on);
        let writes_crlf = match values.get("core.eol").copied() {
            _ if converts => autocrlf != Some("input"),
            Some("crlf") => true,
            Some("lf") => false,
            _ => cfg!(windows),
        };
        Ok(*self.settings.get_or_init(|| Settings {
            trusts_modes: values.get("core.filemode").copied().is_none_or(is_on),
            has_links: values.get("core.symlinks").copied().is_none_or(is_on),
            converts,
            writes_crlf,
        }))
    }
}

fn is_on(value: &str) -> bool {
    !matches!(value, "false" | "no" | "off" | "0" | "")
}
