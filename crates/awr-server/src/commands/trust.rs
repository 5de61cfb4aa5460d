//! `awr-server trust`.

use std::fs::File;
use std::io::{self, Read as _, Write as _};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use awr_ledger::Ledger;

use super::terminal::{counter, note};
use super::workspace::{DEFAULT_WORKSPACE, existing};

/// More than a policy may have, so that the policy's own limit is the one that is named.
const MAX_BYTES: u64 = 2 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The workspace
    #[arg(long, global = true, value_name = "NAME", default_value = DEFAULT_WORKSPACE)]
    workspace: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Judge the workspace's receipts by the signers of a policy file, from now on
    Set {
        /// The file, as `awr gate` and `awr-verify --trust` take it
        policy: PathBuf,
    },
    /// Print the workspace's policy
    Show,
    /// Take the workspace's policy away, so that no signature is checked
    Remove,
}

pub(super) async fn run(ledger: &Ledger, args: Args) -> Result<()> {
    let workspace = existing(ledger, &args.workspace).await?;
    match args.command {
        Command::Set { policy: path } => {
            let failure = || format!("cannot use {}", path.display());
            let policy = read(&path).with_context(failure)?;
            ledger.set_policy(&workspace, Some(&policy)).await.with_context(failure)?;
            note(format_args!("the workspace {:?} is now judged by this policy", workspace.name));
            let bar = counter("stored receipts checked with its new keys")?;
            let checked = ledger.reindex(|count| bar.inc(count as u64)).await;
            checked.context("not every stored receipt was checked; run this again")
        }
        Command::Show => {
            let policy = ledger.policy(&workspace).await?;
            let policy =
                policy.context("the workspace has no policy; see `awr-server trust set`")?;
            Ok(io::stdout().write_all(&policy)?)
        }
        Command::Remove => {
            ledger.set_policy(&workspace, None).await?;
            note(format_args!("the workspace {:?} now has no policy", workspace.name));
            Ok(())
        }
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut policy = Vec::new();
    File::open(path)?.take(MAX_BYTES).read_to_end(&mut policy)?;
    // Every server, and every backup, would hold it.
    let text = awr_model::decode(&policy)?;
    ensure!(!awr_model::sig::holds_private_key(text.as_bytes()), "it holds a private key");
    Ok(policy)
}
