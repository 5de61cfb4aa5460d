//! What may be kept of a payload: names, relative paths and salted digests.

use std::path::{Component, Path, PathBuf};

use awr_model::{Digest, Value};

use crate::programs::programs;
use crate::{CallKind, Prompt, Request};

/// The schemas' bound on prose, in code points.
const MAX_PROMPT: usize = 20_000;
/// The schemas' bound on an id, in code points.
const MAX_PATH: usize = 512;
const MAX_LABEL: usize = 128;

/// Stands for the home folder at the start of a path.
const HOME: &str = "{home}";
/// Stands for the home folder inside a name: Claude Code names a folder after the project's path.
const HOME_IN_NAME: &str = "{home-in-name}";

/// Takes what is private out of payloads and transcripts.
#[derive(Clone, Default)]
pub struct Redactor {
    /// A secret that goes into each digest, so that nobody can test a guess against one.
    pub salt: [u8; 32],
    /// The top of the working tree, in each of its spellings. Paths outside it are dropped.
    pub tops: Vec<PathBuf>,
    /// The user's home folder.
    pub home: Option<String>,
    /// Whether to keep the text of prompts.
    pub keeps_prompts: bool,
}

impl Redactor {
    /// SHA-256 of the salt and `parts`, each of which is preceded by its length.
    pub fn digest(&self, parts: &[&[u8]]) -> Digest {
        let mut bytes = self.salt.to_vec();
        for part in parts {
            bytes.extend_from_slice(&(part.len() as u64).to_be_bytes());
            bytes.extend_from_slice(part);
        }
        Digest::of(bytes)
    }

    /// `text` with a placeholder wherever it names the home folder.
    pub fn hide_home(&self, text: &str) -> String {
        match self.home() {
            Some(home) => text.replace(home, HOME).replace(&dashed(home), HOME_IN_NAME),
            None => text.into(),
        }
    }

    /// The reverse of [`hide_home`](Self::hide_home).
    pub fn restore_home(&self, text: &str) -> String {
        match self.home() {
            Some(home) => text.replace(HOME_IN_NAME, &dashed(home)).replace(HOME, home),
            None => text.into(),
        }
    }

    fn home(&self) -> Option<&str> {
        let home = self.home.as_deref()?.trim_end_matches(['/', '\\']);
        (!home.is_empty()).then_some(home)
    }

    pub(crate) fn prompt(&self, text: Option<&str>, turn_id: Option<&str>) -> Prompt {
        let text = text.unwrap_or_default();
        Prompt {
            turn_id: turn_id.and_then(label),
            digest: self.digest(&[b"prompt", text.as_bytes()]).to_string(),
            text: self.keeps_prompts.then(|| text.trim().chars().take(MAX_PROMPT).collect()),
        }
    }

    /// A call of `tool` with `input`, made in the folder `cwd`.
    pub(crate) fn request(
        &self,
        tool: &str,
        kind: CallKind,
        input: Option<Value<'_>>,
        cwd: Option<&str>,
    ) -> Request {
        let mut request = Request::of(label(tool).unwrap_or_else(|| "unnamed".into()), kind);
        let canonical = input.and_then(|input| input.canonical().ok()).unwrap_or_default();
        request.digest = Some(self.digest(&[tool.as_bytes(), &canonical]).to_string());
        let Some(input) = input else { return request };
        match kind {
            CallKind::Run => request.programs = programs(input.str("command").unwrap_or_default()),
            CallKind::Read | CallKind::Search | CallKind::Edit | CallKind::Write => {
                for path in named_paths(tool, input) {
                    request.paths.extend(self.relative(path, cwd));
                }
            }
            _ => {}
        }
        request
    }

    /// `path` from the top of the working tree, unless it leads outside.
    fn relative(&self, path: &str, cwd: Option<&str>) -> Option<String> {
        // A tool may expand these, and then the path is not where it seems to be.
        if path.starts_with(['~', '$']) || path.contains("://") {
            return None;
        }
        let mut absolute = PathBuf::new();
        for part in Path::new(cwd.unwrap_or_default()).join(path).components() {
            match part {
                Component::ParentDir => _ = absolute.pop(),
                Component::CurDir => {}
                _ => absolute.push(part),
            }
        }
        let inside = self.tops.iter().find_map(|top| absolute.strip_prefix(top).ok())?;
        let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
        let relative = names.join("/");
        let is_blank = relative.chars().all(awr_model::schema::is_blank);
        (!is_blank && relative.chars().count() <= MAX_PATH).then_some(relative)
    }
}

fn dashed(path: &str) -> String {
    path.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

/// The paths in the input of a tool that works on files.
fn named_paths<'a>(tool: &str, input: Value<'a>) -> Vec<&'a str> {
    let mut paths = Vec::new();
    if tool == "apply_patch" {
        let patch = input.as_str().or(input.str("command")).or(input.str("input"));
        // A file's own lines start with `+`, `-` or a space, so none of them reads as a header.
        for line in patch.unwrap_or_default().lines() {
            for header in ["*** Add File: ", "*** Update File: ", "*** Delete File: "] {
                paths.extend(line.strip_prefix(header));
            }
            paths.extend(line.strip_prefix("*** Move to: "));
        }
    }
    for member in ["file_path", "notebook_path", "dir_path", "path"] {
        paths.extend(input.str(member));
    }
    paths
}

/// `text` if it has the shape of a name, as of a tool, a model or a version.
pub(crate) fn label(text: &str) -> Option<String> {
    let is_name = text.chars().all(|c| c.is_alphanumeric() || "_-.:/@+[] ".contains(c));
    let fits = text.starts_with(char::is_alphanumeric) || text.starts_with('_');
    (is_name && fits).then(|| text.chars().take(MAX_LABEL).collect())
}
