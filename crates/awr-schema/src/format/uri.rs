//! The `uri-reference` format: ASCII, and wider than RFC 3986.

use std::net::Ipv6Addr;

/// RFC 3986's `unreserved` and `sub-delims`, and `:`.
const USERINFO: u8 = 1;
/// Those, and `"`, `@`, `/` and `?`.
const ANYWHERE: u8 = 2;

static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0_u8);
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'.' | b'_' | b'~' => {
                USERINFO | ANYWHERE
            }
            b'!' | b'$' | b'&'..=b',' | b';' | b'=' | b':' => USERINFO | ANYWHERE,
            b'"' | b'@' | b'/' | b'?' => ANYWHERE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Whether `text` is a `uri-reference` by the contract. That says nothing of its safety:
/// `javascript:alert(1)` is one.
pub fn is_uri_reference(text: &str) -> bool {
    is_plain(text) || has_ip_literal(text).unwrap_or(false)
}

/// A path, a query and a fragment: the same characters throughout, and at most one `#`.
fn is_plain(text: &str) -> bool {
    match skip(text.as_bytes(), ANYWHERE) {
        [b'#', fragment @ ..] => skip(fragment, ANYWHERE).is_empty(),
        rest => rest.is_empty(),
    }
}

/// What follows the leading characters of `class` and percent escapes.
fn skip(mut text: &[u8], class: u8) -> &[u8] {
    loop {
        text = match text {
            [byte, rest @ ..] if CLASSES[usize::from(*byte)] & class != 0 => rest,
            [b'%', high, low, rest @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                rest
            }
            _ => return text,
        }
    }
}

/// `[scheme :] (/ | //) [userinfo @] "[" address "]" [: digits] [/ path] tail`
fn has_ip_literal(text: &str) -> Option<bool> {
    let (scheme, rest) = text.split_once('/')?;
    let (user, rest) = rest.strip_prefix('/').unwrap_or(rest).split_once('[')?;
    let (address, rest) = rest.split_once(']')?;
    let tail = rest.strip_prefix(':').map_or(rest, |port| port.trim_start_matches(is_digit));
    Some(
        (scheme.is_empty() || is_scheme(scheme.strip_suffix(':')?))
            && (user.is_empty() || skip(user.as_bytes(), USERINFO) == b"@")
            && (is_ipv6(address) || is_ip_future(address))
            && (tail.is_empty() || tail.starts_with(['/', '?', '#']))
            && is_plain(tail),
    )
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
}

fn is_ipv6(address: &str) -> bool {
    let Some((groups, dotted)) = address.rsplit_once(':').filter(|(_, last)| last.contains('.'))
    else {
        return address.parse::<Ipv6Addr>().is_ok();
    };
    // The standard library refuses the leading zeros that the contract allows in an octet.
    let is_octet =
        |text: &str| text.len() <= 3 && text.chars().all(is_digit) && text.parse::<u8>().is_ok();
    dotted.split('.').count() == 4
        && dotted.split('.').all(is_octet)
        && format!("{groups}:0:0").parse::<Ipv6Addr>().is_ok()
}

fn is_ip_future(address: &str) -> bool {
    let parts = address.strip_prefix(['v', 'V']).and_then(|rest| rest.split_once('.'));
    parts.is_some_and(|(version, rest)| {
        !version.is_empty()
            && version.bytes().all(|byte| byte.is_ascii_hexdigit())
            && !rest.is_empty()
            && rest.bytes().all(|byte| CLASSES[usize::from(byte)] & USERINFO != 0)
    })
}
