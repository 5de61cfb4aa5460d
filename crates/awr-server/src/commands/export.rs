//! `awr-server export`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use awr_ledger::{Archived, Gaps, Ledger};
use awr_model::digest::{self, Encoding, Signatures};
use awr_model::{Document, Value, Verifier};
use tempfile::NamedTempFile;

use super::terminal::note;
use super::workspace::{DEFAULT_WORKSPACE, existing};
use crate::lines::append_line;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The workspace to export
    #[arg(long, value_name = "NAME", default_value = DEFAULT_WORKSPACE)]
    workspace: String,
    /// Add the server's own signature, its seal, to each receipt's signatures
    #[arg(long)]
    seals: bool,
    /// Also write each receipt's id, idempotency key and time to this new file, for `import --custody`
    #[arg(long, value_name = "FILE", conflicts_with = "seals")]
    custody: Option<PathBuf>,
}

pub(super) async fn run(ledger: &Ledger, args: Args) -> Result<()> {
    let workspace = existing(ledger, &args.workspace).await?;
    let mut custody = args.custody.as_deref().map(beside).transpose()?;
    let mut position = 0;
    loop {
        let incomplete = || format!("the export is incomplete: it ends after {position} receipts");
        let excerpt = ledger
            .receipts_after(&workspace, position, Gaps::Refuse)
            .await
            .with_context(incomplete)?;
        if position >= excerpt.total {
            break;
        }
        let mut lines = Vec::new();
        for stored in &excerpt.receipts {
            let sealed = if args.seals { with_seal(stored) } else { None };
            append_line(&mut lines, sealed.as_ref().map_or(&stored.receipt, String::as_bytes));
            if let Some(file) = &mut custody {
                writeln!(file, "{}", serde_json::to_string(&stored.custody)?)?;
            }
        }
        io::stdout().write_all(&lines).context("the export is incomplete: it cannot be written")?;
        position = excerpt.position;
    }
    if let Some((file, path)) = custody.zip(args.custody) {
        file.into_inner()?.persist_noclobber(path)?.sync_all()?;
    }
    Ok(())
}

/// An owner-only file that can take the new name `path` once it is whole.
fn beside(path: &Path) -> Result<BufWriter<NamedTempFile>> {
    ensure!(path.symlink_metadata().is_err(), "will not overwrite {}", path.display());
    let file = NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")));
    Ok(BufWriter::new(file.with_context(|| format!("cannot write {}", path.display()))?))
}

fn with_seal(stored: &Archived) -> Option<String> {
    match sealed(&stored.receipt, stored.seal.as_ref()?) {
        Ok(text) => Some(text),
        Err(why) => {
            note(format_args!(
                "warning: {} goes without its seal: {why}",
                stored.custody.receipt_id
            ));
            None
        }
    }
}

/// `receipt` with `seal` as its last signature, and with a content hash if it had none.
fn sealed(receipt: &[u8], seal: &str) -> Result<String> {
    let mut document = Document::parse(str::from_utf8(receipt)?)?;
    if document.root().get("integrity").is_none() {
        document = Document::parse(digest::attach(&document, Encoding::Hex, Signatures::Keep)?)?;
    }
    let integrity = document.root().get("integrity").and_then(Value::as_object);
    let integrity = integrity.context("its integrity is not an object")?;
    let text = match integrity.get("signatures").and_then(Value::as_array) {
        Some(earlier) => earlier.with_item(Document::parse(seal)?.root()),
        None => integrity.with_member("signatures", Document::parse(format!("[{seal}]"))?.root()),
    };
    let valid = Verifier::new().verify(text.as_bytes()).valid().is_some();
    valid.then_some(text).context("one more signature would pass the contract's limits")
}
