//! What `awr init` leaves behind, so that later commands need no key options.
//!
//! A repository's settings are in its Git folder, where no commit can put a file and where linked
//! worktrees share them. Nothing in the working tree is ever read as a setting.

use std::fmt::Display;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use awr_model::jcs::Printable;
use awr_model::receipt::{ActorId, ActorType, parse_id};
use serde::{Deserialize, Serialize};

use crate::exit::{Exit, Failure};
use crate::terminal::path_text;
use crate::{files, output};

/// The name of the settings, both in a repository's Git folder and in the user's folder.
pub(crate) const FILE_NAME: &str = "settings.toml";

/// A Git working tree, found without running Git.
pub(crate) struct Checkout {
    /// The top of the working tree.
    pub(crate) top: PathBuf,
    /// The Git folder that all the repository's worktrees share.
    pub(crate) common: PathBuf,
    /// Git's name for this worktree, unless it is the main one.
    pub(crate) worktree: Option<String>,
}

impl Checkout {
    /// The checkout that holds `folder`, which is absolute.
    ///
    /// Only an entry named `.git` counts, since Git refuses to check one out. Git's own search also
    /// accepts any folder that looks like a bare repository, and such a folder can be committed.
    pub(crate) fn find(folder: &Path) -> Option<Self> {
        let top = folder.ancestors().find(|above| above.join(".git").exists())?;
        let mut git = top.join(".git");
        if git.is_file() {
            let pointer = files::read_text(&git).ok()?;
            git = top.join(pointer.strip_prefix("gitdir: ")?.trim_end_matches(['\r', '\n']));
        }
        let mut worktree = None;
        if let Ok(shared) = files::read_text(&git.join("commondir")) {
            worktree = git.file_name().map(|name| name.to_string_lossy().into_owned());
            git = git.join(shared.trim_end_matches(['\r', '\n']));
        }
        Some(Self { top: top.to_owned(), common: git.canonicalize().ok()?, worktree })
    }

    /// The top of this or another worktree of the repository, unless that is gone.
    pub(crate) fn top_of(&self, worktree: Option<&str>) -> Option<PathBuf> {
        if worktree == self.worktree.as_deref() {
            return Some(self.top.clone());
        }
        let mut git = self.common.clone();
        if let Some(name) = worktree {
            let folder = self.common.join("worktrees").join(name);
            git = folder.join(files::read_text(&folder.join("gitdir")).ok()?.trim_end());
        }
        let other = Self::find(&git.parent()?.canonicalize().ok()?)?;
        (other.common == self.common && other.worktree.as_deref() == worktree).then_some(other.top)
    }

    /// The checkout that holds the current folder.
    pub(crate) fn current() -> Option<Self> {
        Self::find(&std::env::current_dir().ok()?)
    }

    /// The place of a file that `awr` is about to write in the working tree. A committed link on
    /// the way could aim that write at the settings, or at any other file of the user's.
    pub(crate) fn writable(&self, from_top: &str) -> Result<PathBuf, Failure> {
        let mut path = self.top.clone();
        for part in from_top.split('/') {
            path.push(part);
            if path.is_symlink() {
                let why = format!("will not write {from_top}: {} is a link", path_text(&path));
                return Err(Failure::new(Exit::Usage, why).help("put the real thing in its place"));
            }
        }
        Ok(path)
    }

    /// Where `awr` keeps all that it knows of this repository and that is never committed.
    pub(crate) fn state_folder(&self) -> PathBuf {
        self.common.join("awr")
    }

    /// The file that exists once `awr init` has been run.
    pub(crate) fn settings_file(&self) -> PathBuf {
        self.state_folder().join(FILE_NAME)
    }
}

/// The folders in which `awr` puts this repository's receipts, if they exist yet.
pub(crate) fn own_receipts(checkout: Option<&Checkout>) -> Vec<PathBuf> {
    let mut folders = vec![from_top(checkout, awr_tree::RECEIPTS)];
    folders.extend(checkout.map(|checkout| checkout.state_folder().join("receipts")));
    folders.retain(|folder| folder.exists());
    folders
}

/// A path from the top of the repository, or from the current folder outside one.
pub(crate) fn from_top(checkout: Option<&Checkout>, path: &str) -> PathBuf {
    match checkout {
        Some(checkout) if std::env::current_dir().is_ok_and(|here| here != checkout.top) => {
            checkout.top.join(path)
        }
        _ => path.into(),
    }
}

/// Who works here, and with which keys.
pub(crate) struct Settings {
    /// The person who ran `awr init`. Always a `human`.
    pub(crate) person: ActorId,
    /// Their private key, or the public half of a key in `ssh-agent`. An absolute path.
    pub(crate) person_key: PathBuf,
    /// The private key of the agents that work for them. An absolute path.
    pub(crate) agent_key: PathBuf,
}

/// The settings as the file spells them.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    name: String,
    person_key: PathBuf,
    agent_key: PathBuf,
}

impl Settings {
    /// The settings of the repository that holds the current folder, if it has any.
    pub(crate) fn current() -> Result<Option<Self>, Failure> {
        match Checkout::current() {
            Some(checkout) => Self::load(&checkout),
            None => Ok(None),
        }
    }

    /// The repository's settings, unless `awr init` has not been run in it.
    pub(crate) fn load(checkout: &Checkout) -> Result<Option<Self>, Failure> {
        Self::read(&checkout.settings_file())
    }

    /// The settings in the file at `path`, unless there is no such file.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>, Failure> {
        let metadata = match fs::metadata(path) {
            Ok(metadata) => metadata,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(unusable(path, error)),
        };
        if !metadata.is_file() {
            return Err(unusable(path, "it is not a regular file"));
        }
        // Anyone can make a `.git` in a shared folder above ours, such as /tmp.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&metadata) != rustix::process::geteuid().as_raw() {
            return Err(unusable(path, "it belongs to another user")
                .help("work in a clone of your own, or name a key with --key"));
        }
        let text = files::read_text(path).map_err(|error| unusable(path, error))?;
        // The error's own display would quote the file, which may be a key by mistake.
        let stored: Stored = toml_edit::de::from_str(&text)
            .map_err(|error| unusable(path, Printable::new(error.message()).clip(200)))?;
        // A relative path would name a file of whichever working tree the command runs in.
        if !stored.person_key.is_absolute() || !stored.agent_key.is_absolute() {
            return Err(unusable(path, "a key's path is not absolute"));
        }
        let person = person_named(&stored.name).map_err(|why| unusable(path, why))?;
        Ok(Some(Self { person, person_key: stored.person_key, agent_key: stored.agent_key }))
    }

    /// Creates or replaces the file at `path`.
    pub(crate) fn write(&self, path: &Path) -> Result<(), Failure> {
        let stored = Stored {
            name: self.person.id.clone(),
            person_key: self.person_key.clone(),
            agent_key: self.agent_key.clone(),
        };
        let members = toml_edit::ser::to_string(&stored).map_err(|_| {
            Failure::new(Exit::Usage, "a key's path is not UTF-8, so the settings cannot name it")
        })?;
        output::create_folder(output::folder(path))?;
        output::write(Some(path), &format!("# Written by `awr init`.\n{members}"))
    }
}

/// The person called `name`, which may start with `human:`.
pub(crate) fn person_named(name: &str) -> Result<ActorId, String> {
    let name = name.strip_prefix("human:").unwrap_or(name);
    // In a policy, `*` would let the key speak for other people.
    if name.contains('*') || name.chars().any(char::is_control) {
        return Err("a name has no * and no control characters".into());
    }
    let id = parse_id(name).map_err(|error| error.to_string())?;
    Ok(ActorId { kind: ActorType::Human, id })
}

fn unusable(path: &Path, why: impl Display) -> Failure {
    Failure::new(Exit::Usage, format_args!("cannot use the settings {}: {why}", path_text(path)))
        .help("mend the file, or delete it and run `awr init` again")
}
