//! One receipt, in full.

use std::path::Path;

use awr_model::{ContentState, CryptoState, Integrity, TrustState, Validation, Verifier};

use super::json::Json;
use super::{Args, Verdict, rows};
use crate::exit::{Exit, Failure};
use crate::faults;
use crate::files;
use crate::inputs::Origin;
use crate::terminal::{self, BAD, GOOD, Layout, OPEN, counted};

pub(super) fn run(args: &Args, verifier: &Verifier, path: &Path) -> Result<Exit, Failure> {
    let mut bytes = Vec::new();
    let read = files::read_into(path, &mut bytes);
    let verification = read.map_or_else(Into::into, |()| verifier.verify(&bytes));
    let (verdict, origin) = (args.judge(&verification), Origin::file(path));
    let printed = match (args.shows(&verdict), args.json) {
        (false, _) => Ok(()),
        (true, true) => {
            let json = terminal::json(&Json::new(&origin, &verdict), Layout::Indented);
            terminal::print_exactly(json.as_bytes())
        }
        (true, false) => terminal::print(&describe(&origin.to_string(), &bytes, &verdict)),
    };
    match printed {
        // The verdict stands whether or not anyone read it.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(Failure::output(error)),
        _ => Ok(verdict.exit),
    }
}

fn describe(name: &str, bytes: &[u8], verdict: &Verdict<'_>) -> String {
    let mut text = faults::render(name, bytes, verdict.verification, terminal::shows_colour());
    text += &format!("{name}\n");
    text.extend(rows::all(verdict).iter().map(ToString::to_string));
    text + "\n" + &conclusion(verdict) + "\n"
}

/// The last line: what all the rows come to.
fn conclusion(verdict: &Verdict<'_>) -> String {
    let integrity = verdict.verification.integrity();
    let altered = integrity.is_some_and(|it| it.content.state == ContentState::Mismatch);
    let (word, rest) = match (verdict.verification.validation(), verdict.exit) {
        (Validation::Unreadable(_), _) => ("UNREADABLE", "nothing was checked.".into()),
        (Validation::Invalid(issues), _) if altered => (
            "INVALID and ALTERED",
            format!("{}, and it changed after it was hashed.", counted(issues.count(), "issue")),
        ),
        (Validation::Invalid(issues), _) => {
            ("INVALID", format!("{} to fix.", counted(issues.count(), "issue")))
        }
        _ if altered => {
            ("ALTERED", "this is not the content that was hashed. Do not rely on it.".into())
        }
        (_, Exit::Integrity) => {
            ("FAILED", "a check above does not hold. Do not rely on this receipt.".into())
        }
        (_, Exit::Success) => return integrity.map(reassurance).unwrap_or_default(),
        _ => (
            "NOT PROVEN",
            "something that --strict requires is absent, unchecked or untrusted.".into(),
        ),
    };
    format!("{BAD}{word}:{BAD:#} {rest}")
}

/// What a run without a failure did and did not show.
fn reassurance(integrity: &Integrity) -> String {
    let signatures = || integrity.signatures.iter();
    let verified =
        signatures().filter(|it| it.cryptographic_state == CryptoState::Verified).count();
    let (style, shown, open) = if integrity.content.state != ContentState::Verified {
        (
            OPEN,
            "Well formed.",
            "With no hash or signature, it could have been altered or written by anyone.",
        )
    } else if integrity.signatures.is_empty() {
        (
            OPEN,
            "Well formed, and it matches its hash.",
            "It is unsigned, so anyone could have rewritten both.",
        )
    } else if verified == 0 {
        (
            OPEN,
            "Well formed, and it matches its hash.",
            "No signature was checked, so anyone could have rewritten both.",
        )
    } else if signatures().any(|it| it.trust_state == TrustState::Trusted) {
        (
            GOOD,
            "Well formed, unaltered, and signed by a trusted key.",
            "What it claims was not checked.",
        )
    } else if signatures().all(|it| it.trust_state == TrustState::NotEvaluated) {
        (
            GOOD,
            "Well formed, unaltered, and signed by a key that you gave.",
            "What it claims was not checked.",
        )
    } else {
        (OPEN, "Well formed and unaltered.", "No key that you trust for this actor signed it.")
    };
    format!("{style}{shown}{style:#} {open}")
}
