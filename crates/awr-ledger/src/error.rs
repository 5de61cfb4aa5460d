//! Why the ledger did not do something.

use std::sync::Arc;

/// Why the ledger did not do something. It is cheap to clone, since many imports share one commit.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The caller's input is at fault, as the text says.
    #[error("{0}")]
    Invalid(String),
    /// The workspace has no such thing.
    #[error("no such {0}")]
    NotFound(&'static str),
    /// The idempotency key was used for something else.
    #[error("this idempotency key was already used with other content; send a new key")]
    KeyConflict,
    /// The workspace holds as many receipts as this quota allows.
    #[error("the workspace has reached its quota of {0} receipts")]
    OverQuota(i64),
    /// The task is not at the version that the command expects.
    #[error("the task has changed; read it again and send its `concurrency` members")]
    StaleVersion,
    /// The task is done already.
    #[error("the task is already done")]
    AlreadyDone,
    /// The queue of imports or of searches is full.
    #[error("too many requests are waiting; try again shortly")]
    Busy,
    /// A later release has migrated the database to this version.
    #[error(
        "the database is at version {0}, from a newer release, and was left untouched; upgrade awr-server"
    )]
    TooNew(i64),
    /// The database failed, or is out of reach or of space. A write may or may not have been
    /// committed; sending it again under the same key is safe.
    #[error("{0}")]
    Storage(Arc<str>),
}

impl Error {
    pub(crate) fn storage(cause: impl ToString) -> Self {
        Self::Storage(cause.to_string().into())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        error
            .as_database_error()
            .map_or_else(|| Self::storage(&error), |it| Self::storage(it.message()))
    }
}

/// Requests are parsed before they reach the ledger, so this is about stored JSON.
impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::storage(format_args!("a stored record is damaged: {error}"))
    }
}
