//! Verifier keys ("vkeys") of logs and witnesses: `name+id+base64(type || public key)`.

use std::fmt;
use std::str::FromStr;

use awr_model::{Digest, PublicKey};

use crate::{Error, text};

/// The signature type of a log: plain Ed25519.
pub(crate) const LOG: u8 = 0x01;
/// The signature type of a witness: Ed25519 over a time and the checkpoint.
pub(crate) const WITNESS: u8 = 0x04;

/// What the two kinds of key share.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct NamedKey {
    pub(crate) name: String,
    pub(crate) id: [u8; 4],
    kind: u8,
    pub(crate) public: PublicKey,
}

pub(crate) fn is_key_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c == '+' || c.is_whitespace() || c.is_control())
}

impl NamedKey {
    pub(crate) fn new(name: &str, kind: u8, public: PublicKey) -> Result<Self, Error> {
        if !is_key_name(name) {
            return Err(Error::Key(
                "its name is empty, or has a `+`, a space or a control character",
            ));
        }
        let Digest([a, b, c, d, ..]) =
            Digest::of([name.as_bytes(), b"\n", &[kind], public.as_bytes()].concat());
        Ok(Self { name: name.into(), id: [a, b, c, d], kind, public })
    }

    fn parse(vkey: &str, wanted: u8) -> Result<Self, Error> {
        const FORM: Error = Error::Key("expected NAME+ID+KEY on one line");
        if vkey.starts_with("PRIVATE+KEY+") {
            return Err(Error::Key("it is a secret key"));
        }
        let (name, rest) = vkey.split_once('+').ok_or(FORM)?;
        let (id, encoded) = rest.split_once('+').ok_or(FORM)?;
        let bytes = text::from_base64(encoded).ok_or(Error::Key("its last part is not base64"))?;
        let (&kind, public) = bytes.split_first().ok_or(FORM)?;
        if kind != wanted {
            return Err(Error::Key(match kind {
                LOG => "it is a log's key, and a witness's is needed",
                WITNESS => "it is a witness's key, and a log's is needed",
                _ => "only Ed25519 keys are supported",
            }));
        }
        let public = public.try_into().map_err(|_| Error::Key("the key is not 32 bytes long"))?;
        let public =
            PublicKey::from_bytes(public).map_err(|_| Error::Key("no sound Ed25519 key"))?;
        let key = Self::new(name, kind, public)?;
        if id != key.id_in_hex() {
            return Err(Error::Key("its id does not fit its name and key; copy it again"));
        }
        Ok(key)
    }

    fn id_in_hex(&self) -> String {
        format!("{:08x}", u32::from_be_bytes(self.id))
    }
}

impl fmt::Display for NamedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = text::to_base64(&[&[self.kind], &self.public.as_bytes()[..]].concat());
        write!(f, "{}+{}+{key}", self.name, self.id_in_hex())
    }
}

/// The public key of a log, whose name is the log's origin. It parses from and displays as a vkey.
///
/// Pin it: a key that is taken from the answer which it checks proves nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LogKey(pub(crate) NamedKey);

impl LogKey {
    /// The first line of the log's checkpoints.
    pub fn origin(&self) -> &str {
        &self.0.name
    }
}

impl FromStr for LogKey {
    type Err = Error;

    fn from_str(vkey: &str) -> Result<Self, Error> {
        NamedKey::parse(vkey.trim(), LOG).map(Self)
    }
}

impl fmt::Display for LogKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The public key of a witness. It parses from and displays as a vkey.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WitnessKey(pub(crate) NamedKey);

impl WitnessKey {
    /// The name on the witness's signature lines.
    pub fn name(&self) -> &str {
        &self.0.name
    }
}

impl FromStr for WitnessKey {
    type Err = Error;

    fn from_str(vkey: &str) -> Result<Self, Error> {
        NamedKey::parse(vkey.trim(), WITNESS).map(Self)
    }
}

impl fmt::Display for WitnessKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
