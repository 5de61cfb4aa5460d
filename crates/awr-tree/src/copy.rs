//! A copy of exactly the digested files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use awr_model::Digest;
use awr_model::changes::Mode;

use crate::attributes::Attributes;
use crate::cache::Reading;
use crate::content::{Hasher, Reader};
use crate::entry::{Counted, Entry};
use crate::line_ends::{Conversion, Statistics, ToCrlf, ToLf};
use crate::scan::Scan;
use crate::{Error, Repository, Snapshot, paths};

impl Repository {
    /// Reads every byte of the working tree, and writes the files that its digest covers into the
    /// empty `folder`, with the modes and line ends that a clone would give them. Nothing else is
    /// there: no ignored file, no receipt and no `.git`.
    ///
    /// # Errors
    /// A file cannot be read or written, or changes meanwhile.
    pub fn copy_to(&self, folder: &Path) -> Result<Snapshot, Error> {
        let (snapshot, scan) = self.snapshot_and_scan(Reading::Everything)?;
        self.copy(&scan, folder)?;
        Ok(snapshot)
    }

    fn copy(&self, scan: &Scan, folder: &Path) -> Result<(), Error> {
        let paths: Vec<&[u8]> = scan.entries.iter().map(|entry| &*entry.path).collect();
        let mut reader = Reader::new(self.progress());
        // Links come last, so that nothing is written through one where names ignore case.
        let mut links = Vec::new();
        for (entry, attributes) in scan.entries.iter().zip(self.attributes(&paths, None)?) {
            let (from, to) = (self.place(&entry.path), folder.join(paths::from_git(&entry.path)));
            let parent =
                if entry.mode == Mode::Submodule { &to } else { to.parent().unwrap_or(folder) };
            fs::create_dir_all(parent).map_err(|error| Error::write(parent, error))?;
            if entry.mode == Mode::Link && from.is_symlink() {
                links.push((entry, from, to));
            } else if entry.mode != Mode::Submodule {
                copy_file(entry, attributes, &from, &to, &mut reader)?;
            }
        }
        for submodule in &scan.submodules {
            let inside = folder.join(paths::from_git(&submodule.path));
            submodule.repository.copy(&submodule.scan, &inside)?;
        }
        for (entry, from, to) in links {
            let target = fs::read_link(&from).map_err(|error| Error::read(&from, error))?;
            if Digest::of(target.as_os_str().as_encoded_bytes()) != entry.content.digest {
                return Err(Error::Changed(from));
            }
            link(&target, &to).map_err(|error| Error::write(&to, error))?;
        }
        Ok(())
    }
}

fn copy_file(
    entry: &Entry,
    attributes: Attributes,
    from: &Path,
    to: &Path,
    reader: &mut Reader<'_>,
) -> Result<(), Error> {
    let mut to_lf = matches!(entry.counted, Counted::WithLf(_)).then(ToLf::default);
    let mut to_crlf = gets_crlf(entry, attributes, from, reader)?.then(ToCrlf::default);
    let mut file = create(to, entry.mode).map_err(|error| Error::write(to, error))?;
    let mut hasher = Hasher::default();
    reader.read(from, |piece| {
        hasher.update(piece);
        let with_lf = to_lf.as_mut().map(|it| it.convert(piece));
        let piece = with_lf.as_deref().unwrap_or(piece);
        let with_crlf = to_crlf.as_mut().map(|it| it.convert(piece));
        let piece = with_crlf.as_deref().unwrap_or(piece);
        file.write_all(piece).map_err(|error| Error::write(to, error))
    })?;
    if let Some(to_lf) = to_lf {
        file.write_all(to_lf.finish()).map_err(|error| Error::write(to, error))?;
    }
    if hasher.finish().0 != entry.content.digest {
        return Err(Error::Changed(from.into()));
    }
    Ok(())
}

/// Whether a checkout would turn the file's LF into CRLF.
fn gets_crlf(
    entry: &Entry,
    attributes: Attributes,
    from: &Path,
    reader: &mut Reader<'_>,
) -> Result<bool, Error> {
    if !attributes.writes_crlf || entry.mode == Mode::Link {
        return Ok(false);
    }
    match (attributes.conversion, entry.counted) {
        (Conversion::Never, _) | (_, Counted::Pointer(_)) => Ok(false),
        (Conversion::Always, _) | (Conversion::Auto, Counted::WithLf(_)) => Ok(true),
        (Conversion::Auto, _) => {
            let mut statistics = Statistics::default();
            reader.read(from, |piece| {
                statistics.update(piece);
                Ok(())
            })?;
            Ok(!statistics.is_binary() && !statistics.has_crlf())
        }
    }
}

#[cfg(unix)]
fn create(path: &Path, mode: Mode) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let permissions = if mode == Mode::Executable { 0o777 } else { 0o666 };
    File::options().write(true).create_new(true).mode(permissions).open(path)
}

#[cfg(not(unix))]
fn create(path: &Path, _: Mode) -> io::Result<File> {
    File::create_new(path)
}

fn link(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    if path.with_file_name(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, path)
    } else {
        std::os::windows::fs::symlink_file(target, path)
    }
}
