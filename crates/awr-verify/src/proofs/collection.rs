//! A file of many proofs, as JSON Lines. It only grows, and a receipt's last line counts.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use awr_log::Proof;
use awr_model::Digest;
use awr_model::digest::Encoding;
use serde::Deserialize;
use serde::de::IgnoredAny;

const MAX_LINE_BYTES: usize = 2 * Proof::MAX_BYTES;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Deserialize)]
struct Line<'a, Text> {
    digest: &'a str,
    proof: Text,
}

/// The line for the proof of the receipt with this digest.
pub fn line(digest: Digest, proof: &str) -> String {
    format!("{{\"digest\":\"{digest}\",\"proof\":{}}}\n", serde_json::Value::from(proof))
}

/// Where each receipt's line is. The proofs themselves stay on the disk.
pub(super) struct Collection {
    path: PathBuf,
    lines: HashMap<Digest, Range<u64>>,
}

impl Collection {
    /// A file that is not there is an empty collection.
    pub(super) fn open(path: &Path) -> Result<Self, String> {
        let mut collection = Self { path: path.into(), lines: HashMap::new() };
        if super::is_there(path)? {
            collection.index().map_err(|error| error.to_string())?;
        }
        Ok(collection)
    }

    fn index(&mut self) -> io::Result<()> {
        let mut file = BufReader::with_capacity(64 << 10, File::open(&self.path)?);
        let (mut bytes, mut end) = (Vec::new(), 0);
        while (&mut file).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut bytes)? > 0 {
            end += bytes.len() as u64;
            let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
            if text.contains(&0) {
                return Err(io::Error::other("it is not UTF-8 text; save the file as UTF-8"));
            }
            match serde_json::from_slice::<Line<'_, IgnoredAny>>(text.trim_ascii_end()) {
                Ok(line) => {
                    let digest =
                        Digest::decode(line.digest, Encoding::Hex).map_err(io::Error::other)?;
                    self.lines.insert(digest, end - text.len() as u64..end);
                }
                // A blank line, or one that a crash cut off. The next push fetches that proof again.
                Err(error) if error.is_eof() && bytes.len() < MAX_LINE_BYTES => {}
                Err(_) => {
                    return Err(io::Error::other("it is not a file of proofs from `awr push`"));
                }
            }
            bytes.clear();
        }
        Ok(())
    }

    pub(super) fn get(&self, digest: Digest) -> Result<Option<String>, String> {
        let Some(range) = self.lines.get(&digest) else { return Ok(None) };
        self.read(range).map(Some).map_err(|error| error.to_string())
    }

    fn read(&self, range: &Range<u64>) -> io::Result<String> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(range.start))?;
        let mut bytes =
            vec![0; usize::try_from(range.end - range.start).map_err(io::Error::other)?];
        file.read_exact(&mut bytes)?;
        Ok(serde_json::from_slice::<Line<'_, String>>(&bytes)?.proof)
    }
}
