//! Reading a valid receipt, and writing it back changed.

use std::fs::File;
use std::path::{Path, PathBuf};

use awr_model::edit::{Edit, EditError, Edited};
use awr_model::schema::Scope;
use awr_model::schema::shown;
use awr_model::sig::Integrity;
use awr_model::{ContentState, Document, Value, Verifier, Version};

use crate::exit::{Exit, Failure};
use crate::faults;
use crate::terminal::{self, Layout, path_text};
use crate::{files, output};

/// A valid receipt from a file.
pub(crate) struct Loaded {
    /// The file's name, printably.
    pub(crate) name: String,
    pub(crate) document: Document<'static>,
    pub(crate) integrity: Integrity,
}

impl Loaded {
    /// Reads a receipt. An invalid one is shown as `awr-verify` shows it, and refused.
    pub(crate) fn read(path: &Path, verifier: Verifier) -> Result<Self, Failure> {
        let name = path_text(path);
        let bytes = files::read(path).map_err(|error| Failure::invalid(&name, error))?;
        let verification = verifier.scope(Scope::All).verify(&bytes);
        match (verification.valid(), verification.document(), verification.integrity()) {
            (Some(_), Some(document), Some(integrity)) => Ok(Self {
                name,
                document: document.clone().into_owned(),
                integrity: integrity.clone(),
            }),
            _ => Err(faults::refuse(&name, &bytes, &verification, "is not a valid receipt")),
        }
    }

    pub(crate) fn root(&self) -> Value<'_> {
        self.document.root()
    }

    /// Refuses a receipt that changed after it was hashed.
    pub(crate) fn intact(&self) -> Result<(), Failure> {
        let state = self.integrity.content.state;
        if state.is_failure() { Err(altered(&self.name, state)) } else { Ok(()) }
    }
}

/// Where a changed receipt goes.
#[derive(clap::Args)]
pub(crate) struct Destination {
    /// Write to this file [default: standard output]
    #[arg(long, short, value_name = "FILE", conflicts_with = "in_place")]
    output: Option<PathBuf>,

    /// Replace the receipt's own file
    #[arg(long, short)]
    in_place: bool,
}

impl Destination {
    pub(crate) fn is_given(&self) -> bool {
        self.in_place || self.output.is_some()
    }

    /// Refuses to write over one of the command's other `inputs`.
    pub(crate) fn spare(&self, inputs: &[PathBuf]) -> Result<(), Failure> {
        output::spare_inputs(self.output.as_deref(), inputs)
    }

    /// Reads the receipt at `path`, and writes what `change` makes of it.
    pub(crate) fn edit(
        &self,
        path: &Path,
        change: impl FnOnce(Edit) -> Result<Edited, EditError>,
    ) -> Result<Edited, Failure> {
        if self.in_place && (files::is_stdin(path) || (path.exists() && !path.is_file())) {
            return Err(Failure::new(Exit::Usage, "--in-place needs a regular file"));
        }
        let _lock = self.in_place.then(|| lock(path));
        let name = path_text(path);
        let bytes = files::read(path).map_err(|error| Failure::invalid(&name, error))?;
        let edited = Edit::open(&bytes).and_then(change);
        let edited = edited.map_err(|error| failure(&name, &bytes, error))?;
        let target = if self.in_place { Some(path) } else { self.output.as_deref() };
        match target.filter(|target| target.is_file() && super::spare::is_same(target, path)) {
            Some(own) => output::replace(own, &edited.text)?,
            None => output::write(target, &edited.text)?,
        }
        for key_id in &edited.dropped {
            output::note(format_args!("dropped the signature by key {}", shown(key_id)));
        }
        Ok(edited)
    }
}

/// The exit code and the next step for a refused change to the file `name`.
fn failure(name: &str, bytes: &[u8], error: EditError) -> Failure {
    let refusal = Failure::new(Exit::Integrity, format_args!("{name}: {error}"));
    match error {
        EditError::Unreadable(_) | EditError::Invalid(_) => {
            let verification = Verifier::new().scope(Scope::All).verify(bytes);
            faults::refuse(name, bytes, &verification, "is not a valid receipt")
        }
        EditError::Altered(state) => altered(name, state)
            .help("if the change is yours, --rehash replaces the hash and drops every signature"),
        EditError::VoidsSignatures(_) => {
            refusal.help("--rehash goes ahead and drops every signature; sign it again afterwards")
        }
        EditError::KeyIdTaken(_) => refusal.help("choose another --key-id"),
        EditError::OtherSpans(_) => refusal
            .help("if these are the right ones, remove that item of /lineage/trace_commitments"),
        EditError::Integrity(awr_model::sig::Error::Signer(_)) => Failure::new(Exit::Usage, error),
        EditError::NeedsV0_3 => Failure::invalid(name, error)
            .help(format_args!("set its schema_version to \"{}\"", Version::V0_3.as_str())),
        EditError::Spans(error) => crate::spans::failure(error),
        EditError::NoTraceId => Failure::new(Exit::Usage, error).help("name it with --trace-id"),
        EditError::TooManyTraces(_) => {
            Failure::new(Exit::Invalid, error).help("choose one with --trace-id")
        }
        EditError::NoSpans => Failure::new(Exit::Invalid, error),
        _ => Failure::invalid(name, error),
    }
}

fn altered(name: &str, state: ContentState) -> Failure {
    let state = state.as_str();
    let why = format!("{name} does not match its declared hash ({state}): it was altered");
    Failure::new(Exit::Integrity, why)
}

/// Waits for other edits of this file, so that of two signers at once neither is lost. The lock is
/// on the folder, since the file is replaced; not every system has such locks.
fn lock(path: &Path) -> Option<File> {
    let folder = File::open(path.canonicalize().ok()?.parent()?).ok()?;
    folder.lock().ok().map(|()| folder)
}

/// A record of ours, ready to be put into a receipt's text.
pub(crate) fn document(record: &impl serde::Serialize) -> Document<'static> {
    Document::parse(terminal::json(record, Layout::OneLine)).expect("serde_json writes JSON")
}

/// The time, as a receipt states it.
pub(crate) fn now() -> String {
    awr_model::Time::from(jiff::Timestamp::now()).as_str().into()
}
