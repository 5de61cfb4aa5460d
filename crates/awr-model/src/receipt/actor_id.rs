//! An actor as people type it.

use std::fmt;
use std::str::FromStr;

use awr_jcs::{Printable, Value};
use awr_schema::is_blank;
use serde::Deserialize;

use super::{Actor, ActorType};

/// The schemas' bound on an id, in code points.
const MAX_ID: usize = 512;

/// What tells one actor from another. It is read from `TYPE:ID`, and displays so, printably.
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
}

/// Accepts text that a receipt can hold as an id.
///
/// # Errors
/// What an id must be.
pub fn parse_id(text: &str) -> Result<String, String> {
    if text.chars().all(is_blank) || text.chars().count() > MAX_ID {
        Err(format!("an id has 1 to {MAX_ID} characters, and is not blank"))
    } else {
        Ok(text.into())
    }
}

impl FromStr for ActorId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = |(kind, id)| Some((ActorType::named(kind)?, id));
        let (kind, id) = text.split_once(':').and_then(known).ok_or_else(|| {
            let types: Vec<_> = ActorType::ALL.iter().map(|kind| kind.as_str()).collect();
            format!("expected TYPE:ID, such as service:ci; TYPE is one of {}", types.join(", "))
        })?;
        Ok(Self { kind, id: parse_id(id)? })
    }
}

impl TryFrom<String> for ActorId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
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
        write!(f, "{}:{}", self.kind, Printable::new(&self.id).clip(80))
    }
}
