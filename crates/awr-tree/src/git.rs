//! Running Git, so that it changes nothing, fetches nothing and runs no program of a repository's.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;

use crate::error::Error;
use crate::progress::Progress;

const SETTINGS: [&str; 5] = [
    "core.fsmonitor=",
    "core.untrackedCache=false",
    "core.warnAmbiguousRefs=true",
    "log.showSignature=false",
    // A committed folder can have the shape of a bare repository, settings included.
    "safe.bareRepository=explicit",
];

const VARIABLES: [(&str, &str); 6] = [
    ("LC_ALL", "C"),
    ("GIT_ADVICE", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    // For a Git that is too old to know the one above.
    ("GIT_ALLOW_PROTOCOL", "none"),
    // A clone does not get replacements.
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];

/// Messages that leave an answer complete. Any other makes it an error, since Git only warns of
/// such things as a folder that it cannot list.
const HARMLESS: [&str; 8] = [
    "hint:",
    " is deprecated",
    "lazy fetching disabled",
    // A list of attributes or of ignored files, which `git add` then does without too.
    "warning: unable to access '",
    // Lines of `.gitattributes` that Git passes over.
    "Negative patterns are ignored in git attributes",
    "for literal leading exclamation",
    " is not a valid attribute name: ",
    " not allowed: ",
];

/// The `git` program, and the way in to a [`Repository`](crate::Repository).
#[derive(Debug, Clone, Default)]
pub struct Git {
    hidden: Vec<OsString>,
    progress: Progress,
}

impl Git {
    /// Keeps these environment variables from Git, such as one that holds a key.
    #[must_use]
    pub fn hiding(self, variables: &[OsString]) -> Self {
        Self { hidden: variables.into(), ..self }
    }

    /// The progress of all that is read through this value and its repositories.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Whether a variable points Git at another repository or changes what its arguments mean.
    /// A hook is run with several. Those that say where the user's settings are do not.
    fn is_redirect(variable: &OsStr) -> bool {
        let name = variable.as_encoded_bytes();
        name.starts_with(b"GIT_")
            && !name.starts_with(b"GIT_CONFIG_")
            && name != b"GIT_ATTR_NOSYSTEM"
            && name != b"GIT_EXEC_PATH"
    }

    fn spawn(&self, folder: &Path, words: &[&OsStr], input: Stdio) -> Result<Child, Error> {
        self.progress.check()?;
        let mut git = Command::new("git");
        for (name, _) in std::env::vars_os() {
            if Self::is_redirect(&name) || self.hidden.contains(&name) {
                git.env_remove(name);
            }
        }
        for setting in SETTINGS {
            git.args(["-c", setting]);
        }
        git.args(words).envs(VARIABLES).current_dir(folder);
        git.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        git.spawn().map_err(Error::RunGit)
    }

    /// Puts a question, on which Git works until its answer is collected.
    pub(crate) fn ask(
        &self,
        folder: &Path,
        words: &[impl AsRef<OsStr>],
    ) -> Result<Question<'_>, Error> {
        let words: Vec<&OsStr> = words.iter().map(AsRef::as_ref).collect();
        Ok(Question { git: self, child: self.spawn(folder, &words, Stdio::null())? })
    }

    /// Puts a question that takes `input`, and has `read` take the answer as it comes.
    pub(crate) fn converse<T>(
        &self,
        folder: &Path,
        words: &[&str],
        input: &[u8],
        read: impl FnOnce(&mut dyn BufRead) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let words: Vec<&OsStr> = words.iter().map(OsStr::new).collect();
        let mut child = self.spawn(folder, &words, Stdio::piped())?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) = pipes else {
            unreachable!("all three are piped")
        };
        let mut messages = Vec::new();
        let answer = thread::scope(|scope| {
            // If either fails, Git has ended, and its status says why.
            scope.spawn(move || stdin.write_all(input));
            scope.spawn(|| stderr.read_to_end(&mut messages));
            read(&mut BufReader::with_capacity(64 << 10, stdout))
        });
        let status = child.wait().map_err(Error::RunGit)?;
        // Git only ends by itself with a code. It dies of the closed pipe when `read` gives up.
        if answer.is_ok() || status.code() == Some(128) {
            self.judge(status, &messages)?;
        }
        self.progress.check()?;
        answer
    }

    fn judge(&self, status: ExitStatus, messages: &[u8]) -> Result<(), Error> {
        // Ctrl-C ends Git too, which is no fault of Git's.
        self.progress.check()?;
        let messages = String::from_utf8_lossy(messages);
        match messages.lines().find(|line| !is_harmless(line)) {
            Some(line) => Err(Error::Git(line.into())),
            None if status.success() => Ok(()),
            None => Err(Error::Git(status.to_string())),
        }
    }
}

fn is_harmless(message: &str) -> bool {
    // This message holds a path, which could imitate any other.
    if message.contains("could not open directory") {
        return message.ends_with("': No such file or directory");
    }
    message.is_empty() || HARMLESS.iter().any(|harmless| message.contains(harmless))
}

/// A question that Git is working on.
pub(crate) struct Question<'a> {
    git: &'a Git,
    child: Child,
}

impl Question<'_> {
    pub(crate) fn answer(self) -> Result<Vec<u8>, Error> {
        self.answer_or_none()?.ok_or_else(|| Error::Git("exit status: 1".into()))
    }

    /// For a command that exits with 1, in silence, when the answer is "none".
    pub(crate) fn answer_or_none(self) -> Result<Option<Vec<u8>>, Error> {
        let output = self.child.wait_with_output().map_err(Error::RunGit)?;
        if output.status.code() == Some(1) {
            self.git.judge(ExitStatus::default(), &output.stderr)?;
            return Ok(None);
        }
        self.git.judge(output.status, &output.stderr)?;
        Ok(Some(output.stdout))
    }
}

/// The records of an answer, each of which ends with a zero byte.
pub(crate) fn records(answer: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(0, answer).map(move |end| {
        let record = &answer[start..end];
        start = end + 1;
        record
    })
}

/// A record's three facts, and the path after its tab.
pub(crate) fn split_record(record: &[u8]) -> Option<([&str; 3], &[u8])> {
    let tab = memchr::memchr(b'\t', record)?;
    let mut facts = str::from_utf8(&record[..tab]).ok()?.split(' ');
    Some(([facts.next()?, facts.next()?, facts.next()?], &record[tab + 1..]))
}

/// An answer of one line.
pub(crate) fn line(answer: &[u8]) -> String {
    String::from_utf8_lossy(answer).trim_end_matches('\n').into()
}
