//! A policy from its file. `load(path)?.verifier()` has its keys and its trust.

use std::path::Path;

use awr_model::TextError;
use awr_policy::Policy;

use crate::diagnostic::Fault;
use crate::exit::{Exit, Failure};
use crate::terminal::path_text;
use crate::{files, key_source};

/// The policy of `--policy` or `--trust`. A fault in it is shown at its line.
pub fn load(path: &Path) -> Result<Policy, Failure> {
    let name = path_text(path);
    match files::read(path) {
        Ok(bytes) => parse(&name, &bytes),
        Err(TextError::TooLarge) => Err(unusable(&name, awr_policy::Error::too_large())),
        Err(error) => Err(unusable(&name, error)),
    }
}

/// The policy in `bytes`, which messages call `name`.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Policy, Failure> {
    let text = awr_model::decode(bytes).map_err(|error| unusable(name, error))?;
    let error = match Policy::parse(&text) {
        Ok(policy) => return Ok(policy),
        Err(error) => error,
    };
    let Some(span) = error.span() else { return Err(unusable(name, error)) };
    // No excerpt may show a secret, be it the whole file or pasted into one line.
    if key_source::is_private_key(bytes) || text.contains("\"d\":") {
        return Err(unusable(name, "it holds a private key")
            .help("a policy holds public keys; `awr policy init --key FILE` writes one"));
    }
    // Standard error drops the colour where it would not show.
    let fault = Fault::new(&error).at(name, &text, span).render(true);
    Err(Failure::new(Exit::Usage, format!("cannot use the policy {name}\n\n{}", fault.trim_end())))
}

fn unusable(name: &str, why: impl std::fmt::Display) -> Failure {
    Failure::new(Exit::Usage, format!("cannot use the policy {name}: {why}"))
}
