//! Keys as PEM (RFC 7468, RFC 8410).

use base64ct::{Base64, Encoding as _, LineEnding};
use ed25519_dalek::pkcs8::{
    DecodePrivateKey as _, DecodePublicKey as _, EncodePrivateKey as _, EncodePublicKey as _,
    KeypairBytes,
};
use ed25519_dalek::{SigningKey, VerifyingKey};
use zeroize::Zeroizing;

use crate::{KeyError, PublicKey};

pub(crate) const OTHER_ALGORITHM: KeyError = KeyError::Malformed("not an Ed25519 key");
pub(crate) const DAMAGED: KeyError = KeyError::Malformed("the key is damaged or cut off");

/// The text between one `BEGIN` line and its `END` line.
struct Block<'a> {
    label: &'a str,
    body: Option<&'a str>,
}

impl<'a> Block<'a> {
    /// The one block whose label ends in `kind`, if there is any.
    fn only(text: &'a str, kind: &str) -> Result<Option<Self>, KeyError> {
        let blocks = text.split("-----BEGIN ").skip(1).filter_map(|rest| rest.split_once("-----"));
        let mut blocks = blocks.filter(|(label, _)| label.ends_with(kind)).map(|(label, rest)| {
            Self { label, body: rest.split_once("-----END ").map(|(body, _)| body) }
        });
        match (blocks.next(), blocks.next()) {
            (only, None) => Ok(only),
            _ => Err(KeyError::Malformed("the PEM holds more than one key")),
        }
    }

    /// Pasting and secret stores indent lines, join them, or write their ends as `\n`. PEM parsers
    /// refuse all three.
    fn bytes(&self) -> Result<Zeroizing<Vec<u8>>, KeyError> {
        let body = self.body.ok_or(DAMAGED)?;
        let mut bytes = Zeroizing::new(Vec::with_capacity(body.len()));
        bytes.extend(body.split(r"\n").flat_map(str::split_whitespace).flat_map(str::bytes));
        let length = Base64::decode_in_place(&mut bytes).map_err(|_| DAMAGED)?.len();
        bytes.truncate(length);
        Ok(bytes)
    }
}

/// Why DER was refused: it names Ed25519 by its object identifier, 1.3.101.112, or does not.
fn refusal(der: &[u8]) -> KeyError {
    let ed25519 = der.windows(5).take(16).any(|bytes| bytes == [6, 3, 0x2B, 0x65, 0x70]);
    if ed25519 { DAMAGED } else { OTHER_ALGORITHM }
}

pub(crate) fn public_key(text: &str) -> Result<PublicKey, KeyError> {
    let block = Block::only(text, "PUBLIC KEY")?;
    let der = block.ok_or(KeyError::Malformed("the PEM holds no PUBLIC KEY"))?.bytes()?;
    let key = VerifyingKey::from_public_key_der(&der).map_err(|_| refusal(&der))?;
    PublicKey::from_bytes(key.as_bytes())
}

pub(crate) fn private_key(text: &str) -> Result<SigningKey, KeyError> {
    let block = Block::only(text, "PRIVATE KEY")?.ok_or(KeyError::NotPrivate)?;
    match block.label {
        "PRIVATE KEY" => {
            let der = block.bytes()?;
            SigningKey::from_pkcs8_der(&der).map_err(|_| refusal(&der))
        }
        "ENCRYPTED PRIVATE KEY" => Err(KeyError::Encrypted),
        #[cfg(feature = "openssh")]
        "OPENSSH PRIVATE KEY" => crate::openssh::private_key(&block.bytes()?),
        #[cfg(not(feature = "openssh"))]
        "OPENSSH PRIVATE KEY" => Err(KeyError::Malformed("OpenSSH keys need the openssh feature")),
        _ => Err(OTHER_ALGORITHM),
    }
}

pub(crate) fn write_public(key: &VerifyingKey) -> String {
    key.to_public_key_pem(LineEnding::LF).expect("32 bytes always encode")
}

pub(crate) fn write_private(key: &SigningKey) -> Zeroizing<String> {
    let v1 = KeypairBytes { secret_key: key.to_bytes(), public_key: None };
    v1.to_pkcs8_pem(LineEnding::LF).expect("32 bytes always encode")
}
