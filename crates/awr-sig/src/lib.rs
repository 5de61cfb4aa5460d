#![doc = include_str!("../README.md")]

mod attempt;
mod base64;
mod check;
mod distrust;
mod error;
mod hooks;
mod jwk;
mod key_set;
#[cfg(feature = "openssh")]
mod openssh;
mod payload;
mod pem;
mod pkcs8;
mod private_key;
mod public_key;
mod report;
mod sign;
mod signer;
mod signing_key;
#[cfg(feature = "tables")]
mod table;

pub use awr_digest::{ContentCheck, ContentState, Digest};
pub use awr_jcs::{Document, Value};
pub use check::{Checker, MAX_SIGNATURES};
pub use distrust::Distrust;
pub use error::{Error, KeyError};
pub use hooks::{HookError, KeyResolver, SignatureVerifier, Trust, TrustPolicy};
pub use key_set::KeySet;
pub use payload::{ALGORITHM, ENCODING, PROFILE, decode_signature, payload};
pub use private_key::{holds_private_key, quotes_private_key};
pub use public_key::PublicKey;
pub use report::{Attests, CryptoState, Integrity, SignatureReport, TrustState};
pub use sign::{Header, sign, signature};
pub use signer::Signer;
pub use signing_key::SigningKey;
