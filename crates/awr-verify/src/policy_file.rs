//! A policy from its file. `load(path)?.verifier()` has its keys and its trust.

use std::path::Path;

use awr_policy::Policy;

use crate::diagnostic::Fault;
use crate::exit::{Exit, Failure};
use crate::files;
use crate::terminal::path_text;

/// The policy of `--policy` or `--trust`. A fault in it is shown at its line.
pub fn load(path: &Path) -> Result<Policy, Failure> {
    let name = path_text(path);
    let unusable = |why| Failure::new(Exit::Usage, format!("cannot use the policy {name}{why}"));
    let text = files::read_text(path).map_err(|error| unusable(format!(": {error}")))?;
    Policy::parse(&text).map_err(|error| match error.span() {
        // No excerpt may show a secret.
        _ if text.contains("PRIVATE KEY-----") || text.contains("\"d\":") => {
            unusable(": it holds a private key".into())
                .help("a policy holds public keys; `awr policy init --key FILE` writes one")
        }
        Some(span) => {
            // Standard error drops the colour where it would not show.
            let fault = Fault::new(&error).at(&name, &text, span).render(true);
            unusable(format!("\n\n{}", fault.trim_end()))
        }
        None => unusable(format!(": {error}")),
    })
}
