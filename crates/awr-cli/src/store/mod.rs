//! The one writer of recorded receipts: it links them, signs them and puts them on the disk.

mod branch;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use awr_model::changes::{self, Change};
use awr_model::sig::{Attests, Header};
use awr_model::{Document, Finished, Receipt, Time};
use awr_tree::{ATTRIBUTES, ATTRIBUTES_TEXT, RECEIPTS, Repository};

use crate::exit::{Exit, Failure};
use crate::secret::Identity;
use crate::terminal::path_text;
use crate::{files, output};

/// A finished receipt: the whole of one, or one of the chain that holds a long one.
pub(crate) struct Part {
    /// Its `receipt_id`, which also names its file.
    pub(crate) id: String,
    pub(crate) text: String,
}

/// A receipt id. Such ids sort by time, which keeps [`Store::link`] quick.
pub(crate) fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

/// Finishes and signs `receipt` with its changes, in as many parts as they need.
pub(crate) fn parts(
    receipt: Receipt,
    changes: &[Change],
    identity: Option<&Identity>,
) -> Result<Vec<Part>, Failure> {
    let finished = match changes {
        [] => receipt.finish().map(|whole| vec![whole]),
        _ => changes::attach(receipt, changes),
    };
    let mut parts = Vec::new();
    for part in finished.map_err(internal)? {
        parts.push(signed_part(part, identity)?);
    }
    Ok(parts)
}

/// One finished receipt, signed and ready to be written.
pub(crate) fn signed_part(receipt: Finished, identity: Option<&Identity>) -> Result<Part, Failure> {
    let text = String::from(sign(receipt, identity)?);
    let document = Document::parse(&*text).map_err(internal)?;
    let id = document.root().str("receipt_id").unwrap_or_default().to_owned();
    Ok(Part { id, text })
}

/// Signs a receipt as something that the signer saw. With no identity it stays unsigned.
pub(crate) fn sign(receipt: Finished, identity: Option<&Identity>) -> Result<Finished, Failure> {
    let Some(Identity { key, key_id }) = identity else { return Ok(receipt) };
    let now = Time::from(SystemTime::now());
    let (signed_at, attests) = (Some(now.as_str()), Some(Attests::Observed));
    receipt.sign(key, &Header { signed_at, attests, ..Header::new(key_id) }).map_err(internal)
}

fn internal(error: impl std::fmt::Display) -> Failure {
    Failure::new(Exit::Internal, error)
}

/// A folder of receipts.
pub(crate) struct Store {
    folder: PathBuf,
    /// The top of the working tree that holds the folder, if one does.
    top: Option<PathBuf>,
    /// A folder that no tree digest reads, where a file is written before it gets its name.
    staging: Option<PathBuf>,
}

/// Whether a file that is already there gives way.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Existing {
    Keep,
    Replace,
}

impl Store {
    /// The repository's `.awr/receipts`.
    pub(crate) fn of(repository: &Repository) -> Self {
        let (top, staging) = (repository.top(), repository.git_dir());
        Self { folder: top.join(RECEIPTS), top: Some(top.into()), staging: Some(staging.into()) }
    }

    /// Where a repository keeps the receipts that are not meant to be committed.
    pub(crate) fn outside_tree(repository: &Repository) -> Self {
        let common = repository.common_dir();
        Self { folder: common.join("awr/receipts"), top: None, staging: Some(common.into()) }
    }

    /// The `.awr/receipts` of a folder that is in no repository.
    pub(crate) fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.join(RECEIPTS), top: None, staging: None }
    }

    /// How many receipts it holds.
    pub(crate) fn count(&self) -> usize {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter(|entry| entry.file_name().as_encoded_bytes().ends_with(b".json")).count()
    }

    /// The file of the receipt with this id.
    pub(crate) fn path(&self, id: &str) -> PathBuf {
        let is_plain = id.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
        if is_plain && id.len() <= 200 {
            self.folder.join(format!("{id}.json"))
        } else {
            self.folder.join(format!("{}.json", awr_model::Digest::of(id)))
        }
    }

    /// Makes a step or a claim the next on its branch: it gets the branch's mark, and a `follows`
    /// edge to the newest one here with that mark. With no branch, `HEAD` is detached.
    pub(crate) fn link(&self, receipt: &mut Receipt, branch: Option<&str>) {
        branch::link(&self.folder, receipt, branch.unwrap_or("HEAD"));
    }

    /// Makes sure, before any work is done, that the file at `path` is new and can be written.
    pub(crate) fn prepare(path: &Path) -> Result<(), Failure> {
        let why = if files::is_stdin(path) {
            "standard output is the command's".to_owned()
        } else if path.symlink_metadata().is_ok() {
            "it already exists".to_owned()
        } else if path.to_string_lossy().ends_with(std::path::is_separator) {
            "that names a folder".to_owned()
        } else {
            let folder = output::folder(path);
            match fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)) {
                Ok(_) => return Ok(()),
                Err(error) => error.kind().to_string(),
            }
        };
        let why = format!("cannot write the receipt to {}: {why}", path_text(path));
        Err(Failure::new(Exit::Usage, why).help("name a new file with --output; nothing was run"))
    }

    /// Writes one part under its id, in place of any earlier file for that id.
    pub(crate) fn put(&self, part: &Part) -> Result<PathBuf, Failure> {
        let path = self.path(&part.id);
        self.write(&path, &part.text, Existing::Replace).map_err(|it| unwritable(&path, &it))?;
        Ok(path)
    }

    /// Writes the parts of one receipt, here or as `output` and the files beside it that
    /// [`part_path`] names. If that fails, they are kept here, and the failure says so.
    pub(crate) fn save(
        &self,
        parts: &[Part],
        output: Option<&Path>,
    ) -> Result<Vec<PathBuf>, Failure> {
        let Some(output) = output else { return parts.iter().map(|it| self.put(it)).collect() };
        let mut written = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let path = part_path(output, index);
            if let Err(error) = self.write(&path, &part.text, Existing::Keep) {
                // Some of the parts alone would pass for a whole receipt.
                for path in written {
                    let _ = fs::remove_file(path);
                }
                let failure = unwritable(&path, &error);
                let Ok(kept) = self.save(parts, None) else { return Err(failure) };
                return Err(failure.help(format_args!("the receipt is in {}", path_text(&kept[0]))));
            }
            written.push(path);
        }
        Ok(written)
    }

    /// Writes the file that folds receipts away in a diff, unless there is one. Returns whether
    /// it did.
    pub(crate) fn write_attributes(&self) -> bool {
        let Some(path) = self.top.as_ref().map(|top| top.join(ATTRIBUTES)) else { return false };
        // It only spares a reviewer some scrolling, so no receipt is lost for its sake.
        path.symlink_metadata().is_err()
            && fs::create_dir_all(&self.folder).is_ok()
            && self.place(&path, ATTRIBUTES_TEXT, Existing::Keep, &self.folder).is_ok()
    }

    fn write(&self, path: &Path, text: &str, existing: Existing) -> io::Result<()> {
        // The work may have removed the folder.
        let folder = output::folder(path);
        fs::create_dir_all(folder)?;
        self.place(path, text, existing, folder)?;
        if folder.canonicalize().is_ok_and(|real| real == self.folder) {
            self.write_attributes();
        }
        Ok(())
    }

    /// Makes the file appear whole. It is staged in `nearby` if the staging folder will not do, as
    /// when that is read-only or on another disk.
    fn place(&self, path: &Path, text: &str, existing: Existing, nearby: &Path) -> io::Result<()> {
        if let Some(staging) = &self.staging
            && place_from(staging, path, text, existing).is_ok()
        {
            return Ok(());
        }
        place_from(nearby, path, text, existing)
    }
}

/// The file for part `index` of a receipt: `work.json`, then `work-part-2.json` and so on.
pub(crate) fn part_path(output: &Path, index: usize) -> PathBuf {
    if index == 0 {
        return output.into();
    }
    let mut name = output.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-part-{}", index + 1));
    if let Some(extension) = output.extension() {
        name.push(".");
        name.push(extension);
    }
    output.with_file_name(name)
}

fn place_from(folder: &Path, path: &Path, text: &str, existing: Existing) -> io::Result<()> {
    let staged = stage(folder, text)?;
    staged.as_file().sync_all()?;
    match existing {
        Existing::Keep => staged.persist_noclobber(path)?,
        Existing::Replace => staged.persist(path)?,
    };
    Ok(())
}

/// A temporary file in `folder`. Among receipts, its ending keeps it out of a tree digest.
fn stage(folder: &Path, text: &str) -> io::Result<tempfile::NamedTempFile> {
    let mut names = tempfile::Builder::new();
    let mut file =
        names.prefix(".awr-").suffix(".json").make_in(folder, |it| File::create_new(it))?;
    file.write_all(text.as_bytes())?;
    Ok(file)
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    match error.kind() {
        ErrorKind::AlreadyExists => output::unwritable(path, "a file of that name is in the way"),
        _ => output::unwritable(path, error),
    }
}
