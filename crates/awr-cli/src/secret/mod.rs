//! Who signs: a key from a file or the environment, and its id.

mod defaults;
mod key;
mod ssh_agent;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use awr_model::receipt::parse_id;

use crate::exit::{Exit, Failure};
pub(crate) use awr_verify::key_source::{Source, holds_private_key};
pub(crate) use defaults::Person;
use key::Key;

/// The options that name a signing key.
// A PEM key pasted by mistake starts with a hyphen, and clap would repeat what it refuses.
#[derive(clap::Args)]
pub(crate) struct Secret {
    /// The file of the private key (PKCS#8, OpenSSH, JWK), or of an OpenSSH public key that ssh-agent holds
    #[arg(long, value_name = "FILE", group = "signing-key", allow_hyphen_values = true)]
    key: Option<PathBuf>,

    /// The environment variable that holds the private key
    #[arg(long, value_name = "NAME", group = "signing-key", allow_hyphen_values = true)]
    key_env: Option<OsString>,

    /// The id by which verifiers find the public key [default: its JWK's kid, or its RFC 7638 thumbprint]
    #[arg(long, value_name = "KID", requires = "signing-key")]
    #[arg(allow_hyphen_values = true, value_parser = parse_id)]
    key_id: Option<String>,
}

/// A signing key, and the id that it signs under.
pub(crate) struct Identity {
    pub(crate) key: Key,
    pub(crate) key_id: String,
}

impl Secret {
    /// The key, if one was named.
    pub(crate) fn load(&self) -> Result<Option<Identity>, Failure> {
        let Some(source) = Source::of(self.key.as_deref(), self.variable()) else {
            return Ok(None);
        };
        let (key, own_id) = Key::load(source)?;
        let key_id =
            self.key_id.clone().or(own_id).unwrap_or_else(|| key.public_key().thumbprint());
        Ok(Some(Identity { key, key_id }))
    }

    /// The key, for a command that cannot do without.
    pub(crate) fn require(&self) -> Result<Identity, Failure> {
        self.load()?.ok_or_else(|| {
            Failure::new(Exit::Usage, "no signing key was given")
                .help("give --key FILE or --key-env NAME; `awr keygen --out FILE` makes a key")
        })
    }

    /// The variable that holds the secret, which no child process may inherit.
    pub(crate) fn variable(&self) -> Option<&OsStr> {
        self.key_env.as_deref()
    }
}
