//! Writing a content hash into a receipt.

use awr_jcs::Document;

use crate::{Digest, Encoding, Error, content_hash};

/// What becomes of a receipt's signatures when a hash is attached.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signatures {
    /// Remove them: they cover the earlier hash.
    Drop,
    /// Keep them. They verify only if the hash has not changed.
    Keep,
}

/// The receipt's text with its content hash in `integrity`. Every other byte stays as it is.
///
/// # Errors
/// As [`content_hash`].
pub fn attach(
    receipt: &Document<'_>,
    encoding: Encoding,
    signatures: Signatures,
) -> Result<String, Error> {
    let root = receipt.root();
    let hash = format!(
        r#"{{"algorithm":"{}","value":"{}","encoding":"{}"}}"#,
        Digest::ALGORITHM,
        content_hash(root)?.encode(encoding),
        encoding.as_str(),
    );
    let kept = root.get("integrity").filter(|_| signatures == Signatures::Keep);
    Ok(match kept.and_then(|integrity| integrity.as_object()) {
        Some(integrity) => integrity.with_member("content_hash", Document::parse(hash)?.root()),
        None => {
            let integrity = Document::parse(format!(r#"{{"content_hash":{hash}}}"#))?;
            root.as_object().ok_or(Error::NotAnObject)?.with_member("integrity", integrity.root())
        }
    })
}
