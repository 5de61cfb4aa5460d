//! Our hooks in an agent's settings file: adding them, finding them and taking them out.
//!
//! Every other byte of the file stays as it was written.

use awr_model::jcs::{self, Printable};
use awr_model::{Document, Value};
use serde_json::json;

use crate::Agent;
use crate::adapters::hook_events;

/// The most bytes that a settings file may have.
pub const MAX_BYTES: usize = 4 << 20;

/// How each of our commands starts.
pub const COMMAND: &str = "awr hook";

/// Why a settings file cannot be edited.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// It is not JSON. A file with comments is not.
    #[error("it is not plain JSON: {0}")]
    NotJson(#[from] jcs::Error),
    /// This part of it does not have the type that the agent documents.
    #[error("{} must be {expected}", Printable::new(.part))]
    Shape {
        /// Which.
        part: String,
        /// What it should be.
        expected: &'static str,
    },
}

/// How many of the hooks that an agent needs are in a settings file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Installed {
    /// None of them.
    No,
    /// Some, so that turns would be recorded wrongly.
    Partly,
    /// All of them.
    Yes,
    /// Some or all, but the file also turns every hook off.
    Disabled,
}

/// The file that holds the project's hooks for `agent`, from the top of the repository.
pub fn path(agent: Agent) -> &'static str {
    match agent {
        Agent::Claude => ".claude/settings.json",
        Agent::Codex => ".codex/hooks.json",
        Agent::Copilot => ".github/hooks/awr.json",
        Agent::Gemini => ".gemini/settings.json",
    }
}

/// `text` with each hook of ours that it lacks. An empty text stands for a new file.
///
/// # Errors
/// It is not JSON, or its hooks do not have the agent's shape.
pub fn install(agent: Agent, text: &str) -> Result<String, SettingsError> {
    let (mark, text) = split_byte_order_mark(text);
    let mut text = text.to_owned();
    if text.trim().is_empty() || text.trim() == "{}" {
        text = "{\n  \"hooks\": {}\n}\n".into();
        if agent == Agent::Copilot {
            text = "{\n  \"version\": 1,\n  \"hooks\": {}\n}\n".into();
        }
    }
    for event in hook_events(agent) {
        while let Some(edited) = add_next(agent, event, &text)? {
            text = edited;
        }
    }
    Ok(format!("{mark}{text}"))
}

/// `text` without our hooks, or `None` if nothing else is in it.
///
/// # Errors
/// It is not JSON.
pub fn remove(agent: Agent, text: &str) -> Result<Option<String>, SettingsError> {
    if is_blank(text) {
        return Ok(Some(text.into()));
    }
    let (mark, text) = split_byte_order_mark(text);
    let mut text = text.to_owned();
    let mut has_removed = false;
    loop {
        let document = Document::parse(&*text)?;
        let Some(chain) = find_ours(agent, document.root(), None) else {
            let is_bare = document.root().as_object().is_some_and(|members| {
                members.iter().all(|(name, _)| agent == Agent::Copilot && name == "version")
            });
            return Ok((!has_removed || !is_bare).then(|| format!("{mark}{text}")));
        };
        text = without(&text, &chain);
        has_removed = true;
    }
}

/// Whether `text` has our hooks.
///
/// # Errors
/// It is not JSON.
pub fn installed(agent: Agent, text: &str) -> Result<Installed, SettingsError> {
    if is_blank(text) {
        return Ok(Installed::No);
    }
    let document = Document::parse(split_byte_order_mark(text).1)?;
    let root = document.root();
    let events = hook_events(agent);
    let found = events.iter().filter(|event| find_ours(agent, root, Some(event)).is_some()).count();
    let is_off = crate::json::is_true(root, "/disableAllHooks")
        || root.pointer("/hooksConfig/enabled").and_then(Value::as_bool) == Some(false);
    Ok(match found {
        0 => Installed::No,
        _ if is_off => Installed::Disabled,
        _ if found < events.len() => Installed::Partly,
        _ => Installed::Yes,
    })
}

fn is_blank(text: &str) -> bool {
    split_byte_order_mark(text).1.trim().is_empty()
}

fn split_byte_order_mark(text: &str) -> (&str, &str) {
    text.split_at(if text.starts_with('\u{FEFF}') { '\u{FEFF}'.len_utf8() } else { 0 })
}

/// The entry that runs our hook on `event`.
fn entry(agent: Agent, event: &str) -> serde_json::Value {
    // Some agents block a tool when its hook fails, and some give a hook's output to the model.
    // The shell's guard holds even where `awr` is not installed.
    let guard = ">/dev/null 2>&1 || true";
    if agent == Agent::Copilot {
        let command = format!("{COMMAND} copilot {event} {guard}");
        return json!({"type": "command", "bash": command});
    }
    let command = format!("{COMMAND} {} {guard}", agent.name());
    let mut hook = json!({"type": "command", "command": command});
    // By default these hooks get about a second, too little to seal a turn in a large repository.
    match (agent, event) {
        (Agent::Claude, "SessionEnd") => hook["timeout"] = 60.into(),
        (Agent::Codex, "SessionEnd" | "Interrupt") => hook["timeout"] = 3.into(),
        _ => {}
    }
    json!({"hooks": [hook]})
}

/// `text` one step closer to having our hook for `event`, or `None` once it has it.
fn add_next(agent: Agent, event: &str, text: &str) -> Result<Option<String>, SettingsError> {
    let document = Document::parse(text)?;
    let root = document.root();
    if find_ours(agent, root, Some(event)).is_some() {
        return Ok(None);
    }
    let settings = root.as_object().ok_or_else(|| shape("the whole", "an object"))?;
    let Some(hooks) = settings.get("hooks") else {
        return Ok(Some(settings.with_member("hooks", Document::parse("{}")?.root())));
    };
    let hooks = hooks.as_object().ok_or_else(|| shape("hooks", "an object"))?;
    let Some(entries) = hooks.get(event) else {
        return Ok(Some(hooks.with_member(event, Document::parse("[]")?.root())));
    };
    let entries = entries.as_array().ok_or_else(|| shape(&format!("hooks.{event}"), "an array"))?;
    Ok(Some(entries.with_item(Document::parse(entry(agent, event).to_string())?.root())))
}

fn shape(part: &str, expected: &'static str) -> SettingsError {
    SettingsError::Shape { part: part.into(), expected }
}

/// The values from the root down to our first hook, for one event or for any.
fn find_ours<'a>(agent: Agent, root: Value<'a>, event: Option<&str>) -> Option<Vec<Value<'a>>> {
    let hooks = root.get("hooks")?;
    for (name, entries) in hooks.as_object()?.iter() {
        if event.is_some_and(|event| event != name) {
            continue;
        }
        for entry in hooks.items(name) {
            if is_ours(agent, entry) {
                return Some(vec![root, hooks, entries, entry]);
            }
            if let Some(hook) = entry.items("hooks").find(|hook| is_ours(agent, *hook)) {
                return Some(vec![root, hooks, entries, entry, entry.get("hooks")?, hook]);
            }
        }
    }
    None
}

fn is_ours(agent: Agent, hook: Value<'_>) -> bool {
    let command = hook.str("command").or(hook.str("bash")).unwrap_or_default();
    command.starts_with(&format!("{COMMAND} {} ", agent.name()))
}

/// `text` without the last value of `chain`, and without the containers that this leaves empty.
fn without(text: &str, chain: &[Value<'_>]) -> String {
    let mut depth = chain.len() - 1;
    while depth > 1 && children(chain[depth - 1]).len() == 1 {
        depth -= 1;
    }
    let (parent, child) = (chain[depth - 1], chain[depth]);
    let siblings = children(parent);
    let index = siblings.iter().position(|it| it.id() == child.id()).unwrap_or_default();
    // The comma goes with it: the one before it, or for a first child the one after.
    let (start, end) = if index > 0 {
        (siblings[index - 1].span().end, child.span().end)
    } else if let Some(next) = siblings.get(1) {
        (start_of(child), start_of(*next))
    } else {
        (parent.span().start + 1, parent.span().end - 1)
    };
    [&text[..start], &text[end..]].concat()
}

fn children(value: Value<'_>) -> Vec<Value<'_>> {
    match (value.as_object(), value.as_array()) {
        (Some(object), _) => object.iter().map(|(_, member)| member).collect(),
        (_, Some(array)) => array.iter().collect(),
        _ => Vec::new(),
    }
}

/// Where an item starts, or a member with its name.
fn start_of(value: Value<'_>) -> usize {
    value.name_span().unwrap_or(value.span()).start
}
