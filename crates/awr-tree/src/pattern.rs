//! Globs, and the files on the disk that they name.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::error::Error;
use crate::progress::Progress;

/// More alternatives than this are a mistake, and each is a walk of its own.
const MAX_ALTERNATIVES: usize = 1024;

/// A path, or a glob with `*`, `?`, `**`, `[a-z]` and `{a,b}`. A folder stands for all its files,
/// and links to folders are followed.
///
/// A part such as `[id].ts` is taken as it stands wherever something has that name.
#[derive(Debug, Clone)]
pub struct Pattern {
    text: String,
    /// The text as it stands, and then each way to choose among its braces.
    alternatives: Vec<String>,
}

impl Pattern {
    /// Reads a pattern.
    ///
    /// # Errors
    /// A bracket or a brace is not closed, and nothing in the current folder has that very name.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut alternatives = vec![text.to_owned()];
        if Path::new(text).symlink_metadata().is_err() {
            let mut expanded = Vec::new();
            expand(text, &mut expanded)?;
            if expanded.iter().flat_map(|it| it.split('/')).any(|part| matcher(part).is_none()) {
                return Err(Error::Pattern("unclosed character class; missing ']'"));
            }
            alternatives.extend(expanded.into_iter().filter(|it| it != text));
        }
        Ok(Self { text: text.into(), alternatives })
    }

    /// The pattern as it was given.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The files that it names from the folder `here`. What cannot be listed is among them, and so
    /// is a missing file that it names without `*` or `?`, so that neither goes unrecorded.
    pub(crate) fn files(
        &self,
        here: &Path,
        progress: &Progress,
    ) -> Result<BTreeSet<PathBuf>, Error> {
        let mut walk = Walk { progress, files: BTreeSet::new(), above: Vec::new() };
        for alternative in &self.alternatives {
            let parts: Vec<Component<'_>> = Path::new(alternative).components().collect();
            walk.visit(here, &parts)?;
        }
        let named = here.join(&self.text);
        if walk.files.is_empty() && !self.text.contains(['*', '?']) && !named.is_dir() {
            walk.files.insert(named);
        }
        Ok(walk.files)
    }
}

/// Adds each text that the braces in `text` stand for.
fn expand(text: &str, expanded: &mut Vec<String>) -> Result<(), Error> {
    let (mut depth, mut cuts) = (0, Vec::new());
    let (mut is_escaped, mut in_class) = (false, false);
    for (at, character) in text.char_indices() {
        match character {
            _ if is_escaped => is_escaped = false,
            '[' | ']' => in_class = character == '[',
            _ if in_class => {}
            '\\' => is_escaped = cfg!(unix),
            '{' | ',' if depth == usize::from(character == ',') => {
                cuts.push(at);
                depth = 1;
            }
            '{' => depth += 1,
            '}' if depth == 1 => {
                cuts.push(at);
                let (start, end) = (&text[..cuts[0]], &text[at + 1..]);
                for pair in cuts.windows(2) {
                    expand(&[start, &text[pair[0] + 1..pair[1]], end].concat(), expanded)?;
                }
                return Ok(());
            }
            '}' if depth > 1 => depth -= 1,
            _ => {}
        }
    }
    if depth > 0 {
        return Err(Error::Pattern("unclosed alternate group; missing '}'"));
    } else if expanded.len() == MAX_ALTERNATIVES {
        return Err(Error::Pattern("its braces give too many alternatives"));
    }
    expanded.push(text.into());
    Ok(())
}

/// Matches one name. The library lacks a shell's `\x` and `[^x]`, and refuses `a**`.
fn matcher(part: &str) -> Option<glob::Pattern> {
    let (mut translated, mut characters) = (String::new(), part.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' if cfg!(unix) => {
                let escaped = characters.next().unwrap_or('\\');
                translated += &glob::Pattern::escape(&escaped.to_string());
            }
            '^' if translated.ends_with('[') => translated.push('!'),
            '*' if translated.ends_with('*') => {}
            _ => translated.push(character),
        }
    }
    glob::Pattern::new(&translated).ok()
}

struct Walk<'a> {
    progress: &'a Progress,
    files: BTreeSet<PathBuf>,
    /// The real folders that are being walked, to which a link may lead back.
    above: Vec<PathBuf>,
}

impl Walk<'_> {
    /// Adds what the rest of a pattern names from `path`.
    fn visit(&mut self, path: &Path, parts: &[Component<'_>]) -> Result<(), Error> {
        self.progress.check()?;
        let Some((part, rest)) = parts.split_first() else {
            if path.is_dir() {
                return self.descend(path, &[]);
            }
            self.files.insert(path.into());
            return Ok(());
        };
        if part.as_os_str() == "**" {
            return if rest.is_empty() { self.visit(path, rest) } else { self.descend(path, rest) };
        }
        let literal = path.join(part);
        match literal.symlink_metadata() {
            Ok(_) => return self.visit(&literal, rest),
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                self.files.insert(path.into());
            }
            Err(_) => {}
        }
        let text = part.as_os_str().to_string_lossy();
        if let (true, Some(matcher)) = (text.contains(['*', '?', '[', '\\']), matcher(&text)) {
            for name in self.names(path) {
                if matcher.matches(&name.to_string_lossy()) {
                    self.visit(&path.join(name), rest)?;
                }
            }
        }
        Ok(())
    }

    /// Adds what `rest` names from `folder` and from each folder below it. With no rest, that is
    /// every file.
    fn descend(&mut self, folder: &Path, rest: &[Component<'_>]) -> Result<(), Error> {
        self.progress.check()?;
        let real = folder.canonicalize().unwrap_or_else(|_| folder.into());
        if self.above.contains(&real) {
            return Ok(());
        }
        if !rest.is_empty() {
            self.visit(folder, rest)?;
        }
        self.above.push(real);
        for name in self.names(folder) {
            let path = folder.join(name);
            if path.is_dir() {
                self.descend(&path, rest)?;
            } else if rest.is_empty() {
                self.files.insert(path);
            }
        }
        self.above.pop();
        Ok(())
    }

    /// The names in a folder but `.git`. A folder that cannot be listed is added like a file.
    fn names(&mut self, folder: &Path) -> Vec<OsString> {
        if !folder.is_dir() {
            return Vec::new();
        }
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let Ok(entries) = entries else {
            self.files.insert(folder.into());
            return Vec::new();
        };
        entries.iter().map(fs::DirEntry::file_name).filter(|name| name != ".git").collect()
    }
}
