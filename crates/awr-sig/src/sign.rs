//! Making signatures.

use awr_digest::{ContentCheck, ContentState, Digest, Encoding, Signatures};
use awr_jcs::{Document, Value, quote};
use base64ct::{Base64UrlUnpadded, Encoding as _};

use crate::{ALGORITHM, Attests, ENCODING, Error, Signer, payload};

/// What a signature says beside its value. It protects all of it.
#[derive(Debug, Clone, Copy)]
pub struct Header<'a> {
    /// The id by which verifiers find the public key.
    pub key_id: &'a str,
    /// The actor who signs: an object with at least `type` and `id`.
    pub signer: Option<Value<'a>>,
    /// When, as an RFC 3339 time.
    pub signed_at: Option<&'a str>,
    /// What the signer vouches for.
    pub attests: Option<Attests>,
}

impl<'a> Header<'a> {
    /// A header with only a key id.
    pub fn new(key_id: &'a str) -> Self {
        Self { key_id, signer: None, signed_at: None, attests: None }
    }

    fn record(&self, value: &str) -> Result<Document<'static>, Error> {
        let start = format!(r#"{{"algorithm":"{ALGORITHM}","encoding":"{ENCODING}""#);
        let mut json = start.into_bytes();
        let texts = [
            ("value", Some(value)),
            ("key_id", Some(self.key_id)),
            ("signed_at", self.signed_at),
            ("attests", self.attests.map(Attests::as_str)),
        ];
        for (name, text) in texts.into_iter().filter_map(|(name, text)| Some((name, text?))) {
            json.extend(format!(r#","{name}":"#).bytes());
            quote(text, &mut json);
        }
        if let Some(signer) = self.signer {
            awr_digest::Error::unless_exact(signer)?;
            json.extend(format!(r#","signer":{}"#, signer.source()).bytes());
        }
        json.push(b'}');
        Ok(Document::from_utf8(&json, Default::default())?.into_owned())
    }
}

/// A signature over the content hash `hash`, as an item for `integrity.signatures`.
///
/// # Errors
/// The header's signer has a number that hashing would refuse or round, or `key` failed.
pub fn signature(
    hash: &Digest,
    key: &dyn Signer,
    header: &Header<'_>,
) -> Result<Document<'static>, Error> {
    let message = payload(hash, header.record("")?.root())?;
    let value = key.sign(&message).map_err(Error::Signer)?;
    header.record(&Base64UrlUnpadded::encode_string(&value))
}

/// The receipt's text with one more signature, and with a content hash if it had none.
/// Every other byte stays as it is.
///
/// # Errors
/// The receipt cannot be hashed exactly, or declares a hash that does not hold, or `key` failed.
pub fn sign(
    receipt: &Document<'_>,
    key: &dyn Signer,
    header: &Header<'_>,
) -> Result<String, Error> {
    awr_digest::Error::unless_exact(receipt.root())?;
    let content = ContentCheck::of(receipt.root())?;
    let integrity = receipt.root().get("integrity").and_then(Value::as_object);
    match (content.state, integrity) {
        (ContentState::Verified, Some(integrity)) => {
            let new = signature(&content.computed, key, header)?;
            let Some(earlier) = integrity.get("signatures") else {
                let list = Document::parse(format!("[{}]", new.text()))?;
                return Ok(integrity.with_member("signatures", list.root()));
            };
            Ok(earlier.as_array().ok_or(Error::SignaturesNotAnArray)?.with_item(new.root()))
        }
        (ContentState::NotPresent, _) => {
            let hashed = awr_digest::attach(receipt, Encoding::Hex, Signatures::Keep)?;
            sign(&Document::parse(hashed)?, key, header)
        }
        (state, _) => Err(Error::StaleHash(state)),
    }
}
