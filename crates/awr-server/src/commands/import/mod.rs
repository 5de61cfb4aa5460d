//! `awr-server import`.

mod sources;

use std::collections::HashMap;
use std::io::Read;
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use awr_ledger::{Entry, Ledger, Workspace};
use awr_model::archive::{Framing, Place, Reader, Record, decompress};
use awr_model::jcs::Printable;
use awr_model::{Digest, Validation};
use indicatif::ProgressBar;
use sources::Sources;

use super::terminal::{bytes_bar, note};
use super::workspace::DEFAULT_WORKSPACE;

/// The receipts of one commit take about this much.
const COMMIT_BYTES: usize = 2 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files of receipts, or folders of them; - is standard input
    #[arg(default_value = "-")]
    inputs: Vec<PathBuf>,
    /// The workspace, which is made if it is new
    #[arg(long, value_name = "NAME", default_value = DEFAULT_WORKSPACE)]
    workspace: String,
    /// Give the receipts the ids, idempotency keys and times that `export --custody` wrote here
    #[arg(long, value_name = "FILE")]
    custody: Option<PathBuf>,
}

struct Import<'a> {
    ledger: &'a Ledger,
    workspace: Workspace,
    bar: ProgressBar,
    /// It has a line for each receipt.
    custody: Option<Reader<Box<dyn Read + Send>>>,
    /// How often each receipt has been read, by half of its digest, which takes half the memory.
    copies_read: HashMap<u128, u32>,
    /// Entries for the next commit, each with where it was read.
    waiting: Vec<(String, Entry)>,
    waiting_bytes: usize,
    stored: u64,
    present: u64,
    refused: u64,
}

pub(super) async fn run(ledger: &Ledger, args: Args) -> Result<()> {
    let sources = Sources::find(&args.inputs)?;
    let custody = args.custody.as_deref().map(sources::open).transpose()?;
    let (workspace, _) = ledger.ensure_workspace(&args.workspace).await?;
    ledger.check_log(&workspace).await?;
    let mut import = Import {
        ledger,
        workspace,
        bar: bytes_bar(sources.bytes)?.with_message("0 imported"),
        custody: custody.map(|file| Reader::new(file, Framing::Lines)),
        copies_read: HashMap::new(),
        waiting: Vec::new(),
        waiting_bytes: 0,
        stored: 0,
        present: 0,
        refused: 0,
    };
    for file in &sources.files {
        import.read(file, sources.files.len() > 1).await?;
    }
    import.commit().await?;
    import.bar.finish_and_clear();

    let Import { stored, present, refused, custody, .. } = import;
    note(format_args!("{stored} imported, {present} already there, {refused} refused"));
    if sources.passed_over > 0 {
        let count = sources.passed_over;
        note(format_args!("{count} other files were not read; name one to import it"));
    }
    if let Some(mut custody) = custody {
        let cut = "the custody file has more records, so the receipts' file may have been cut off";
        ensure!(custody.read_into(&mut Vec::new()).is_none(), cut);
    }
    ensure!(refused == 0, "not every receipt was imported; it is safe to run this again");
    ensure!(stored + present > 0, "the input has no receipts");
    Ok(())
}

impl Import<'_> {
    async fn read(&mut self, file: &Path, is_one_of_many: bool) -> Result<()> {
        let source = decompress(self.bar.wrap_read(sources::open(file)?));
        let source = source.with_context(|| format!("cannot read {}", file.display()))?;
        let mut reader = Reader::new(source, Framing::LinesOrArray);
        let name = if is_one_of_many { format!("{}, ", file.display()) } else { String::new() };
        let mut buffer = Vec::new();
        while let Some(Record { place, range }) = reader.read_into(&mut buffer) {
            let place = match place {
                Place::Line(line) => format!("{name}line {line}"),
                Place::Index(index) => format!("{name}item {index}"),
            };
            let entry = range.map_err(Into::into).and_then(|range| self.entry(&buffer[range]));
            match self.with_custody(entry) {
                Ok(entry) => self.waiting.push((place, entry)),
                Err(error) => self.refuse(&place, &error),
            }
            self.waiting_bytes += buffer.len();
            buffer.clear();
            if self.waiting_bytes >= COMMIT_BYTES {
                self.commit().await?;
            }
        }
        Ok(())
    }

    fn entry(&self, bytes: &[u8]) -> Result<Entry> {
        let intake = self.ledger.intake(&self.workspace);
        let verification = intake.verifier().verify(bytes);
        match verification.validation() {
            Validation::Invalid(issues) => Err(anyhow!("{issues}")),
            Validation::Unreadable(error) => Err(anyhow!("{error}")),
            Validation::Valid(_) => intake.entry(&verification).context("no canonical form"),
        }
    }

    /// It takes a line of the custody file even for a refused receipt, so that the two stay in step.
    fn with_custody(&mut self, entry: Result<Entry>) -> Result<Entry> {
        let Some(reader) = &mut self.custody else { return entry };
        let mut line = Vec::new();
        let Some(record) = reader.read_into(&mut line) else {
            bail!("the custody file has no record for it");
        };
        let custody = serde_json::from_slice(&line[record.range?]);
        Ok(entry?.with_custody(custody.context("its custody record is unreadable")?)?)
    }

    /// Leaves out those that the workspace has, and gives further copies keys of their own. An
    /// export repeats a receipt that was imported twice, and which revision is current may depend
    /// on it, so a workspace ends up with as many copies as the input has.
    async fn lacking(&mut self, entries: Vec<(String, Entry)>) -> Result<Vec<(String, Entry)>> {
        let digests = entries.iter().map(|(_, entry)| entry.digest()).collect();
        let held = self.ledger.copies(&self.workspace, digests).await?;
        let mut lacking = Vec::new();
        for (place, entry) in entries {
            let digest = entry.digest();
            let read = self.copies_read.entry(half(digest)).or_default();
            *read += 1;
            if *read as usize <= held.get(&digest).map_or(0, Vec::len) {
                self.present += 1;
            } else if *read == 1 {
                lacking.push((place, entry));
            } else {
                lacking.push((place, entry.with_key(format!("{digest}.{read}").try_into()?)));
            }
        }
        Ok(lacking)
    }

    async fn commit(&mut self) -> Result<()> {
        let stopped =
            format!("stopped after {} receipts; it is safe to run this again", self.stored);
        let mut waiting = mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        if self.custody.is_none() {
            waiting = self.lacking(waiting).await.context(stopped.clone())?;
        }
        let (places, entries): (Vec<_>, _) = waiting.into_iter().unzip();
        let outcomes = self.ledger.import(&self.workspace, entries).await.context(stopped)?;
        for (place, outcome) in places.iter().zip(outcomes) {
            match outcome {
                Ok(imported) if imported.imported_at.is_some() => self.stored += 1,
                Ok(_) => self.present += 1,
                Err(error) => self.refuse(place, &error.into()),
            }
        }
        self.bar.set_message(format!("{} imported", self.stored));
        Ok(())
    }

    fn refuse(&mut self, place: &str, error: &anyhow::Error) {
        self.refused += 1;
        for reason in format!("{error:#}").lines() {
            self.bar.suspend(|| note(Printable::new(&format!("{place}: {reason}"))));
        }
    }
}

fn half(digest: Digest) -> u128 {
    u128::from_le_bytes(digest.0.as_chunks().0[0])
}
