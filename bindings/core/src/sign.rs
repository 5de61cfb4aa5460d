//! Hashing and signing a receipt that exists as JSON.

use std::cell::OnceCell;

use awr_model::digest::{self, Encoding};
use awr_model::edit::Edit;
use awr_model::sig::{Attests, Header, HookError, Signer};
use awr_model::{Document, PublicKey};
use serde::Deserialize;

use crate::build::actor_named;
use crate::error::{Error, Result};
use crate::json;
use crate::keys::{self, SigningKey};

/// The options of `awr sign`, and the time.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    now: String,
    key_id: Option<String>,
    signer: Option<String>,
    attests: Option<String>,
    signed_at: Option<String>,
    rehash: Option<bool>,
}

/// The content hash of any JSON object, in `hex`, `base64` or `base64url`.
///
/// # Errors
/// It is not an object, or has a number that hashing would round.
pub fn content_hash(receipt: &[u8], encoding: &str) -> Result<String> {
    let encoding = Encoding::named(encoding)
        .ok_or_else(|| Error::about("the encoding", "it is hex, base64 or base64url"))?;
    Ok(digest::content_hash(json::parse(receipt)?.root())?.encode(encoding))
}

/// The receipt's text, with its content hash in it.
///
/// # Errors
/// It is not valid, or a new hash would void a signature and `rehash` is not set.
pub fn attach_hash(receipt: &[u8], rehash: bool) -> Result<String> {
    Ok(Edit::open(receipt)?.rehash(rehash).attach_hash(None)?.text)
}

/// The receipt's text, with one more signature.
///
/// # Errors
/// It is not valid, or was altered; or an option is wrong.
pub fn sign(receipt: &[u8], key: &SigningKey, options: &str) -> Result<String> {
    sign_with(receipt, &key.secret, &key.id, options)
}

/// The first half of signing with a key that lives elsewhere: the bytes for it to sign. `None` if
/// the receipt has this signature already.
///
/// # Errors
/// As [`sign`].
pub fn message_to_sign(receipt: &[u8], public: &[u8], options: &str) -> Result<Option<Vec<u8>>> {
    let key = Elsewhere::new(public, None)?;
    let outcome = sign_with(receipt, &key, &key.public.thumbprint(), options);
    match key.message.into_inner() {
        Some(message) => Ok(Some(message)),
        None => outcome.map(|_| None),
    }
}

/// The second half, with the same arguments and the key's `signature`.
///
/// # Errors
/// As [`sign`], or the signature is not that key's.
pub fn add_signature(
    receipt: &[u8],
    public: &[u8],
    options: &str,
    signature: &[u8],
) -> Result<String> {
    let key = Elsewhere::new(public, signature.try_into().ok())?;
    sign_with(receipt, &key, &key.public.thumbprint(), options)
}

fn sign_with(receipt: &[u8], key: &dyn Signer, default_id: &str, options: &str) -> Result<String> {
    let options: Options = json::options(options)?;
    let signer = match &options.signer {
        Some(name) => Some(Document::parse(json::write(&actor_named("the signer", name)?))?),
        None => None,
    };
    let attests = match options.attests.as_deref().map(Attests::named) {
        Some(None) => return Err(Error::about("attests", "it is observed or ingested")),
        named => named.flatten(),
    };
    let header = Header {
        key_id: options.key_id.as_deref().unwrap_or(default_id),
        signer: signer.as_ref().map(Document::root),
        signed_at: options.signed_at.as_deref(),
        attests,
    };
    let edit = Edit::open(receipt)?.rehash(options.rehash.unwrap_or(false));
    Ok(edit.sign(key, &header, options.now.as_str())?.text)
}

/// Stands for a key that answers later, as WebCrypto's do. It notes what it is asked to sign.
struct Elsewhere {
    public: PublicKey,
    signature: Option<[u8; 64]>,
    message: OnceCell<Vec<u8>>,
}

impl Elsewhere {
    fn new(public: &[u8], signature: Option<[u8; 64]>) -> Result<Self> {
        Ok(Self { public: keys::public_key(public)?, signature, message: OnceCell::new() })
    }
}

impl Signer for Elsewhere {
    fn public_key(&self) -> PublicKey {
        self.public.clone()
    }

    fn sign(&self, message: &[u8]) -> std::result::Result<[u8; 64], HookError> {
        self.message.get_or_init(|| message.to_vec());
        match self.signature {
            Some(signature) if self.public.verifies(message, &signature) => Ok(signature),
            _ => Err("the private key does not belong to the public key".into()),
        }
    }
}
