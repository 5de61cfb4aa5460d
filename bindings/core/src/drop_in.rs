//! The single steps of verification, which the reference's JavaScript API offers one by one.

use awr_model::digest::{ContentCheck, Declared, Encoding, Trace};
use awr_model::jcs::{ErrorKind, Limits};
use awr_model::schema::LIMITS;
use awr_model::schema::Scope;
use awr_model::sig::{self, Checker, MAX_SIGNATURES};
use awr_model::{
    ClaimLevel, CryptoState, Digest, Document, IssueList, KeySet, PublicKey, TextError, Validation,
    Value, Verifier,
};
use serde_json::json;

use crate::error::{Error, Result};
use crate::json;

/// `None` for a valid receipt. Else its issues, or its fault as [`text_fault`] gives it.
pub fn validate(receipt: &[u8]) -> Option<String> {
    match Verifier::new().validation(receipt) {
        Validation::Valid(_) => None,
        Validation::Invalid(issues) => Some(json::write(&IssueList::from(&issues))),
        Validation::Unreadable(TextError::Json(error)) => Some(describe(&error)),
        Validation::Unreadable(error) => Some(json!({ "error": error.to_string() }).to_string()),
    }
}

/// `None` for JSON that repeats no name. Else `{error, path}`, with `member` for a repeated name.
pub fn text_fault(text: &[u8]) -> Option<String> {
    match Document::from_utf8(text, Limits { max_values: usize::MAX, ..LIMITS }) {
        Err(error) if !matches!(error.kind(), ErrorKind::LoneSurrogate) => Some(describe(&error)),
        _ => None,
    }
}

fn describe(error: &awr_model::jcs::Error) -> String {
    let mut fault = json!({ "error": error.to_string(), "path": error.pointer() });
    if let ErrorKind::DuplicateMember(name) = error.kind() {
        fault["member"] = name.as_str().into();
    }
    fault.to_string()
}

/// The state of the hash, and that of each signature before any key is tried. A signature is
/// `open` if a key or a caller's verifier could decide it.
///
/// # Errors
/// The receipt is not an object, or its `signatures` is no array.
pub fn integrity(receipt: &[u8]) -> Result<String> {
    let integrity = Checker::new().check(json::parse(receipt)?.root()).map_err(Error::new)?;
    let ContentCheck { state, computed, declared, .. } = &integrity.content;
    let encoding = declared.as_ref().and_then(Declared::known_encoding).unwrap_or_default();
    let mut signatures = Vec::new();
    for (index, signature) in integrity.signatures.iter().enumerate() {
        signatures.push(match signature.cryptographic_state {
            CryptoState::NotChecked if index < MAX_SIGNATURES => "open",
            state => state.as_str(),
        });
    }
    let computed = json!({
        "algorithm": Digest::ALGORITHM,
        "value": computed.encode(encoding),
        "encoding": encoding.as_str(),
    });
    Ok(json!({ "state": state.as_str(), "computed": computed, "signatures": signatures })
        .to_string())
}

/// The message for `signature` over the hash that `receipt` declares.
///
/// # Errors
/// That hash is absent, unsupported or malformed.
pub fn signature_payload(receipt: &[u8], signature: &[u8]) -> Result<Vec<u8>> {
    let content = ContentCheck::of(json::parse(receipt)?.root())?;
    let Some(declared) = content.declared_digest else {
        return Err(Error::about("the content hash", format!("it is {}", content.state.as_str())));
    };
    Ok(sig::payload(&declared, json::parse(signature)?.root())?)
}

/// The 64 bytes of a signature's `value`, if it is well spelled.
pub fn decode_signature(value: &str) -> Option<Vec<u8>> {
    sig::decode_signature(value).map(Vec::from)
}

/// The 32 bytes of a key in base64url or, if `or_hex`, in hex. They may be no point on the curve.
pub fn decode_key(text: &str, or_hex: bool) -> Option<Vec<u8>> {
    let bytes = match Digest::decode(text, Encoding::Base64Url) {
        Err(_) if or_hex => Digest::decode(text, Encoding::Hex),
        decoded => decoded,
    };
    Some(bytes.ok()?.0.to_vec())
}

/// A public key that is fit to verify with.
#[derive(Debug)]
pub struct Key(PublicKey);

impl Key {
    /// The key with these bytes.
    ///
    /// # Errors
    /// They are not a point on the curve, or are one of small order.
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.try_into().map_err(|_| Error::new("a public key is 32 bytes long"))?;
        PublicKey::from_bytes(bytes).map(Self).map_err(Error::new)
    }

    /// Whether `signature` is this key's signature of `message`.
    pub fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        signature.try_into().is_ok_and(|signature| self.0.verifies(message, signature))
    }
}

/// The keys of a JWKS that may verify, as a JSON array of `[kid, x]`.
///
/// # Errors
/// As [`KeySet::from_jwks`].
pub fn usable_keys(jwks: &str) -> Result<String> {
    let set = KeySet::from_jwks(jwks).map_err(|error| Error::about("the keys", error))?;
    let keys: Vec<_> = set.iter().map(|(id, key)| (id, key.to_string())).collect();
    Ok(json::write(&keys))
}

/// The highest claim level that the receipt supports, valid or not.
///
/// # Errors
/// It is not JSON.
pub fn highest_claim_level(receipt: &[u8]) -> Result<&'static str> {
    Ok(ClaimLevel::highest_supported(json::parse(receipt)?.root()).as_str())
}

/// What the receipt lacks for `level`, lowest first, as a JSON array of issues.
///
/// # Errors
/// It is not JSON.
pub fn claim_level_issues(receipt: &[u8], level: &str) -> Result<String> {
    let receipt = json::parse(receipt)?;
    let lacks = ClaimLevel::named(level).map(|it| it.lacks(receipt.root())).unwrap_or_default();
    Ok(json::write(&IssueList {
        issue_count: lacks.len(),
        issues: &lacks,
        issues_truncated: false,
    }))
}

/// The issues of the receipt's review extension; `None` if it has none, or no such extension.
///
/// # Errors
/// It is not JSON.
pub fn review_issues(receipt: &[u8]) -> Result<Option<String>> {
    let receipt = json::parse(receipt)?;
    match awr_semantic::check_review_in(receipt.root(), Scope::All) {
        Some(Err(issues)) => Ok(Some(json::write(&IssueList::from(&issues)))),
        _ => Ok(None),
    }
}

/// The root over a JSON array of any values, taken as they are. Only to check another's
/// commitment may it be `rounding` large integers.
///
/// # Errors
/// A span cannot be hashed.
pub fn trace_root(spans: &[u8], rounding: bool) -> Result<String> {
    let spans = json::parse(spans)?;
    let spans = spans.root().as_array().ok_or_else(|| Error::new("the spans are not an array"))?;
    let add: fn(&mut Trace, Value<'_>) -> _ =
        if rounding { Trace::add_rounding } else { Trace::add };
    let mut trace = Trace::new();
    for span in spans.iter() {
        add(&mut trace, span)?;
    }
    Ok(trace.finish().root().to_string())
}
