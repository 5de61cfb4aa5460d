//! A whole receipt from the members that a caller gives.

use awr_model::edit::Edit;
use awr_model::receipt::{Actor, ActorId, ActorType};
use awr_model::schema::Scope;
use awr_model::{Builder, Document, Validation, Value, Verifier};

use crate::error::{Error, Result};
use crate::json;

/// The text of a valid, hashed receipt. `draft` has a receipt's members, and those that it lacks
/// are as a [`Builder`] leaves them. `actor` may be `TYPE:ID`, and `intent` its summary.
///
/// # Errors
/// The receipt would not be valid.
pub fn build(draft: &[u8], receipt_id: &str, now: &str) -> Result<String> {
    let draft = json::parse(draft)?;
    let draft = draft.root();
    if draft.get("actor").is_none() || draft.get("intent").is_none() {
        return Err(Error::about("the draft", "it needs an actor and an intent"));
    }
    let actor = match draft.str("actor") {
        Some(name) => actor_named("the actor", name)?,
        None => Actor::new(ActorType::Other, ""),
    };
    let summary = draft.str("intent").unwrap_or_default();
    let defaults = Builder::new(receipt_id, actor, summary, now).draft(now);
    let defaults = Document::parse(json::indented(&defaults))?;

    let whole = merged(defaults.root(), draft, |name, default, given| match name {
        "actor" | "intent" if given.as_str().is_some() => default.source().into(),
        "timestamps" | "lineage" if given.as_object().is_some() => {
            merged(default, given, |_, _, given| given.source().into())
        }
        _ => given.source().into(),
    });
    match Verifier::new().scope(Scope::All).validation(whole.as_bytes()) {
        Validation::Valid(_) => {}
        Validation::Invalid(issues) => return Err(Error::invalid(&issues)),
        Validation::Unreadable(error) => return Err(Error::new(error)),
    }
    let text = json::indented(&Document::parse(whole)?.root()) + "\n";
    Ok(Edit::open(text.as_bytes())?.attach_hash(None)?.text)
}

pub(crate) fn actor_named(what: &str, text: &str) -> Result<Actor> {
    text.parse::<ActorId>().map(Actor::from).map_err(|error| Error::about(what, error))
}

/// The text of an object with the members of both. `choose` writes one that both have.
fn merged(
    defaults: Value<'_>,
    given: Value<'_>,
    choose: fn(&str, Value<'_>, Value<'_>) -> String,
) -> String {
    let mut all = Vec::new();
    for (name, default) in members(defaults) {
        let value = match given.get(name) {
            Some(given) => choose(name, default, given),
            None => default.source().into(),
        };
        all.push(format!("{}:{value}", json::write(&name)));
    }
    for (name, value) in members(given) {
        if defaults.get(name).is_none() {
            all.push(format!("{}:{}", json::write(&name), value.source()));
        }
    }
    format!("{{{}}}", all.join(","))
}

fn members(object: Value<'_>) -> impl Iterator<Item = (&str, Value<'_>)> {
    object.as_object().into_iter().flat_map(|members| members.iter())
}

/// A UUID of version 7, as the commands give their receipts. Such ids sort by time.
///
/// # Errors
/// `random` is not 10 bytes long.
pub fn new_id(now_millis: u64, random: &[u8]) -> Result<String> {
    let random = random.try_into().map_err(|_| Error::new("an id takes 10 random bytes"))?;
    Ok(uuid::Builder::from_unix_timestamp_millis(now_millis, random).into_uuid().to_string())
}
