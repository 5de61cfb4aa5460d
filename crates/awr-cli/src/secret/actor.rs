//! Actors and ids as they are typed on the command line.

use std::str::FromStr;

use awr_model::receipt::{self, ActorType};
use awr_model::schema::is_blank;

/// The schemas' bound on an id, in code points.
const MAX_ID: usize = 512;

/// An actor, from `TYPE:ID`. It serializes as a receipt's actor.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Actor {
    #[serde(rename = "type")]
    pub(crate) kind: ActorType,
    pub(crate) id: String,
}

impl FromStr for Actor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = |(kind, id)| Some((ActorType::named(kind)?, id));
        let (kind, rest) = text.split_once(':').and_then(known).ok_or_else(|| {
            let types: Vec<_> = ActorType::ALL.iter().map(|kind| kind.as_str()).collect();
            format!("expected TYPE:ID, such as service:ci; TYPE is one of {}", types.join(", "))
        })?;
        Ok(Self { kind, id: id(rest)? })
    }
}

impl From<Actor> for receipt::Actor {
    fn from(actor: Actor) -> Self {
        Self::new(actor.kind, actor.id)
    }
}

/// Accepts text that a receipt can hold as an id.
pub(crate) fn id(text: &str) -> Result<String, String> {
    if text.chars().all(is_blank) || text.chars().count() > MAX_ID {
        Err(format!("an id has 1 to {MAX_ID} characters, and is not blank"))
    } else {
        Ok(text.into())
    }
}
