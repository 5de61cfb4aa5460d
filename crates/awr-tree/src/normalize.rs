//! A file counts as what Git would commit for it, so that every faithful checkout agrees.

use awr_model::changes::Mode;

use crate::attributes::Attributes;
use crate::content::{Hasher, Reader};
use crate::entry::{Counted, Entry};
use crate::line_ends::{Conversion, Statistics, ToCrlf, ToLf};
use crate::{Error, Repository};

/// What the index holds for a file.
#[derive(Default)]
struct Staged {
    statistics: Statistics,
    as_stored: Hasher,
    with_crlf: Hasher,
    to_crlf: ToCrlf,
}

/// Decides which bytes count for each entry. A file that is deleted meanwhile is dropped.
pub(crate) fn normalize(repository: &Repository, entries: &mut Vec<Entry>) -> Result<(), Error> {
    let mut candidates = Vec::new();
    for entry in entries.iter_mut() {
        let may_differ = entry.content.has_crlf || entry.content.pointee.is_some();
        if may_differ && entry.mode != Mode::Link {
            candidates.push(entry);
        }
    }
    let paths: Vec<&[u8]> = candidates.iter().map(|entry| &*entry.path).collect();
    let attributes = repository.attributes(&paths, None)?;

    let mut converted = Vec::new();
    for (entry, attributes) in candidates.into_iter().zip(attributes) {
        match (entry.content.pointee, attributes.conversion) {
            (Some(file), _) if attributes.is_lfs => entry.counted = Counted::Pointer(file),
            (Some(_), _) | (_, Conversion::Never) => {}
            (_, Conversion::Auto) if entry.content.has_zero => {}
            _ => converted.push((entry, attributes)),
        }
    }

    let ids: Vec<&str> = converted.iter().filter_map(|(it, _)| it.staged_id.as_deref()).collect();
    let mut blobs = read_staged(repository, &ids)?.into_iter();
    let (mut reader, mut gone) = (Reader::new(repository.progress()), Vec::new());
    for (entry, attributes) in converted {
        let staged = if entry.staged_id.is_some() { blobs.next() } else { None };
        match count(repository, entry, attributes, staged, &mut reader) {
            Err(error) if error.is_gone() => gone.push(entry.path.clone()),
            counted => entry.counted = counted?,
        }
    }
    entries.retain(|entry| !gone.contains(&entry.path));
    Ok(())
}

fn read_staged(repository: &Repository, ids: &[&str]) -> Result<Vec<Staged>, Error> {
    let mut blobs: Vec<Staged> = ids.iter().map(|_| Staged::default()).collect();
    repository.read_blobs(ids, |index, piece| {
        let blob = &mut blobs[index];
        blob.statistics.update(piece);
        blob.as_stored.update(piece);
        blob.with_crlf.update(&blob.to_crlf.convert(piece));
    })?;
    Ok(blobs)
}

/// Which bytes count for a file that has CRLF, at a path where Git converts line ends.
fn count(
    repository: &Repository,
    entry: &Entry,
    attributes: Attributes,
    staged: Option<Staged>,
    reader: &mut Reader<'_>,
) -> Result<Counted, Error> {
    let is_auto = attributes.conversion == Conversion::Auto;
    if let Some(staged) = staged.filter(|it| it.statistics.has_crlf()) {
        // Left to guess, Git converts no file that was committed as text with CRLF.
        if is_auto && !staged.statistics.is_binary() {
            return Ok(Counted::AsOnDisk);
        }
        // A commit can hold CRLF whatever the attributes say, and a checkout then keeps it.
        let stored = staged.as_stored.finish().0;
        let checkout = if attributes.writes_crlf { staged.with_crlf.finish().0 } else { stored };
        if !is_auto && checkout == entry.content.digest {
            return Ok(Counted::AsStaged(stored));
        }
    }
    let (mut statistics, mut to_lf) = (Statistics::default(), ToLf::default());
    let mut hasher = Hasher::default();
    reader.read(&repository.place(&entry.path), |piece| {
        statistics.update(piece);
        hasher.update(&to_lf.convert(piece));
        Ok(())
    })?;
    if is_auto && statistics.is_binary() {
        return Ok(Counted::AsOnDisk);
    }
    hasher.update(to_lf.finish());
    Ok(Counted::WithLf(hasher.finish().0))
}
