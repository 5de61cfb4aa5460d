//! `awr list`.

mod commit;
mod csv;
mod filter;
mod json;
mod record;
mod rows;
mod table;

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use awr_model::Verifier;
use awr_model::schema::Scope;
use awr_policy::{POLICY_PATH, Policy};
use awr_report::totals;

use crate::exit::{Exit, Failure};
use crate::inputs::Inputs;
use crate::settings::{Checkout, from_top, own_receipts};
use crate::terminal::counted;
use crate::{keys, output, policy_file};
use filter::Filter;
use rows::{Listing, Reader};

/// Failures past this many are counted, and left to `awr-verify` to name.
const FAILURES_NAMED: usize = 5;

const EXIT_CODES: &str = "\
Example:
  awr list --since 2027-01-01 --by person

Exit codes (the list is written with 0, 1 and 2):
  64  a usage error, an unknown commit, or an unreadable key or trust file
   1  a receipt is unreadable or invalid, whatever the filters
   2  a content hash or a signature does not hold, whatever the filters
   0  otherwise, also when nothing matches";

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub(super) struct Args {
    /// A receipt, a JSON Lines file, a folder of either, or - for standard input
    /// [default: this repository's receipts]
    #[arg(value_name = "INPUT")]
    paths: Vec<PathBuf>,

    /// Read each input as JSON Lines or as one JSON array of receipts
    #[arg(long, requires = "paths")]
    batch: bool,

    /// Use this many threads [default: one per core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// A policy file, whose signers say which keys are trusted [default: .awr/policy.toml]
    #[arg(long, value_name = "FILE")]
    trust: Option<PathBuf>,

    /// A JWKS file to check signatures with, in place of a policy
    #[arg(long, value_name = "JWKS", conflicts_with = "trust")]
    keys: Option<PathBuf>,

    /// Print totals for each of these, in place of receipts
    #[arg(long, value_name = "GROUP")]
    by: Option<By>,

    /// What to write [default: table, unless --output ends in .csv or .json]
    #[arg(long, group = "form")]
    format: Option<Format>,

    /// The same as --format json
    #[arg(long, group = "form")]
    json: bool,

    /// The same as --format csv
    #[arg(long, group = "form")]
    csv: bool,

    /// Write to this file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Filters (a receipt must pass all that are given)")]
    filter: filter::Args,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    Day,
    Actor,
    Person,
    Model,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let checkout = Checkout::current();
    let trust = args.trust_file(checkout.as_ref());
    let policy = trust.as_deref().map(policy_file::load).transpose()?;
    let verifier = args.verifier(policy.as_ref())?;
    let filter = Filter::new(&args.filter, checkout.as_ref())?;
    let paths =
        if args.paths.is_empty() { own_receipts(checkout.as_ref()) } else { args.paths.clone() };
    let inputs = Inputs::new(paths, args.batch, args.jobs);
    inputs.require_folder()?;

    let reader = Reader { filter: &filter, policy: policy.as_ref() };
    let listing = reader.read(&inputs, &verifier)?;
    output::spare_inputs(args.output.as_deref(), &listing.files)?;
    output::spare_inputs(args.output.as_deref(), trust.iter().chain(&args.keys))?;

    let written = match args.output.as_deref() {
        Some(path) => {
            let mut bytes = Vec::new();
            args.write(&listing, &mut bytes).map_err(Failure::output)?;
            output::write(Some(path), &String::from_utf8_lossy(&bytes))
        }
        None => {
            let mut out = BufWriter::new(io::stdout().lock());
            args.write(&listing, &mut out).and_then(|()| out.flush()).map_err(Failure::output)
        }
    };
    note_failures(&listing);
    if listing.files.is_empty() && args.paths.is_empty() {
        output::note("there are no receipts here yet; `awr run -- COMMAND` writes one");
    }
    match written {
        Ok(()) => Ok(listing.exit),
        Err(failure) => failure.at_least(listing.exit),
    }
}

/// A receipt may have been altered so as to escape a filter, so every failure is mentioned.
fn note_failures(listing: &Listing) {
    if listing.failures.is_empty() {
        return;
    }
    let mut text = counted(listing.failures.len(), "receipt");
    text += " failed verification, and no total counts that; awr-verify says why";
    for (origin, standing) in listing.failures.iter().take(FAILURES_NAMED) {
        text += &format!("\n  {origin}: {standing}");
    }
    if listing.failures.len() > FAILURES_NAMED {
        text += "\n  …";
    }
    output::note(text);
}

impl Args {
    fn trust_file(&self, checkout: Option<&Checkout>) -> Option<PathBuf> {
        if self.trust.is_some() || self.keys.is_some() {
            return self.trust.clone();
        }
        Some(from_top(checkout, POLICY_PATH)).filter(|path| path.exists())
    }

    fn verifier(&self, policy: Option<&Policy>) -> Result<Verifier, Failure> {
        let verifier = match policy {
            Some(policy) => policy.verifier(),
            None => keys::verifier(self.keys.as_deref(), None)?,
        };
        Ok(verifier.scope(Scope::First))
    }

    fn format(&self) -> Format {
        let extension = self.output.as_deref().and_then(Path::extension).unwrap_or_default();
        match self.format {
            Some(format) => format,
            None if self.json => Format::Json,
            None if self.csv || extension.eq_ignore_ascii_case("csv") => Format::Csv,
            None if extension.eq_ignore_ascii_case("json") => Format::Json,
            None => Format::Table,
        }
    }

    fn write(&self, listing: &Listing, out: &mut dyn Write) -> io::Result<()> {
        match (self.format(), self.by) {
            (Format::Table, None) => table::receipts(listing, out),
            (Format::Table, Some(by)) => table::groups(listing, by, out),
            (Format::Json, None) => json::receipts(listing, out),
            (Format::Json, Some(by)) => json::groups(listing, by, out),
            (Format::Csv, None) => csv::receipts(listing, out),
            (Format::Csv, Some(by)) => csv::groups(listing, by, out),
        }
    }
}

impl By {
    fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Actor => "actor",
            Self::Person => "person",
            Self::Model => "model",
        }
    }
}

impl From<By> for totals::By {
    fn from(by: By) -> Self {
        match by {
            By::Day => Self::Day,
            By::Actor => Self::Actor,
            By::Person => Self::Person,
            By::Model => Self::Model,
        }
    }
}
