//! `awr-server export`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use awr_ledger::Ledger;
use awr_model::digest::{self, Encoding, Signatures};
use awr_model::{Document, Value, Verifier};
use tempfile::NamedTempFile;

use super::{DEFAULT_WORKSPACE, existing_workspace, note};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The workspace to export
    #[arg(long, value_name = "NAME", default_value = DEFAULT_WORKSPACE)]
    workspace: String,
    /// Add each seal to its receipt's signatures
    #[arg(long)]
    seals: bool,
    /// Also write each receipt's id, idempotency key and time to this new file, for `import --custody`
    #[arg(long, value_name = "FILE", conflicts_with = "seals")]
    custody: Option<PathBuf>,
}

pub(super) async fn run(ledger: &Ledger, args: Args) -> Result<()> {
    let workspace = existing_workspace(ledger, &args.workspace).await?;
    let mut custody = args.custody.as_deref().map(beside).transpose()?;
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    let mut count = 0;
    while let receipts @ [_, ..] = &ledger.receipts_after(&workspace, count).await?[..] {
        for stored in receipts {
            count += 1;
            let sealed = stored.seal.as_deref().filter(|_| args.seals).and_then(|seal| {
                let id = &stored.custody.receipt_id;
                sealed(&stored.receipt, seal)
                    .inspect_err(|why| {
                        note(format_args!("warning: {id} goes without its seal: {why}"))
                    })
                    .ok()
            });
            // JSON has line breaks only between its tokens.
            for line in sealed.as_deref().unwrap_or(&stored.receipt).split(['\n', '\r']) {
                out.write_all(line.trim_start_matches([' ', '\t']).as_bytes())?;
            }
            out.write_all(b"\n")?;
            if let Some(file) = &mut custody {
                writeln!(file, "{}", serde_json::to_string(&stored.custody)?)?;
            }
        }
    }
    out.flush()?;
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

/// `receipt` with `seal` as its last signature, and with a content hash if it had none.
fn sealed(receipt: &str, seal: &str) -> Result<String> {
    let mut document = Document::parse(receipt)?;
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
