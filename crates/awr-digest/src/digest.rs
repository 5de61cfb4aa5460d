//! A SHA-256 digest and its three spellings.

use std::fmt;

use base64ct::{Base64, Base64UrlUnpadded, Encoding as _};
use sha2::{Digest as _, Sha256};

use crate::Error;

/// A SHA-256 digest. It displays as lower-case hex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 32]);

/// How a digest is spelled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    /// 64 hex digits: written in lower case, read in either.
    #[default]
    Hex,
    /// Canonical base64, with padding.
    Base64,
    /// Canonical base64url, without padding.
    Base64Url,
}

impl Encoding {
    /// Every encoding.
    pub const ALL: [Self; 3] = [Self::Hex, Self::Base64, Self::Base64Url];

    /// The encoding's name in a receipt.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Hex => "hex",
            Self::Base64 => "base64",
            Self::Base64Url => "base64url",
        }
    }

    /// The encoding with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|encoding| encoding.as_str() == name)
    }
}

impl Digest {
    /// The algorithm's name as we write it.
    pub const ALGORITHM: &str = "sha-256";

    /// Whether `name` is one of the two spellings of the algorithm.
    pub fn is_algorithm(name: &str) -> bool {
        name == Self::ALGORITHM || name == "sha256"
    }

    /// The SHA-256 of `bytes`.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Reads a digest.
    ///
    /// # Errors
    /// `text` is not exactly 32 bytes in the canonical form of `encoding`.
    pub fn decode(text: &str, encoding: Encoding) -> Result<Self, Error> {
        let mut buffer = [0; 32];
        let bytes = match encoding {
            Encoding::Hex => base16ct::mixed::decode(text, &mut buffer).ok(),
            Encoding::Base64 => Base64::decode(text, &mut buffer).ok(),
            Encoding::Base64Url => Base64UrlUnpadded::decode(text, &mut buffer).ok(),
        };
        bytes.and_then(|bytes| bytes.try_into().ok()).map(Self).ok_or(Error::Malformed(encoding))
    }

    /// Spells the digest.
    pub fn encode(&self, encoding: Encoding) -> String {
        match encoding {
            Encoding::Hex => base16ct::lower::encode_string(&self.0),
            Encoding::Base64 => Base64::encode_string(&self.0),
            Encoding::Base64Url => Base64UrlUnpadded::encode_string(&self.0),
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.encode(Encoding::Hex))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}
