//! A whole receipt from the members that a caller gives.

use awr_model::receipt::{Actor, ActorId, ActorType, Intent};
use awr_model::{Builder, Document, Scope, Validation, Value, Verifier};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::json;

/// No default could be true of these.
const REQUIRED: [&str; 2] = ["actor", "intent"];
/// These may be given in part.
const PARTIAL: [&str; 2] = ["timestamps", "lineage"];

/// The text of a valid, hashed receipt. `draft` has a receipt's members, and those that it lacks
/// are as a [`Builder`] leaves them. `actor` may be `TYPE:ID`, and `intent` its summary.
///
/// # Errors
/// The receipt would not be valid.
pub fn build(draft: &[u8], receipt_id: &str, now: &str) -> Result<String> {
    let mut draft = json::parse(draft)?;
    if draft.root().as_object().is_none() {
        return Err(Error::about("the draft", "it is not an object"));
    }
    if let Some(actor) = draft.root().str("actor") {
        draft = with_record(draft.root(), "actor", &actor_named("the actor", actor)?)?;
    }
    if let Some(summary) = draft.root().str("intent") {
        draft = with_record(draft.root(), "intent", &Intent::from(summary))?;
    }

    let blank = Builder::new(receipt_id, Actor::new(ActorType::Other, ""), "", now).draft(now);
    let defaults = Document::parse(json::write(&blank))?;
    for (name, default) in members(defaults.root()) {
        match draft.root().get(name) {
            None if !REQUIRED.contains(&name) => draft = with_member(draft.root(), name, default)?,
            Some(given) if PARTIAL.contains(&name) => {
                draft = with_member(draft.root(), name, completed(given, default)?.root())?;
            }
            _ => {}
        }
    }
    finish(draft.text())
}

pub(crate) fn actor_named(what: &str, text: &str) -> Result<Actor> {
    text.parse::<ActorId>().map(Actor::from).map_err(|error| Error::about(what, error))
}

/// `given`, with the members of `default` that it lacks.
fn completed(given: Value<'_>, default: Value<'_>) -> Result<Document<'static>> {
    let mut whole = json::parse(given.source().as_bytes())?.into_owned();
    for (name, value) in members(default) {
        if given.get(name).is_none() {
            whole = with_member(whole.root(), name, value)?;
        }
    }
    Ok(whole)
}

fn members(object: Value<'_>) -> impl Iterator<Item = (&str, Value<'_>)> {
    object.as_object().into_iter().flat_map(|members| members.iter())
}

fn with_record(root: Value<'_>, name: &str, record: &impl Serialize) -> Result<Document<'static>> {
    with_member(root, name, Document::parse(json::write(record))?.root())
}

/// A `root` that is not an object stays as it is, for validation to refuse.
fn with_member(root: Value<'_>, name: &str, value: Value<'_>) -> Result<Document<'static>> {
    let text = match root.as_object() {
        Some(object) => object.with_member(name, value),
        None => root.source().to_owned(),
    };
    Ok(json::parse(text.as_bytes())?.into_owned())
}

fn finish(text: &str) -> Result<String> {
    let verification = Verifier::new().scope(Scope::All).verify(text.as_bytes());
    match (verification.validation(), verification.validated()) {
        (_, Some(valid)) => Ok(valid.receipt()?.finish()?.into()),
        (Validation::Invalid(issues), _) => Err(Error::invalid(issues)),
        (other, _) => Err(Error::new(other.first_fault().unwrap_or_default())),
    }
}
