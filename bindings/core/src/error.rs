//! The one error that crosses into another language.

use std::fmt::Display;

use awr_model::edit::EditError;
use awr_model::{BuildError, IssueList, Issues};

use crate::json;

/// The result of a call from another language.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call was refused.
#[derive(Debug)]
pub struct Error {
    /// The cause, for people.
    pub message: String,
    /// If the cause is an invalid receipt, its issues as `{issue_count, issues, issues_truncated}`.
    pub issues: Option<String>,
}

impl Error {
    /// An error with this message.
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), issues: None }
    }

    /// An error in the argument called `what`.
    pub(crate) fn about(what: &str, why: impl Display) -> Self {
        Self::new(format_args!("cannot use {what}: {why}"))
    }

    pub(crate) fn invalid(issues: &Issues) -> Self {
        Self {
            message: format!("the receipt is not valid:\n{issues}"),
            issues: Some(json::write(&IssueList::from(issues))),
        }
    }
}

impl From<EditError> for Error {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Invalid(issues) => Self::invalid(&issues),
            EditError::Altered(_) | EditError::VoidsSignatures(_) => {
                Self::new(format_args!("{error}; the option rehash hashes it anew, unsigned"))
            }
            _ => Self::new(error),
        }
    }
}

impl From<BuildError> for Error {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Invalid(issues) => Self::invalid(&issues),
            _ => Self::new(error),
        }
    }
}

impl From<awr_model::jcs::Error> for Error {
    fn from(error: awr_model::jcs::Error) -> Self {
        Self::new(error)
    }
}

impl From<awr_model::digest::Error> for Error {
    fn from(error: awr_model::digest::Error) -> Self {
        Self::new(error)
    }
}

impl From<awr_model::spans::Error> for Error {
    fn from(error: awr_model::spans::Error) -> Self {
        Self::new(error)
    }
}
