//! Numbers and hashes as the C2SP formats spell them. Each value has exactly one spelling.

use awr_model::Digest;
use awr_model::digest::Encoding;
use base64ct::{Base64, Encoding as _};

/// A decimal without sign or leading zeros.
pub(crate) fn decimal(text: &str) -> Option<u64> {
    let digits = text.bytes().all(|byte| byte.is_ascii_digit());
    let padded = text.len() > 1 && text.starts_with('0');
    if digits && !padded { text.parse().ok() } else { None }
}

pub(crate) fn from_base64(text: &str) -> Option<Vec<u8>> {
    Base64::decode_vec(text).ok()
}

pub(crate) fn to_base64(bytes: &[u8]) -> String {
    Base64::encode_string(bytes)
}

pub(crate) fn hash(text: &str) -> Option<Digest> {
    Digest::decode(text, Encoding::Base64).ok()
}

/// One hash on each line.
pub(crate) fn hash_lines(hashes: &[Digest]) -> String {
    let mut lines = String::with_capacity(hashes.len() * 45);
    for hash in hashes {
        lines.push_str(&to_base64(&hash.0));
        lines.push('\n');
    }
    lines
}

/// Undoes what editors and checkouts do to a file: a byte-order mark, CRLF, blanks at the ends of
/// lines, and blank lines or no line end at the end. Signatures are checked on the result.
pub(crate) fn as_written(saved: &str) -> String {
    let mut text = String::with_capacity(saved.len() + 1);
    for line in saved.trim_start_matches('\u{feff}').trim_ascii().lines() {
        text.push_str(line.trim_ascii_end());
        text.push('\n');
    }
    text
}
