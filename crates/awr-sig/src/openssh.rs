//! Keys as `ssh-keygen` writes them.

use ed25519_dalek::SigningKey;
use ssh_key::public::Ed25519PublicKey;

use crate::pem::{DAMAGED, OTHER_ALGORITHM};
use crate::{KeyError, PublicKey};

/// Whether `text` starts like a line of a `.pub` file, of any algorithm.
pub(crate) fn is_public_key(text: &str) -> bool {
    // Base64url may start with these too, and has no space.
    ["ssh-", "ecdsa-", "sk-"].iter().any(|start| text.starts_with(start)) && text.contains(' ')
}

pub(crate) fn public_key(text: &str) -> Result<PublicKey, KeyError> {
    if text.lines().skip(1).any(is_public_key) {
        return Err(KeyError::Malformed("the text holds more than one OpenSSH key"));
    }
    let line = text.lines().next().filter(|line| line.starts_with("ssh-ed25519 "));
    let key = ssh_key::PublicKey::from_openssh(line.ok_or(OTHER_ALGORITHM)?).or(Err(DAMAGED))?;
    PublicKey::from_bytes(&key.key_data().ed25519().ok_or(OTHER_ALGORITHM)?.0)
}

pub(crate) fn private_key(bytes: &[u8]) -> Result<SigningKey, KeyError> {
    let key = ssh_key::PrivateKey::from_bytes(bytes).map_err(|error| match error {
        ssh_key::Error::AlgorithmUnknown => OTHER_ALGORITHM,
        _ => DAMAGED,
    })?;
    if key.is_encrypted() && key.algorithm().is_ed25519() {
        return Err(KeyError::Encrypted);
    }
    let pair = key.key_data().ed25519().ok_or(OTHER_ALGORITHM)?;
    let key = SigningKey::from_bytes(pair.private.as_ref());
    if *key.verifying_key().as_bytes() == pair.public.0 { Ok(key) } else { Err(DAMAGED) }
}

pub(crate) fn write_public(key: &PublicKey) -> String {
    let key = ssh_key::PublicKey::from(Ed25519PublicKey(*key.as_bytes()));
    key.to_openssh().expect("32 bytes always encode")
}
