//! Finds the proof that a receipt is in a ledger's log.
//!
//! That of `work.json` is `work.json.tlog-proof`. Those of an archive, `all.jsonl`, are collected in
//! `all.jsonl.tlog-proofs`. A copy that `awr pull` keeps has its log in the folder `all.jsonl.tlog`.

mod collection;

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use awr_log::{Logged, Policy, receipt_digest};
use awr_model::{Digest, Validated};
use collection::Collection;
pub use collection::line;

use crate::exit::{Exit, Failure};
use crate::files;
use crate::inputs::Origin;
use crate::terminal::path_text;

/// The extension of one proof.
pub const ONE: &str = "tlog-proof";
/// The extension of a collection of proofs.
pub const MANY: &str = "tlog-proofs";
/// The extension of a folder with a copy of a log.
pub const LOG: &str = "tlog";

/// Whether `path` has this extension.
pub fn is_named(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|its| its == extension)
}

/// Where the proofs of some receipts are. Any thread may ask.
#[derive(Default)]
pub struct Proofs {
    /// The one file for all of them, in place of those beside them.
    named: Option<PathBuf>,
    /// Its text, if it is one proof. A pipe can be read only once.
    only: Option<String>,
    collections: Mutex<HashMap<PathBuf, Arc<Result<Collection, String>>>>,
}

impl Proofs {
    /// Those that are beside their receipts.
    pub fn beside_receipts() -> Self {
        Self::default()
    }

    /// Those in a collection, which need not exist yet.
    pub fn collected_in(path: &Path) -> Self {
        Self { named: Some(path.into()), ..Self::default() }
    }

    /// Those in a file that the user named: one proof, or a collection.
    pub(crate) fn in_file(path: &Path) -> Result<Self, Failure> {
        let read = if is_named(path, MANY) {
            path.metadata().map(|_| None).map_err(|error| error.to_string())
        } else {
            files::read_text(path).map(Some).map_err(|error| error.to_string())
        };
        match read {
            Ok(only) => Ok(Self { only, ..Self::collected_in(path) }),
            Err(why) => Err(Failure::new(
                Exit::Usage,
                format_args!("cannot use {}: {why}", path_text(path)),
            )),
        }
    }

    /// The file for the proof of the receipt at `origin`. Standard input and pipes have none.
    pub fn path(&self, origin: &Origin) -> Option<PathBuf> {
        if self.named.is_some() {
            return self.named.clone();
        }
        let is_stream = files::is_stdin(&origin.path)
            || ["/dev/fd", "/dev/stdin", "/proc"].iter().any(|it| origin.path.starts_with(it));
        let extension = if origin.place.is_some() { MANY } else { ONE };
        (!is_stream).then(|| origin.path.with_added_extension(extension))
    }

    /// The text of the proof that is kept for the receipt with this digest, unchecked.
    /// The error says, printably, why the file that should have it cannot be read.
    pub fn find(&self, origin: &Origin, digest: Digest) -> Result<Option<String>, String> {
        if self.only.is_some() {
            return Ok(self.only.clone());
        }
        let Some(path) = self.path(origin) else { return Ok(None) };
        let found = if is_named(&path, MANY) {
            match &*self.collection(&path) {
                Ok(collection) => collection.get(digest),
                Err(why) => Err(why.clone()),
            }
        } else {
            match is_there(&path) {
                Ok(true) => files::read_text(&path).map(Some).map_err(|error| error.to_string()),
                absent => absent.map(|_| None),
            }
        };
        found.map_err(|why| format!("cannot use {}: {why}", path_text(&path)))
    }

    /// What the receipt's proof shows under `policy`.
    pub fn check(&self, origin: &Origin, receipt: Validated<'_>, policy: &Policy) -> Logged {
        if policy.logs().is_empty() {
            return Logged::NotChecked;
        }
        let Some(digest) = receipt_digest(receipt.root()) else { return Logged::NotChecked };
        match self.find(origin, digest) {
            Ok(proof) => Logged::check_digest(digest, proof.as_deref(), policy),
            Err(why) => Logged::Invalid(why),
        }
    }

    fn collection(&self, path: &Path) -> Arc<Result<Collection, String>> {
        let mut all = self.collections.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(path.into()).or_insert_with(|| Arc::new(Collection::open(path))).clone()
    }
}

/// Whether there is a file at `path`. Anything else is an error: opening a pipe could wait for ever.
fn is_there(path: &Path) -> Result<bool, String> {
    match path.metadata() {
        Ok(found) if found.is_file() => Ok(true),
        Ok(_) => Err("not a regular file".into()),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename) => {
            Ok(false)
        }
        Err(error) => Err(error.to_string()),
    }
}
