//! One receipt, in full.

use std::path::Path;

use awr_log::{Answer, Logged};
use awr_model::schema::shown;
use awr_model::{ContentState, CryptoState, ExitCode, Standing, Validated, Validation, Verifier};

use super::{Args, rows};
use crate::Located;
use crate::exit::{Exit, Failure};
use crate::faults;
use crate::files;
use crate::inputs::Origin;
use crate::terminal::{self, BAD, GOOD, Layout, OPEN, counted};

pub(super) fn run(args: &Args, verifier: &Verifier, path: &Path) -> Result<Exit, Failure> {
    let mut bytes = Vec::new();
    let read = files::read_into(path, &mut bytes);
    let verification = read.map_or_else(Into::into, |()| verifier.verify(&bytes));
    let origin = Origin::file(path);
    let mut answer = args.answer(&origin, &verification);
    // A proof that lies beside the receipt must not be taken for checked.
    if answer.log.is_none() && args.proofs.path(&origin).is_some_and(|proof| proof.is_file()) {
        answer.log = Some(Logged::NotChecked);
    }
    let printed = match (args.shows(&answer), args.json) {
        (false, _) => Ok(()),
        (true, true) => {
            let json = terminal::json(&Located::new(&origin, &answer), Layout::Indented);
            terminal::print_exactly(json.as_bytes())
        }
        (true, false) => {
            terminal::print(&describe(&origin.to_string(), &bytes, &answer, args.strict))
        }
    };
    match printed {
        // The verdict stands whether or not anyone read it.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(Failure::output(error)),
        _ => Ok(Exit::from(answer.receipt.exit_code)),
    }
}

fn describe(name: &str, bytes: &[u8], answer: &Answer<'_>, strict: bool) -> String {
    let mut text =
        faults::render(name, bytes, answer.receipt.verification, terminal::shows_colour());
    text += &format!("{name}\n");
    text.extend(rows::all(answer).iter().map(ToString::to_string));
    text + "\n" + &conclusion(answer, strict) + "\n"
}

/// The last line: what all the rows come to.
fn conclusion(answer: &Answer<'_>, strict: bool) -> String {
    let verification = answer.receipt.verification;
    let Some(receipt) = verification.validated() else { return refusal(answer) };
    let content = receipt.integrity().content.state;
    let (word, rest) = match Exit::from(answer.receipt.exit_code) {
        Exit::Success => return reassurance(receipt),
        Exit::Integrity if content == ContentState::Mismatch => {
            ("ALTERED", "this is not the content that was hashed. Do not rely on it.".into())
        }
        Exit::Integrity => {
            ("FAILED", "a check above does not hold. Do not rely on this receipt.".into())
        }
        _ if verification.exit_code(strict) == ExitCode::Success
            && answer
                .log
                .as_ref()
                .is_some_and(|log| log.shortfall().is_some() && *log != Logged::NotChecked) =>
        {
            ("NOT PROVEN", "it is not shown to be in the log as you require.".into())
        }
        _ => {
            let rest = "something that --strict requires is absent, unchecked or untrusted.";
            ("NOT PROVEN", format!("{rest}{}", cause(receipt)))
        }
    };
    format!("{BAD}{word}:{BAD:#} {rest}")
}

/// The last line for a receipt that is not valid.
fn refusal(answer: &Answer<'_>) -> String {
    let integrity = answer.receipt.verification.integrity();
    let Validation::Invalid(issues) = answer.receipt.verification.validation() else {
        return format!("{BAD}UNREADABLE:{BAD:#} nothing was checked.");
    };
    let issues = counted(issues.count(), "issue");
    if integrity.is_some_and(|it| it.content.state == ContentState::Mismatch) {
        format!("{BAD}INVALID and ALTERED:{BAD:#} {issues}, and it changed after it was hashed.")
    } else {
        format!("{BAD}INVALID:{BAD:#} {issues} to fix.")
    }
}

/// What a run without a failure did and did not show.
fn reassurance(receipt: Validated<'_>) -> String {
    const HASHED: &str = "Well formed, and it matches its hash.";
    const CLAIMS: &str = "What it claims was not checked.";
    let mut signatures = receipt.integrity().signatures.iter();
    let unchecked = if signatures.any(|it| it.cryptographic_state == CryptoState::Verified) {
        "What was checked shows custody only, so anyone could have written it."
    } else {
        "No signature was checked, so anyone could have rewritten both."
    };
    let (style, proven, open) = match receipt.standing() {
        Standing::Trusted => (GOOD, "Well formed, unaltered, and signed by a trusted key.", CLAIMS),
        Standing::Signed => {
            (GOOD, "Well formed, unaltered, and signed by a key that you gave.", CLAIMS)
        }
        Standing::CustodyOnly => (
            OPEN,
            "Well formed and unaltered, and signed for custody only.",
            "The signer held these bytes, and endorses none of their claims.",
        ),
        Standing::Untrusted => (OPEN, HASHED, "No key that you trust for this actor signed it."),
        Standing::Unchecked => (OPEN, HASHED, unchecked),
        Standing::Unsigned => {
            (OPEN, HASHED, "It is unsigned, so anyone could have rewritten both.")
        }
        _ => (
            OPEN,
            "Well formed.",
            "With no hash or signature, it could have been altered or written by anyone.",
        ),
    };
    let cause = if receipt.standing() == Standing::Untrusted { cause(receipt) } else { "".into() };
    format!("{style}{proven}{style:#} {open}{cause}")
}

/// A sentence, after a space, on why the signatures prove less than they might.
fn cause(receipt: Validated<'_>) -> String {
    match (receipt.standing(), receipt.distrusted().first()) {
        (Standing::CustodyOnly, _) => " It is signed for custody only.".into(),
        (Standing::Untrusted, Some((signature, reason))) => {
            format!(" Key {} {reason}.", shown(&signature.key_id))
        }
        _ => String::new(),
    }
}
