//! Why a key could not be loaded, or a receipt signed. A bad signature is a state, not an error.

use std::fmt;

use awr_digest::ContentState;
use awr_jcs::Printable;

pub(crate) const OTHER_ALGORITHM: KeyError = KeyError::Malformed("not an Ed25519 key");
pub(crate) const DAMAGED: KeyError = KeyError::Malformed("the key is damaged or cut off");

/// Why a receipt could not be signed or checked.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The receipt, or the signer, cannot be hashed.
    Digest(awr_digest::Error),
    /// A key could not be loaded.
    Key(KeyError),
    /// The receipt declares a hash that does not hold, so a signature would not cover its content.
    StaleHash(ContentState),
    /// `integrity.signatures` is not an array.
    SignaturesNotAnArray,
    /// The [`Signer`](crate::Signer) made no signature.
    Signer(Box<dyn std::error::Error + Send + Sync>),
}

/// Why a key could not be loaded. It never holds any of the key's text.
#[derive(Debug)]
#[non_exhaustive]
pub enum KeyError {
    /// The text is in none of the forms of a key.
    Unrecognized,
    /// The text starts as JSON, and is not.
    Json(awr_jcs::Error),
    /// The key is damaged, or of another kind, as this says.
    Malformed(&'static str),
    /// One signature would fit every message under this key.
    SmallOrder,
    /// A private key was given where a public one belongs.
    Private,
    /// A public key was given where a private one belongs.
    Public,
    /// The text holds no private key in a form that is known.
    NotPrivate,
    /// The private key is protected by a passphrase.
    Encrypted,
    /// The JSON has no `keys` array.
    NotAKeySet,
    /// One key was wanted, and the set has this many usable ones.
    NotOneKey(usize),
    /// This id has two different keys.
    Conflict(String),
    /// Two sets that were joined each have another key for every other id.
    TwoFallbacks,
    /// The key with this id, in a set, could not be loaded.
    InSet(String, Box<KeyError>),
}

impl From<awr_digest::Error> for Error {
    fn from(error: awr_digest::Error) -> Self {
        Self::Digest(error)
    }
}

impl From<awr_jcs::Error> for Error {
    fn from(error: awr_jcs::Error) -> Self {
        Self::Digest(error.into())
    }
}

impl From<KeyError> for Error {
    fn from(error: KeyError) -> Self {
        Self::Key(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Digest(error) => error.fmt(f),
            Self::Key(error) => error.fmt(f),
            Self::StaleHash(state) => write!(
                f,
                "the declared content hash does not hold ({}); attach a new one before signing",
                state.as_str()
            ),
            Self::SignaturesNotAnArray => f.write_str("/integrity/signatures must be an array"),
            Self::Signer(error) => write!(f, "cannot sign: {error}"),
        }
    }
}

impl fmt::Display for KeyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = |id| Printable::new(id).clip(80);
        match self {
            Self::Unrecognized => f.write_str(
                "not a public key: expected 64 hex digits, 43 base64url characters, a JWK, PEM \
                 or an ssh-ed25519 line",
            ),
            Self::Json(error) => error.fmt(f),
            Self::Malformed(why) => f.write_str(why),
            Self::SmallOrder => {
                f.write_str("a small-order key, under which one signature fits every message")
            }
            Self::Private => f.write_str("this is a private key; give its public half"),
            Self::Public => f.write_str("this is a public key, and signing needs the private one"),
            Self::NotPrivate => {
                f.write_str("not a private key: expected PKCS#8 or OpenSSH PEM, or a JWK")
            }
            Self::Encrypted => f.write_str("the key is encrypted with a passphrase"),
            Self::NotAKeySet => f.write_str(r#"not a JWKS: expected {"keys": [...]}"#),
            Self::NotOneKey(count) => {
                write!(f, "expected one key, and this JWKS has {count} usable Ed25519 keys")
            }
            Self::Conflict(name) => write!(f, "the key id \"{}\" has two different keys", id(name)),
            Self::TwoFallbacks => f.write_str("two different keys are each to serve every key id"),
            Self::InSet(name, error) => write!(f, "key \"{}\": {error}", id(name)),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Digest(error) => Some(error),
            Self::Key(error) => Some(error),
            Self::Signer(error) => Some(&**error),
            _ => None,
        }
    }
}

impl std::error::Error for KeyError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Json(error) => Some(error),
            Self::InSet(_, error) => Some(&**error),
            _ => None,
        }
    }
}
