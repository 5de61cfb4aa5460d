//! Keys as OpenSSL writes them: PKCS#8 and SubjectPublicKeyInfo (RFC 8410).

use base64ct::LineEnding;
use ed25519_dalek::pkcs8::{
    DecodePrivateKey as _, DecodePublicKey as _, EncodePrivateKey as _, EncodePublicKey as _,
    KeypairBytes,
};
use ed25519_dalek::{SigningKey, VerifyingKey};
use zeroize::Zeroizing;

use crate::error::{DAMAGED, KeyError, OTHER_ALGORITHM};

/// Ed25519's object identifier, 1.3.101.112, in DER.
const ED25519: [u8; 5] = [6, 3, 0x2B, 0x65, 0x70];
const SEQUENCE: u8 = 0x30;

/// Whether `der` starts as a private key of any algorithm does: a sequence that opens with the
/// version 0 or 1.
pub(crate) fn is_private_key(der: &[u8]) -> bool {
    der.first() == Some(&SEQUENCE)
        && der.windows(3).take(5).any(|bytes| matches!(bytes, [2, 1, 0 | 1]))
}

pub(crate) fn public_key(der: &[u8]) -> Result<[u8; 32], KeyError> {
    match VerifyingKey::from_public_key_der(der) {
        Ok(key) => Ok(key.to_bytes()),
        Err(_) => Err(refusal(der)),
    }
}

pub(crate) fn private_key(der: &[u8]) -> Result<SigningKey, KeyError> {
    SigningKey::from_pkcs8_der(der).map_err(|_| refusal(der))
}

fn refusal(der: &[u8]) -> KeyError {
    let names_ed25519 = der.windows(ED25519.len()).take(16).any(|bytes| bytes == ED25519);
    if names_ed25519 { DAMAGED } else { OTHER_ALGORITHM }
}

pub(crate) fn write_public(key: &VerifyingKey) -> String {
    key.to_public_key_pem(LineEnding::LF).expect("32 bytes always encode")
}

pub(crate) fn write_private(key: &SigningKey) -> Zeroizing<String> {
    let v1 = KeypairBytes { secret_key: key.to_bytes(), public_key: None };
    v1.to_pkcs8_pem(LineEnding::LF).expect("32 bytes always encode")
}
