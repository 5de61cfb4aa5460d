//! Recording agents in one repository: the files and processes around `awr_record`'s pure fold.
//!
//! All of it lives in `awr/recorder` inside the Git folder that the worktrees share:
//!
//! | Path | Holds |
//! |---|---|
//! | `salt` | The secret in every digest |
//! | `prompts` | Nothing. While it exists, prompts are recorded |
//! | `sessions/AGENT.ID.jsonl` | The journal of a session that is open |
//! | `sessions/AGENT.ID.state` | What is sealed of it |
//! | `sessions/AGENT.ID.tree` | The working tree when its last turn began or ended |
//! | `sessions/AGENT.ID.parent` | The session that this subagent belongs to |
//! | `heard/AGENT` | Nothing. Its time is that of the agent's last event |
//! | `errors/AGENT.KIND` | The last error of that kind |

pub(crate) mod agent_settings;
mod disk;
mod errors;
mod journal;
mod outbox;
mod process;
mod seal;
mod session;
mod transcripts;
mod turn_files;

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use awr_record::{Millis, Prices, Redactor};

use crate::exit::{Exit, Failure};
use crate::settings::Checkout;
use crate::terminal::path_text;
use crate::{files, output};
pub(crate) use disk::remove;
use disk::{Durability, cannot, modified, replace};
pub(crate) use errors::ErrorKind;
pub(crate) use seal::{Arrival, Sealer};
pub(crate) use session::{Liveness, SessionName};

/// Every command under `awr run` has this variable.
pub(crate) const USAGE_VARIABLE: &str = "AWR_USAGE_FILE";

/// Whether this process is part of some recorded work: `awr run` started it, or an agent in its turn.
pub(crate) fn is_inside_recorded_work() -> bool {
    std::env::var_os(USAGE_VARIABLE).is_some()
        || Checkout::current().is_some_and(|it| Recorder::new(it).has_a_turn_above())
}

/// The recorder's files for one working tree.
pub(crate) struct Recorder {
    pub(crate) checkout: Checkout,
    folder: PathBuf,
}

impl Recorder {
    pub(crate) fn new(checkout: Checkout) -> Self {
        Self { folder: checkout.state_folder().join("recorder"), checkout }
    }

    /// Whether this user has run `awr init` here. Until then nothing is recorded.
    pub(crate) fn is_set_up(&self) -> bool {
        self.checkout.settings_file().exists()
    }

    /// Makes the recorder's folders and its salt, unless they are there.
    pub(crate) fn prepare(&self) -> Result<(), Failure> {
        let mut folders = fs::DirBuilder::new();
        folders.recursive(true);
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        output::create_folder(&self.checkout.state_folder())?;
        for name in ["errors", "heard", "sessions"] {
            let path = self.folder.join(name);
            folders.create(&path).map_err(|error| cannot("create", &path, error))?;
        }
        let path = self.folder.join("salt");
        if !path.exists() {
            let mut random = [0; 32];
            getrandom::fill(&mut random).map_err(|error| cannot("make", &path, error))?;
            let created = output::create_private(&path, &base16ct::lower::encode_string(&random));
            // Another hook may have made it first.
            if !path.exists() {
                return created;
            }
        }
        Ok(())
    }

    pub(crate) fn redactor(&self) -> Result<Redactor, Failure> {
        let path = self.folder.join("salt");
        if !path.exists() {
            self.prepare()?;
        }
        let text = fs::read_to_string(&path).map_err(|error| cannot("read", &path, error))?;
        let mut salt = [0; 32];
        if !base16ct::lower::decode(&text, &mut salt).is_ok_and(|bytes| bytes.len() == 32) {
            return Err(cannot("use", &path, "it is damaged; delete it to get a new one"));
        }
        let top = &self.checkout.top;
        Ok(Redactor {
            salt,
            tops: [Some(top.clone()), top.canonicalize().ok()].into_iter().flatten().collect(),
            home: home(),
            keeps_prompts: self.keeps_prompts(),
        })
    }

    pub(crate) fn keeps_prompts(&self) -> bool {
        self.folder.join("prompts").exists()
    }

    pub(crate) fn set_keeps_prompts(&self, keeps: bool) -> Result<(), Failure> {
        let path = self.folder.join("prompts");
        if keeps { replace(&path, b"", Durability::Synced) } else { remove(&path) }
    }

    /// Notes that an agent's hook was called just now.
    pub(crate) fn note_heard(&self, name: &str) {
        let path = self.folder.join("heard").join(name);
        // Only `awr status` reads it, and it reports a folder that cannot be written by itself.
        let _ = File::create(path).and_then(|file| file.set_modified(SystemTime::now()));
    }

    pub(crate) fn last_heard(&self, name: &str) -> Option<Millis> {
        modified(&self.folder.join("heard").join(name))
    }

    /// Notes that an agent called another's hook, where it is not recorded.
    pub(crate) fn note_stray(&self, name: &str) {
        self.note_heard(&format!("{name}.stray"));
    }

    pub(crate) fn last_stray(&self, name: &str) -> Option<Millis> {
        self.last_heard(&format!("{name}.stray"))
    }

    /// Tries a write, so that a full disk shows even if no hook could say so.
    pub(crate) fn check_writable(&self) -> Result<(), Failure> {
        self.prepare()?;
        let folder = self.folder.join("sessions");
        let written =
            tempfile::tempfile_in(&folder).and_then(|mut file| file.write_all(&[0; 4096]));
        written.map_err(|error| cannot("write in", &folder, error))
    }

    /// Takes the lock with this name. It is held until the file is dropped or the process ends.
    fn lock(&self, name: &str, timeout: Duration) -> Result<File, Failure> {
        let path = self.folder.join(name);
        let file = OpenOptions::new().create(true).append(true).open(&path);
        let file = file.map_err(|error| cannot("open", &path, error))?;
        let started = Instant::now();
        // A blocking lock has no time limit, and a stopped process would hold up every agent.
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) if started.elapsed() < timeout => {
                    std::thread::sleep(Duration::from_millis(1));
                }
                Err(error) => return Err(cannot("lock", &path, error)),
            }
        }
    }
}

/// The prices in the file at `path`.
pub(crate) fn read_prices(path: &Path) -> Result<Prices, Failure> {
    let name = path_text(path);
    if path.exists() && !path.is_file() {
        return Err(Failure::invalid(&name, "it is not a regular file"));
    }
    let text = files::read_text(path).map_err(|error| Failure::invalid(&name, error))?;
    Prices::parse(&text).map_err(|error| Failure::invalid(&name, error))
}

/// The prices of the working tree at `top`, if it has a price file.
pub(crate) fn prices_at(top: &Path) -> Result<Option<Prices>, Failure> {
    let path = top.join(awr_policy::PRICES_PATH);
    if path.symlink_metadata().is_ok() { read_prices(&path).map(Some) } else { Ok(None) }
}

pub(crate) fn home() -> Option<String> {
    std::env::home_dir()?.into_os_string().into_string().ok()
}

pub(crate) fn now() -> Millis {
    millis(SystemTime::now())
}

fn millis(time: SystemTime) -> Millis {
    let since_epoch = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    since_epoch.as_millis().try_into().unwrap_or(Millis::MAX)
}

pub(crate) fn git_failure(error: awr_tree::Error) -> Failure {
    Failure::new(Exit::Internal, format_args!("cannot read the repository: {error}"))
}
