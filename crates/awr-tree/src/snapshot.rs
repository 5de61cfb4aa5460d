//! A working tree at one time, which can be stored and compared with a later one.

use std::collections::BTreeMap;
use std::path::Path;
use std::{panic, thread};

use awr_model::Digest;
use awr_model::changes::{FileState, Mode};
use awr_model::digest::Encoding;

use crate::cache::Reading;
use crate::content::{self, Reader};
use crate::head::{Head, Unfinished};
use crate::index::Unmerged;
use crate::scan::{Caveat, Purpose, Scan};
use crate::{Error, Repository, git};

/// The first field of a stored snapshot.
const FORMAT: &str = "awr-snapshot/1";
/// How a line starts at which Git shows a conflict.
const CONFLICT_MARKER: &[u8] = b"\n<<<<<<<";

/// A working tree at one time: its digest, the state of each path, and where `HEAD` was.
#[derive(Debug, Clone)]
pub struct Snapshot {
    digest: Digest,
    files: usize,
    caveats: Vec<Caveat>,
    pub(crate) head: Head,
    pub(crate) states: BTreeMap<Vec<u8>, FileState>,
    /// The conflicts that nobody has resolved, each with its state on the side that came in.
    pub(crate) conflicts: BTreeMap<Vec<u8>, Option<FileState>>,
}

impl Repository {
    /// Reads the working tree.
    ///
    /// # Errors
    /// A file cannot be read, or Git fails.
    pub fn snapshot(&self, reading: Reading) -> Result<Snapshot, Error> {
        Ok(self.snapshot_and_scan(reading)?.0)
    }

    pub(crate) fn snapshot_and_scan(&self, reading: Reading) -> Result<(Snapshot, Scan), Error> {
        let (head, scan) = thread::scope(|scope| {
            let head = scope.spawn(|| self.read_head());
            let scan = self.scan(Purpose::Digest(reading));
            (head.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), scan)
        });
        let (scan, head) = (scan?, head?);
        let (digest, files) = scan.digest();
        let states = scan.entries.iter().map(|it| (it.path.clone(), it.state())).collect();
        let (caveats, conflicts) = (scan.caveats.clone(), BTreeMap::new());
        let mut snapshot = Snapshot { digest, files, caveats, head, states, conflicts };
        self.add_conflicts(&scan.unmerged, &mut snapshot)?;
        Ok((snapshot, scan))
    }

    /// A path is unmerged until `git add`, but its conflict may have been resolved before that.
    fn add_conflicts(&self, unmerged: &[Unmerged], snapshot: &mut Snapshot) -> Result<(), Error> {
        let ours: Vec<_> = unmerged.iter().map(|it| (&*it.path, it.ours.as_ref())).collect();
        let theirs: Vec<_> = unmerged.iter().map(|it| (&*it.path, it.theirs.as_ref())).collect();
        let (ours, theirs) = (self.states(&ours, None)?, self.states(&theirs, None)?);
        // In a rebase, "ours" is the base that came in, and "theirs" is the branch's own commit.
        let is_merge = matches!(snapshot.head.unfinished, Some(Unfinished::Merge(_)));
        for (index, Unmerged { path, .. }) in unmerged.iter().enumerate() {
            let state = snapshot.state(path);
            if state == ours[index] || state == theirs[index] || self.has_marker(path)? {
                let incoming = if is_merge { theirs[index] } else { ours[index] };
                snapshot.conflicts.insert(path.clone(), incoming);
            }
        }
        Ok(())
    }

    fn has_marker(&self, path: &[u8]) -> Result<bool, Error> {
        let place = self.place(path);
        if !place.symlink_metadata().is_ok_and(|found| found.is_file()) {
            return Ok(false);
        }
        let (mut window, mut found) = (b"\n".to_vec(), false);
        Reader::new(self.progress()).read(&place, |piece| {
            window.extend_from_slice(piece);
            found = found || memchr::memmem::find(&window, CONFLICT_MARKER).is_some();
            window.drain(..window.len().saturating_sub(CONFLICT_MARKER.len()));
            Ok(())
        })?;
        Ok(found)
    }

    /// Puts the state that `HEAD` had for an empty file in its place, if `is_output` says that the
    /// work's own output goes there: a shell empties such a file before the work starts.
    ///
    /// # Errors
    /// Git fails.
    pub fn undo_redirections(
        &self,
        snapshot: &mut Snapshot,
        is_output: impl Fn(&Path) -> bool,
    ) -> Result<(), Error> {
        let (empty, mut outputs) = (Digest::of(""), Vec::new());
        for (path, state) in &snapshot.states {
            if state.digest == empty && is_output(&self.place(path)) {
                outputs.push(path.clone());
            }
        }
        let committed = self.states_at(snapshot.commit(), &outputs)?;
        for (path, state) in outputs.into_iter().zip(committed) {
            match state {
                Some(state) => snapshot.states.insert(path, state),
                None => snapshot.states.remove(&path),
            };
        }
        Ok(())
    }
}

impl Snapshot {
    /// The digest of the tree, `awr-tree/v1`.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// How many paths the digest covers.
    pub fn files(&self) -> usize {
        self.files
    }

    /// The id of the commit at `HEAD`, if there was one.
    pub fn commit(&self) -> Option<&str> {
        self.head.commit.as_deref()
    }

    /// The [branch](Repository::branch), if there was one.
    pub fn branch(&self) -> Option<&str> {
        self.head.branch.as_deref()
    }

    /// What may give a clone another digest. These are not stored.
    pub fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    pub(crate) fn state(&self, path: &[u8]) -> Option<FileState> {
        self.states.get(path).copied()
    }

    /// The snapshot for [`from_bytes`](Self::from_bytes) of this version of the crate.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Head { commit, branch, mark, unfinished, stashes, time } = &self.head;
        let (merge, pick) = match unfinished {
            Some(Unfinished::Merge(id)) => (&**id, ""),
            Some(Unfinished::Pick(id)) => ("", &**id),
            None => ("", ""),
        };
        let header = [
            FORMAT,
            &self.digest.to_string(),
            &self.files.to_string(),
            commit.as_deref().unwrap_or_default(),
            branch.as_deref().unwrap_or_default(),
            &mark.to_string(),
            merge,
            pick,
            &stashes.join(" "),
            &time.to_string(),
        ];
        let mut bytes = (header.join("\n") + "\0").into_bytes();
        for (path, state) in &self.states {
            write_record(&mut bytes, "file", Some(*state), path);
        }
        for (path, state) in &self.conflicts {
            write_record(&mut bytes, "conflict", *state, path);
        }
        content::with_checksum(bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// The bytes are cut short, damaged, or of another version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        content::without_checksum(bytes).and_then(read).ok_or(Error::DamagedSnapshot)
    }
}

fn write_record(bytes: &mut Vec<u8>, kind: &str, state: Option<FileState>, path: &[u8]) {
    let (mode, hex) = match state {
        Some(state) => (state.mode.octal(), state.digest.encode(Encoding::Hex)),
        None => ("", String::new()),
    };
    for part in [kind, " ", mode, " ", &hex, "\t"] {
        bytes.extend_from_slice(part.as_bytes());
    }
    bytes.extend_from_slice(path);
    bytes.push(0);
}

fn read(bytes: &[u8]) -> Option<Snapshot> {
    let mut records = git::records(bytes);
    let header: Vec<&str> = str::from_utf8(records.next()?).ok()?.split('\n').collect();
    let [FORMAT, digest, files, commit, branch, mark, merge, pick, stashes, time] = header[..]
    else {
        return None;
    };
    let head = Head {
        commit: unless_empty(commit),
        branch: unless_empty(branch),
        mark: Digest::decode(mark, Encoding::Hex).ok()?,
        unfinished: unless_empty(merge)
            .map(Unfinished::Merge)
            .or(unless_empty(pick).map(Unfinished::Pick)),
        stashes: stashes.split_whitespace().map(String::from).collect(),
        time: time.parse().ok()?,
    };
    let (mut states, mut conflicts) = (Vec::new(), BTreeMap::new());
    for record in records {
        let ([kind, mode, hex], path) = git::split_record(record)?;
        if kind == "file" {
            states.push((path.to_vec(), read_state(mode, hex)?));
        } else {
            conflicts.insert(path.to_vec(), read_state(mode, hex));
        }
    }
    let (digest, files) = (Digest::decode(digest, Encoding::Hex).ok()?, files.parse().ok()?);
    let states = BTreeMap::from_iter(states);
    Some(Snapshot { digest, files, caveats: Vec::new(), head, states, conflicts })
}

fn read_state(mode: &str, hex: &str) -> Option<FileState> {
    let digest = Digest::decode(hex, Encoding::Hex).ok()?;
    Some(FileState { mode: Mode::from_octal(mode)?, digest })
}

fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}
