#![cfg_attr(feature = "serde", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "serde"), doc = "Strict JSON and its RFC 8785 canonical form.")]

mod canonical;
mod container;
mod document;
mod edit;
mod error;
mod limits;
mod order;
mod parse;
mod pointer;
mod quote;
mod resolver;
#[cfg(feature = "serde")]
mod serde;
mod tape;
mod value;

pub use canonical::{canonicalize, canonicalize_to};
pub use container::{Array, Items, Members, Object};
pub use document::Document;
pub use error::{Error, ErrorKind, Position, Syntax};
pub use limits::Limits;
pub use order::Name;
pub use pointer::Pointer;
pub use quote::{Printable, quote};
pub use resolver::Resolver;
#[cfg(feature = "serde")]
pub use serde::{to_string, to_vec, to_writer};
pub use value::{Kind, MAX_SAFE_INTEGER, Value};
