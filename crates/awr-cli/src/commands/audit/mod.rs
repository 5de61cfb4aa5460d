//! `awr audit`.

mod feed;
mod state;
mod text;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use awr_log::audit::{Audit, Options, Report, Resource, Verdict};
use awr_model::jcs::Printable;
use awr_model::{Standing, Verifier};
use serde::Serialize;

use crate::exit::{Exit, Failure};
use crate::log_folder::LogFolder;
use crate::log_policy::LogOptions;
use crate::policy_file;
use crate::remote::{self, Client, Pages, RemoteLog};
use crate::terminal::{self, Layout, path_text};
use feed::{Feed, LocalFeed};

const EXIT_CODES: &str = "\
Example:
  awr audit --server https://ledger.example.com --log-key ledger.vkey --state audit.state

Whoever runs the server prints the key with `awr-server log key`.

Exit codes (the first that applies):
  64  a usage error, or an unusable key or policy
   2  the ledger, or the copy, is wrong
   1  something could not be checked
   3  with --strict: no trusted key signed some receipt
   0  all holds";

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub(super) struct Args {
    /// Audit this copy, which `awr pull --output` wrote, offline
    #[arg(value_name = "COPY", required_unless_present = "server")]
    copy: Option<PathBuf>,

    /// The server, such as https://ledger.example.com. Its API key is read from AWR_TOKEN
    #[arg(long, value_name = "URL", env = "AWR_SERVER", hide_env_values = true)]
    server: Option<String>,

    #[command(flatten)]
    log: LogOptions,

    /// The file that remembers the log between audits. An audit that passes updates it
    #[arg(long, value_name = "FILE")]
    state: PathBuf,

    /// Another audit's state, or a .tlog-proof, that the log must agree with. Repeatable
    #[arg(long, value_name = "FILE")]
    extends: Vec<PathBuf>,

    /// Check only the entries since the last audit. Earlier receipts are not looked at
    #[arg(long)]
    only_new: bool,

    /// A policy file; verify each receipt with its keys, and say who signed them
    #[arg(long, value_name = "FILE")]
    trust: Option<PathBuf>,

    /// Fail unless a trusted key signed every receipt
    #[arg(long, requires = "trust")]
    strict: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Use this many threads [default: one per core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

/// All that is printed.
#[derive(Serialize)]
struct Outcome {
    verdict: Verdict,
    exit_code: u8,
    #[serde(flatten)]
    report: Report,
    /// The files that hold the checkpoints of a fork.
    evidence: Vec<String>,
    /// Whether there was no earlier checkpoint to compare with.
    #[serde(skip)]
    is_first: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let policy = args.log.policy()?;
    if policy.logs().is_empty() {
        return Err(Failure::new(
            Exit::Usage,
            "an audit needs the log's key, in --log-key or --log-policy",
        )
        .help("get it from whoever runs the server: `awr-server log key --workspace NAME`"));
    }
    let verifier =
        args.trust.as_deref().map(policy_file::load).transpose()?.map(|it| it.verifier());
    let client = args.client()?;
    let is_first = !args.state.exists() && args.extends.is_empty();
    let auditor = Auditor { args, policy, verifier };
    let report =
        auditor.audit(client.as_ref()).unwrap_or_else(|it| Report::unavailable(it.in_one_line()));

    let evidence = state::keep_evidence(&args.state, &report.evidence);
    let verdict = report.verdict();
    let exit = match verdict {
        Verdict::Wrong => Exit::Integrity,
        Verdict::CouldNotCheck => Exit::Invalid,
        Verdict::Holds if args.strict && untrusted(&report) > 0 => Exit::Unmet,
        Verdict::Holds => Exit::Success,
    };
    // Under --strict, the receipts that failed must not count as old in the next audit.
    if let (Exit::Success, Some(checkpoint)) = (exit, report.state()) {
        state::save(&args.state, checkpoint)?;
    }
    let outcome = Outcome { verdict, exit_code: exit.code(), report, evidence, is_first };
    let printed = if args.json {
        terminal::print_exactly(terminal::json(&outcome, Layout::Indented).as_bytes())
    } else {
        terminal::print(&text::write(args, &outcome))
    };
    match printed {
        // The verdict stands whether or not anyone read it.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(Failure::output(error)),
        _ => Ok(exit),
    }
}

/// The number of receipts that were verified, and that no trusted key signed.
fn untrusted(report: &Report) -> u64 {
    let Some(signers) = &report.signers else { return 0 };
    report.receipts - signers.verdicts.get(Standing::Trusted.as_str()).unwrap_or(&0)
}

impl Args {
    /// The server to audit, unless a copy is named. `AWR_SERVER` gives way to a copy.
    fn client(&self) -> Result<Option<Client>, Failure> {
        let Some(server) = &self.server else { return Ok(None) };
        if self.copy.is_none() {
            return remote::client(server).map(Some);
        }
        if std::env::var("AWR_SERVER").as_ref() != Ok(server) {
            return Err(Failure::new(Exit::Usage, "give either a copy or --server, not both"));
        }
        Ok(None)
    }
}

struct Auditor<'a> {
    args: &'a Args,
    policy: awr_log::Policy,
    verifier: Option<Verifier>,
}

impl Auditor<'_> {
    /// A failure means that the audit could not start.
    fn audit(&self, client: Option<&Client>) -> Result<Report, Failure> {
        let state = state::load(&self.args.state)?;
        let others: Result<Vec<_>, _> =
            self.args.extends.iter().map(|it| state::load_other(it)).collect();
        let (policy, only_new) = (&self.policy, self.args.only_new);
        let options = Options { policy, state: state.as_ref(), others: &others?, only_new };
        match client {
            Some(client) => self.online(client, &options),
            None => self.offline(self.args.copy.as_deref().unwrap_or(Path::new("")), &options),
        }
    }

    fn online(&self, client: &Client, options: &Options<'_>) -> Result<Report, Failure> {
        let log = RemoteLog::of(client)?;
        if !self.policy.logs().iter().any(|key| key.origin() == log.origin) {
            let origin = Printable::new(&log.origin).clip(300);
            return Err(Failure::new(Exit::Invalid, format_args!("this workspace's log is {origin}, which is not pinned"))
                .help("check that AWR_TOKEN is for the right workspace. If so, its log was replaced: ask why"));
        }
        let audit = Audit::start(&log, options);
        let pages = Pages::with_openings(client, audit.first_index());
        let mut report =
            Feed::Remote(pages).into_audit(audit, self.verifier.as_ref(), self.args.jobs);
        if report.verdict() == Verdict::Wrong && log.is_replaced().unwrap_or(false) {
            report.disown_receipts("the workspace's log was replaced during the audit; ask why");
        }
        Ok(report)
    }

    fn offline(&self, copy: &Path, options: &Options<'_>) -> Result<Report, Failure> {
        let log = LogFolder::of(copy);
        let mut feed = LocalFeed::open(copy, &log)?;
        if !log.has(Resource::Start) {
            return Err(Failure::invalid(path_text(log.path()), "no pull has finished here")
                .help("run `awr pull --output` again"));
        }
        let audit = Audit::start(&log, options);
        feed.start_at(audit.first_index());
        Ok(Feed::Local(Box::new(feed)).into_audit(audit, self.verifier.as_ref(), self.args.jobs))
    }
}
