//! Why the ledger did not do something.

use std::fmt;
use std::sync::Arc;

use crate::Erasure;

type AnyError = dyn std::error::Error + Send + Sync;

/// Why the ledger did not do something. It is cheap to clone, since many imports share one commit.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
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
    /// Too much of the caller's work is waiting already.
    #[error("too many requests are waiting; try again shortly")]
    Busy,
    /// A search reached its deadline.
    #[error("the search took too long; narrow it with a rarer word, or with since: and until:")]
    TooSlow,
    /// The trust policy cannot be read.
    #[error("the trust policy cannot be used")]
    Policy(#[source] Cause),
    /// The receipt at this position in the order of import was removed from the database.
    #[error("receipt number {0} of the workspace is missing from the database; restore a backup")]
    Gap(i64),
    /// The receipt was erased.
    #[error("the receipt was erased at {}: {}", .0.erased_at, .0.reason)]
    Erased(Box<Erasure>),
    /// The workspace's log signs nothing more, so the workspace takes no receipt.
    #[error(
        "the log of the workspace {workspace:?} is halted, because {evidence}. The database seems \
         to have been restored from an older copy, and to sign more would make a second history. \
         Restore the newest data or, if that is lost, run `awr-server log restart --workspace \
         {workspace:?}` and give auditors the new key"
    )]
    Halted {
        /// The workspace's name.
        workspace: String,
        /// What showed it.
        evidence: String,
    },
    /// The logs sign only with a [secret](crate::LogSecret), and none or another was given.
    #[error("this ledger's logs sign only with their secret; name its file with --log-secret")]
    LogSecret,
    /// The folder that notes what the logs have signed cannot be written.
    #[error(
        "{0}, so a restore may go unnoticed; mend that, or name another folder with --checkpoints"
    )]
    Unnoted(String),
    /// A later release has migrated the database to this version.
    #[error(
        "the database is at version {0}, from a newer release, and was left untouched; upgrade awr-server"
    )]
    TooNew(i64),
    /// The database failed, or is out of reach or of space. A write may or may not have been
    /// committed; sending it again under the same key is safe.
    #[error("database error")]
    Storage(#[source] Cause),
}

/// The failure behind an [`Error`], which is its `source`.
#[derive(Debug, Clone)]
pub struct Cause(Arc<AnyError>);

impl Cause {
    pub(crate) fn new(cause: impl Into<Box<AnyError>>) -> Self {
        Self(cause.into().into())
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Cause {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source()
    }
}

impl Error {
    pub(crate) fn storage(cause: impl Into<Box<AnyError>>) -> Self {
        Self::Storage(Cause::new(cause))
    }

    /// The driver's wrappers repeat the text of what they wrap, so they are taken off.
    pub(crate) fn driver(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::Database(error) => Self::storage(error.message()),
            sqlx::Error::Io(error) => Self::storage(error),
            sqlx::Error::Tls(error) | sqlx::Error::Configuration(error) => Self::storage(error),
            error => Self::storage(error),
        }
    }
}
