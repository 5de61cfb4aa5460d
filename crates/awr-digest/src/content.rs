//! The content hash, and how it compares with the one a receipt declares.

use awr_jcs::Value;

use crate::{Digest, Encoding, Error};

/// The content hash of `receipt`, for a producer to declare or sign.
///
/// # Errors
/// It is not an object, or has a number that hashing would refuse or round.
pub fn content_hash(receipt: Value<'_>) -> Result<Digest, Error> {
    Error::unless_exact(receipt)?;
    compute(receipt)
}

fn compute(receipt: Value<'_>) -> Result<Digest, Error> {
    let receipt = receipt.as_object().ok_or(Error::NotAnObject)?;
    Ok(Digest::of(receipt.canonical_without("integrity")?))
}

/// Whether a receipt's content is what its declared hash says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ContentState {
    /// The receipt declares no hash, so nothing was checked.
    NotPresent,
    /// The declared algorithm is not SHA-256.
    Unsupported,
    /// The declared encoding is unknown, or the value does not fit it.
    Malformed,
    /// The content has the declared hash.
    Verified,
    /// The content was altered after it was hashed.
    Mismatch,
}

impl ContentState {
    /// The state's name in an integrity report.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotPresent => "not_present",
            Self::Unsupported => "unsupported",
            Self::Malformed => "malformed",
            Self::Verified => "verified",
            Self::Mismatch => "mismatch",
        }
    }

    /// Whether a hash is declared and does not hold.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::NotPresent | Self::Verified)
    }
}

/// `integrity.content_hash` as the receipt spells it. What is not a string is empty here.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declared {
    /// The algorithm's name.
    pub algorithm: String,
    /// The digest's text.
    pub value: String,
    /// The encoding's name, if stated.
    pub encoding: Option<String>,
}

impl Declared {
    fn of(receipt: Value<'_>) -> Option<Self> {
        let hash = receipt.get("integrity")?.get("content_hash")?;
        let text = |value: Value<'_>| value.as_str().unwrap_or_default().to_owned();
        Some(Self {
            algorithm: hash.get("algorithm").map(text).unwrap_or_default(),
            value: hash.get("value").map(text).unwrap_or_default(),
            encoding: hash.get("encoding").map(text),
        })
    }

    /// The stated encoding, hex if none is stated, or `None` for an unknown one.
    pub fn known_encoding(&self) -> Option<Encoding> {
        self.encoding.as_deref().map_or(Some(Encoding::Hex), Encoding::named)
    }

    fn digest(&self) -> Result<Digest, ContentState> {
        if !Digest::is_algorithm(&self.algorithm) {
            return Err(ContentState::Unsupported);
        }
        let digest =
            self.known_encoding().and_then(|known| Digest::decode(&self.value, known).ok());
        digest.ok_or(ContentState::Malformed)
    }
}

/// A receipt's computed hash beside its declared one.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContentCheck {
    /// How they compare.
    pub state: ContentState,
    /// The hash of the content as it is now.
    pub computed: Digest,
    /// The declared hash, as spelled.
    pub declared: Option<Declared>,
    /// The declared hash, if it can be read. This, and not `computed`, is what signatures cover.
    pub declared_digest: Option<Digest>,
}

impl ContentCheck {
    /// Hashes `receipt` and compares.
    ///
    /// # Errors
    /// It is not an object, or has a number too large for a double.
    pub fn of(receipt: Value<'_>) -> Result<Self, Error> {
        let computed = compute(receipt)?;
        let declared = Declared::of(receipt);
        let digest = declared.as_ref().map_or(Err(ContentState::NotPresent), Declared::digest);
        let state = match digest {
            Ok(digest) if digest == computed => ContentState::Verified,
            Ok(_) => ContentState::Mismatch,
            Err(state) => state,
        };
        Ok(Self { state, computed, declared, declared_digest: digest.ok() })
    }
}
