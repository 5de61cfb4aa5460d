//! Where a key's text comes from. It is zeroized after use, and no error repeats it.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{ErrorKind, Read};
use std::path::Path;

use awr_model::PublicKey;
use awr_model::sig::{self, KeyError};
use zeroize::Zeroizing;

use crate::exit::{Exit, Failure};
use crate::files;
use crate::terminal::path_text;

/// Far more than any key takes. One buffer of this size leaves no outgrown copies of a secret.
pub(crate) const MAX_KEY_BYTES: usize = 64 << 10;
/// No spelling of a 32-byte secret is shorter than this, its base64.
const SHORTEST_SECRET: usize = 43;

/// Where a key is kept.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// In this file.
    File(&'a Path),
    /// In the environment variable of this name.
    Variable(&'a OsStr),
}

impl<'a> Source<'a> {
    /// The file if one is named, or else the variable.
    pub fn of(file: Option<&'a Path>, variable: Option<&'a OsStr>) -> Option<Self> {
        file.map(Self::File).or(variable.map(Self::Variable))
    }

    /// The key's text.
    pub fn read(self) -> Result<Zeroizing<Vec<u8>>, Failure> {
        let bytes = match self {
            Self::File(path) => read_start(path).map_err(|error| match error.kind() {
                ErrorKind::NotFound | ErrorKind::InvalidFilename => self.missing("no such file"),
                _ => self.unusable(error),
            })?,
            Self::Variable(name) => {
                let value = std::env::var_os(name).ok_or_else(|| self.missing("it is not set"))?;
                Zeroizing::new(value.into_encoded_bytes())
            }
        };
        if bytes.len() > MAX_KEY_BYTES {
            return Err(self.unusable("it is too large to be a key"));
        }
        let bytes = as_utf8(&bytes);
        if bytes.trim_ascii().is_empty() {
            return Err(self.unusable("it is empty"));
        }
        Ok(bytes)
    }

    /// The public half of the key here, be it public or private, and the id that the key signs
    /// under unless it is given another: a private JWK's `kid`, or else the thumbprint.
    pub fn public_half_and_id(self) -> Result<(PublicKey, String), Failure> {
        let bytes = self.read()?;
        let found = if sig::holds_private_key(&bytes) {
            PublicKey::of_private(&bytes)
        } else {
            PublicKey::parse(&String::from_utf8_lossy(&bytes)).map(|key| (key, None))
        };
        let (key, id) = found.map_err(|error| self.refuse(error))?;
        let id = id.unwrap_or_else(|| key.thumbprint());
        Ok((key, id))
    }

    /// For a key that was read, and cannot be loaded.
    pub fn refuse(self, error: KeyError) -> Failure {
        match error {
            KeyError::Encrypted => self
                .unusable(error)
                .help("give a decrypted key: `openssl pkey -in FILE` prints one"),
            KeyError::NotPrivate => self.unusable(error).help("`awr keygen --out FILE` makes one"),
            // The parser's message may quote the text.
            KeyError::Json(_) => self.unusable("it starts as a JWK, and is not valid JSON"),
            _ => self.unusable(error),
        }
    }

    /// For a file or variable that cannot be read, whose name may then be a pasted secret.
    pub fn missing(self, why: impl Display) -> Failure {
        let name = self.name().to_string_lossy();
        let like_a_path = name.contains('.') && !name.contains(['"', '\n']);
        if !name.contains("-----") && (name.len() < SHORTEST_SECRET || like_a_path) {
            return self.unusable(why);
        }
        Failure::new(Exit::Usage, format_args!("cannot use the key {}: {why}", self.noun())).help(
            "the argument is not repeated, in case it is a secret. \
             A secret goes in a file or an environment variable, and the argument names that",
        )
    }

    /// For a key that cannot be used, for this reason.
    pub fn unusable(self, why: impl Display) -> Failure {
        let (noun, name) = (self.noun(), path_text(self.name()));
        Failure::new(Exit::Usage, format_args!("cannot use the key {noun} {name}: {why}"))
    }

    fn noun(self) -> &'static str {
        if matches!(self, Self::File(_)) { "file" } else { "variable" }
    }

    fn name(self) -> &'a Path {
        match self {
            Self::File(path) => path,
            Self::Variable(name) => name.as_ref(),
        }
    }
}

/// A file, up to just past the size of any key.
fn read_start(path: &Path) -> std::io::Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(2 * MAX_KEY_BYTES));
    files::open(path)?.take(MAX_KEY_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Text as UTF-8 without a byte-order mark. What is no text, such as DER, stays as it is.
fn as_utf8(bytes: &[u8]) -> Zeroizing<Vec<u8>> {
    match awr_model::decode(bytes) {
        Ok(text) => Zeroizing::new(text.into_owned().into_bytes()),
        Err(_) => Zeroizing::new(bytes.to_vec()),
    }
}

/// Whether the file holds a private key of any algorithm, in any form.
pub fn holds_private_key(path: &Path) -> std::io::Result<bool> {
    Ok(is_private_key(&read_start(path)?))
}

/// As [`holds_private_key`], for a file that is already read.
pub fn is_private_key(bytes: &[u8]) -> bool {
    sig::holds_private_key(&as_utf8(bytes))
}
