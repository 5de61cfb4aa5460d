//! Reading a valid receipt, and writing it back changed.

use std::fs::File;
use std::path::{Path, PathBuf};

use awr_model::digest::{self, Encoding, Signatures};
use awr_model::schema::shown;
use awr_model::{Document, Integrity, Validation, Value, Verifier};

use crate::exit::{Exit, Failure};
use crate::faults;
use crate::terminal::{self, Layout, counted, path_text};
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
        let verification = verifier.scope(awr_model::Scope::All).verify(&bytes);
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

    /// The encoding of the declared hash, which a new one keeps.
    pub(crate) fn encoding(&self) -> Encoding {
        let declared = self.integrity.content.declared.as_ref();
        declared.and_then(digest::Declared::known_encoding).unwrap_or_default()
    }

    /// Refuses a receipt that changed after it was hashed.
    pub(crate) fn intact(&self) -> Result<(), Failure> {
        let state = self.integrity.content.state;
        if !state.is_failure() {
            return Ok(());
        }
        let (name, state) = (&self.name, state.as_str());
        let why = format!("{name} does not match its declared hash ({state}): it was altered");
        Err(Failure::new(Exit::Integrity, why))
    }

    /// As [`Self::intact`], unless the user said `--rehash`.
    pub(crate) fn intact_unless(&self, rehash: bool) -> Result<(), Failure> {
        let help = "if the change is yours, --rehash replaces the hash and drops every signature";
        if rehash { Ok(()) } else { self.intact().map_err(|failure| failure.help(help)) }
    }

    /// `text`, this receipt's new content, with a new hash. That voids every signature, so a signed
    /// receipt is refused unless the user said `--rehash`.
    pub(crate) fn rehashed(
        &self,
        text: &str,
        encoding: Encoding,
        rehash: bool,
    ) -> Result<Edited, Failure> {
        let signatures = &self.integrity.signatures;
        if !rehash && !signatures.is_empty() {
            let (name, count) = (&self.name, counted(signatures.len(), "signature"));
            let why = format!("a new hash would void the {count} of {name}");
            return Err(Failure::new(Exit::Integrity, why)
                .help("--rehash goes ahead and drops every signature; sign it again afterwards"));
        }
        let text = Document::parse(text)
            .map_err(digest::Error::from)
            .and_then(|document| digest::attach(&document, encoding, Signatures::Drop))
            .map_err(|error| Failure::invalid(&self.name, error))?;
        Ok(Edited { text, dropped: signatures.iter().map(|it| it.key_id.clone()).collect() })
    }
}

/// A receipt's new text, and the key ids of the signatures that it lost.
pub(crate) struct Edited {
    pub(crate) text: String,
    dropped: Vec<String>,
}

impl<Text: Into<String>> From<Text> for Edited {
    fn from(text: Text) -> Self {
        Self { text: text.into(), dropped: Vec::new() }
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

    /// Reads the receipt at `path`, and writes what `change` makes of it, if that is valid too.
    pub(crate) fn edit(
        &self,
        path: &Path,
        verifier: Verifier,
        change: impl FnOnce(&Loaded) -> Result<Edited, Failure>,
    ) -> Result<Exit, Failure> {
        if self.in_place && (files::is_stdin(path) || (path.exists() && !path.is_file())) {
            return Err(Failure::new(Exit::Usage, "--in-place needs a regular file"));
        }
        let _turn = self.in_place.then(|| take_turn(path));
        let receipt = Loaded::read(path, verifier)?;
        let edited = change(&receipt)?;
        let why = match Verifier::new().verify(edited.text.as_bytes()).validation() {
            Validation::Valid(_) => None,
            Validation::Invalid(issues) => issues.listed().first().map(ToString::to_string),
            Validation::Unreadable(error) => Some(error.to_string()),
        };
        if let Some(why) = why {
            return Err(Failure::invalid("the result would be invalid", why));
        }
        let target = if self.in_place { Some(path) } else { self.output.as_deref() };
        match target.filter(|target| target.is_file() && super::spare::is_same(target, path)) {
            Some(own) => output::replace(own, &edited.text)?,
            None => output::write(target, &edited.text)?,
        }
        for key_id in &edited.dropped {
            output::note(format_args!("dropped the signature by key {}", shown(key_id)));
        }
        Ok(Exit::Success)
    }
}

/// Waits for other edits of this file, so that of two signers at once neither is lost. The lock is
/// on the folder, since the file is replaced; not every system has such locks.
fn take_turn(path: &Path) -> Option<File> {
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
