//! An actor as people type it.

use std::fmt;
use std::str::FromStr;

use awr_jcs::{Printable, Value};
use awr_schema::is_blank;
use serde::Deserialize;

use super::{Actor, ActorType};

/// The schemas' bound on an id, in code points.
const MAX_ID: usize = 512;

/// What tells one actor from another. It is read from `TYPE:ID`, and displays so, whole and
/// unescaped. For a terminal, use [`ActorId::printable`].
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct ActorId {
    /// The actor's `type`.
    pub kind: ActorType,
    /// The actor's `id`.
    pub id: String,
}

impl ActorId {
    /// That of an actor in a receipt.
    pub fn of(actor: Value<'_>) -> Option<Self> {
        Some(Self { kind: ActorType::named(actor.str("type")?)?, id: actor.str("id")?.into() })
    }

    /// `TYPE:ID` for a message: harmless to a terminal, and cut if it is long.
    pub fn printable(&self) -> String {
        format!("{}:{}", self.kind, Printable::new(&self.id).clip(80))
    }
}

/// Why text is not an id, or not an actor's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum IdError {
    /// The id is blank or too long.
    Length,
    /// The text does not start with an actor's type and a colon.
    NoType,
}

impl fmt::Display for IdError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length => write!(f, "an id has 1 to {MAX_ID} characters, and is not blank"),
            Self::NoType => {
                let types: Vec<_> = ActorType::ALL.iter().map(|kind| kind.as_str()).collect();
                let types = types.join(", ");
                write!(f, "expected TYPE:ID, such as service:ci; TYPE is one of {types}")
            }
        }
    }
}

impl std::error::Error for IdError {}

/// Accepts text that a receipt can hold as an id.
///
/// # Errors
/// It is blank or too long.
pub fn parse_id(text: &str) -> Result<String, IdError> {
    if text.chars().all(is_blank) || text.chars().count() > MAX_ID {
        Err(IdError::Length)
    } else {
        Ok(text.into())
    }
}

impl FromStr for ActorId {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        let (kind, id) = text.split_once(':').ok_or(IdError::NoType)?;
        let kind = ActorType::named(kind).ok_or(IdError::NoType)?;
        Ok(Self { kind, id: parse_id(id)? })
    }
}

impl TryFrom<String> for ActorId {
    type Error = IdError;

    fn try_from(text: String) -> Result<Self, IdError> {
        text.parse()
    }
}

impl From<ActorId> for Actor {
    fn from(actor: ActorId) -> Self {
        Self::new(actor.kind, actor.id)
    }
}

impl fmt::Display for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.kind, self.id)
    }
}
