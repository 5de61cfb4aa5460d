//! The key that signs: one that was read, or one that stays in `ssh-agent`.

use awr_model::sig::{HookError, KeyError, Signer};
use awr_model::{PublicKey, SigningKey};
use awr_verify::key_source::Source;
use zeroize::Zeroizing;

use super::ssh_agent::AgentKey;
use crate::exit::Failure;

#[derive(Clone)]
pub(crate) enum Key {
    InMemory(Box<SigningKey>),
    InAgent(AgentKey),
}

impl Key {
    /// The key at `source`, and the id that its JWK gives it, if any. An OpenSSH key that is public
    /// or under a passphrase is looked for in `ssh-agent`, as Git does for `user.signingkey`.
    pub(super) fn load(source: Source<'_>) -> Result<(Self, Option<String>), Failure> {
        let bytes = match literal_public_key(source) {
            Some(line) => Zeroizing::new(line.into()),
            None => source.read()?,
        };
        let error = match SigningKey::read(&bytes) {
            Ok((key, id)) => return Ok((Self::InMemory(Box::new(key)), id)),
            Err(error) => error,
        };
        let public = match error {
            KeyError::Encrypted => PublicKey::of_private(&bytes).ok().map(|(key, _)| key),
            KeyError::Public | KeyError::NotPrivate if is_openssh_public_key(&bytes) => Some(
                PublicKey::parse(&String::from_utf8_lossy(&bytes)).map_err(|e| source.refuse(e))?,
            ),
            _ => None,
        };
        let Some(public) = public else { return Err(source.refuse(error)) };
        let what = match error {
            KeyError::Encrypted => "the key is encrypted with a passphrase",
            _ => "this is a public key",
        };
        match AgentKey::find(public) {
            Ok(key) => Ok((Self::InAgent(key), None)),
            Err(why) => Err(source
                .unusable(format_args!("{what}, and {why}"))
                .help("start ssh-agent, and give it the private key with `ssh-add FILE`")),
        }
    }

    pub(crate) fn public_key(&self) -> PublicKey {
        match self {
            Self::InMemory(key) => key.public_key(),
            Self::InAgent(key) => key.public_key(),
        }
    }
}

/// The key, if `--key` is one and not a file's name, in either way that Git's `user.signingkey` has.
fn literal_public_key(source: Source<'_>) -> Option<&str> {
    let Source::File(argument) = source else { return None };
    let argument = argument.to_str()?;
    argument.strip_prefix("key::").or(argument.starts_with("ssh-ed25519 ").then_some(argument))
}

/// Of any algorithm, so that an RSA key is refused for what it is.
fn is_openssh_public_key(bytes: &[u8]) -> bool {
    ["ssh-", "ecdsa-", "sk-"].iter().any(|start| bytes.trim_ascii().starts_with(start.as_bytes()))
}

impl Signer for Key {
    fn public_key(&self) -> PublicKey {
        Self::public_key(self)
    }

    fn sign(&self, message: &[u8]) -> Result<[u8; 64], HookError> {
        match self {
            Self::InMemory(key) => key.sign(message),
            Self::InAgent(key) => key.sign(message),
        }
    }
}
