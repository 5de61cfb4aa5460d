//! The person's key and the agents' key: found if they exist, and otherwise made.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};

use awr_model::PublicKey;
use awr_model::receipt::ActorId;

use super::Steps;
use crate::commands::keygen;
use crate::exit::{Exit, Failure};
use crate::output;
use crate::secret::{self, Source};
use crate::settings::{Checkout, Settings};
use crate::terminal::path_text;

pub(super) struct Keys {
    pub(super) person: KeyFile,
    pub(super) agent: KeyFile,
}

pub(super) struct KeyFile {
    pub(super) path: PathBuf,
    pub(super) public: PublicKey,
    /// The id that it signs under.
    pub(super) key_id: String,
    is_new: bool,
}

/// The user's own folder for keys. It is made if need be, for its owner only.
pub(super) fn folder(checkout: &Checkout) -> Result<PathBuf, Failure> {
    let named = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    let usual = std::env::home_dir().map(|home| home.join(".config"));
    let Some(config) = named.into_iter().chain(usual).find(|path| path.is_absolute()) else {
        return Err(Failure::new(Exit::Usage, "there is no home folder to keep the keys in")
            .help("set HOME or XDG_CONFIG_HOME to an absolute path"));
    };
    let folder = config.join("awr");
    if is_inside(&folder, checkout) {
        let why = format!("{} is in this repository, and no key may be", path_text(&folder));
        return Err(
            Failure::new(Exit::Usage, why).help("set XDG_CONFIG_HOME to a folder outside it")
        );
    }
    output::create_folder(&config)?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).map_err(|error| {
        Failure::new(Exit::Internal, format_args!("cannot make {}: {error}", path_text(&folder)))
    })?;
    // Many people keep their home folder's settings in Git.
    let ignore = folder.join(".gitignore");
    if !ignore.exists() {
        output::write(Some(&ignore), "*\n")?;
    }
    Ok(folder)
}

impl Keys {
    /// `named` is the key of `--key`. New keys go into `folder`.
    pub(super) fn prepare(
        named: Option<&Path>,
        earlier: Option<&Settings>,
        folder: &Path,
        checkout: &Checkout,
    ) -> Result<Self, Failure> {
        let person = match named {
            Some(path) => KeyFile::open(path, checkout)?,
            None => {
                let earlier = earlier.map(|settings| settings.person_key.as_path());
                KeyFile::reuse_or_make(earlier, &folder.join("person.key"), checkout)?
            }
        };
        let earlier = earlier.map(|settings| settings.agent_key.as_path());
        let agent = KeyFile::reuse_or_make(earlier, &folder.join("agents.key"), checkout)?;
        if person.public == agent.public {
            return Err(Failure::new(Exit::Usage, "your own key cannot also be your agents' key")
                .help(
                    "a key that speaks for an agent never approves or claims; give another --key",
                ));
        }
        Ok(Self { person, agent })
    }

    pub(super) fn describe(&self, person: &ActorId, steps: &mut Steps) {
        for (key, whose) in [(&self.person, "your key"), (&self.agent, "your agents' key")] {
            let verb = if key.is_new { "Made" } else { "Using" };
            steps.did.push(format!("{verb} {whose}: {}", path_text(&key.path)));
        }
        steps.did.push(format!("You are {} (--name changes that)", person.printable()));
    }
}

impl KeyFile {
    fn reuse_or_make(
        earlier: Option<&Path>,
        usual: &Path,
        checkout: &Checkout,
    ) -> Result<Self, Failure> {
        if let Some(path) = earlier.filter(|path| path.exists()) {
            return Self::open(path, checkout);
        }
        let is_new = !usual.exists();
        if is_new {
            let made = keygen::create(usual);
            // Another `awr init` may just have made it.
            if !usual.exists() {
                made?;
            }
        }
        Ok(Self { is_new, ..Self::open(usual, checkout)? })
    }

    fn open(path: &Path, checkout: &Checkout) -> Result<Self, Failure> {
        let source = Source::File(path);
        let real = path.canonicalize().map_err(|_| source.missing("no such file"))?;
        if !real.is_file() {
            return Err(
                source.unusable("it is not a regular file, so later commands cannot read it")
            );
        }
        if is_inside(&real, checkout) {
            return Err(source
                .unusable("it is in the repository, where a commit could publish or replace it")
                .help("move it out of the working tree"));
        }
        let (public, key_id) = source.public_half_and_id()?;
        let is_private =
            secret::holds_private_key(&real).map_err(|error| source.unusable(error))?;
        if !is_private && !source.read()?.trim_ascii().starts_with(b"ssh-") {
            return Err(source
                .unusable("a public key cannot sign")
                .help("give a private key, or the OpenSSH .pub file of a key in ssh-agent"));
        }
        Ok(Self { path: real, public, key_id, is_new: false })
    }
}

/// Whether `path`, which is absolute and need not exist yet, leads into the working tree.
fn is_inside(path: &Path, checkout: &Checkout) -> bool {
    let top = checkout.top.canonicalize().unwrap_or_else(|_| checkout.top.clone());
    let existing = path.ancestors().find_map(|above| above.canonicalize().ok());
    existing.is_some_and(|existing| existing.starts_with(top))
}
