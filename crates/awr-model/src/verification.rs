//! All that was found about one receipt.

use awr_jcs::{Document, Value};

use crate::sig::Integrity;
use crate::{ClaimLevel, Issues, Standing, TextError, Validated, Version};

/// What a [`Verifier`](crate::Verifier) found. Validity, content, signatures and trust are
/// separate answers: a valid receipt may be altered, and an altered one validly signed.
#[derive(Debug)]
pub struct Verification<'a> {
    pub(crate) document: Option<Document<'a>>,
    pub(crate) validation: Validation,
    pub(crate) integrity: Option<Integrity>,
    pub(crate) review: Option<Result<(), Issues>>,
}

/// Whether a receipt keeps the contract's rules. It serializes as `awr-verify --json`'s `validation`.
#[derive(Debug)]
pub enum Validation {
    /// It does.
    Valid(Claims),
    /// It is JSON, and breaks these.
    Invalid(Issues),
    /// It could not be read as JSON.
    Unreadable(TextError),
}

/// What a valid receipt says of itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claims {
    /// Its version.
    pub version: Version,
    /// The level that it claims, if any.
    pub claim_level: Option<ClaimLevel>,
    /// The highest level that its own records support.
    pub highest_supported_claim_level: ClaimLevel,
}

impl Validation {
    /// The first reason why it is not valid, in one line that is safe to print.
    pub fn first_fault(&self) -> Option<String> {
        match self {
            Self::Valid(_) => None,
            Self::Invalid(issues) => issues.listed().first().map(ToString::to_string),
            Self::Unreadable(error) => Some(error.to_string()),
        }
    }
}

impl<'a> Verification<'a> {
    pub(crate) fn without_document(validation: Validation) -> Self {
        Self { document: None, validation, integrity: None, review: None }
    }

    /// The one verdict: what the answers below come to.
    pub fn standing(&self) -> Standing {
        match self.validated() {
            Some(receipt) => receipt.standing(),
            None => Standing::Invalid,
        }
    }

    /// The receipt with its integrity, only if it is valid.
    pub fn validated(&self) -> Option<Validated<'_>> {
        let (root, claims) = self.valid()?;
        Some(Validated { root, claims, integrity: self.integrity.as_ref()? })
    }

    /// Whether the receipt is valid, and why not.
    pub fn validation(&self) -> &Validation {
        &self.validation
    }

    /// The receipt and its claims, only if it is valid.
    pub fn valid(&self) -> Option<(Value<'_>, Claims)> {
        match (&self.document, &self.validation) {
            (Some(document), Validation::Valid(claims)) => Some((document.root(), *claims)),
            _ => None,
        }
    }

    /// The parsed input, valid or not.
    pub fn document(&self) -> Option<&Document<'a>> {
        self.document.as_ref()
    }

    /// The state of the hash and of each signature. Every valid receipt has one, and so has an
    /// invalid one that is an object with a canonical form.
    pub fn integrity(&self) -> Option<&Integrity> {
        self.integrity.as_ref()
    }

    /// The verdict on the review extension, if the receipt is valid and has one.
    pub fn review(&self) -> Option<&Result<(), Issues>> {
        self.review.as_ref()
    }
}

impl From<TextError> for Verification<'_> {
    fn from(error: TextError) -> Self {
        Self::without_document(Validation::Unreadable(error))
    }
}
