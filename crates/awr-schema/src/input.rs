//! The input stage: the limits and the Unicode rule that come before the schema.

use awr_jcs::{ErrorKind, Limits};

use crate::Issue;

/// The contract's limits on a receipt. Input past them is `input.structure_limit`.
pub const LIMITS: Limits = Limits { max_depth: 64, max_values: 50_000 };

/// The issue that a failed parse stands for, or `None` if the text is not JSON at all.
pub fn input_issue(error: &awr_jcs::Error) -> Option<Issue> {
    let (code, problem, fix) = match error.kind() {
        ErrorKind::TooDeep(limit) => (
            "input.structure_limit",
            format!("Arrays and objects are nested more than {limit} deep."),
            "Flatten the data.",
        ),
        ErrorKind::TooManyValues(limit) => (
            "input.structure_limit",
            format!("The receipt has more than {limit} values."),
            "Keep bulky data elsewhere, and name it by a reference and a digest.",
        ),
        ErrorKind::LoneSurrogate => (
            "input.invalid_unicode",
            "A \\u escape here is a lone surrogate, half of a pair.".to_owned(),
            "The text was probably cut inside a character; remove the half or restore the other.",
        ),
        _ => return None,
    };
    Some(Issue::new(error.pointer(), code, problem, fix))
}
