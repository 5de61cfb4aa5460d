//! A receipt's faults, each at its place in the file.

use std::io::Write;

use awr_model::jcs::{ErrorKind, Kind, Position, Syntax};
use awr_model::{Document, Issues, TextError, Validation, Verification, schema};

use crate::diagnostic::Fault;
use crate::exit::{Exit, Failure};
use crate::key_source::{MAX_KEY_BYTES, is_private_key};
use crate::terminal::counted;

/// Shows the faults on standard error, for a command that cannot go on with the file `name`.
pub fn refuse(name: &str, bytes: &[u8], verification: &Verification<'_>, why: &str) -> Failure {
    let text = render_with(name, bytes, verification, None, true);
    let _ = write!(anstream::stderr(), "{text}");
    Failure::new(Exit::Invalid, format_args!("{name} {why}"))
}

/// The faults of the file `name`, in the order of its text; nothing for a valid receipt.
pub(crate) fn render(
    name: &str,
    bytes: &[u8],
    verification: &Verification<'_>,
    colour: bool,
) -> String {
    render_with(name, bytes, verification, batch_help(verification), colour)
}

fn render_with(
    name: &str,
    bytes: &[u8],
    verification: &Verification<'_>,
    help: Option<&str>,
    colour: bool,
) -> String {
    // A key given in a receipt's place must not be quoted.
    if verification.valid().is_none() && bytes.len() < MAX_KEY_BYTES && is_private_key(bytes) {
        return Fault::new("this file holds a private key, so it is not shown").render(colour)
            + "\n";
    }
    let issues = match (verification.validation(), verification.review()) {
        (Validation::Invalid(issues), _) | (_, Some(Err(issues))) => Some(issues),
        _ => None,
    };
    let mut faults = match (verification.validation(), verification.document(), issues) {
        (Validation::Unreadable(error), ..) => vec![unreadable(name, bytes, error)],
        (_, Some(document), Some(issues)) => placed(name, document, issues),
        (_, None, Some(issues)) => {
            // The parse stopped at the one issue, and stops there again.
            let text = awr_model::decode(bytes).unwrap_or_default();
            let stop =
                Document::parse_with(&*text, schema::LIMITS).err().and_then(|e| e.position());
            let offset = stop.map_or(0, |position| position.offset);
            issues
                .listed()
                .iter()
                .map(|issue| Fault::of(issue).at(name, &text, offset..offset + 1))
                .collect()
        }
        (_, _, None) => Vec::new(),
    };
    if let Some(help) = help {
        faults = faults.into_iter().map(|fault| fault.help(help)).collect();
    }
    let mut text: String = faults.iter().map(|fault| fault.render(colour) + "\n").collect();
    if let Some(issues) = issues.filter(|issues| issues.truncated()) {
        text += &format!(
            "  … and {}\n\n",
            counted(issues.count() - issues.listed().len(), "more issue")
        );
    }
    text
}

/// Advice for many receipts that were read as one.
pub(crate) fn batch_help(verification: &Verification<'_>) -> Option<&'static str> {
    let in_array =
        |pointer: &str| pointer.split('/').nth(1).is_some_and(|it| it.parse::<usize>().is_ok());
    let several = match (verification.validation(), verification.document()) {
        (_, Some(document)) => document.root().kind() == Kind::Array,
        (Validation::Unreadable(TextError::Json(error)), _) => {
            matches!(error.kind(), ErrorKind::Syntax(Syntax::TrailingContent))
                || in_array(error.pointer())
        }
        (Validation::Unreadable(error), _) => matches!(error, TextError::TooLarge),
        // A large array meets the limit on values before its type is judged.
        (Validation::Invalid(issues), None) => issues.listed().iter().any(|it| in_array(&it.path)),
        (Validation::Valid(_), None) => false,
    };
    several.then_some("If these are several receipts, use --batch, with one array or one receipt a line (LF or CRLF).")
}

fn placed(name: &str, document: &Document<'_>, issues: &Issues) -> Vec<Fault> {
    let spans = issues.listed().iter().map(|issue| (issue.span(document.root()), issue));
    let mut spans: Vec<_> = spans.collect();
    spans.sort_by_key(|(span, _)| span.start);
    let mut cursor = Position::START;
    spans
        .into_iter()
        .map(|(span, issue)| Fault::of(issue).at_or_after(&mut cursor, name, document.text(), span))
        .collect()
}

fn unreadable(name: &str, bytes: &[u8], error: &TextError) -> Fault {
    let fault = Fault::new(error);
    let TextError::Json(error) = error else { return fault };
    match (awr_model::decode(bytes), error.position()) {
        (Ok(text), Some(at)) if !text.trim().is_empty() => {
            fault.at(name, &text, at.offset..at.offset + 1)
        }
        _ => fault,
    }
}
