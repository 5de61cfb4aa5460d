//! `awr-server serve`.

use std::io::{self, IsTerminal as _};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};
use awr_ledger::{Error, Grant, Ledger};
use tracing_subscriber::filter::LevelFilter;

use super::terminal::note;
use super::workspace::DEFAULT_WORKSPACE;
use crate::http;
use crate::logging::Logging;
use crate::router::router;
use crate::state::Shared;
use crate::verify_page::VerifyPage;
use crate::witnesses::Witnesses;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to listen; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", env = "AWR_LISTEN", default_value = "127.0.0.1:8787")]
    listen: String,
    /// How long a client may take to send a head or a body, or may leave an answer unread
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=90))]
    client_timeout: u64,
    /// The least severe lines to log: info has one for each request
    #[arg(long, value_name = "LEVEL", env = "AWR_LOG", default_value = "info")]
    log: LevelFilter,
    /// The file to serve as /verify.html [default: verify.html beside this program, if it is there]
    #[arg(long, value_name = "FILE", env = "AWR_VERIFY_PAGE")]
    verify_page: Option<PathBuf>,
}

/// What was found on opening the ledger.
pub(super) struct Start {
    /// The database, if it was only just made.
    pub(super) new_file: Option<PathBuf>,
    /// Whether no file notes what the logs have signed.
    pub(super) lacks_checkpoints: bool,
    pub(super) witnesses: Option<Witnesses>,
}

pub(super) async fn run(ledger: &Ledger, args: Args, mut start: Start) -> Result<()> {
    let page = VerifyPage::load(args.verify_page.as_deref())?;
    let listener = http::bind(&args.listen);
    let listener = listener.with_context(|| format!("cannot listen on {}", args.listen))?;
    let url = format!("http://{}", listener.local_addr()?);
    let stop = stop_signal()?;
    let _logging = Logging::start(args.log);
    if let Some(path) = start.new_file {
        tracing::warn!(path = %path.display(), "made a new database; --db names another");
    }
    if start.lacks_checkpoints {
        tracing::warn!(
            "no folder can be written to note what was signed; name one with --checkpoints"
        );
    }
    first_run(ledger, &url).await?;
    if let Some(witnesses) = &mut start.witnesses {
        witnesses.round(ledger).await?;
    }
    check_logs(ledger).await?;
    tracing::info!(url, version = env!("CARGO_PKG_VERSION"), "listening");
    let finishing = tokio::spawn(finish_reindexing(ledger.clone()));
    let witnessing = start.witnesses.map(|witnesses| tokio::spawn(witnesses.run(ledger.clone())));
    let timeout = Duration::from_secs(args.client_timeout);
    http::listen(listener, router(Shared::new(ledger.clone(), timeout), page), timeout, stop).await;
    finishing.abort();
    if let Some(task) = witnessing {
        task.abort();
    }
    tracing::info!("stopped");
    Ok(())
}

/// Without its secret no log can be signed. Any other fault leaves the reads, and other workspaces.
async fn check_logs(ledger: &Ledger) -> Result<()> {
    for (workspace, _) in ledger.workspaces().await? {
        match ledger.check_log(&workspace).await {
            Ok(()) => {}
            Err(error @ Error::LogSecret) => return Err(error.into()),
            Err(error @ Error::Unnoted(_)) => tracing::warn!(workspace = workspace.name, "{error}"),
            Err(error) => {
                let cause = format!("{:#}", anyhow::Error::new(error));
                tracing::error!(
                    workspace = workspace.name,
                    cause,
                    "the workspace takes no receipts"
                );
            }
        }
    }
    Ok(())
}

/// Takes up what a `trust set` that was stopped left undone.
async fn finish_reindexing(ledger: Ledger) {
    if let Err(error) = ledger.reindex(|_| {}).await {
        let cause = format!("{:#}", anyhow::Error::new(error));
        tracing::warn!(cause, "stored signatures still await their check; run `trust set` again");
    }
}

/// Makes the first workspace. Its key is shown only where no log can be keeping it.
async fn first_run(ledger: &Ledger, url: &str) -> Result<()> {
    if ledger.workspaces().await?.is_empty()
        && let (workspace, true) = ledger.ensure_workspace(DEFAULT_WORKSPACE).await?
        && io::stderr().is_terminal()
        && io::stdout().is_terminal()
    {
        let key = ledger.create_key(&workspace, &Grant::default()).await?;
        note(format_args!(
            "Your first API key, shown only now:\n\n    {key}\n\nSign in at {url}\n"
        ));
    } else if ledger.keys().await?.is_empty() {
        tracing::warn!("there is no API key yet; make one with `awr-server key create`");
    }
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
