//! The fresh copy in which a check runs.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use awr_tree::{Error, Repository, Snapshot};
use tempfile::TempDir;

use super::child::Launch;
use crate::exit::{Exit, Failure};
use crate::terminal::path_text;

/// These would lead the command, or a Git that it runs, back to the original.
const REMOVED_VARIABLES: [&str; 4] = ["OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// A temporary folder that mirrors the way from the root of the disk to the top of the tree, so
/// that `..` can be given a meaning in it. It is removed when dropped.
pub(super) struct FreshCopy {
    _folder: TempDir,
    root: PathBuf,
    original_top: PathBuf,
    top: PathBuf,
    here: PathBuf,
}

impl FreshCopy {
    /// An empty copy of the tree at `top`, for a command that starts in `subfolder`.
    pub(super) fn create(top: &Path, subfolder: &Path) -> Result<Self, Failure> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("awr-check-").tempdir().map_err(no_room)?;
        let root = folder.path().canonicalize().map_err(no_room)?;
        // Many tools search the folders above their own, where they would find the ignored files.
        if root.starts_with(top) {
            return Err(no_room(format_args!("it is inside {}", path_text(top))));
        }
        let copy_top = mirrored(&root, top);
        let here = copy_top.components().chain(subfolder.components()).collect();
        Ok(Self { _folder: folder, root, original_top: top.into(), top: copy_top, here })
    }

    pub(super) fn fill(&self, repository: &Repository) -> Result<Snapshot, Error> {
        let created = fs::create_dir_all(&self.here);
        created.map_err(|source| Error::Write { path: self.here.clone(), source })?;
        repository.copy_to(&self.top)
    }

    pub(super) fn top(&self) -> &Path {
        &self.top
    }

    /// The copy of the current folder.
    pub(super) fn here(&self) -> &Path {
        &self.here
    }

    /// Has a command that was given in the folder `here` run in the copy. What it names outside
    /// the tree, such as `../base/ci/test.sh`, is still the original.
    pub(super) fn redirect(&self, launch: &mut Launch<'_>, here: &Path) {
        let program = Path::new(&launch.program);
        if program.is_relative() && program.components().count() > 1 {
            let is_inside = without_dots(&here.join(program)).starts_with(&self.original_top);
            launch.program = if is_inside { &self.here } else { here }.join(program).into();
        }
        #[cfg(unix)]
        for argument in launch.arguments {
            // A path may be the value of an option, or one word of a shell's command line.
            let text = argument.to_string_lossy();
            for word in text.split([' ', '\n', '=', '"', '\'', ';']).chain([&*text]) {
                if Path::new(word).is_relative() {
                    self.link_outside(&without_dots(&here.join(word)));
                }
            }
        }
        launch.folder = Some(self.here.clone());
        launch.variables.push(("PWD", Some(self.here.clone().into())));
        launch.variables.extend(REMOVED_VARIABLES.map(|name| (name, None)));
        if let Some(search) = env::var_os("PATH").and_then(|it| self.search_path(&it)) {
            launch.variables.push(("PATH", Some(search)));
        }
    }

    /// Links the mirror to the original at the place where `path` leaves the way to the tree.
    #[cfg(unix)]
    fn link_outside(&self, path: &Path) {
        let outside = path.ancestors().take_while(|it| !self.original_top.starts_with(it));
        if let Some(original) = outside.last()
            && !original.starts_with(&self.original_top)
        {
            // If this fails, the command says that it lacks the file.
            let _ = std::os::unix::fs::symlink(original, mirrored(&self.root, original));
        }
    }

    /// `PATH`, with each folder of the tree replaced by its copy.
    fn search_path(&self, search: &OsStr) -> Option<OsString> {
        let mut folders = Vec::new();
        for folder in env::split_paths(search) {
            let real = folder.canonicalize().unwrap_or_default();
            let is_inside = folder.is_absolute() && real.starts_with(&self.original_top);
            folders.push(if is_inside { mirrored(&self.root, &real) } else { folder });
        }
        env::join_paths(folders).ok()
    }
}

/// Where the absolute `path` is in the mirror at `root`.
fn mirrored(root: &Path, path: &Path) -> PathBuf {
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    root.components().chain(names).collect()
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

fn no_room(why: impl std::fmt::Display) -> Failure {
    Failure::new(Exit::Usage, format_args!("cannot use the temporary folder for a copy: {why}"))
        .help("set TMPDIR to a folder outside the tree, or give --in-place")
}
