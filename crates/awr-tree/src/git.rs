//! What Git is asked. No question changes the repository, or runs a program that a repository names.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

use awr_model::jcs::Printable;

use super::entry::Mode;
use crate::path_text;

/// These would point Git away from the folder in hand, as they do inside a hook.
const REDIRECTS: &str = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_PREFIX \
    GIT_OBJECT_DIRECTORY GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS";

/// The `git` program.
#[derive(Clone, Copy, Default)]
pub struct Git<'a> {
    /// The variables that it may not inherit.
    pub hidden: &'a [OsString],
}

pub struct Repository<'a> {
    pub(crate) git: Git<'a>,
    /// The top of the working tree, without links.
    pub top: PathBuf,
    /// `HEAD` when the repository was found. There is none before the first commit.
    pub commit: Option<String>,
    settings: OnceLock<Result<Vec<u8>, String>>,
}

/// A path that Git lists.
pub(crate) struct Listed<'a> {
    pub(crate) path: &'a [u8],
    /// Its mode and object id, if it is tracked.
    pub(crate) staged: Option<(Mode, &'a [u8])>,
}

/// A question that Git is working on.
pub(crate) struct Asked(Child);

impl<'a> Git<'a> {
    /// The repository whose tree covers `folder`, which is absolute and without links.
    pub fn covering(self, folder: &Path) -> Result<Option<Repository<'a>>, String> {
        if !folder.ancestors().any(|above| above.join(".git").symlink_metadata().is_ok()) {
            return Ok(None);
        }
        let Some(repository) = self.at(folder)? else { return Ok(None) };
        // The digest of a tree says nothing about a folder that the tree ignores.
        let ignored = repository.top != folder && self.ignores(&repository.top, folder);
        Ok((!ignored).then_some(repository))
    }

    /// Whether the file at `path` is part of the digest of the tree at `top`.
    pub fn covers(self, top: &Path, path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        let is_covered = |inside: &Path| {
            !super::is_receipt(inside.to_string_lossy().replace(MAIN_SEPARATOR, "/").as_bytes())
                && !inside.starts_with(".git")
                && !self.ignores(top, &path)
        };
        path.strip_prefix(top).is_ok_and(is_covered)
    }

    /// Has Git ignore the file at `path` in this checkout, if it would otherwise be part of a tree.
    /// Returns whether that was needed.
    pub fn exclude(self, path: &Path) -> Result<bool, String> {
        let path = path.canonicalize().map_err(|error| error.to_string())?;
        let repository = self.covering(path.parent().unwrap_or(&path))?;
        let Some(Repository { top, .. }) = repository.filter(|it| self.covers(&it.top, &path))
        else {
            return Ok(false);
        };
        let list = self.ask(&top, ["rev-parse", "--git-path", "info/exclude"])?.output()?;
        let list = top.join(self::path(list.trim_ascii_end()));
        let mut pattern = b"\n".to_vec();
        for part in path.strip_prefix(&top).unwrap_or(&path) {
            pattern.push(b'/');
            for &byte in part.as_encoded_bytes() {
                pattern.extend(b"\\*?[ ".contains(&byte).then_some(b'\\'));
                pattern.push(if matches!(byte, b'\n' | b'\r') { b'?' } else { byte });
            }
        }
        pattern.push(b'\n');
        fs::create_dir_all(list.parent().unwrap_or(&top))
            .and_then(|()| fs::File::options().append(true).create(true).open(&list))
            .and_then(|mut list| list.write_all(&pattern))
            .map_err(|error| error.to_string())?;
        self.ignores(&top, &path)
            .then_some(true)
            .ok_or("a .gitignore or the index takes it in".into())
    }

    fn ignores(self, top: &Path, path: &Path) -> bool {
        let answer = self.ask(top, [Path::new("check-ignore"), path]).and_then(Asked::output);
        answer.is_ok_and(|ignored| !ignored.is_empty())
    }

    /// The repository that Git finds from `folder`.
    pub(crate) fn at(self, folder: &Path) -> Result<Option<Repository<'a>>, String> {
        let question = ["rev-parse", "--show-cdup", "--show-toplevel", "-q", "--verify", "HEAD"];
        let answer = match self.ask(folder, question)?.output() {
            Err(why) if why.contains("not a git repository (or any") => return Ok(None),
            answer => answer?,
        };
        // The way up has only dots and slashes, while the top's own name may hold a line end.
        let answer = String::from_utf8_lossy(&answer);
        let up = answer.lines().next().filter(|up| up.split_terminator('/').all(|it| it == ".."));
        let top = up.and_then(|up| folder.ancestors().nth(up.len() / "../".len()));
        let top = top.ok_or_else(|| format!("{} is not in a working tree", path_text(folder)))?;
        let is_id = |line: &&str| line.len() >= 40 && line.bytes().all(|it| it.is_ascii_hexdigit());
        let commit = answer.lines().last().filter(is_id).map(String::from);
        Ok(Some(Repository { git: self, top: top.into(), commit, settings: OnceLock::new() }))
    }

    fn ask(
        self,
        folder: &Path,
        question: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Asked, String> {
        let mut git = Command::new("git");
        git.args([
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=",
            "-c",
            "core.untrackedCache=false",
        ]);
        for name in REDIRECTS.split(' ').map(OsStr::new).chain(self.hidden.iter().map(|it| &**it)) {
            git.env_remove(name);
        }
        git.args(question).current_dir(folder).env("LC_ALL", "C");
        let child = git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        child.map(Asked).map_err(|error| format!("cannot run git: {error}"))
    }
}

impl Asked {
    /// Git's answer. It exits with 1 when the answer is "none".
    pub(crate) fn output(self) -> Result<Vec<u8>, String> {
        let output = self.0.wait_with_output().map_err(|error| format!("git failed: {error}"))?;
        let said = String::from_utf8_lossy(&output.stderr);
        // Git only warns of a folder that it cannot list, whose files would then be missed.
        let missed = said.lines().find(|line| line.contains("could not open directory"));
        if missed.is_none() && matches!(output.status.code(), Some(0 | 1)) {
            return Ok(output.stdout);
        }
        let line = missed.or_else(|| said.lines().find(|line| !line.starts_with("warning")));
        Err(format!("git failed: {}", Printable::new(line.unwrap_or("it was stopped")).clip(300)))
    }
}

impl Repository<'_> {
    pub(crate) fn start_tracked(&self) -> Result<Asked, String> {
        self.git.ask(&self.top, ["ls-files", "-z", "--stage"])
    }

    pub(crate) fn start_untracked(&self) -> Result<Asked, String> {
        self.git.ask(&self.top, ["ls-files", "-z", "--others", "--exclude-standard"])
    }

    /// Git's account of the line ends of `paths`, or of every file if there are none.
    pub(crate) fn line_ends(&self, paths: &[Cow<'_, Path>]) -> Result<Vec<u8>, String> {
        let question =
            "--literal-pathspecs ls-files -z --eol --cached --others --exclude-standard --";
        let words = question.split(' ').map(Path::new).chain(paths.iter().map(|it| &**it));
        self.git.ask(&self.top, words)?.output()
    }

    /// Whether the setting `core.<name>` is on, if it is set. `input` counts as on.
    pub(crate) fn setting(&self, name: &str) -> Result<Option<bool>, String> {
        let question = ["config", "-z", "--get-regexp", r"^core\.(filemode|symlinks|autocrlf)$"];
        let all = self.settings.get_or_init(|| self.git.ask(&self.top, question)?.output());
        let all = String::from_utf8_lossy(all.as_ref()?).to_lowercase();
        let value = all.rsplit('\0').find_map(|it| it.strip_prefix("core.")?.strip_prefix(name));
        Ok(value.map(|value| !matches!(value, "\nfalse" | "\nno" | "\noff" | "\n0" | "\n")))
    }
}

pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(0, output)
        .map(move |end| &output[std::mem::replace(&mut start, end + 1)..end])
}

/// A record's facts, and the path after its tab.
pub(crate) fn split(record: &[u8]) -> Option<(&str, &[u8])> {
    let (facts, path) = record.split_at(memchr::memchr(b'\t', record)?);
    Some((str::from_utf8(facts).ok()?, &path[1..]))
}

pub(crate) fn tracked(output: &[u8]) -> Result<Vec<Listed<'_>>, String> {
    let listed = records(output).map(|record| {
        let (facts, path) = split(record)?;
        let (mode, rest) = facts.split_at_checked(7)?;
        let (id, _stage) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
        Some(Listed { path, staged: Some((Mode::from_octal(mode.trim_end())?, id.as_bytes())) })
    });
    let mut listed: Vec<_> = listed.collect::<Option<_>>().ok_or("cannot read Git's index")?;
    // A file in conflict is listed once for each side.
    listed.dedup_by_key(|it| it.path);
    Ok(listed)
}

pub(crate) fn untracked(output: &[u8]) -> Vec<Listed<'_>> {
    // A nested repository is listed with a slash.
    let paths = records(output).map(|path| path.strip_suffix(b"/").unwrap_or(path));
    paths.map(|path| Listed { path, staged: None }).collect()
}

/// A path as Git spells it: raw bytes on Unix, and UTF-8 elsewhere.
pub(crate) fn path(bytes: &[u8]) -> Cow<'_, Path> {
    #[cfg(unix)]
    return Path::new(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes)).into();
    #[cfg(not(unix))]
    PathBuf::from(String::from_utf8_lossy(bytes).into_owned()).into()
}
