//! Tiles and entry bundles (C2SP tlog-tiles): their paths and their bodies.

use std::fmt;
use std::ops::Range;

use awr_model::Digest;

use crate::merkle::Subtree;
use crate::{Error, text};

/// The number of hashes or entries in a full tile.
pub const WIDTH: u64 = 256;
/// The levels of the tree that one level of tiles spans.
pub(crate) const HEIGHT: u32 = 8;
const MAX_LEVEL: u32 = 63;

/// What a tile holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Level {
    /// The entries themselves: the tile is a bundle.
    Entries,
    /// The roots of subtrees of `256^level` leaves. Level 0 holds leaf hashes.
    Hashes(u32),
}

impl Level {
    /// The height of the subtree that one item stands for.
    fn height(self) -> u32 {
        match self {
            Self::Entries => 0,
            Self::Hashes(level) => level.saturating_mul(HEIGHT),
        }
    }

    /// How many items this level has in a tree of `size` leaves.
    pub fn items(self, size: u64) -> u64 {
        size.checked_shr(self.height()).unwrap_or(0)
    }
}

/// Names a tile. It displays as its path under the log's URL, such as `tile/0/x001/234.p/5`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tile {
    level: Level,
    index: u64,
    width: u64,
}

impl Tile {
    /// The tile at `index` of its level, as wide as a tree of `size` leaves makes it. `None` if
    /// that tree has no such tile.
    pub fn in_tree(level: Level, index: u64, size: u64) -> Option<Self> {
        let width = level.items(size).checked_sub(index.checked_mul(WIDTH)?)?.min(WIDTH);
        (width > 0).then_some(Self { level, index, width })
    }

    /// Reads a path that starts with `tile/`. `None` unless it is the one spelling of a tile.
    pub fn parse(path: &str) -> Option<Self> {
        let (level, rest) = path.strip_prefix("tile/")?.split_once('/')?;
        let level = match level {
            "entries" => Level::Entries,
            _ => Level::Hashes(level.parse().ok().filter(|&level| level <= MAX_LEVEL)?),
        };
        let (groups, width) = match rest.split_once(".p/") {
            Some((groups, width)) => (groups, text::decimal(width)?),
            None => (rest, WIDTH),
        };
        let index: u64 = groups.replace(['x', '/'], "").parse().ok()?;
        // No tree has more leaves than a u64 counts.
        index.checked_add(1)?.checked_mul(WIDTH)?;
        let tile = Self { level, index, width };
        ((1..=WIDTH).contains(&width) && tile.to_string() == path).then_some(tile)
    }

    /// What it holds.
    pub fn level(self) -> Level {
        self.level
    }

    /// Whether it has 256 items. A narrower one is replaced as the tree grows.
    pub fn is_full(self) -> bool {
        self.width == WIDTH
    }

    /// The indexes of its items within their level. For a bundle, those of its entries.
    pub fn items(self) -> Range<u64> {
        self.index * WIDTH..self.index * WIDTH + self.width
    }

    /// Whether a tree of `size` leaves has all of its items.
    pub fn is_within(self, size: u64) -> bool {
        self.items().end <= self.level.items(size)
    }

    /// The subtrees whose roots it holds. Ask [`Tile::is_within`] first.
    pub fn subtrees(self) -> impl Iterator<Item = Subtree> {
        self.items().map(move |index| Subtree { height: self.level.height(), index })
    }

    /// The hashes in the body of this tile.
    ///
    /// # Errors
    /// There are more or fewer than its path says.
    pub fn read_hashes(self, body: &[u8]) -> Result<Vec<Digest>, Error> {
        if body.len() as u64 != self.width * 32 {
            return Err(Error::Tile("its length is not what its path says"));
        }
        Ok(body.as_chunks().0.iter().copied().map(Digest).collect())
    }

    /// The entries in the body of this bundle.
    ///
    /// # Errors
    /// There are more or fewer than its path says, or one is cut short.
    pub fn read_entries(self, mut body: &[u8]) -> Result<Vec<&[u8]>, Error> {
        const SHORT: Error = Error::Tile("it has fewer entries than its path says");
        let mut entries = Vec::new();
        for _ in 0..self.width {
            let (&length, rest) = body.split_first_chunk().ok_or(SHORT)?;
            let (entry, rest) =
                rest.split_at_checked(u16::from_be_bytes(length).into()).ok_or(SHORT)?;
            entries.push(entry);
            body = rest;
        }
        if body.is_empty() { Ok(entries) } else { Err(Error::Tile("bytes follow its last entry")) }
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            Level::Entries => f.write_str("tile/entries/")?,
            Level::Hashes(level) => write!(f, "tile/{level}/")?,
        }
        let groups = self.index.checked_ilog(1000).unwrap_or(0);
        for group in (1..=groups).rev() {
            write!(f, "x{:03}/", self.index / 1000_u64.pow(group) % 1000)?;
        }
        write!(f, "{:03}", self.index % 1000)?;
        if self.is_full() { Ok(()) } else { write!(f, ".p/{}", self.width) }
    }
}

/// The body of a bundle: each entry after its length.
///
/// # Errors
/// An entry is longer than 65,535 bytes.
pub fn bundle(entries: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    for entry in entries {
        let entry = entry.as_ref();
        let length = u16::try_from(entry.len()).map_err(|_| Error::Tile("an entry is too long"))?;
        body.extend(length.to_be_bytes());
        body.extend(entry);
    }
    Ok(body)
}
