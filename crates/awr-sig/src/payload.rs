//! The bytes that a signature signs.

use awr_digest::{Digest, Encoding};
use awr_jcs::Value;

use crate::base64::base64url;

/// The name of the signature profile.
pub const PROFILE: &str = "agent-work-receipt-signature/v0.1";
/// The profile's one algorithm.
pub const ALGORITHM: &str = "ed25519";
/// The profile's one encoding of a signature.
pub const ENCODING: &str = "base64url";

/// The members of a signature that it protects, in canonical order.
const PROTECTED: [&str; 6] = ["algorithm", "attests", "encoding", "key_id", "signed_at", "signer"];

/// The bytes of a signature's `value`, if it is spelled as the profile says.
pub fn decode_signature(value: &str) -> Option<[u8; 64]> {
    base64url(value)
}

/// The message for `signature`, an item of `integrity.signatures`, over the `declared` hash.
///
/// # Errors
/// A protected member has a number too large for a double.
pub fn payload(declared: &Digest, signature: Value<'_>) -> Result<Vec<u8>, awr_jcs::Error> {
    let mut out = Vec::with_capacity(512);
    let hash = declared.encode(Encoding::Hex);
    let start = r#"{"content_hash":{"algorithm":"sha-256","value":""#;
    for part in [start, &hash, r#""},"profile":""#, PROFILE, r#"","protected":{"#] {
        out.extend_from_slice(part.as_bytes());
    }
    let present = PROTECTED.into_iter().filter_map(|name| Some((name, signature.get(name)?)));
    for (index, (name, value)) in present.enumerate() {
        for part in [if index == 0 { "\"" } else { ",\"" }, name, "\":"] {
            out.extend_from_slice(part.as_bytes());
        }
        value.append_canonical(&mut out)?;
    }
    out.extend_from_slice(b"}}");
    Ok(out)
}
