//! `awr-server key`.

use std::io::{self, Write as _};
use std::time::Duration;

use anyhow::{Context as _, Result};
use awr_ledger::{ApiKey, Grant, Ledger, Role, Scope, Time};

use super::terminal::{note, table};
use super::workspace::DEFAULT_WORKSPACE;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a key and print it, for the only time
    Create {
        /// Its workspace, which is made if it is new
        #[arg(long, value_name = "NAME", default_value = DEFAULT_WORKSPACE)]
        workspace: String,
        /// read: see everything; write: also import and change tasks; upload: only import
        #[arg(long, default_value = "write")]
        role: Role,
        /// Whose it is, or what it is for
        #[arg(long)]
        name: Option<String>,
        /// When it stops working: in a while (90d, 12h, 30m, 45s), or at a UTC date or a time
        #[arg(long, value_name = "WHEN", value_parser = expiry)]
        expires: Option<Time>,
        /// A further right: gateway:drive, for OrgX clients that report their runs
        #[arg(long)]
        scope: Vec<Scope>,
    },
    /// List the keys, without their secrets
    List,
    /// Revoke a key and end its sessions
    Revoke {
        /// The id that `key list` shows, or the key itself
        id: String,
    },
}

pub(super) async fn run(ledger: &Ledger, command: Command) -> Result<()> {
    match command {
        Command::Create { workspace, role, name, expires, scope } => {
            let grant = Grant { role, scopes: scope, name, expires_at: expires };
            grant.check()?;
            let (workspace, new) = ledger.ensure_workspace(&workspace).await?;
            if new {
                note(format_args!("made the workspace {:?}", workspace.name));
            }
            let key = ledger.create_key(&workspace, &grant).await?;
            Ok(writeln!(io::stdout(), "{key}")?)
        }
        Command::List => {
            let heads = ["ID", "KEY", "WORKSPACE", "NAME", "ROLE", "SCOPES", "CREATED", "STATE"];
            table(heads, ledger.keys().await?.into_iter().map(row))
        }
        Command::Revoke { id } => {
            ledger
                .revoke_key(id.trim())
                .await
                .context("cannot revoke; see `awr-server key list`")?;
            note("revoked");
            Ok(())
        }
    }
}

fn row(key: ApiKey) -> [String; 8] {
    let state = match (key.revoked_at, key.expires_at) {
        (Some(time), _) => format!("revoked {time}"),
        (None, Some(time)) if time <= Time::now() => format!("expired {time}"),
        (None, Some(time)) => format!("active until {time}"),
        (None, None) => "active".to_owned(),
    };
    let name = key.name.unwrap_or_else(|| "-".into());
    let scopes = if key.scopes.is_empty() { "-".into() } else { key.scopes };
    [
        key.id,
        key.hint + "…",
        key.workspace,
        name,
        key.role,
        scopes,
        key.created_at.to_string(),
        state,
    ]
}

fn expiry(text: &str) -> Result<Time, &'static str> {
    for (unit, seconds) in [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)] {
        if let Some(count) = text.strip_suffix(unit).and_then(|it| it.parse::<u32>().ok()) {
            return Ok(Time::now().after(Duration::from_secs(u64::from(count) * seconds)));
        }
    }
    let time = Time::parse(text).or_else(|| Time::parse(&format!("{text}T00:00:00Z")));
    time.ok_or("expected a while such as 90d, a date such as 2027-06-30, or an RFC 3339 time")
}
