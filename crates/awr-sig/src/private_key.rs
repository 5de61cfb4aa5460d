//! The forms in which a private key is kept: telling that there is one, and reading it.

use ed25519_dalek::SigningKey;
use zeroize::Zeroizing;

use crate::error::{KeyError, OTHER_ALGORITHM};
use crate::{base64, jwk, pem, pkcs8};

const PEM_MARK: &str = "PRIVATE KEY-----";
/// A few private RSA keys fit in this many bytes.
const LONGEST_JWKS: usize = 16 << 10;

enum Form {
    Pem,
    Jwk,
    Der,
    /// What OpenSSH's PEM holds.
    OpenSsh,
    Putty,
}

/// A private key as it was found.
pub(crate) enum Found {
    /// The key, and the id that its JWK gives it.
    Key(Box<SigningKey>, Option<String>),
    #[cfg(feature = "openssh")]
    OpenSsh(crate::openssh::KeyFile),
}

/// Whether `bytes` are a private key of any algorithm, sound or not, encrypted or not: PEM, DER,
/// a JWK, a JWKS or a PuTTY file, or any of them in base64. Ask before showing or replacing a file
/// that a user named. A JSON document that only quotes a key deep inside, as a receipt may, is not one.
pub fn holds_private_key(bytes: &[u8]) -> bool {
    form_of(bytes).is_some() || in_base64(bytes).is_some()
}

/// As [`holds_private_key`], and true as well for text that quotes a PEM anywhere. Ask before
/// recording text that a user typed.
pub fn quotes_private_key(text: &str) -> bool {
    text.contains(PEM_MARK) || holds_private_key(text.as_bytes())
}

pub(crate) fn read(bytes: &[u8]) -> Result<Found, KeyError> {
    if let Some(form) = form_of(bytes) {
        return read_as(form, bytes);
    }
    if let Some((form, decoded)) = in_base64(bytes) {
        return read_as(form, &decoded);
    }
    // A secret store's answer may have the PEM deep inside its JSON.
    read_as(Form::Pem, bytes)
}

fn in_base64(bytes: &[u8]) -> Option<(Form, Zeroizing<Vec<u8>>)> {
    let decoded = base64::pasted(std::str::from_utf8(bytes).ok()?)?;
    // A bare public key is 32 bytes, which may start as DER does by chance.
    if decoded.len() <= 32 {
        return None;
    }
    Some((form_of(&decoded)?, decoded))
}

fn form_of(bytes: &[u8]) -> Option<Form> {
    if pkcs8::is_private_key(bytes) {
        return Some(Form::Der);
    }
    if bytes.starts_with(b"openssh-key-v1\0") {
        return Some(Form::OpenSsh);
    }
    let text = text_of(bytes);
    let text = text.trim_start_matches('\u{FEFF}').trim_start();
    if text.starts_with("PuTTY-User-Key-File-") {
        return Some(Form::Putty);
    }
    if !text.starts_with('{') && text.contains(PEM_MARK) {
        return Some(Form::Pem);
    }
    let document = match jwk::parse(text) {
        Ok(document) if document.root().as_object().is_some() => document,
        _ => return has_private_jwk_members(text).then_some(Form::Jwk),
    };
    if !jwk::private_keys(document.root()).is_empty() {
        return Some(Form::Jwk);
    }
    // As in a cloud service's credentials file.
    for (_, member) in document.root().as_object()?.iter() {
        if member.as_str().is_some_and(|text| text.contains(PEM_MARK)) {
            return Some(Form::Pem);
        }
    }
    None
}

/// Whether text that is no JSON object has a private JWK in it: one that is damaged, or has quotes
/// or a Markdown fence around it. Longer text is more likely a document about keys.
fn has_private_jwk_members(text: &str) -> bool {
    let secret_members = [r#""d":"#, r#""d" :"#, r#""d\":"#, "'d':"];
    text.len() <= LONGEST_JWKS
        && text.contains("kty")
        && secret_members.iter().any(|member| text.contains(member))
}

/// From the first brace to the last, and unescaped if that was in a JSON string.
fn object_in(text: &str) -> Zeroizing<String> {
    if let Ok(document) = jwk::parse(text)
        && let Some(inner) = document.root().as_str()
    {
        return Zeroizing::new(inner.to_owned());
    }
    let start = text.find('{').unwrap_or(0);
    let end = text.rfind('}').map_or(text.len(), |at| at + 1);
    Zeroizing::new(text.get(start..end).unwrap_or(text).to_owned())
}

fn read_as(form: Form, bytes: &[u8]) -> Result<Found, KeyError> {
    match form {
        Form::Pem => read_pem(&text_of(bytes)),
        Form::Jwk => {
            let text = object_in(&text_of(bytes));
            let document = jwk::parse(&text)?;
            let (key, id) = jwk::only_private_key(document.root())?;
            Ok(Found::Key(Box::new(key), id.map(String::from)))
        }
        Form::Der => Ok(Found::Key(Box::new(pkcs8::private_key(bytes)?), None)),
        #[cfg(feature = "openssh")]
        Form::OpenSsh => crate::openssh::KeyFile::read(bytes).map(Found::OpenSsh),
        #[cfg(not(feature = "openssh"))]
        Form::OpenSsh => Err(KeyError::Malformed("OpenSSH keys need the openssh feature")),
        Form::Putty => Err(KeyError::Malformed(
            "this is PuTTY's own format; convert it with `puttygen FILE -O private-openssh-new`",
        )),
    }
}

fn read_pem(text: &str) -> Result<Found, KeyError> {
    let Some(block) = pem::Block::only(text, "PRIVATE KEY")? else {
        return Err(why_not_private(text));
    };
    match block.label {
        "PRIVATE KEY" => read_as(Form::Der, &block.bytes()?),
        "OPENSSH PRIVATE KEY" => read_as(Form::OpenSsh, &block.bytes()?),
        "ENCRYPTED PRIVATE KEY" => Err(KeyError::Encrypted),
        _ => Err(OTHER_ALGORITHM),
    }
}

fn why_not_private(text: &str) -> KeyError {
    if text.contains(PEM_MARK) {
        return KeyError::Malformed("the PEM's BEGIN line is damaged or cut off");
    }
    if text.trim_start().starts_with('{')
        && let Err(error) = jwk::parse(text)
    {
        return error;
    }
    // Bare hex or base64url could be either half.
    let public_marks = ["PUBLIC KEY-----", "ssh-ed25519 ", r#""keys""#, r#""kty""#];
    if public_marks.iter().any(|mark| text.contains(mark)) {
        return KeyError::Public;
    }
    KeyError::NotPrivate
}

fn text_of(bytes: &[u8]) -> Zeroizing<String> {
    Zeroizing::new(String::from_utf8_lossy(bytes).into_owned())
}
