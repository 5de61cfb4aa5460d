//! `awr pull`.

mod copy;
mod growing;
mod log_copy;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use awr_log::audit::{Resource, Source};

use crate::exit::{Exit, Failure};
use crate::log_folder::LogFolder;
use crate::output;
use crate::remote::{Client, Pages, RemoteLog, Server};
use crate::terminal::{self, counted, path_text};
use copy::{Bookmark, LocalCopy};
use log_copy::LogCopy;

const EXIT_CODES: &str = "\
Receipts come as JSON Lines, every revision, in the order of their import. Check them with awr-verify.

Exit codes:
  70  the server could not be reached or failed, or the output could not be written
  64  a usage error, the server refuses the key, or FILE holds something else
   0  every receipt was written";

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub(super) struct Args {
    #[command(flatten)]
    server: Server,

    /// Keep a copy in this file, and its log in FILE.tlog, for `awr audit`. Only what they lack is fetched [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let client = args.server.client()?;
    match args.output.filter(|path| !["-", "/dev/stdout"].map(Path::new).contains(&path.as_path()))
    {
        Some(path) => update(&client, &path)?,
        None => print_all(&client)?,
    }
    Ok(Exit::Success)
}

fn print_all(client: &Client) -> Result<(), Failure> {
    let mut pages = Pages::plain(client);
    while let Some(page) = pages.next()? {
        if io::stdout().is_terminal() {
            pages.suspend(|| output::print(&String::from_utf8_lossy(&page.0)))?;
        } else {
            terminal::print_exactly(&page.0).map_err(Failure::output)?;
        }
    }
    Ok(())
}

fn update(client: &Client, path: &Path) -> Result<(), Failure> {
    LocalCopy::check_path(path)?;
    // Nothing is made before the server has answered.
    let (remote, folder) = (RemoteLog::of(client)?, LogFolder::of(path));
    let is_first = !folder.path().exists();
    let mut copy = LocalCopy::open(path, &folder)?;
    let mut log = LogCopy::open(&remote, &folder)?;
    let witnessed = remote.get(Resource::Witnessed)?;
    let start = log.update()?;

    // A bookmark only saves time. Where it misleads, the whole file is compared.
    let resumed = match copy.bookmark() {
        Some(bookmark) => follow(client, &mut copy, &mut log, bookmark)?,
        None => false,
    };
    if !resumed && !follow(client, &mut copy, &mut log, Bookmark::default())? {
        if is_first {
            let _ = std::fs::remove_dir_all(folder.path());
        }
        let why = "it is not a copy of this workspace's receipts as the server has them now";
        let message = format!("will not add to {}: {why}", path_text(path));
        return Err(Failure::new(Exit::Usage, message).help("choose another file name"));
    }
    if let Some(witnessed) = witnessed {
        folder.put(Resource::Witnessed, &witnessed)?;
    }
    folder.put(Resource::Start, start.to_string().as_bytes())?;

    let (added, name) = (counted(copy.added(), "new receipt"), path_text(path));
    output::print(&format!("Pulled {added} into {name}.\n"))?;
    if log.newly_erased() > 0 {
        output::note(format_args!(
            "since the last pull, the server has erased {}. A copy keeps what it had: to be rid of \
             that, delete {name} and pull again",
            counted(log.newly_erased(), "receipt")
        ));
    }
    Ok(())
}

/// Compares and extends the copy from `start`. Returns whether all that the file held from there on
/// is what the server has, or has erased.
fn follow(
    client: &Client,
    copy: &mut LocalCopy<'_>,
    log: &mut LogCopy<'_>,
    start: Bookmark,
) -> Result<bool, Failure> {
    copy.go_to(start)?;
    let mut pages = Pages::with_openings(client, start.index);
    while let Some(page) = pages.next()? {
        // The log must cover each receipt of the page, and the erasure of each that it leaves out.
        log.update()?;
        if !copy.merge(&page.labelled()?)? {
            return Ok(false);
        }
    }
    copy.ends_here()
}
