//! All that a receipt admits went wrong, gathered where a reader starts.

use crate::figures::count;
use crate::text::joined;
use crate::view::{Block, Item, Line, Section, Tone};

/// The rest are named by the tally, and stand first in their own sections.
const SHOWN_OF_A_SECTION: usize = 5;

/// The failed records of `sections`, if there are any.
pub(super) fn among(sections: &[Section]) -> Option<Section> {
    let (mut items, mut tallies) = (Vec::new(), Vec::new());
    for section in sections {
        let mut failed = Vec::new();
        for block in &section.blocks {
            if let Block::List(_, list) = block {
                failed.extend(list.iter().filter(|item| item.tone() == Tone::Bad));
            }
        }
        if !failed.is_empty() {
            tallies.push(Some(format!("{} under {}", count(failed.len()), section.title)));
        }
        for item in failed.into_iter().take(SHOWN_OF_A_SECTION) {
            items.push(brief(item, section.title));
        }
    }
    let tally = joined(tallies)?;
    Some(Section::new("What went wrong").tally(Some(tally)).list(None, items))
}

/// The record's title and its cause.
fn brief(item: &Item, place: &str) -> Item {
    let mut brief = Item::new(item.title.clone()).aside(Some(place.into()));
    for (label, values) in &item.facts.0 {
        if ["Error", "Details", "Notes"].contains(&label.as_str()) {
            brief = brief.with(label.as_str(), values.iter().map(Line::clone));
        }
    }
    brief
}
