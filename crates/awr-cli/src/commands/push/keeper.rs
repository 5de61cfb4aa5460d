//! Keeps the proofs that pushed receipts are in the ledger's log. A proof that cannot be kept is
//! worth a note, and does not fail the push: the receipt is stored, and its proof can be had again.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use awr_log::Proof;
use awr_model::Digest;

use crate::inputs::Origin;
use crate::output;
use crate::proofs::{self, Proofs};
use crate::terminal::{counted, path_text};

/// Which receipts get a proof.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Wanted {
    /// Those that this push stores
    New,
    /// Those too that the server had already, unless they have one
    All,
    /// As `all`, and replace each proof by one that more witnesses have cosigned
    Witnessed,
    /// None
    None,
}

/// What is known of a receipt's proof before the push.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// No proof is kept for it.
    Unwanted,
    Empty,
    Filled {
        /// From [`log_of`].
        log: Digest,
        signatures: usize,
    },
}

/// Stands for the origin of a proof's log.
pub(super) fn log_of(proof: &Proof) -> Digest {
    Digest::of(&proof.checkpoint.unverified().origin)
}

pub(super) struct Keeper {
    pub(super) wanted: Wanted,
    /// Whether to send a receipt that this log has acknowledged, and that the server now lacks.
    pub(super) resends: bool,
    /// The server's log, once one of its proofs has shown it.
    pub(super) log: OnceLock<Digest>,
    places: Proofs,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    kept: usize,
    /// The file that the last one went to.
    file: PathBuf,
    not_cosigned: usize,
    /// Why proofs were not kept, and how many.
    lost: BTreeMap<&'static str, usize>,
    first_error: Option<String>,
}

const NO_PLACE: &str = "standard input has no place for proofs; name one with --proofs-file";
const NOT_GIVEN: &str = "the server gave none that fits";
const FILE_ERROR: &str = "a file could not be used";

impl Keeper {
    pub(super) fn new(wanted: Wanted, resends: bool, file: Option<&Path>) -> Self {
        let places = file.map_or_else(Proofs::beside_receipts, Proofs::collected_in);
        Self { wanted, resends, log: OnceLock::new(), places, tally: Mutex::default() }
    }

    fn tally(&self) -> std::sync::MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn slot(&self, origin: &Origin, digest: Digest) -> Slot {
        if self.wanted == Wanted::None {
            return Slot::Unwanted;
        }
        if self.places.path(origin).is_none() {
            self.tally().lose(NO_PLACE, 1);
            return Slot::Unwanted;
        }
        match self.places.find(origin, digest) {
            Ok(text) => match text.and_then(|text| Proof::parse(&text).ok()) {
                Some(proof) if proof.is_about(digest) => Slot::Filled {
                    log: log_of(&proof),
                    signatures: proof.checkpoint.signature_count(),
                },
                _ => Slot::Empty,
            },
            Err(why) => {
                self.tally().fail(1, why);
                Slot::Unwanted
            }
        }
    }

    pub(super) fn note_not_given(&self) {
        self.tally().lose(NOT_GIVEN, 1);
    }

    pub(super) fn note_not_cosigned(&self) {
        self.tally().not_cosigned += 1;
    }

    /// Writes the proofs of one batch.
    pub(super) fn keep(&self, all: &[(&Origin, Digest, Proof)]) {
        let mut collections = BTreeMap::<PathBuf, (String, usize)>::new();
        for (origin, digest, proof) in all {
            let Some(path) = self.places.path(origin) else { continue };
            if proofs::is_named(&path, proofs::MANY) {
                let (lines, count) = collections.entry(path).or_default();
                lines.push_str(&proofs::line(*digest, &proof.to_string()));
                *count += 1;
            } else {
                self.count(&path, 1, write_one(&path, *digest, proof));
            }
        }
        for (path, (lines, count)) in collections {
            self.count(&path, count, append(&path, &lines));
        }
    }

    fn count(&self, path: &Path, count: usize, written: io::Result<()>) {
        let mut tally = self.tally();
        match written {
            Ok(()) => {
                tally.kept += count;
                tally.file = path.into();
            }
            Err(error) => tally.fail(count, format!("cannot write {}: {error}", path_text(path))),
        }
    }

    /// A line on the proofs that were kept, if any were.
    pub(super) fn summary(&self) -> String {
        let tally = self.tally();
        let (proofs, file) = (counted(tally.kept, "proof"), path_text(&tally.file));
        match tally.kept {
            0 => String::new(),
            1 => format!("Kept {proofs}: {file}\n"),
            _ => format!("Kept {proofs}, the last in {file}\n"),
        }
    }

    /// Tells of all that the user may want to act on.
    pub(super) fn print_notes(&self) {
        let tally = self.tally();
        for (&why, &count) in &tally.lost {
            let why = tally.first_error.as_deref().filter(|_| why == FILE_ERROR).unwrap_or(why);
            output::note(format_args!(
                "no proof was kept for {}: {why}",
                counted(count, "receipt")
            ));
        }
        if tally.not_cosigned > 0 {
            let receipts = counted(tally.not_cosigned, "receipt");
            output::note(format_args!(
                "no witness has cosigned for {receipts} yet; push again later"
            ));
        }
    }
}

impl Tally {
    fn lose(&mut self, why: &'static str, count: usize) {
        *self.lost.entry(why).or_default() += count;
    }

    fn fail(&mut self, count: usize, error: String) {
        self.lose(FILE_ERROR, count);
        self.first_error.get_or_insert(error);
    }
}

/// Makes the file appear whole. It is not synced, which would cost more than the push itself.
fn write_one(path: &Path, digest: Digest, proof: &Proof) -> io::Result<()> {
    // The ending keeps the unfinished file out of a tree digest.
    let suffix = format!(".{}", proofs::ONE);
    let mut names = tempfile::Builder::new();
    names.prefix(".awr-").suffix(&suffix);
    let mut file = names.make_in(output::folder(path), |name| fs::File::create_new(name))?;
    file.write_all(proof.to_string().as_bytes())?;
    if let Ok(old) = fs::read(path)
        && let Some(name) = name_to_keep(&old, digest, proof)
    {
        fs::rename(path, path.with_extension(format!("{name:.8}{suffix}")))?;
    }
    file.persist(path)?;
    Ok(())
}

/// The name under which `old` is set aside, if it is worth keeping. The proof of another entry for
/// the same receipt may be all that shows a ledger to have lost it. And what is no proof at all is
/// somebody else's file.
fn name_to_keep(old: &[u8], digest: Digest, new: &Proof) -> Option<Digest> {
    let Ok(Ok(proof)) = awr_model::decode(old).map(|text| Proof::parse(&text)) else {
        return (!old.is_empty()).then(|| Digest::of(old));
    };
    let is_same_entry =
        (log_of(&proof), proof.index, &proof.extra) == (log_of(new), new.index, &new.extra);
    if is_same_entry || !proof.is_about(digest) {
        return None;
    }
    let origin = proof.checkpoint.unverified().origin.as_bytes();
    Some(Digest::of([origin, &proof.index.to_be_bytes(), proof.extra.as_deref()?].concat()))
}

fn append(path: &Path, lines: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
    file.lock()?;
    let mut last = *b"\n";
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    // A line that a crash cut off must not swallow the next.
    if last != *b"\n" {
        file.write_all(b"\n")?;
    }
    file.write_all(lines.as_bytes())
}
