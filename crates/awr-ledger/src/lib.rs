#![doc = include_str!("../README.md")]

mod access;
mod db;
mod error;
mod import;
mod ledger;
mod read;
mod runs;
mod sealing;
mod search;
mod secret;
mod time;
mod work;
mod workspace;

pub use access::{ApiKey, Principal, SESSION_LIFETIME, Scope};
pub use db::{Location, Missing};
pub use error::Error;
pub use import::{Abstract, Criteria, Custody, Entry, IdempotencyKey, Imported};
pub use ledger::Ledger;
pub use read::{Listed, Stored};
pub use runs::{RunCursor, RunReceipt, RunReport};
pub use sealing::SealingKey;
pub use search::{Found, Query};
pub use time::Time;
pub use work::{Accepted, Completion, ExecutionReceipt, NewTask, Task, TaskState, TaskStatus};
pub use workspace::{Usage, Workspace};
