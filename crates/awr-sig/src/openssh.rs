//! Keys as `ssh-keygen` and PuTTYgen write them.

use ed25519_dalek::SigningKey;
use ssh_encoding::Decode;
use ssh_key::private::KeypairData;
use ssh_key::public::{Ed25519PublicKey, KeyData};
use zeroize::Zeroizing;

use crate::error::{DAMAGED, KeyError, OTHER_ALGORITHM};

/// Whether `text` starts like a line of a `.pub` file, of any algorithm.
pub(crate) fn is_public_key(text: &str) -> bool {
    // Base64url may start with these too, and has no space.
    ["ssh-", "ecdsa-", "sk-"].iter().any(|start| text.starts_with(start)) && text.contains(' ')
}

pub(crate) fn public_key(text: &str) -> Result<[u8; 32], KeyError> {
    if text.lines().skip(1).any(is_public_key) {
        return Err(KeyError::Malformed("the text holds more than one OpenSSH key"));
    }
    let line = text.lines().next().filter(|line| line.starts_with("ssh-ed25519 "));
    let key = ssh_key::PublicKey::from_openssh(line.ok_or(OTHER_ALGORITHM)?).or(Err(DAMAGED))?;
    Ok(key.key_data().ed25519().ok_or(OTHER_ALGORITHM)?.0)
}

pub(crate) fn write_public(key: &[u8; 32]) -> String {
    let key = ssh_key::PublicKey::from(Ed25519PublicKey(*key));
    key.to_openssh().expect("32 bytes always encode")
}

/// A private key file, as OpenSSH's `PROTOCOL.key` lays it out. `ssh_key::PrivateKey` would refuse
/// two things that OpenSSH reads: PuTTYgen's longer padding, and a comment that is not UTF-8.
pub(crate) struct KeyFile {
    /// It is in the clear, even under a passphrase.
    pub(crate) public: [u8; 32],
    encrypted: bool,
    private_section: Zeroizing<Vec<u8>>,
}

impl KeyFile {
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, KeyError> {
        let rest = &mut bytes.strip_prefix(b"openssh-key-v1\0").ok_or(DAMAGED)?;
        let cipher: String = next(rest)?;
        let _kdf_name: String = next(rest)?;
        let _kdf_options: Vec<u8> = next(rest)?;
        if next::<u32>(rest)? != 1 {
            return Err(KeyError::Malformed("the file does not hold exactly one OpenSSH key"));
        }
        let public: Vec<u8> = next(rest)?;
        if next::<String>(&mut &public[..])? != "ssh-ed25519" {
            return Err(OTHER_ALGORITHM);
        }
        Ok(Self {
            public: next::<KeyData>(&mut &public[..])?.ed25519().ok_or(DAMAGED)?.0,
            encrypted: cipher != "none",
            private_section: Zeroizing::new(next(rest)?),
        })
    }

    pub(crate) fn private_key(&self) -> Result<SigningKey, KeyError> {
        if self.encrypted {
            return Err(KeyError::Encrypted);
        }
        let rest = &mut &self.private_section[..];
        // Two check numbers, which only tell whether a passphrase was right. After the key come a
        // comment and padding.
        let _checks: u64 = next(rest)?;
        let pair: KeypairData = next(rest)?;
        let key = SigningKey::from_bytes(pair.ed25519().ok_or(DAMAGED)?.private.as_ref());
        if *key.verifying_key().as_bytes() == self.public { Ok(key) } else { Err(DAMAGED) }
    }
}

fn next<T: Decode>(rest: &mut &[u8]) -> Result<T, KeyError> {
    T::decode(rest).or(Err(DAMAGED))
}
