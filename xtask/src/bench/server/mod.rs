//! Times `awr-server` beside a plain Node server, and as its ledger grows.

mod abuse;
mod admin;
mod auditing;
mod load;
mod process;
mod routes;
mod transfer;
mod workload;

use std::io::{self, Write as _};
use std::path::PathBuf;
use std::time::Duration;

pub(super) use admin::admin;
use anyhow::Result;
pub(super) use auditing::audit;
use load::{CONNECTIONS, Until};
use process::{Database, Server};
use transfer::Month;
use workload::Workload;

/// The list page is timed for each.
const SEARCHES: [&str; 10] = [
    "",
    "ticket",
    "%22install+guide%22",
    "absent",
    "outcome:succeeded+actor:docs-agent",
    "since:2026-09-01+until:2026-09-30",
    "trust:unhashed+cost:%3C1",
    "trust:altered",
    // A rare word, of the oldest fillers, beside common ones.
    "ticket+wf9e3779b97f4a7c15+outcome:succeeded",
    // The worst case: every filler has both words, and none matches.
    "%22guide+install%22",
];

#[derive(clap::Args)]
#[command(next_help_heading = "The server")]
pub(super) struct Options {
    /// The seconds that each measurement takes
    #[arg(long, default_value_t = 5)]
    seconds: u64,
    /// The numbers of stored receipts at which to measure latency
    #[arg(long, value_delimiter = ',', default_value = "100000,1000000")]
    sizes: Vec<u64>,
    /// The receipts that are pushed and pulled, that a load searches, and that `admin` stores
    #[arg(long, default_value_t = 100_000)]
    receipts: u64,
    /// The receipts that are audited
    #[arg(long, default_value_t = 1_000_000)]
    audited: u64,
    /// Also measure on this PostgreSQL server, in a database that psql makes and drops
    #[arg(long, value_name = "URL")]
    postgres: Option<String>,
    /// For the part `proofs`: an awr-server from before the log, such as that of commit a288d6b
    #[arg(long, value_name = "FILE")]
    without_log: Option<PathBuf>,
    /// Leave SQLite out
    #[arg(long, requires = "postgres")]
    no_sqlite: bool,
}

impl Options {
    fn databases(&self) -> impl Iterator<Item = Result<Database>> {
        let postgres = self.postgres.iter().map(|url| Database::postgres(url));
        std::iter::once_with(Database::sqlite).skip(self.no_sqlite.into()).chain(postgres)
    }
}

/// Validation and import, beside the Node server.
pub(super) fn run(args: &Options) -> Result<()> {
    let binary = super::rig::release(crate::root(), "awr-server");
    let mut out = io::stdout();
    let duration = Duration::from_secs(args.seconds);

    writeln!(out, "Requests a second at {CONNECTIONS} connections, and the ratio to Node\n")?;
    writeln!(out, "| Server | Validate | to Node | to Node without hashing | Import | to Node |")?;
    writeln!(out, "|---|--:|--:|--:|--:|--:|")?;
    let node = |hashing| rates(&Server::node(&Database::sqlite()?, hashing)?, duration);
    let ([validate, import], [unhashed, _]) = (node(true)?, node(false)?);
    writeln!(out, "| Node, SQLite | {validate:.0} | | | {import:.0} | |")?;
    writeln!(out, "| Node without hashing | {unhashed:.0} | | | | |")?;
    for database in args.databases() {
        let database = database?;
        let [v, i] = rates(&Server::ours(&binary, &database)?, duration)?;
        let validations = format!("{v:.0} | {:.2}x | {:.2}x", v / validate, v / unhashed);
        writeln!(
            out,
            "| awr-server, {} | {validations} | {i:.0} | {:.2}x |",
            database.name(),
            i / import
        )?;
    }
    Ok(())
}

/// Latency, the list page and a month's overview, as the ledger grows.
pub(super) fn growth(args: &Options, seed: u64) -> Result<()> {
    let (binary, mut out) = (super::rig::release(crate::root(), "awr-server"), io::stdout());
    let time = Until::Elapsed(Duration::from_secs(args.seconds));
    let month = Month::new(seed, args.receipts)?;
    writeln!(out, "p99 in ms (and requests a second) at {CONNECTIONS} connections\n")?;
    writeln!(
        out,
        "| Database | Stored | Import | Read | Search | Peak memory |\n|---|--:|--:|--:|--:|--:|"
    )?;
    let (mut pages, mut overviews) = (String::new(), String::new());
    for database in args.databases() {
        let database = database?;
        let (name, server) = (database.name(), Server::ours(&binary, &database)?);
        let workload = Workload::new(&server)?;
        let mut filled = 0;
        for &size in &args.sizes {
            workload.fill(filled..size)?;
            filled = filled.max(size);
            pages += &format!("| {name} | {size} |");
            for query in SEARCHES {
                let time = server.best_time(&format!("/work-ledger/receipts?q={query}"), 7)?;
                pages += &format!(" {:.1} |", time.as_secs_f64() * 1e3);
            }
            pages += "\n";
            let (read, search) = (workload.read(filled, time)?, workload.search(filled, time)?);
            let cells = [workload.import(time)?, read, search].map(|it| it.to_string()).join(" | ");
            writeln!(out, "| {name} | {size} | {cells} | {} |", server.peak_memory())?;
        }
        let push = month.push(&server)?;
        let (overview, verify) = (month.overview(&server)?, month.verify()?);
        overviews += &format!("| {name} | {push:.1} s | {overview:.2} s | {verify:.2} s |\n");
    }
    writeln!(out, "\nThe list page, in ms\n\n| Database | Stored | {} |", SEARCHES.join(" | "))?;
    writeln!(out, "|---|--:|{}\n{pages}", "--:|".repeat(SEARCHES.len()))?;
    writeln!(out, "A further month of {} receipts of 5 KB\n", args.receipts)?;
    Ok(writeln!(
        out,
        "| Database | Push | Overview | awr-verify |\n|---|--:|--:|--:|\n{overviews}"
    )?)
}

/// Single imports and pushes, by turns on a server without the log and on ours.
pub(super) fn proofs(args: &Options, rounds: usize) -> Result<()> {
    let mut out = io::stdout();
    let Some(without_log) = &args.without_log else {
        return Ok(writeln!(out, "The part `proofs` needs --without-log, and was not run.\n")?);
    };
    let binaries = [without_log.clone(), super::rig::release(crate::root(), "awr-server")];
    let time = Until::Elapsed(Duration::from_secs(args.seconds));
    writeln!(out, "| Receipts a second | Without a log | With proofs | Kept |\n|---|--:|--:|--:|")?;
    for (one, other) in args.databases().zip(args.databases()) {
        let databases = [one?, other?];
        let servers = [0, 1].map(|side| Server::ours(&binaries[side], &databases[side]));
        let servers = servers.into_iter().collect::<Result<Vec<_>>>()?;
        let (mut imports, mut pushes) = ([0.0; 2], [0.0; 2]);
        for _ in 0..rounds {
            for (side, server) in servers.iter().enumerate() {
                let workload = Workload::new(server)?;
                imports[side] += workload.import(time)?.rate() / rounds as f64;
                pushes[side] += workload.push(time)? / rounds as f64;
            }
        }
        for (route, [without, with]) in [("import", imports), ("push", pushes)] {
            let (name, kept) = (databases[0].name(), 100.0 * with / without);
            writeln!(out, "| {name}, {route} | {without:.0} | {with:.0} | {kept:.0}% |")?;
        }
    }
    Ok(())
}

/// One workspace's imports beside each hostile load.
pub(super) fn loads(args: &Options) -> Result<()> {
    let (binary, mut out) = (super::rig::release(crate::root(), "awr-server"), io::stdout());
    writeln!(out, "| Database | Load | Imports a second, alone | Kept | /healthz | Peak memory |")?;
    writeln!(out, "|---|---|--:|--:|--:|--:|")?;
    for database in args.databases() {
        let time = Duration::from_secs(args.seconds);
        write!(out, "{}", abuse::rows(&binary, &database?, args.receipts, time)?)?;
    }
    Ok(())
}

/// Push beside the Node server's imports, and pull.
pub(super) fn transfers(args: &Options, seed: u64) -> Result<()> {
    let (binary, mut out) = (super::rig::release(crate::root(), "awr-server"), io::stdout());
    let [_, node] =
        rates(&Server::node(&Database::sqlite()?, true)?, Duration::from_secs(args.seconds))?;
    let month = Month::new(seed, args.receipts)?;
    writeln!(out, "{} receipts of 5 KB. Node imports {node:.0} a second.\n", args.receipts)?;
    writeln!(out, "| Database | Push | to Node | Pull |\n|---|--:|--:|--:|")?;
    for database in args.databases() {
        let database = database?;
        let server = Server::ours(&binary, &database)?;
        let (push, pull) = (month.push(&server)?, month.pull(&server)?);
        let (name, ratio) = (database.name(), args.receipts as f64 / push / node);
        writeln!(out, "| {name} | {push:.1} s | {ratio:.2}x | {pull:.1} s |")?;
    }
    Ok(())
}

/// Every route at two sizes, on SQLite.
pub(super) fn routes(seed: u64) -> Result<String> {
    let binary = super::rig::release(crate::root(), "awr-server");
    let rates = |scale| {
        let database = Database::sqlite()?;
        let time = Duration::from_secs(2);
        routes::rates(&Server::ours(&binary, &database)?, seed, scale, time)
    };
    let row = |((name, usual), (_, large))| format!("| {name} | {usual:.0} | {large:.0} |\n");
    let rows: String = rates(1)?.into_iter().zip(rates(10)?).map(row).collect();
    Ok(format!("| Requests a second | 5 KB | 50 KB |\n|---|--:|--:|\n{rows}"))
}

/// The rates of validation and of import, after a warm-up for Node's compiler.
fn rates(server: &Server, time: Duration) -> Result<[f64; 2]> {
    let workload = Workload::new(server)?;
    let both = |time| Ok([workload.validate(time)?, workload.import(Until::Elapsed(time))?.rate()]);
    both(Duration::from_secs(2)).and_then(|_| both(time))
}
