//! `awr report`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use awr_model::schema::Scope;
use awr_model::{TextError, Validation, Verification, Verifier};
use awr_report::{Entry, Report, Summary};

use crate::exit::{Exit, Failure};
use crate::inputs::{Inputs, Origin};
use crate::terminal::counted;
use crate::{keys, output};

const EXIT_CODES: &str = "\
Example:
  awr report .awr/receipts --trust .awr/policy.toml --output report.html

Exit codes (a report is written with 0, 1 and 2, unless there was nothing to read):
  64  a usage error, or an unreadable key or trust file
   1  a receipt is unreadable or invalid; or no receipt was found
   2  a content hash or a signature does not hold
   0  otherwise. To demand signatures or trust, use `awr gate` or `awr-verify --strict`";

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub(super) struct Args {
    #[command(flatten)]
    inputs: Inputs,

    /// A JWKS file; each signature is checked with the key whose kid is its key_id
    #[arg(long, value_name = "JWKS")]
    keys: Option<PathBuf>,

    /// A policy file, whose signers are the keys and say which are trusted
    #[arg(long, value_name = "FILE")]
    trust: Option<PathBuf>,

    /// What to write [default: markdown if --output ends in .md, else html]
    #[arg(long)]
    format: Option<Format>,

    /// The same as --format markdown
    #[arg(long, conflicts_with = "format")]
    markdown: bool,

    /// Write to this file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One self-contained page
    Html,
    /// GitHub Markdown that fits a pull request comment
    #[value(alias = "md")]
    Markdown,
}

/// What was learned from all the inputs.
#[derive(Default)]
struct Findings {
    summary: Summary,
    /// The page of the first receipt to be verified, in case it is the only one.
    first: OnceLock<Result<Report, Failure>>,
    exits: Vec<Exit>,
    files: Vec<Arc<Path>>,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    args.inputs.require_folder()?;
    let mut found = args.read(&args.verifier()?)?;
    let Some(&exit) = found.exits.iter().min() else {
        return Err(Failure::new(Exit::Invalid, "no receipt was found"));
    };
    output::spare_inputs(args.output.as_deref(), &found.files)?;
    output::spare_inputs(args.output.as_deref(), args.keys.iter().chain(&args.trust))?;
    let report = found.first.take().filter(|_| found.exits.len() == 1).transpose()?;
    let report = report.unwrap_or_else(|| found.summary.report());
    let text = match args.format()? {
        Format::Html => report.html(),
        Format::Markdown => report.markdown(),
    };
    let written = output::write(args.output.as_deref(), &text);
    if exit != Exit::Success {
        let failed = found.exits.iter().filter(|exit| **exit != Exit::Success).count();
        let failed = counted(failed, "receipt");
        output::note(format_args!(
            "{failed} failed verification; the report says why, and so does awr-verify"
        ));
    }
    written.map_or_else(|failure| failure.at_least(exit), |()| Ok(exit))
}

/// A file that cannot be opened is most likely a slip of the hand, and gets no page.
fn page(origin: &Origin, verification: &Verification<'_>) -> Result<Report, Failure> {
    match verification.validation() {
        Validation::Unreadable(error @ TextError::Io(_)) => Err(Failure::invalid(origin, error)),
        _ => Ok(Report::of(verification)),
    }
}

impl Args {
    fn verifier(&self) -> Result<Verifier, Failure> {
        // A summary shows one issue of each receipt, so it need not look for more.
        let scope = if self.inputs.single().is_some() { Scope::All } else { Scope::First };
        Ok(keys::verifier(self.keys.as_deref(), self.trust.as_deref())?.scope(scope))
    }

    fn format(&self) -> Result<Format, Failure> {
        if let Some(format) = self.format.or(self.markdown.then_some(Format::Markdown)) {
            return Ok(format);
        }
        let extension = self.output.as_deref().and_then(Path::extension).unwrap_or_default();
        let extension = extension.to_string_lossy().to_ascii_lowercase();
        let help = match extension.as_str() {
            "md" | "markdown" => return Ok(Format::Markdown),
            "csv" | "tsv" | "xls" | "xlsx" | "ods" => {
                "for a spreadsheet, run `awr list INPUT... --output FILE.csv`"
            }
            "json" | "jsonl" | "ndjson" => "for JSON, run `awr list INPUT... --json`",
            "pdf" => "write FILE.html, and print it to PDF from a browser",
            _ => return Ok(Format::Html),
        };
        let why = format!("a report is HTML or Markdown, and --output names a .{extension} file");
        Err(Failure::new(Exit::Usage, why).help(help))
    }

    fn read(&self, verifier: &Verifier) -> Result<Findings, Failure> {
        let mut found = Findings::default();
        let Findings { summary, first, exits, files } = &mut found;
        let progress = self.inputs.progress();
        let read = self.inputs.verify(
            verifier,
            &progress,
            |origin, verification| {
                first.get_or_init(|| page(origin, verification));
                (
                    Entry::of(origin, verification),
                    Exit::from(verification.exit_code(false)),
                    origin.path.clone(),
                )
            },
            |results| {
                for (entry, exit, file) in results {
                    summary.add(entry);
                    exits.push(exit);
                    if files.last().is_none_or(|last| !Arc::ptr_eq(last, &file)) {
                        files.push(file);
                    }
                }
                Ok(())
            },
        );
        drop(progress);
        read.map_err(Failure::output)?.note();
        Ok(found)
    }
}
