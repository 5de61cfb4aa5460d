//! What a policy names with a wildcard: actors, action types and paths.

use std::fmt;
use std::str::FromStr;

use awr_model::jcs::Printable;
use awr_model::receipt::{ActorId, ActorType};
use glob::{MatchOptions, Pattern};
use serde::Deserialize;

use crate::Error;

/// One actor, as `TYPE:ID`, or with a final `*` every actor whose id starts so: `agent:*`,
/// `service:ci-*`. A `*` alone is every actor.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct ActorPattern(Option<ActorId>);

impl ActorPattern {
    /// Every actor of one type.
    pub fn every(kind: ActorType) -> Self {
        Self(Some(ActorId { kind, id: "*".into() }))
    }

    /// Whether `actor` is among those that it names.
    pub fn matches(&self, actor: &ActorId) -> bool {
        match &self.0 {
            Some(pattern) => pattern.kind == actor.kind && starts_or_is(&pattern.id, &actor.id),
            None => true,
        }
    }

    /// Whether it names any actor of this type.
    pub fn includes(&self, kind: ActorType) -> bool {
        self.0.as_ref().is_none_or(|pattern| pattern.kind == kind)
    }

    /// Its type and its id, with any final `*`. `None` for the pattern of every actor.
    pub fn as_actor(&self) -> Option<&ActorId> {
        self.0.as_ref()
    }

    /// The actor, if it names just one.
    pub fn only(&self) -> Option<&ActorId> {
        self.0.as_ref().filter(|pattern| !pattern.id.ends_with('*'))
    }
}

/// Whether `text` is `pattern`, or starts with what precedes its final `*`.
fn starts_or_is(pattern: &str, text: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => text.starts_with(start),
        None => text == pattern,
    }
}

impl FromStr for ActorPattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text == "*" {
            return Ok(Self(None));
        }
        match text.parse::<ActorId>() {
            Ok(actor) => Ok(Self(Some(actor))),
            Err(error) => Err(Error::new(&error.to_string(), None)),
        }
    }
}

impl From<ActorId> for ActorPattern {
    fn from(actor: ActorId) -> Self {
        Self(Some(actor))
    }
}

impl TryFrom<String> for ActorPattern {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

/// As a policy spells it, printably.
impl fmt::Display for ActorPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(pattern) => write!(f, "{}:{}", pattern.kind, Printable::new(&pattern.id)),
            None => f.write_str("*"),
        }
    }
}

/// An action's type, or with a final `*` every type that starts so.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct ActionPattern(String);

impl ActionPattern {
    pub(crate) fn matches(&self, action_type: &str) -> bool {
        starts_or_is(&self.0, action_type)
    }
}

impl TryFrom<String> for ActionPattern {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.is_empty() || text.strip_suffix('*').unwrap_or(&text).contains('*') {
            return Err("expected an action's type, with at most a final *, such as file.*");
        }
        Ok(Self(text))
    }
}

/// Protected paths, named as in a `.gitignore`. Where a pattern can be read in two ways, both are
/// protected.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct PathPattern {
    paths: Vec<Pattern>,
    /// The folders on the way to those paths, unless they may be anywhere.
    folders: Vec<Pattern>,
}

impl PathPattern {
    pub(crate) fn matches(&self, path: &[u8]) -> bool {
        any_matches(&self.paths, path)
    }

    /// Whether it names something inside a folder at `path`.
    pub(crate) fn reaches_into(&self, path: &[u8]) -> bool {
        any_matches(&self.folders, path)
    }
}

fn any_matches(patterns: &[Pattern], path: &[u8]) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let path = String::from_utf8_lossy(path);
    patterns.iter().any(|pattern| pattern.matches_with(&path, options))
}

impl TryFrom<String> for PathPattern {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.starts_with('!') || text.contains(['{', '\\']) {
            return Err("a protected path has no !, {…} or \\; list each pattern, with / in it");
        }
        let whole = text.trim_end_matches('/');
        let body = whole.trim_start_matches("./").trim_start_matches('/');
        if body.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err("expected a path from the top of the repository, such as src/auth/**");
        }
        // Without a slash, it is a name at any depth.
        let glob = if whole.contains('/') { body.to_owned() } else { format!("**/{body}") };
        // Web frameworks name folders `[id]`, which a glob would take for a set of letters.
        let mut literal_brackets = String::new();
        for character in glob.chars() {
            match character {
                '[' | ']' => literal_brackets.extend(['[', character, ']']),
                _ => literal_brackets.push(character),
            }
        }
        let (mut patterns, mut folders) = (Vec::new(), Vec::new());
        for reading in [glob, literal_brackets] {
            // A folder stands for all that is in it. A submodule or a link may take its place.
            let folder = reading.strip_suffix("/**").unwrap_or(&reading);
            patterns.extend(Pattern::new(folder));
            patterns.extend(Pattern::new(&format!("{folder}/**")));
            if !folder.starts_with("**") {
                for (slash, _) in folder.match_indices('/') {
                    folders.extend(Pattern::new(&folder[..slash]));
                }
            }
        }
        if patterns.is_empty() {
            return Err("** stands alone between slashes, as in src/**/*.sql");
        }
        Ok(Self { paths: patterns, folders })
    }
}
