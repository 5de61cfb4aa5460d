//! `awr-server import`.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use awr_ledger::{Entry, Ledger, Workspace};
use awr_model::archive::{Framing, Place, Reader, Record};
use awr_model::jcs::Printable;
use awr_model::{Digest, Validation, Verifier};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{DEFAULT_WORKSPACE, note};

/// The receipts of one commit take about this much.
const COMMIT_BYTES: usize = 2 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The receipts; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The workspace, which is made if it is new
    #[arg(long, value_name = "NAME", default_value = DEFAULT_WORKSPACE)]
    workspace: String,
    /// Give the receipts the ids, idempotency keys and times that `export --custody` wrote here
    #[arg(long, value_name = "FILE")]
    custody: Option<PathBuf>,
}

pub(super) async fn run(ledger: &Ledger, args: Args) -> Result<()> {
    let (source, length) = open(&args.file)?;
    let custody = args.custody.as_deref().map(open).transpose()?;
    let (workspace, _) = ledger.ensure_workspace(&args.workspace).await?;
    let mut naming = match custody {
        Some((file, _)) => Naming::Custody(Box::new(Reader::new(file, Framing::Lines))),
        None => Naming::by_content(ledger, &workspace).await?,
    };
    let bar = progress_bar(length)?;
    let mut reader = Reader::new(bar.wrap_read(source), Framing::LinesOrArray);
    let (verifier, mut tally) = (Verifier::new(), Tally::default());
    let (mut buffer, mut waiting, mut waiting_bytes) = (Vec::new(), Vec::new(), 0);
    while let Some(Record { place, range }) = reader.read_into(&mut buffer) {
        let entry = range
            .map_err(Into::into)
            .and_then(|range| entry(&verifier, &workspace, &buffer[range]));
        match naming.name(entry) {
            Ok(Some(entry)) => waiting.push((place, entry)),
            Ok(None) => tally.present += 1,
            Err(error) => tally.refuse(&bar, place, &error),
        }
        waiting_bytes += buffer.len();
        buffer.clear();
        if waiting_bytes >= COMMIT_BYTES {
            waiting_bytes = 0;
            tally.commit(ledger, &workspace, &bar, mem::take(&mut waiting)).await?;
        }
    }
    tally.commit(ledger, &workspace, &bar, waiting).await?;
    bar.finish_and_clear();
    let Tally { stored, present, refused } = tally;
    note(format_args!("{stored} imported, {present} already there, {refused} refused"));
    if let Naming::Custody(mut reader) = naming {
        let cut = "the custody file has more records, so the receipts' file may have been cut off";
        ensure!(reader.read_into(&mut buffer).is_none(), cut);
    }
    ensure!(refused == 0, "not every receipt was imported; it is safe to run this again");
    Ok(())
}

/// The input, and its length if it is a plain file.
fn open(path: &Path) -> Result<(Box<dyn Read>, Option<u64>)> {
    if path == Path::new("-") {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let length = file.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
    Ok((Box::new(file), length))
}

fn progress_bar(length: Option<u64>) -> Result<ProgressBar> {
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "{wide_bar} {percent}%  {msg}, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {msg}, {bytes}"),
    };
    let bar = bar.with_style(ProgressStyle::with_template(template)?);
    Ok(bar.with_finish(ProgressFinish::AndClear).with_message("0 imported"))
}

fn entry(verifier: &Verifier, workspace: &Workspace, bytes: &[u8]) -> Result<Entry> {
    let verification = verifier.verify(bytes);
    match verification.validation() {
        Validation::Invalid(issues) => Err(anyhow!("{issues}")),
        Validation::Unreadable(error) => Err(anyhow!("{error}")),
        Validation::Valid(_) => Entry::new(workspace, &verification).context("no canonical form"),
    }
}

/// How the receipts get their idempotency keys.
enum Naming {
    /// Line by line, from the custody file.
    Custody(Box<Reader<Box<dyn Read>>>),
    /// By content. An export repeats a receipt that was imported twice, and which revision is the
    /// latest depends on it, so a workspace ends up with as many copies as the file has.
    Content(HashMap<u128, Copies>),
}

#[derive(Default)]
struct Copies {
    held: u32,
    read: u32,
}

/// Half a digest tells receipts apart, in half the memory.
fn short(digest: Digest) -> u128 {
    u128::from_le_bytes(digest.0.as_chunks().0[0])
}

impl Naming {
    async fn by_content(ledger: &Ledger, workspace: &Workspace) -> Result<Self> {
        let mut copies: HashMap<_, Copies> = HashMap::new();
        ledger
            .digests(workspace, |digest| copies.entry(short(digest)).or_default().held += 1)
            .await?;
        Ok(Self::Content(copies))
    }

    /// The entry under its key; `None` if the workspace is known to have it.
    fn name(&mut self, entry: Result<Entry>) -> Result<Option<Entry>> {
        match self {
            Self::Custody(reader) => {
                let mut line = Vec::new();
                let Some(record) = reader.read_into(&mut line) else {
                    bail!("the custody file has no record for it");
                };
                let custody = serde_json::from_slice(&line[record.range?]);
                Ok(Some(entry?.with_custody(custody.context("its custody record is unreadable")?)?))
            }
            Self::Content(copies) => {
                let entry = entry?;
                let digest = entry.digest();
                let copies = copies.entry(short(digest)).or_default();
                copies.read += 1;
                Ok(match copies.read {
                    read if read <= copies.held => None,
                    1 => Some(entry),
                    read => Some(entry.with_key(format!("{digest}.{read}").try_into()?)),
                })
            }
        }
    }
}

#[derive(Default)]
struct Tally {
    stored: u64,
    present: u64,
    refused: u64,
}

impl Tally {
    async fn commit(
        &mut self,
        ledger: &Ledger,
        workspace: &Workspace,
        bar: &ProgressBar,
        waiting: Vec<(Place, Entry)>,
    ) -> Result<()> {
        let (places, entries): (Vec<_>, _) = waiting.into_iter().unzip();
        let outcomes = ledger.import(workspace, entries).await;
        let stopped =
            || format!("stopped after {} receipts; it is safe to run this again", self.stored);
        for (place, outcome) in places.into_iter().zip(outcomes.with_context(stopped)?) {
            match outcome {
                Ok(imported) if imported.imported_at.is_some() => self.stored += 1,
                Ok(_) => self.present += 1,
                Err(error) => self.refuse(bar, place, &error.into()),
            }
        }
        bar.set_message(format!("{} imported", self.stored));
        Ok(())
    }

    fn refuse(&mut self, bar: &ProgressBar, place: Place, error: &anyhow::Error) {
        self.refused += 1;
        let place = match place {
            Place::Line(line) => format!("line {line}"),
            Place::Index(index) => format!("item {index}"),
        };
        for reason in format!("{error:#}").lines() {
            bar.suspend(|| note(format_args!("{place}: {}", Printable::new(reason))));
        }
    }
}
