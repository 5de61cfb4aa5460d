//! Base64, exact and as people paste it.

use base64ct::{Base64Unpadded, Base64UrlUnpadded, Encoding as _};
use zeroize::Zeroizing;

/// What a secret store, or a JSON, YAML or URL writer, may have made of a character of base64 or
/// of the white space between its lines. The backslash of an escape may itself be escaped.
const ESCAPES: [(&str, u8); 20] = [
    ("\\n", b' '),
    ("\\r", b' '),
    ("\\t", b' '),
    ("\\u000a", b' '),
    ("\\u000A", b' '),
    ("\\u000d", b' '),
    ("\\u000D", b' '),
    ("\\u002b", b'+'),
    ("\\u002B", b'+'),
    ("\\u003d", b'='),
    ("\\u003D", b'='),
    ("%0A", b' '),
    ("%0D", b' '),
    ("%2B", b'+'),
    ("%2F", b'/'),
    ("%3D", b'='),
    // PowerShell's escapes.
    ("`n", b' '),
    ("`r", b' '),
    // The alphabet of base64url.
    ("-", b'+'),
    ("_", b'/'),
];

/// Exactly `N` bytes from canonical unpadded base64url.
pub(crate) fn base64url<const N: usize>(text: &str) -> Option<[u8; N]> {
    Base64UrlUnpadded::decode(text, &mut [0; N]).ok()?.try_into().ok()
}

/// The bytes of base64 that may be quoted, indented, wrapped, joined or escaped, in either
/// alphabet, with or without padding. They may be a secret.
pub(crate) fn pasted(text: &str) -> Option<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(text.len()));
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        if first.is_ascii_alphanumeric() {
            bytes.push(first as u8);
            rest = &rest[1..];
            continue;
        }
        let (length, character) = match ESCAPES.iter().find(|(escape, _)| rest.starts_with(escape))
        {
            Some((escape, meaning)) => (escape.len(), char::from(*meaning)),
            None => (first.len_utf8(), first),
        };
        rest = &rest[length..];
        if matches!(character, '+' | '/') {
            bytes.push(character as u8);
        } else if !character.is_whitespace() && !matches!(character, '\\' | '"' | '\'' | '=') {
            return None;
        }
    }
    let length = Base64Unpadded::decode_in_place(&mut bytes).ok()?.len();
    bytes.truncate(length);
    Some(bytes)
}
