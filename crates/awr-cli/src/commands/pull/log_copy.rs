//! Copies a server's log into the folder beside a copy of its receipts. Judging it is left to the
//! audit; this only keeps the folder from mixing two histories.

use awr_log::audit::{Resource, Source, Stop, Tree};
use awr_log::tile::{Level, Tile, WIDTH};
use awr_log::{Checkpoint, Entry, SignedCheckpoint};

use crate::exit::{Exit, Failure};
use crate::log_folder::LogFolder;
use crate::remote::{Answer, RemoteLog};
use crate::terminal::path_text;

/// Enough for the largest tree.
const HASH_LEVELS: u32 = 8;

pub(super) struct LogCopy<'a> {
    remote: &'a RemoteLog<'a>,
    folder: &'a LogFolder,
    /// The checkpoint whose tiles the folder has.
    held: Option<SignedCheckpoint>,
    /// Its size when this pull began.
    size_before: u64,
    newly_erased: usize,
}

impl<'a> LogCopy<'a> {
    pub(super) fn open(remote: &'a RemoteLog<'a>, folder: &'a LogFolder) -> Result<Self, Failure> {
        let mut held = None;
        if let Some(bytes) = folder.get(Resource::Checkpoint)? {
            let parsed = SignedCheckpoint::parse_saved(&String::from_utf8_lossy(&bytes));
            held = Some(parsed.map_err(|error| refused(folder, &error.to_string()))?);
        }
        if held.as_ref().is_some_and(|held| held.unverified().origin != remote.origin) {
            return Err(refused(folder, "it is of another log than this workspace has now"));
        }
        let size_before = held.as_ref().map_or(0, |held| held.unverified().size);
        Ok(Self { remote, folder, held, size_before, newly_erased: 0 })
    }

    /// The number of receipts from before this pull that have been erased since the last.
    pub(super) fn newly_erased(&self) -> usize {
        self.newly_erased
    }

    /// Brings the folder up to the server's newest checkpoint, and returns that.
    pub(super) fn update(&mut self) -> Result<SignedCheckpoint, Failure> {
        if self.remote.is_replaced()? {
            return Err(refused(self.folder, "the workspace's log was replaced during the pull"));
        }
        let text = self.fetch(Resource::Checkpoint)?;
        let newest = SignedCheckpoint::parse(&String::from_utf8_lossy(&text));
        let newest = newest.map_err(|_| Answer::unexpected())?;
        if self.held.as_ref() == Some(&newest) {
            return Ok(newest);
        }
        let mut old_size = 0;
        if let Some(held) = &self.held {
            self.require_extension(held.unverified(), newest.unverified())?;
            old_size = held.unverified().size;
        }
        let mut outgrown = Vec::new();
        for level in (0..HASH_LEVELS).map(Level::Hashes).chain([Level::Entries]) {
            outgrown.extend(self.copy_level(level, old_size, newest.unverified().size)?);
        }
        // It is written last, so that the folder always has the tiles of its checkpoint.
        self.folder.put(Resource::Checkpoint, &text)?;
        for tile in outgrown {
            self.folder.discard(Resource::Tile(tile));
        }
        self.held = Some(newest.clone());
        Ok(newest)
    }

    fn require_extension(&self, held: &Checkpoint, newest: &Checkpoint) -> Result<(), Failure> {
        match Tree::new(self.remote, newest.clone()).extends(held) {
            Ok(true) => Ok(()),
            Err(Stop::Unavailable(failure)) => Err(failure),
            _ => {
                let checkpoint = path_text(&self.folder.path().join("checkpoint"));
                Err(refused(self.folder, "the server's log does not extend the one kept there")
                    .help(format_args!(
                        "keep it as evidence, and run `awr audit --extends {checkpoint}`"
                    )))
            }
        }
    }

    /// Copies the tiles of one level that are new. Returns the one that a wider replaces, if any.
    fn copy_level(
        &mut self,
        level: Level,
        old_size: u64,
        size: u64,
    ) -> Result<Option<Tile>, Failure> {
        let mut index = level.items(old_size) / WIDTH;
        let partial = Tile::in_tree(level, index, old_size);
        if partial == Tile::in_tree(level, index, size) {
            return Ok(None);
        }
        while let Some(tile) = Tile::in_tree(level, index, size) {
            let body = self.fetch(Resource::Tile(tile))?;
            if level == Level::Entries {
                self.copy_erasures(tile, &body, old_size)?;
            }
            self.folder.put(Resource::Tile(tile), &body)?;
            index += 1;
        }
        Ok(partial)
    }

    /// Copies the reason for each erasure in a bundle, from the entry `first` on.
    fn copy_erasures(&mut self, bundle: Tile, body: &[u8], first: u64) -> Result<(), Failure> {
        for (index, entry) in bundle.items().zip(bundle.read_entries(body).unwrap_or_default()) {
            if index >= first
                && let Ok(Entry::Erasure { index: erased, .. }) = Entry::decode(entry)
            {
                if let Some(explanation) = self.remote.get(Resource::Erasure(index))? {
                    self.folder.put(Resource::Erasure(index), &explanation)?;
                }
                self.folder.mark_erased(erased)?;
                self.newly_erased += usize::from(erased < self.size_before);
            }
        }
        Ok(())
    }

    fn fetch(&self, resource: Resource) -> Result<Vec<u8>, Failure> {
        self.remote.get(resource)?.ok_or_else(|| {
            Failure::new(Exit::Internal, "the server lacks a part of its own log")
                .help("`awr audit` names it; `awr pull` without --output fetches only the receipts")
        })
    }
}

fn refused(folder: &LogFolder, why: &str) -> Failure {
    Failure::new(Exit::Usage, format_args!("will not add to {}: {why}", path_text(folder.path())))
        .help("choose another file name")
}
