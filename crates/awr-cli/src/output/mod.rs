//! Writing results. A file appears whole or not at all, and never in place of a private key.

mod edit;
mod spare;

use std::fmt::Display;
use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use awr_model::jcs::Printable;
use tempfile::NamedTempFile;

use crate::exit::{Exit, Failure};
use crate::terminal::{self, NOTE, path_text};
use crate::{files, secret};
pub(crate) use edit::{Destination, Loaded, document, now};
pub(crate) use spare::spare_inputs;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Who may read a new file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Readers {
    /// Whoever the umask allows.
    Usual,
    Owner,
}

/// Writes to the `--output` file, or to standard output if there is none or it is `-`.
pub(crate) fn write(path: Option<&Path>, text: &str) -> Result<(), Failure> {
    match path.filter(|path| !["-", "/dev/stdout"].map(Path::new).contains(path)) {
        Some(path) => spare::spare_signed(path, text).and_then(|()| replace(path, text)),
        None => print(text),
    }
}

/// Writes to standard output exactly. Only a terminal gets JSON escapes for what could act on it.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    let printed = if io::stdout().is_terminal() {
        let line = |line: &str| {
            let pieces: Vec<_> =
                line.split('\t').map(|it| Printable::new(it).to_string()).collect();
            pieces.join("\t") + "\n"
        };
        terminal::print_exactly(text.lines().map(line).collect::<String>().as_bytes())
    } else {
        terminal::print_exactly(text.as_bytes())
    };
    printed.map_err(Failure::output)
}

/// Tells the user something on standard error. Users' text in it must already be printable.
pub(crate) fn note(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{NOTE}note:{NOTE:#} {text}");
}

/// Creates or replaces a file. It keeps the permissions of the old one, and writes through a link.
pub(crate) fn replace(path: &Path, text: &str) -> Result<(), Failure> {
    let written = match replaceable(path)? {
        // A device or a pipe has no content to replace.
        Some(old) if !old.is_file() => OpenOptions::new()
            .write(true)
            .open(path)
            .and_then(|mut device| device.write_all(text.as_bytes())),
        old => swap(&link_target(path), text, old),
    };
    written.map_err(|error| unwritable(path, error))
}

/// Creates or replaces a file whose name only `awr` gives, and the folders above it.
pub(crate) fn write_own(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    create_folder(folder(path))?;
    let written = stage(path, bytes, Readers::Usual).and_then(|file| Ok(file.persist(path)?));
    written.map(drop).map_err(|error| unwritable(path, error))
}

/// What is at `path` now, unless it is something that no output may replace.
fn replaceable(path: &Path) -> Result<Option<Metadata>, Failure> {
    let old = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        old => old.map_err(|error| unwritable(path, error))?,
    };
    if old.is_dir() {
        Err(refused(path, "it is a folder"))
    } else if files::is_named_compressed(path) {
        Err(refused(path, "it is compressed, and the output is not"))
    } else if old.is_file() && secret::holds_private_key(path).map_err(|e| unwritable(path, e))? {
        Err(refused(path, "it holds a private key"))
    } else {
        Ok(Some(old))
    }
}

/// Creates a file, and fails if anything has its name.
pub(crate) fn create(path: &Path, text: &str) -> Result<(), Failure> {
    create_for(Readers::Usual, path, text)
}

/// As [`create`], for a file that only its owner may ever read.
pub(crate) fn create_private(path: &Path, text: &str) -> Result<(), Failure> {
    create_for(Readers::Owner, path, text)
}

/// Creates a folder, and those above it, unless it is there.
pub(crate) fn create_folder(path: &Path) -> Result<(), Failure> {
    fs::create_dir_all(path).map_err(|error| unwritable(path, error))
}

fn create_for(readers: Readers, path: &Path, text: &str) -> Result<(), Failure> {
    match stage(path, text, readers).and_then(|file| Ok(file.persist_noclobber(path)?)) {
        Ok(_) => Ok(()),
        Err(_) if path.symlink_metadata().is_ok() => Err(refused(path, "it already exists")),
        Err(error) => Err(unwritable(path, error)),
    }
}

fn swap(path: &Path, text: &str, old: Option<Metadata>) -> io::Result<()> {
    let file = stage(path, text, if old.is_some() { Readers::Owner } else { Readers::Usual })?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; anyone else becomes its owner, as with any editor.
            let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(&file, None, Some(old.gid())));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file.persist(path).map(drop)?)
}

/// Puts `text` on the disk, in a hidden file beside `path`.
fn stage(path: &Path, text: impl AsRef<[u8]>, readers: Readers) -> io::Result<NamedTempFile> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if readers == Readers::Owner { 0o600 } else { 0o666 },
    );
    let open = |name: &Path| options.write(true).create_new(true).open(name);
    let mut file = tempfile::Builder::new().prefix(".awr-").make_in(folder(path), open)?;
    file.as_file_mut().write_all(text.as_ref())?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// The folder that holds `path`; `.` for a bare name.
pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."))
}

/// Where `path` leads. Unlike `canonicalize`, this follows a link to a file that is yet to be.
fn link_target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}

fn refused(path: &Path, why: &str) -> Failure {
    Failure::new(Exit::Usage, format_args!("will not overwrite {}: {why}", path_text(path)))
        .help("choose another file name")
}

/// For a file or folder that could not be written.
pub(crate) fn unwritable(path: &Path, error: impl Display) -> Failure {
    Failure::new(Exit::Internal, format_args!("cannot write {}: {error}", path_text(path)))
}
