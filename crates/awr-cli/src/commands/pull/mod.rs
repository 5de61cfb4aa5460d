//! `awr pull`.

mod copy;
mod pages;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::exit::{Exit, Failure};
use crate::output;
use crate::remote::{Client, Server};
use crate::terminal::{self, counted, path_text};
use copy::{Bookmark, LocalCopy};
use pages::Pages;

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

    /// Keep a copy in this file. Only what it lacks is fetched and added [default: standard output]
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
    let mut pages = Pages::after(client, 0);
    while let Some(page) = pages.next()? {
        if io::stdout().is_terminal() {
            pages.suspend(|| output::print(&String::from_utf8_lossy(&page.lines)))?;
        } else {
            terminal::print_exactly(&page.lines).map_err(Failure::output)?;
        }
    }
    Ok(())
}

fn update(client: &Client, path: &Path) -> Result<(), Failure> {
    let mut copy = LocalCopy::open(path)?;
    // A bookmark only saves time. Where it misleads, the whole file is compared.
    let resumed = match copy.bookmark() {
        Some(bookmark) => follow(client, &mut copy, Some(bookmark))?,
        None => false,
    };
    if !resumed && !follow(client, &mut copy, None)? {
        let why = "it is not a copy of this workspace's receipts as the server has them now";
        let message = format!("will not add to {}: {why}", path_text(path));
        return Err(Failure::new(Exit::Usage, message).help("choose another file name"));
    }
    let added = counted(copy.added(), "new receipt");
    output::print(&format!("Pulled {added} into {}.\n", path_text(path)))
}

/// Compares and extends the copy from `start`, or from its first byte. Returns whether all that
/// the file held from there on is what the server has.
fn follow(client: &Client, copy: &mut LocalCopy, start: Option<Bookmark>) -> Result<bool, Failure> {
    let (after, mut offset) = start.as_ref().map_or((0, 0), |start| (start.after, start.offset));
    let mut pages = Pages::after(client, after);
    while let Some(page) = pages.next()? {
        let is_same_workspace =
            start.as_ref().is_none_or(|start| start.workspace == page.workspace);
        if !is_same_workspace || !copy.merge(offset, &page.lines)? {
            return Ok(false);
        }
        if let Some(last_line) = page.last_line_start() {
            // The next pull fetches the last receipt again, and so learns that it is still there.
            let (after, offset) = (page.position - 1, offset + last_line);
            copy.save(&Bookmark { workspace: page.workspace, after, offset })?;
        }
        offset += page.lines.len() as u64;
    }
    Ok(offset == copy.length())
}
