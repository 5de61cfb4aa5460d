//! Public keys from the command line.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::ErrorKind;
use std::path::Path;

use awr_model::sig::KeyError;
use awr_model::{KeySet, PublicKey, TextError, Verifier};

use crate::exit::{Exit, Failure};
use crate::key_source::Source;
use crate::{files, policy_file};

const PUBLIC_HALF: &str = "`awr key FILE` prints it";

/// The key of `--key`: tried as a key, then as a file.
pub fn public_key(argument: &OsStr) -> Result<PublicKey, Failure> {
    let path = Path::new(argument);
    let inline = match PublicKey::parse(&argument.to_string_lossy()) {
        Ok(key) => return Ok(key),
        Err(error) => error,
    };
    match (files::read_text(path), inline) {
        (Ok(text), _) => PublicKey::parse(&text).map_err(|error| match error {
            KeyError::NotOneKey(2..) => unusable(path, error).help("give a key set with --keys"),
            KeyError::Private => unusable(path, error).help(PUBLIC_HALF),
            _ => unusable(path, error),
        }),
        (Err(TextError::Io(error)), KeyError::Unrecognized)
            if error.kind() == ErrorKind::NotFound =>
        {
            Err(Source::File(path)
                .missing("no such file, and not a key itself")
                .help("give 64 hex digits, 43 base64url characters, or a JWK, PEM or OpenSSH file"))
        }
        (Err(error), KeyError::Unrecognized) => Err(Source::File(path).missing(error)),
        // The argument is not repeated, since it may be a secret given by mistake.
        (Err(_), inline) => {
            Err(Failure::new(Exit::Usage, format_args!("cannot use --key: {inline}")))
        }
    }
}

/// A verifier with the keys of `--keys`, the keys and trust of `--trust`, both or neither.
pub fn verifier(jwks: Option<&Path>, trust: Option<&Path>) -> Result<Verifier, Failure> {
    verifier_with(jwks.map(key_set).transpose()?, trust)
}

/// As [`verifier`], with keys that are already loaded.
pub(crate) fn verifier_with(
    keys: Option<KeySet>,
    trust: Option<&Path>,
) -> Result<Verifier, Failure> {
    let policy = trust.map(policy_file::load).transpose()?;
    Ok(match (policy, keys) {
        (Some(policy), Some(keys)) => policy.verifier_with(keys),
        (Some(policy), None) => policy.verifier(),
        (None, Some(keys)) => Verifier::new().keys(keys),
        (None, None) => Verifier::new(),
    })
}

/// The keys of `--keys`.
fn key_set(path: &Path) -> Result<KeySet, Failure> {
    let text = files::read_text(path).map_err(|error| Source::File(path).missing(error))?;
    KeySet::from_jwks(&text).map_err(|error| match PublicKey::parse(&text) {
        Ok(_) => unusable(path, "this is one key, not a JWKS").help("give it with --key"),
        Err(private @ KeyError::Private) => unusable(path, private).help(PUBLIC_HALF),
        Err(_) => unusable(path, error),
    })
}

fn unusable(path: &Path, why: impl Display) -> Failure {
    Source::File(path).unusable(why)
}
