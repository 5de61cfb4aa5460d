//! The files that `awr-server import` reads.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use walkdir::WalkDir;

const EXTENSIONS: [&str; 3] = ["json", "jsonl", "ndjson"];
const COMPRESSED: [&str; 2] = ["gz", "zst"];

#[derive(Default)]
pub(super) struct Sources {
    pub(super) files: Vec<PathBuf>,
    /// Their size together; `None` if one is a stream.
    pub(super) bytes: Option<u64>,
    /// Files in the folders whose names are not those of receipts.
    pub(super) passed_over: usize,
}

impl Sources {
    /// Each of `inputs`, with the receipts' files in place of a folder, in order of name.
    pub(super) fn find(inputs: &[PathBuf]) -> Result<Self> {
        let mut sources = Self { bytes: Some(0), ..Self::default() };
        for input in inputs {
            if is_standard_input(input) || !input.is_dir() {
                sources.add(input)?;
                continue;
            }
            for entry in WalkDir::new(input).follow_links(true).sort_by_file_name() {
                let entry = entry.with_context(|| format!("cannot read {}", input.display()))?;
                if entry.file_type().is_file() && holds_receipts(entry.path()) {
                    sources.add(entry.path())?;
                } else if !entry.file_type().is_dir() {
                    sources.passed_over += 1;
                }
            }
        }
        Ok(sources)
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        let mut size = None;
        if !is_standard_input(path) {
            let file =
                path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
            size = file.is_file().then_some(file.len());
        }
        self.bytes = self.bytes.zip(size).map(|(sum, size)| sum + size);
        self.files.push(path.to_owned());
        Ok(())
    }
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

fn holds_receipts(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut extensions = name.split('.').skip(1).collect::<Vec<_>>();
    extensions.pop_if(|last| COMPRESSED.contains(last));
    extensions.last().is_some_and(|last| EXTENSIONS.contains(last))
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if is_standard_input(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?))
}
