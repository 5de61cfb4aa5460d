//! Reading a whole file, within the size limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use awr_model::{MAX_BYTES, TextError};

/// Whether `path` is `-`, which stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// Appends a file, or standard input for `-`, to `bytes`. It stops just past the size limit.
pub fn read_into(path: &Path, bytes: &mut Vec<u8>) -> Result<(), TextError> {
    /// Most receipts fit in this. For the rest, one reservation leaves no outgrown copies.
    const USUAL_BYTES: usize = 1 << 20;
    let mut source = open(path).map_err(TextError::Io)?;
    let mut read = |most: usize| {
        bytes.reserve(most);
        source.by_ref().take(most as u64).read_to_end(bytes).map(|length| length == most)
    };
    let too_large =
        read(USUAL_BYTES).and_then(|more| Ok(more && read(MAX_BYTES - USUAL_BYTES + 1)?));
    if too_large.map_err(TextError::Io)? { Err(TextError::TooLarge) } else { Ok(()) }
}

/// The bytes of a file, or of standard input for `-`.
pub fn read(path: &Path) -> Result<Vec<u8>, TextError> {
    let mut bytes = Vec::new();
    read_into(path, &mut bytes).map(|()| bytes)
}

/// The text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String, TextError> {
    Ok(awr_model::decode(&read(path)?)?.into_owned())
}
