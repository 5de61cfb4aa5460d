//! What one workspace's imports come to while another client does its worst.

use std::io::{Read as _, Write as _};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use socket2::{Domain, Socket, Type};

use super::load::Until;
use super::process::{Database, Server};
use super::workload::Workload;

/// The other workspace's connections. With the largest load they fit under the server's limit.
const IMPORTERS: usize = 16;
const PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
enum Manner {
    /// Sends once, and reads nothing.
    Stall,
    /// Sends, and hangs up before the answer; and again.
    Abandon,
    /// Sends again as soon as the answer starts.
    Repeat,
}

struct Abuse {
    name: &'static str,
    clients: usize,
    manner: Manner,
    request: String,
}

/// One row for each load. `stored` receipts are there to be searched.
pub(super) fn rows(
    binary: &Path,
    database: &Database,
    stored: u64,
    time: Duration,
) -> Result<String> {
    let mut server = Server::ours(binary, database)?;
    Workload::new(&server)?.fill(0..stored)?;
    let mut huge = minimal()?;
    huge["extensions"] = json!({"org.example/v1": "&".repeat(32_000_000)});
    server.ask(&server.request("POST /api/v1/work-ledger/push", &huge.to_string()))?;
    let mut rows = String::new();
    for Abuse { name, clients, manner, request } in abuses(&server)? {
        // A new process for each, so that its peak memory is this load's.
        drop(server);
        server = Server::of_workspace(binary, database, "other")?;
        let workload = Workload::new(&server)?.with_connections(IMPORTERS);
        let alone = workload.import(Until::Elapsed(time))?.rate();
        let stop = AtomicBool::new(false);
        let (beside, slowest) = thread::scope(|scope| {
            for _ in 0..clients {
                scope.spawn(|| misbehave(&server.address, &request, manner, &stop));
            }
            let health = scope.spawn(|| slowest_health_check(&server, &stop));
            let beside = workload.import(Until::Elapsed(time));
            stop.store(true, Relaxed);
            (beside, health.join())
        });
        let kept = match beside {
            Ok(measured) => format!("{:.0}%", 100.0 * measured.rate() / alone),
            Err(refusal) => format!("refused: {refusal:.80}"),
        };
        let slowest = slowest.map_err(|_| anyhow!("a client panicked"))??.as_millis();
        let (database, memory) = (database.name(), server.peak_memory());
        rows +=
            &format!("| {database} | {name} | {alone:.0} | {kept} | {slowest} ms | {memory} |\n");
    }
    Ok(rows)
}

fn minimal() -> Result<Value> {
    Ok(serde_json::from_slice(&std::fs::read(crate::root().join("fixtures/minimal.json"))?)?)
}

fn abuses(server: &Server) -> Result<Vec<Abuse>> {
    let public = |line: &str, body: &str| {
        format!("{line} HTTP/1.1\r\nhost: bench\r\ncontent-length: {}\r\n\r\n{body}", body.len())
    };
    let mut pointers = minimal()?;
    pointers["schema_version"] = "agent-work-receipt/v0.3".into();
    pointers["extensions"] = json!({"org.example/v1": vec![0; 46_000]});
    let entry = json!({"path": "/extensions/org.example~1v1/45999", "basis": "observed"});
    pointers["provenance"] = vec![entry; 1000].into();

    let mut wordy = minimal()?;
    wordy["receipt_id"] = "wordy".into();
    wordy["intent"]["summary"] = "\u{FDFA}".repeat(13_000).into();
    wordy["outcome"]["summary"] = wordy["intent"]["summary"].clone();
    let batch = json!({"receipts": vec![json!({"receipt": wordy}); 100]}).to_string();
    let batch = server.request("POST /api/v1/agent-work-receipts/batch", &batch);
    let unfinished = batch[..batch.len() - 1].to_owned();

    let get = |path: &str| server.request(&format!("GET {path}"), "");
    let form = public("POST /validate", &format!("receipt={}", "%26".repeat(241_000)));
    let pointers = public("POST /api/v1/agent-work-receipts/validate", &pointers.to_string());
    let slow = get(&format!("/api/v1/work-ledger/receipts?q=%22{}%22", "the+".repeat(255)));
    let long = get("/api/v1/work-ledger/receipts?limit=100&q=revisions:all");
    let page = get("/work-ledger/receipts/docs-typo-0001");
    let table = [
        ("784 unread pages of 241,000 `&`", 784, Manner::Stall, form),
        ("200 stalled clients of 50 searches", 200, Manner::Stall, long.repeat(50)),
        ("32 validating 1,000 pointers", 32, Manner::Repeat, pointers),
        ("8 abandoning slow searches", 8, Manner::Abandon, slow),
        ("4 sending 8 MB of U+FDFA", 4, Manner::Repeat, batch),
        ("4 stalled uploads of 8 MB", 4, Manner::Stall, unfinished),
        ("4 reading the page of 32 MB", 4, Manner::Repeat, page),
    ];
    Ok(table
        .map(|(name, clients, manner, request)| Abuse { name, clients, manner, request })
        .into())
}

/// The server may refuse or drop such a client at any point, so errors are passed over.
fn misbehave(address: &str, request: &str, manner: Manner, stop: &AtomicBool) {
    while !stop.load(Relaxed) {
        let Ok(mut stream) = connect(address) else { return };
        let _ = stream.set_write_timeout(Some(Duration::from_secs(5)));
        let _ = stream.set_read_timeout(Some(Duration::from_secs(15)));
        let _ = stream.write_all(request.as_bytes());
        match manner {
            Manner::Stall => {
                while !stop.load(Relaxed) {
                    thread::sleep(10 * PAUSE);
                }
            }
            Manner::Abandon => thread::sleep(20 * PAUSE),
            Manner::Repeat => drop(stream.read(&mut [0; 4096])),
        }
    }
}

/// Loopback's segments are so large that the system's buffers would take a whole answer off the
/// server. Those of a real network leave it there.
fn connect(address: &str) -> Result<TcpStream> {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None)?;
    #[cfg(unix)]
    socket.set_tcp_mss(1460)?;
    socket.connect(&address.parse::<SocketAddr>()?.into())?;
    Ok(socket.into())
}

fn slowest_health_check(server: &Server, stop: &AtomicBool) -> Result<Duration> {
    let (request, mut slowest) = (server.request("GET /healthz", ""), Duration::ZERO);
    while !stop.load(Relaxed) {
        let started = Instant::now();
        server.ask(&request)?;
        slowest = slowest.max(started.elapsed());
        thread::sleep(PAUSE);
    }
    Ok(slowest)
}
