//! A log's tree, read from its tiles.

use std::collections::HashMap;

use awr_model::Digest;

use super::{Fault, Resource, Source, Stop};
use crate::merkle::{self, Edge, Plan, Subtree};
use crate::tile::{HEIGHT, Level, Tile, WIDTH};
use crate::{Checkpoint, Entry};

/// The tree that one checkpoint commits to.
pub struct Tree<'a, S> {
    source: &'a S,
    checkpoint: Checkpoint,
    /// The last tile read at each level.
    hashes: HashMap<u32, (Tile, Vec<Digest>)>,
    /// The last bundle read.
    entries: Option<(Tile, Vec<Vec<u8>>)>,
}

impl<'a, S: Source> Tree<'a, S> {
    /// The tree of `checkpoint`. Nothing is read yet.
    pub fn new(source: &'a S, checkpoint: Checkpoint) -> Self {
        Self { source, checkpoint, hashes: HashMap::new(), entries: None }
    }

    pub(super) fn size(&self) -> u64 {
        self.checkpoint.size
    }

    /// Whether the tiles prove that this tree starts with all the entries of `older`.
    ///
    /// # Errors
    /// A tile that the proof needs could not be had.
    pub fn extends(&mut self, older: &Checkpoint) -> Result<bool, Stop<S::Error>> {
        let Some(plan) = Plan::consistency(older.size, self.size()) else { return Ok(false) };
        let roots = self.roots(plan.subtrees())?;
        let Some(proof) = plan.proof(|subtree| roots.get(&subtree).copied()) else {
            return Ok(false);
        };
        let newer = &self.checkpoint;
        Ok(newer.origin == older.origin
            && merkle::extends(newer.root, newer.size, older.root, older.size, &proof))
    }

    /// The edge of `older`, which this tree extends.
    pub(super) fn edge_of(&mut self, older: &Checkpoint) -> Result<Edge, Stop<S::Error>> {
        let roots = self.roots(Subtree::covering(older.size))?;
        let edge = Edge::from_stored(older.size, |subtree| roots.get(&subtree).copied());
        Ok(edge.filter(|edge| edge.root() == older.root).ok_or(Fault::Root { size: older.size })?)
    }

    /// Reads the entry that follows `edge`, and appends it. It is known to be the signed one only
    /// once `edge` has reached the end of the tree, where the root is compared.
    pub(super) fn next_entry(&mut self, edge: &mut Edge) -> Result<Entry, Stop<S::Error>> {
        let index = edge.size();
        let bytes = self.entry(index)?;
        let entry = Entry::decode(bytes).map_err(|_| Fault::MalformedEntry { index })?;
        for (subtree, root) in edge.append(merkle::leaf(bytes)) {
            // Other clients make their proofs from the tiles, so those must be right too.
            if subtree.height % HEIGHT == 0 && self.root(subtree)? != root {
                let tile = self.tile(Level::Hashes(subtree.height / HEIGHT), subtree.index)?;
                let why = format!("it disagrees with the entries, at entry {index}");
                return Err(Fault::Tile { tile, why }.into());
            }
        }
        self.check_end(edge)?;
        Ok(entry)
    }

    /// Compares the root, if `edge` is at the end of the tree.
    pub(super) fn check_end(&self, edge: &Edge) -> Result<(), Fault> {
        if edge.size() == self.size() && edge.root() != self.checkpoint.root {
            return Err(Fault::Root { size: self.size() });
        }
        Ok(())
    }

    fn roots(&mut self, wanted: Vec<Subtree>) -> Result<HashMap<Subtree, Digest>, Stop<S::Error>> {
        let mut roots = HashMap::new();
        for subtree in wanted {
            roots.insert(subtree, self.root(subtree)?);
        }
        Ok(roots)
    }

    /// A tile holds only every eighth level. The roots between are computed.
    fn root(&mut self, subtree: Subtree) -> Result<Digest, Stop<S::Error>> {
        let (level, rise) = (subtree.height / HEIGHT, subtree.height % HEIGHT);
        let first = subtree.index << rise;
        let tile = self.tile(Level::Hashes(level), first)?;
        if self.hashes.get(&level).is_none_or(|(held, _)| *held != tile) {
            let hashes = tile.read_hashes(&self.fetch(tile)?).map_err(|it| malformed(tile, &it))?;
            self.hashes.insert(level, (tile, hashes));
        }
        let start = place_in_tile(first);
        let below = self.hashes[&level].1.get(start..start + (1 << rise));
        Ok(merkle::root(below.ok_or(Fault::Root { size: self.size() })?))
    }

    fn entry(&mut self, index: u64) -> Result<&[u8], Stop<S::Error>> {
        let tile = self.tile(Level::Entries, index)?;
        let bundle = match self.entries.take() {
            Some(bundle) if bundle.0 == tile => bundle,
            _ => {
                let body = self.fetch(tile)?;
                let entries = tile.read_entries(&body).map_err(|it| malformed(tile, &it))?;
                (tile, entries.into_iter().map(Vec::from).collect())
            }
        };
        let entry = self.entries.insert(bundle).1.get(place_in_tile(index));
        Ok(entry.ok_or(Fault::MalformedEntry { index })?)
    }

    /// The tile that holds this item of `level`.
    fn tile(&self, level: Level, item: u64) -> Result<Tile, Fault> {
        Tile::in_tree(level, item / WIDTH, self.size()).ok_or(Fault::Root { size: self.size() })
    }

    fn fetch(&self, tile: Tile) -> Result<Vec<u8>, Stop<S::Error>> {
        let body = self.source.get(Resource::Tile(tile)).map_err(Stop::Unavailable)?;
        Ok(body.ok_or(Fault::Tile { tile, why: "it is missing".into() })?)
    }
}

fn place_in_tile(item: u64) -> usize {
    (item % WIDTH) as usize
}

fn malformed(tile: Tile, error: &crate::Error) -> Fault {
    Fault::Tile { tile, why: error.to_string() }
}
