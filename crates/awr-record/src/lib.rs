#![doc = include_str!("../README.md")]

mod account;
mod action;
mod adapters;
mod agent;
mod attribution;
mod authority;
mod call;
mod closing;
mod draft;
mod event;
mod json;
mod prices;
mod privacy;
mod programs;
pub mod settings;
mod spans;
mod tokens;
mod transcript;
mod turn;
mod words;

pub use account::{Account, Amount, Settlement, Source, Spent};
pub use adapters::{Payload, PayloadError, Sender};
pub use agent::Agent;
pub use attribution::{Attribution, Candidate, Share};
pub use call::{Call, CallKind, CallResult, Request};
pub use draft::{Context, Drafts};
pub use event::{Ending, Event, EventKind, Millis, Prompt, Start};
pub use prices::{Prices, PricesError};
pub use privacy::Redactor;
pub use spans::{Spans, TraceError, TraceReceipts, TraceTerms};
pub use tokens::{Tokens, Usage};
pub use transcript::Transcript;
pub use turn::{Folded, Turn, fold};
