//! Where a key's text comes from. It is zeroized after use, and no error repeats it.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{ErrorKind, Read};
use std::path::Path;

use awr_model::sig::KeyError;
use awr_model::{Document, PublicKey, SigningKey, TextError, Value};
use zeroize::Zeroizing;

use crate::exit::{Exit, Failure};
use crate::files;
use crate::terminal::path_text;

/// Far more than any key takes. One buffer of this size leaves no outgrown copies of a secret.
pub const MAX_KEY_BYTES: usize = 64 << 10;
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
    pub fn read(self) -> Result<Zeroizing<String>, Failure> {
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
        match text(&bytes) {
            Ok(text) if text.trim().is_empty() => Err(self.unusable("it is empty")),
            Ok(text) => Ok(text),
            Err(_) if bytes.starts_with(&[0x30]) && is_private_key(&bytes) => Err(self
                .unusable("the key is binary DER")
                .help("convert it with `openssl pkey -inform DER -in FILE -out key.pem`")),
            Err(error) => Err(self.unusable(error)),
        }
    }

    /// The public half of the key here, be it public or private.
    pub fn public_half(self) -> Result<PublicKey, Failure> {
        let text = self.read()?;
        let key = match PublicKey::parse(&text) {
            Err(KeyError::Private) => SigningKey::parse(&text).map(|key| key.public_key()),
            public => public,
        };
        key.map_err(|error| self.refuse(error))
    }

    /// For a key that was read, and cannot be loaded.
    pub fn refuse(self, error: KeyError) -> Failure {
        match error {
            KeyError::Encrypted => self.unusable(error).help(
                "give a decrypted key: `openssl pkey -in FILE` prints one, and \
                 `ssh-keygen -p -N '' -f COPY` removes the passphrase from a copy",
            ),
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

fn text(bytes: &[u8]) -> Result<Zeroizing<String>, TextError> {
    awr_model::decode(bytes).map(Cow::into_owned).map(Zeroizing::new)
}

/// Whether the file holds a private key of any algorithm, as PEM, DER, a JWK or a JWKS.
pub fn holds_private_key(path: &Path) -> std::io::Result<bool> {
    Ok(is_private_key(&read_start(path)?))
}

/// As [`holds_private_key`], for a file that is already read.
pub fn is_private_key(bytes: &[u8]) -> bool {
    let has_pem = |text: &str| text.contains("PRIVATE KEY-----");
    let Ok(text) = text(bytes) else {
        // DER is a sequence that opens with the version 0 or 1.
        let version = |bytes: &[u8]| matches!(bytes, [2, 1, 0 | 1]);
        return (bytes.starts_with(&[0x30]) && bytes.windows(3).take(5).any(version))
            || has_pem(&Zeroizing::new(String::from_utf8_lossy(bytes).into_owned()));
    };
    // Deep inside its JSON, which may be too long to parse here, a receipt may quote those words.
    let Ok(json) = Document::parse(&**text) else {
        return has_pem(&text) && !text.trim_start().starts_with('{');
    };
    let is_jwk = |it: Value<'_>| it.get("kty").is_some() && it.get("d").is_some();
    let root = json.root();
    let members = root.as_object().into_iter().flat_map(|object| object.iter());
    is_jwk(root)
        || root.items("keys").any(is_jwk)
        || members.filter_map(|(_, member)| member.as_str()).any(has_pem)
}
