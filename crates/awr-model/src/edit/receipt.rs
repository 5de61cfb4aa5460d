//! A receipt that is open for a change, and its hash.

use awr_digest::{ContentCheck, ContentState, Declared, Encoding, Signatures};
use awr_jcs::{Document, Items, Value};

use super::error::EditError;
use crate::{Validation, Verifier};

/// A valid receipt, ready to be hashed, signed or given trace commitments.
#[derive(Debug, Clone)]
#[must_use]
pub struct Edit {
    pub(super) document: Document<'static>,
    pub(super) content: ContentCheck,
    rehash: bool,
}

/// A changed receipt.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edited {
    /// Its text, which is valid.
    pub text: String,
    /// The key ids of the signatures that it lost. Only [`Edit::rehash`] allows any.
    pub dropped: Vec<String>,
    /// What it had already: the signature's key id, or the ids of traces.
    pub already: Vec<String>,
}

impl Edit {
    /// Reads a receipt.
    ///
    /// # Errors
    /// It is not valid.
    pub fn open(bytes: &[u8]) -> Result<Self, EditError> {
        let document = validate(bytes)?.into_owned();
        let content = ContentCheck::of(document.root())?;
        Ok(Self { document, content, rehash: false })
    }

    /// Whether to go ahead on an altered receipt, or when a new hash voids signatures. The hash is
    /// then replaced, and every signature dropped.
    pub fn rehash(self, rehash: bool) -> Self {
        Self { rehash, ..self }
    }

    /// The receipt as it was read.
    pub fn root(&self) -> Value<'_> {
        self.document.root()
    }

    /// Its computed hash, beside the declared one.
    pub fn content(&self) -> &ContentCheck {
        &self.content
    }

    /// The receipt with its content hash in it, in `encoding` or as it is spelled now.
    ///
    /// # Errors
    /// That would void a signature, or the receipt cannot be hashed exactly.
    pub fn attach_hash(&self, encoding: Option<Encoding>) -> Result<Edited, EditError> {
        let edited = match (self.content.state, encoding) {
            (ContentState::Verified, None) => Edited::new(self.document.text()),
            // A signature covers the hash, however it is spelled.
            (ContentState::Verified, Some(encoding)) => {
                Edited::new(awr_digest::attach(&self.document, encoding, Signatures::Keep)?)
            }
            _ => self.with_new_hash(self.document.text(), encoding)?,
        };
        edited.validated()
    }

    pub(super) fn refuse_if_altered(&self) -> Result<(), EditError> {
        if self.content.state.is_failure() && !self.rehash {
            return Err(EditError::Altered(self.content.state));
        }
        Ok(())
    }

    /// `text`, which is this receipt's new content, with a new hash and no signatures.
    pub(super) fn with_new_hash(
        &self,
        text: &str,
        encoding: Option<Encoding>,
    ) -> Result<Edited, EditError> {
        let mut dropped = Vec::new();
        for signature in self.signatures() {
            dropped.push(signature.str("key_id").unwrap_or_default().to_owned());
        }
        if !dropped.is_empty() && !self.rehash {
            return Err(EditError::VoidsSignatures(dropped.len()));
        }
        let declared = self.content.declared.as_ref().and_then(Declared::known_encoding);
        let encoding = encoding.or(declared).unwrap_or_default();
        let text = awr_digest::attach(&Document::parse(text)?, encoding, Signatures::Drop)?;
        Ok(Edited { dropped, ..Edited::new(text) })
    }

    pub(super) fn signatures(&self) -> Items<'_> {
        // A valid receipt has no `signatures` at its root, so without `integrity` there are none.
        self.root().get("integrity").unwrap_or(self.root()).items("signatures")
    }
}

impl Edited {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), dropped: Vec::new(), already: Vec::new() }
    }

    /// Even a hash or a signature can take a receipt past a limit.
    pub(super) fn validated(self) -> Result<Self, EditError> {
        match validate(self.text.as_bytes()) {
            Ok(_) => Ok(self),
            Err(error) => Err(EditError::WouldBeInvalid(Box::new(error))),
        }
    }
}

fn validate(bytes: &[u8]) -> Result<Document<'_>, EditError> {
    let found = Verifier::new().verify(bytes);
    match found.validation {
        Validation::Unreadable(error) => Err(EditError::Unreadable(error)),
        Validation::Invalid(issues) => Err(EditError::Invalid(issues)),
        Validation::Valid(_) => Ok(found.document.expect("a valid receipt was parsed")),
    }
}
