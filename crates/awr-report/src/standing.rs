//! The verdict in words, for the one line that a reader is sure to see.

use awr_model::sig::Distrust;
use awr_model::{Standing, Validated};

use crate::text::{clipped, name};
use crate::view::{Badge, Finding, Tone};

/// A receipt may carry 100 signatures.
const REASONS_SHOWN: usize = 3;

pub(crate) fn badge(standing: Standing) -> Badge {
    let tone = match standing {
        Standing::Trusted => Tone::Good,
        failure if failure.is_failure() => Tone::Bad,
        _ => Tone::Open,
    };
    Badge::new(tone, standing.to_string())
}

pub(crate) fn headline(standing: Standing) -> Finding {
    let (headline, detail) = match standing {
        Standing::Invalid => ("Not a valid receipt", "Nothing that it says is shown."),
        Standing::Altered => (
            "Altered: do not rely on this receipt",
            "The content is not what was hashed. Any part of it may have been changed.",
        ),
        Standing::BadSignature => (
            "A signature does not hold: do not rely on this receipt",
            "It was changed and hashed again, or the key is not the one that signed it.",
        ),
        Standing::Unhashed => (
            "Valid, with no hash or signature",
            "Anyone could have written or changed this receipt.",
        ),
        Standing::Unsigned => (
            "Valid and hashed, but unsigned",
            "Anyone could have written this receipt, or changed it and hashed it again.",
        ),
        Standing::Untrusted => (
            "Valid and hashed, but its signer is not trusted",
            "The trust policy accepts none of its signatures.",
        ),
        Standing::Unchecked => (
            "Valid and hashed, but its signature was not checked",
            "Without the signer's key, anyone could have written this receipt.",
        ),
        Standing::CustodyOnly => (
            "Intact, and signed for custody only",
            "The signer vouches for having received these bytes, and for none of their claims.",
        ),
        Standing::Signed => (
            "Intact and signed, but trust is not established",
            "The key signed exactly this content. No trust policy vouches for the key.",
        ),
        Standing::Trusted => (
            "Intact, and signed by a trusted key",
            "The signer stands behind exactly this content.",
        ),
    };
    Finding { state: Badge::new(badge(standing).tone, headline), detail: detail.into() }
}

/// Why no key of an untrusted receipt counts, such as `Key ci is revoked.`
pub(crate) fn distrust(receipt: Validated<'_>) -> Option<String> {
    if receipt.standing() != Standing::Untrusted {
        return None;
    }
    let refused = receipt.distrusted().into_iter();
    Some(distrust_text(refused.map(|(signature, reason)| (&*signature.key_id, reason))))
}

/// The first few keys' ids and the reasons not to trust them, as sentences.
pub fn distrust_text<'a>(keys: impl IntoIterator<Item = (&'a str, Distrust)>) -> String {
    let mut sentences = Vec::new();
    for (key_id, reason) in keys.into_iter().take(REASONS_SHOWN) {
        sentences.push(format!("Key {} {reason}.", clipped(&name(key_id), 24)));
    }
    sentences.join(" ")
}
