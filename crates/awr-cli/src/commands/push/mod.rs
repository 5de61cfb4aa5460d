//! `awr push`.

mod batch;
mod keeper;
mod proving;
mod queue;

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use awr_model::{Verification, Verifier};

use crate::exit::{Exit, Failure};
use crate::inputs::{Inputs, Origin};
use crate::remote::Server;
use crate::settings::{Checkout, own_receipts};
use crate::terminal::counted;
use crate::{output, proofs};
use batch::Outgoing;
use keeper::{Keeper, Wanted};
use queue::{Queue, Tally};

const EXIT_CODES: &str = "\
Example:
  AWR_TOKEN=oxk_… awr push --server https://ledger.example.com

Only what the server lacks is sent, so the same command resumes, and is safe to repeat.
The proof that FILE is in the ledger's log is kept in FILE.tlog-proof; those of an archive, in FILE.tlog-proofs.

Exit codes:
  70  the server could not be reached, or failed
  64  a usage error, or the server refuses the key
   1  a receipt is unreadable, invalid or refused; or INPUT holds none. The others are stored
   0  the server has every receipt";

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub(super) struct Args {
    /// A receipt, a JSON Lines file, a folder of either, or - for standard input [default: this repository's receipts]
    #[arg(value_name = "INPUT")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    server: Server,

    /// Which receipts get a proof [default: all with INPUT, else new]
    #[arg(long, value_name = "WHICH")]
    proofs: Option<Wanted>,

    /// Keep all proofs in this file, whose name ends in .tlog-proofs, and none beside the receipts
    #[arg(long, value_name = "FILE")]
    proofs_file: Option<PathBuf>,

    /// Send even a receipt that has a proof and that the server no longer has, as after an erasure
    #[arg(long)]
    resend: bool,

    /// Read each input as JSON Lines or as one JSON array of receipts
    #[arg(long)]
    batch: bool,

    /// Read with this many threads [default: one per core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let client = args.server.client()?;
    let named = !args.paths.is_empty();
    if args.proofs_file.as_ref().is_some_and(|file| !proofs::is_named(file, proofs::MANY)) {
        return Err(Failure::new(
            Exit::Usage,
            "the name of --proofs-file must end in .tlog-proofs",
        ));
    }
    // A repository has other people's receipts too, and two proofs for one would conflict in Git.
    let wanted = args.proofs.unwrap_or(if named { Wanted::All } else { Wanted::New });
    let keeper = Keeper::new(wanted, args.resend, args.proofs_file.as_deref());
    let paths = if named { args.paths } else { own_receipts(Checkout::current().as_ref()) };
    let inputs = Inputs::new(paths, args.batch, args.jobs);

    let progress = inputs.progress();
    let mut tally = Tally::default();
    let pushed = std::thread::scope(|scope| {
        let mut queue = Queue::new(scope, &client, &keeper, &progress, &mut tally);
        let mut failure = None;
        let prepare = |origin: &Origin, it: &Verification<'_>| Outgoing::of(origin, it, &keeper);
        let read = inputs.verify(&Verifier::new(), &progress, prepare, |receipts| {
            // Any error stops the reading. The real one is kept aside.
            queue.add(receipts).map_err(|error| {
                failure = Some(error);
                io::ErrorKind::Interrupted.into()
            })
        });
        let passed_over =
            read.map_err(|error| failure.unwrap_or_else(|| Failure::output(error)))?;
        queue.finish().map(|()| passed_over)
    });
    drop(progress);

    if !tally.is_empty() {
        output::print(&format!("{tally}\n{}", keeper.summary()))?;
    }
    keeper.print_notes();
    let passed_over = pushed?;
    if tally.is_empty() {
        if named {
            return Err(passed_over.nothing_found());
        }
        output::note("there are no receipts here yet, so nothing was pushed");
    }
    passed_over.note();
    if tally.altered > 0 {
        let altered = counted(tally.altered, "receipt");
        output::note(format_args!("{altered} failed verification, and the server will show that"));
    }
    Ok(if tally.refused > 0 { Exit::Invalid } else { Exit::Success })
}
