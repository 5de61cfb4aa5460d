//! Pieces of the gate's sentences. All are safe to print.

pub(crate) use awr_model::counted;
use awr_model::jcs::Printable;
use awr_model::receipt::ActorId;

/// `a or b`.
pub(crate) fn either(items: impl IntoIterator<Item = impl ToString>) -> String {
    let texts: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    texts.join(" or ")
}

/// `TYPE:ID`.
pub(crate) fn actor(actor: &ActorId) -> String {
    actor.printable().to_string()
}

/// A path from the top of the repository.
pub(crate) fn path(bytes: &[u8]) -> String {
    Printable::new(&String::from_utf8_lossy(bytes)).clip(500).to_string()
}

/// `word` as one argument of a command that the reader may paste into a shell.
pub(crate) fn argument(word: &str) -> String {
    let printable = Printable::new(word).to_string();
    // Only a zero byte cannot be quoted, and that is escaped by now.
    shlex::try_quote(&printable).map(String::from).unwrap_or_default()
}
