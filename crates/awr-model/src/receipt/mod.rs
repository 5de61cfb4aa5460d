//! A receipt as Rust types, with the contract's names.
//!
//! They read every valid receipt, and writing one back keeps its content hash: an absent member
//! is `None`, and a time keeps its spelling. They hold no rule: only a
//! [`Verifier`](crate::Verifier) says what is valid.
//!
//! A record's `new` takes the members that it cannot do without, and each other member has a
//! method of its name.

#[macro_use]
mod declare;

mod actor_id;
mod asked;
mod checked;
mod done;
mod free;
mod origin;
mod parties;
mod result;
mod root;
mod tape;
mod time;
mod wire;

pub use actor_id::{ActorId, IdError, parse_id};
pub use asked::*;
pub use checked::*;
pub use done::*;
pub use free::{Json, Metadata};
pub use origin::*;
pub use parties::*;
pub use result::*;
pub use root::Receipt;
pub use time::Time;
