//! The files that the work changed.

use awr_model::Value;
use awr_model::changes::{self, Change, Mode};

use super::names::tally;
use crate::text::{clipped, name};
use crate::view::{Badge, Block, Line, Section, Tone};

/// Longer than any path in use. The schema sets no bound here.
const PATH_CHARACTERS: usize = 300;

/// Nothing, for a receipt that records no changes.
pub(super) fn changed(receipt: Value<'_>) -> Option<Section> {
    let section = Section::new("Files changed");
    let changes = match changes::recorded(receipt) {
        Ok(changes) if changes.is_empty() => return None,
        Ok(changes) => changes,
        Err(error) => return Some(section.note(format!("They cannot be shown: {error}."))),
    };
    let lines = changes.iter().map(line).collect();
    Some(section.tally(tally(changes.iter().map(what_happened))).block(Block::Paths(lines)))
}

fn what_happened(change: &Change) -> &'static str {
    match (change.before, change.after) {
        (None, Some(_)) => "added",
        (Some(_), None) => "removed",
        (Some(before), Some(after)) if before.digest != after.digest => "edited",
        (Some(before), Some(after)) if before.mode != after.mode => "mode",
        _ => "unchanged",
    }
}

fn line(change: &Change) -> Line {
    let path = name(&clipped(&String::from_utf8_lossy(&change.path), PATH_CHARACTERS));
    let (before, after) = (change.before.map(|it| it.mode), change.after.map(|it| it.mode));
    let text = match (before, after) {
        (Some(before), Some(after)) if before != after => {
            format!("{path} (was {}, now {})", kind(before), kind(after))
        }
        (None, Some(mode)) | (Some(mode), _) if mode != Mode::File => {
            format!("{path} ({})", kind(mode))
        }
        _ => path,
    };
    Line::from(text).badge(Badge::new(Tone::Plain, what_happened(change)))
}

fn kind(mode: Mode) -> &'static str {
    match mode {
        Mode::File => "a plain file",
        Mode::Executable => "executable",
        Mode::Link => "a link",
        Mode::Submodule => "a submodule",
    }
}
