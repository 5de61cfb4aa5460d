//! Where Git converts line ends, a file counts with LF, so that a clone has the same digest.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use awr_model::Digest;

use super::content::{self, Hasher};
use super::entry::Entry;
use super::{Repository, git, unreadable};

/// With more paths than this, it is quicker to ask Git about every file than to match each.
const MAX_NAMED: usize = 500;

pub(crate) fn normalize(repository: &Repository<'_>, entries: &mut [Entry]) -> Result<(), String> {
    let candidates: Vec<_> = entries.iter_mut().filter(|it| it.content.has_crlf).collect();
    let named = match candidates.len() {
        0 => return Ok(()),
        1..=MAX_NAMED => candidates.iter().map(|entry| git::path(&entry.path)).collect(),
        _ => Vec::new(),
    };
    let answer = repository.line_ends(&named)?;
    let automatic = repository.setting("autocrlf")? == Some(true);
    let records = git::records(&answer).filter_map(git::split);
    let converted: HashSet<_> =
        records.filter(|(facts, _)| is_converted(facts, automatic)).map(|(_, path)| path).collect();
    let mut buffer = content::buffer();
    for entry in candidates.into_iter().filter(|entry| converted.contains(&*entry.path)) {
        let path = repository.top.join(git::path(&entry.path));
        entry.content.digest =
            with_line_feeds(&path, &mut buffer).map_err(|error| unreadable(&path, error))?;
    }
    Ok(())
}

/// Reads facts such as `i/lf w/crlf attr/text=auto`: the index, the disk and the attributes.
fn is_converted(facts: &str, automatic: bool) -> bool {
    let mut facts = facts.split_whitespace();
    let (staged, on_disk, attribute) = (facts.next(), facts.next(), facts.next());
    // Only under a plain `text` does Git also convert a file that is staged with CRLF.
    (attribute == Some("attr/text") || matches!(staged, Some("i/" | "i/lf" | "i/none")))
        && matches!(on_disk, Some("w/crlf" | "w/mixed"))
        && attribute.is_some_and(|it| it.starts_with("attr/text") || (it == "attr/" && automatic))
}

/// Git calls a file with a lone CR binary, so each CR here is part of a CRLF.
fn with_line_feeds(path: &Path, buffer: &mut [u8]) -> io::Result<Digest> {
    let mut hasher = Hasher::default();
    content::pieces(path, &path.metadata()?, buffer, |piece| {
        piece.split(|byte| *byte == b'\r').for_each(|line| hasher.update(line));
    })?;
    Ok(hasher.finish().0)
}
