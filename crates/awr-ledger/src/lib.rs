#![doc = include_str!("../README.md")]

mod access;
mod db;
mod erase;
mod error;
mod import;
mod index;
mod lanes;
mod ledger;
mod log;
mod mutex;
mod read;
mod record;
mod runs;
mod sealing;
mod search;
mod secret;
mod summary;
mod time;
mod trust;
mod work;
mod workspace;

pub use access::{ApiKey, Grant, Principal, Role, SESSION_LIFETIME, Scope};
pub use db::{Location, Missing};
pub use erase::{Erased, Erasure};
pub use error::{Cause, Error};
pub use import::{Custody, Entry, IdempotencyKey, Imported, Intake};
pub use lanes::{Lanes, Party};
pub use ledger::Ledger;
pub use log::{At, Log, LogOptions, LogSecret, Logged};
pub use read::{Archived, Excerpt, Gaps, Judgment, Listed, Signer, Stored};
pub use runs::{RunCursor, RunReceipt, RunReport};
pub use sealing::SealingKey;
pub use search::{Count, Cursor, Found, Page, Query, Scanned};
pub use summary::{Abstract, Criteria};
pub use time::Time;
pub use trust::Trust;
pub use work::{
    Accepted, Completion, ExecutionReceipt, NewTask, Task, TaskFilter, TaskState, TaskStatus,
};
pub use workspace::{Usage, Workspace};
