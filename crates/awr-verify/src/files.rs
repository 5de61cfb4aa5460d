//! Opening a file, and reading a whole one within the size limit.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use awr_model::archive::{decompress, is_compressed};
use awr_model::{MAX_BYTES, TextError};

const COMPRESSED: [&str; 4] = ["gz", "gzip", "zst", "zstd"];

/// Whether `path` is `-`, which stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// As [`open`], and decompresses gzip and zstd.
pub(crate) fn open_decompressed(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    let mut file = BufReader::new(open(path)?);
    // Even nothing compresses to some bytes, so this is what a failed download leaves.
    if has_extension(path, &COMPRESSED) && file.fill_buf()?.is_empty() {
        return Err(io::Error::other("the compressed file is empty, so it was cut off"));
    }
    decompress(file)
}

/// Appends a file, or standard input for `-`, to `bytes`. It decompresses gzip and zstd, and stops
/// just past the size limit.
pub fn read_into(path: &Path, bytes: &mut Vec<u8>) -> Result<(), TextError> {
    let start = bytes.len();
    append(&mut open(path).map_err(TextError::Io)?, bytes)?;
    if !is_compressed(&bytes[start..]) {
        return Ok(());
    }
    // Git and other tools read a `.json` file as it is, and must see the same receipt as we do.
    if has_extension(path, &["json"]) {
        let why = "it is compressed; end its name with .json.gz or .json.zst";
        return Err(TextError::Io(io::Error::other(why)));
    }
    let compressed = Cursor::new(bytes.split_off(start));
    append(&mut decompress(compressed).map_err(TextError::Io)?, bytes)
}

fn append(source: &mut dyn Read, bytes: &mut Vec<u8>) -> Result<(), TextError> {
    /// Most receipts fit in this. For the rest, one reservation leaves no outgrown copies.
    const USUAL_BYTES: usize = 1 << 20;
    for most in [USUAL_BYTES, MAX_BYTES - USUAL_BYTES + 1] {
        bytes.reserve(most);
        if source.take(most as u64).read_to_end(bytes).map_err(TextError::Io)? < most {
            return Ok(());
        }
    }
    Err(TextError::TooLarge)
}

/// The bytes of a file, or of standard input for `-`, as [`read_into`] reads them.
pub fn read(path: &Path) -> Result<Vec<u8>, TextError> {
    let mut bytes = Vec::new();
    read_into(path, &mut bytes).map(|()| bytes)
}

/// The text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String, TextError> {
    Ok(awr_model::decode(&read(path)?)?.into_owned())
}

/// Whether the name says that the file is compressed.
pub fn is_named_compressed(path: &Path) -> bool {
    has_extension(path, &COMPRESSED)
}

/// Whether the name ends in one of the `known` extensions, before any `.gz` or `.zst`.
pub(crate) fn holds(path: &Path, known: &[&str]) -> bool {
    if is_named_compressed(path) {
        return has_extension(Path::new(path.file_stem().unwrap_or(OsStr::new(""))), known);
    }
    has_extension(path, known)
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|its| known.iter().any(|known| its.eq_ignore_ascii_case(known)))
}
