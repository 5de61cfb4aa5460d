//! The files of `--artifact`.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use awr_model::marks;
use awr_model::receipt::{Artifact, ArtifactRole, Reference};
use globset::{GlobBuilder, GlobMatcher};
use walkdir::WalkDir;

use super::record::label;
use crate::terminal::{counted, path_text};
use crate::{output, tree};

/// Each takes 14 of the 50,000 values that a receipt may hold.
const MAX_ARTIFACTS: usize = 3000;

#[derive(Clone)]
pub(super) struct Pattern {
    text: PathBuf,
    /// The part before the first wildcard.
    folder: PathBuf,
    /// The rest, and how many levels down it can match.
    rest: Option<(GlobMatcher, usize)>,
}

impl Pattern {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let is_plain =
            |it: &Component<'_>| !it.as_os_str().to_string_lossy().contains(['*', '?', '[', '{']);
        let parts = Path::new(text).components();
        let rest = slashed(parts.clone().skip_while(is_plain));
        let glob = GlobBuilder::new(&rest).literal_separator(true).build();
        let glob = glob.map_err(|error| error.kind().to_string())?.compile_matcher();
        let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
        let rest = (!rest.is_empty()).then_some((glob, depth));
        Ok(Self { text: text.into(), folder: parts.take_while(is_plain).collect(), rest })
    }

    /// The files that it names. What cannot be listed is among them, and then gets no digest.
    fn files(&self, here: &Path) -> Vec<PathBuf> {
        // A name such as `[id].ts` is taken as it stands, if it is there.
        let (start, rest) = match here.join(&self.text) {
            literal if literal.exists() => (literal, None),
            _ => (here.join(&self.folder), self.rest.as_ref()),
        };
        if !start.exists() {
            // A file that was named and is missing must not go unrecorded.
            return rest.is_none().then(|| resolved(&start)).into_iter().collect();
        }
        let start = resolved(&start);
        let walk = WalkDir::new(&start).max_depth(rest.map_or(usize::MAX, |(_, depth)| *depth));
        let walk = walk.into_iter().filter_entry(|it| it.depth() == 0 || it.file_name() != ".git");
        let matches = |path: &Path| {
            rest.is_none_or(|(glob, _)| path.strip_prefix(&start).is_ok_and(|it| glob.is_match(it)))
        };
        walk.filter_map(|entry| match entry {
            Ok(entry) => Some(entry.into_path()).filter(|path| matches(path) && !path.is_dir()),
            Err(error) => error.path().map(Into::into),
        })
        .collect()
    }
}

/// The artifacts, named by their paths from `base`. What could not be digested is recorded without
/// a digest, so that no gate takes it as checked.
pub(super) fn collect(patterns: &[Pattern], here: &Path, base: &Path) -> Vec<Artifact> {
    let mut files = BTreeSet::new();
    for pattern in patterns {
        let found = pattern.files(here);
        if found.is_empty() {
            output::note(format_args!("--artifact {} matches no file", path_text(&pattern.text)));
        }
        files.extend(found);
    }
    let artifact = |number: usize, name: &str| {
        let (id, name) = (format!("file-{}", number + 1), label(name));
        Artifact::new(id, marks::FILE, &name, Reference::new("filesystem", marks::FILE, &name))
    };
    let recorded = files.iter().take(MAX_ARTIFACTS).enumerate().map(|(number, path)| {
        let name = relative(path, base);
        let artifact = artifact(number, &name).role(ArtifactRole::Output);
        let why = match tree::file_digest(path) {
            Ok(_) if artifact.name != name || path.to_str().is_none() => {
                "a receipt cannot hold its name".into()
            }
            Ok((digest, size)) => return artifact.digest(digest).size_bytes(size),
            Err(error) => error.to_string(),
        };
        output::note(format_args!(
            "{} is recorded without a digest: {why}",
            path_text(name.as_ref())
        ));
        artifact
    });
    let mut artifacts: Vec<_> = recorded.collect();
    if files.len() > MAX_ARTIFACTS {
        let rest = counted(files.len() - MAX_ARTIFACTS, "more file");
        output::note(format_args!("a receipt holds {MAX_ARTIFACTS} artifacts: {rest} left out"));
        artifacts.push(artifact(MAX_ARTIFACTS, &format!("({rest}, not recorded)")));
    }
    artifacts
}

/// `path` without dots, and without links before its last part.
fn resolved(path: &Path) -> PathBuf {
    let named = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    named().or_else(|| path.canonicalize().ok()).unwrap_or_else(|| path.into())
}

fn relative(path: &Path, base: &Path) -> String {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    slashed(up.chain(path.components().skip(shared)))
}

fn slashed<'a>(parts: impl Iterator<Item = Component<'a>>) -> String {
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
