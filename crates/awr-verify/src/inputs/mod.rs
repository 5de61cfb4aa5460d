//! The receipts that a command is given: files, folders, JSON Lines and arrays, on all cores.

mod job;
mod ordered;
mod passed_over;
mod progress;
mod source;

use std::fmt;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use awr_model::archive::Place;
use awr_model::{Verification, Verifier};

use crate::exit::{Exit, Failure};
use crate::files;
use crate::terminal::path_text;
use job::Job;
pub use ordered::in_order;
pub use passed_over::PassedOver;
pub use progress::Progress;
use source::Source;

/// More threads than this only wait for each other.
const MAX_JOBS: usize = 256;

/// The arguments that name receipts.
#[derive(clap::Args)]
pub struct Inputs {
    /// A receipt, a JSON Lines file (.jsonl, .ndjson), a folder of either, or - for standard input; gzip and zstd are read
    #[arg(value_name = "INPUT", required = true)]
    paths: Vec<PathBuf>,

    /// Read each input as JSON Lines or as one JSON array of receipts
    #[arg(long)]
    batch: bool,

    /// Use this many threads [default: one per core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

/// Where a receipt was found. It displays as `file`, `file:line` or `file[index]`, printably.
#[derive(Debug, Clone)]
pub struct Origin {
    /// The file.
    pub path: Arc<Path>,
    /// The place in it, if it holds many receipts.
    pub place: Option<Place>,
}

impl Inputs {
    /// These paths, as if they were the arguments.
    pub fn new(paths: Vec<PathBuf>, batch: bool, jobs: Option<NonZeroUsize>) -> Self {
        Self { paths, batch, jobs }
    }

    /// Whether no input was named, as a command may allow.
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// The one ordinary file, or `-`, if that is all there is.
    pub fn single(&self) -> Option<&Path> {
        let [path] = &self.paths[..] else { return None };
        (!self.batch && !source::holds_lines(path) && !source::is_folder(path)).then_some(path)
    }

    /// Fails if the one input is a folder that is not there. Read as a file, it would be reported
    /// as one unreadable receipt.
    pub fn require_folder(&self) -> Result<(), Failure> {
        let [path] = &self.paths[..] else { return Ok(()) };
        if source::holds_receipts(path)
            || files::is_stdin(path)
            || path.try_exists().unwrap_or(true)
        {
            return Ok(());
        }
        let why = format!("there is no file or folder {}", path_text(path));
        Err(Failure::new(Exit::Invalid, why).help(
            "`awr run -- COMMAND` records work in .awr/receipts. If that was done, check that the \
             folder was committed, and that you are at the top of the repository",
        ))
    }

    /// Verifies every receipt and calls `each` on it, on any thread. `consume` gets the results in
    /// input order, some at a time; its first error ends the run. Returns what was not read.
    pub fn verify<T: Send>(
        &self,
        verifier: &Verifier,
        progress: &Progress,
        each: impl Fn(&Origin, &Verification<'_>) -> T + Sync,
        mut consume: impl FnMut(Vec<T>) -> io::Result<()> + Send,
    ) -> io::Result<PassedOver> {
        let jobs = self.jobs.or_else(|| std::thread::available_parallelism().ok());
        let mut source = Source::new(&self.paths, self.batch);
        in_order(
            jobs.map_or(1, NonZeroUsize::get).min(MAX_JOBS),
            |job: &mut Job| source.fill(job),
            |job| job.run(verifier, &each),
            |(results, bytes)| {
                progress.advance(results.len(), bytes);
                consume(results)
            },
        )?;
        Ok(source.passed_over)
    }

    /// A progress bar for these inputs, which shows only on a terminal.
    pub fn progress(&self) -> Progress {
        Progress::new(&self.paths)
    }
}

impl Origin {
    /// A file that holds one receipt.
    pub fn file(path: impl Into<Arc<Path>>) -> Self {
        Self { path: path.into(), place: None }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&path_text(&self.path))?;
        match self.place {
            Some(Place::Line(line)) => write!(f, ":{line}"),
            Some(Place::Index(index)) => write!(f, "[{index}]"),
            None => Ok(()),
        }
    }
}
