//! `awr run`.

mod artifacts;
mod child;
mod destination;
#[cfg(not(unix))]
mod portable;
mod record;
mod terms;
#[cfg(unix)]
mod unix;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use awr_model::Verifier;
use awr_model::marks;
use awr_model::receipt::Reference;
#[cfg(not(unix))]
use portable as system;
#[cfg(unix)]
use unix as system;

use crate::exit::{Exit, Failure};
use crate::output::{self, Loaded};
use crate::secret::Secret;
use crate::terminal::path_text;
use crate::tree::{Git, RECEIPTS, Reading, Repository};
use artifacts::Pattern;
use destination::Destination;
use record::{Plan, Snapshot};
use terms::Terms;

const AFTER_HELP: &str = "\
The exit code is the command's; 127 or 126 if it could not start. Before it starts, 64 is a usage
error, and 1 or 2 an invalid or altered --reviews receipt. Afterwards, 70 means
that the receipt or the output could not be written where it was asked for.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Args {
    #[command(flatten)]
    terms: Terms,

    #[command(flatten)]
    secret: Secret,

    /// Record the digests of these files after the command: a path, a folder or a quoted glob
    #[arg(long, value_name = "GLOB", value_parser = Pattern::parse)]
    artifact: Vec<Pattern>,

    /// Write a checker's receipt, of a command that checks the work in this receipt
    #[arg(long, value_name = "RECEIPT")]
    reviews: Option<PathBuf>,

    /// Record the command's arguments. A signed receipt is permanent: mind any secrets in them
    #[arg(long)]
    record_args: bool,

    /// The receipt's file, which must be new [default: a new file in .awr/receipts/]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Do not say where the receipt went
    #[arg(long, short)]
    quiet: bool,

    /// The command and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(super) fn run(args: Args) -> Result<impl Into<ExitCode>, Failure> {
    // Whatever can be refused is refused before the command starts.
    let identity = args.secret.load()?;
    if identity.is_some() {
        system::guard_memory();
    }
    let hidden = child::secret_variables(args.secret.variable(), &args.command)?;
    let git = Git { hidden: &hidden };
    let here = Path::new(".").canonicalize().map_err(|error| {
        Failure::new(Exit::Usage, format_args!("cannot use the current folder: {error}"))
    })?;
    let before = git.covering(&here);
    let base = before.as_ref().ok().and_then(Option::as_ref).map_or(&here, |it| &it.top).clone();
    let review = args.reviews.as_deref().map(|path| Review::begin(path, before)).transpose()?;
    let folder = here.strip_prefix(&base).unwrap_or(&here);
    if review.is_some() && here != base {
        output::note("this is not the top of the tree: no gate will count the check");
    }
    let plan = Plan::new(&args, identity, review.as_ref().map(|it| it.work.clone()), folder)?;
    let destination = Destination::prepare(args.output.as_deref(), &base, &plan.receipt_id)?;

    let ran = child::run(&args.command, &hidden)?;

    let snapshot = match review {
        Some(review) => review.snapshot,
        None => snapshot(git.covering(&here), Reading::Changes).unwrap_or_else(|why| {
            output::note(format_args!("the receipt names no working tree: {why}"));
            None
        }),
    };
    let artifacts = artifacts::collect(&args.artifact, &here, &base);
    let written = destination.write(plan.receipt(&ran, snapshot.as_ref(), artifacts)?.as_str());
    system::release_signals();
    let path = written?;
    if !args.quiet {
        let what = if plan.is_signed() { "receipt" } else { "unsigned receipt" };
        let shown = path_text(path.strip_prefix(&here).unwrap_or(path));
        output::note(format_args!("wrote the {what} {shown}"));
    }
    if snapshot.is_some() && git.covers(&base, path) {
        output::note(format_args!(
            "the receipt has changed the tree that it names; \
             for `awr gate`, move it to {RECEIPTS} or out of the tree"
        ));
    }
    ran.exit()
}

/// What a checker knows before its command starts.
struct Review {
    work: Reference,
    snapshot: Option<Snapshot>,
}

impl Review {
    fn begin(path: &Path, found: Result<Option<Repository<'_>>, String>) -> Result<Self, Failure> {
        let work = Loaded::read(path, Verifier::new())?;
        work.intact()?;
        let snapshot = snapshot(found, Reading::Everything).map_err(|why| {
            Failure::new(Exit::Usage, format_args!("cannot digest the working tree: {why}"))
        })?;
        let tree = snapshot.as_ref().map(|it| it.tree.digest);
        if tree.is_none() || tree != marks::evidence(work.root(), marks::TREE) {
            let name = &work.name;
            output::note(format_args!(
                "{name} does not name this tree: no gate will count the check"
            ));
        }
        let id = work.root().str("receipt_id").unwrap_or_default();
        let work = Reference::new("awr", "receipt", id).digest(work.integrity.content.computed);
        Ok(Self { work, snapshot })
    }
}

fn snapshot(
    found: Result<Option<Repository<'_>>, String>,
    reading: Reading,
) -> Result<Option<Snapshot>, String> {
    let Some(repository) = found? else { return Ok(None) };
    let tree = repository.tree(reading)?;
    Ok(Some(Snapshot { tree, commit: repository.commit, at: std::time::SystemTime::now() }))
}
