//! Each route that carries data, at a usual size and at ten times that.

use std::time::Duration;

use anyhow::Result;

use super::load::{Load, Until};
use super::process::Server;
use crate::bench::corpus::{self, Corpus};

/// The receipts that are sent in turn, and read back.
const RECEIPTS: usize = 50;
const BATCH: u64 = 10;
const IMPORT_BATCH: &str = "import a batch of 10";

/// Each route's name, and its requests a second with receipts of `scale` times 5 KB.
pub(super) fn rates(
    server: &Server,
    seed: u64,
    scale: usize,
    time: Duration,
) -> Result<Vec<(&'static str, f64)>> {
    let mut corpus = Corpus::new(seed);
    let receipts = (0..RECEIPTS).map(|_| corpus::hashed(&corpus.receipt(5000 * scale)));
    let receipts = receipts.collect::<Result<Vec<_>>>()?;
    let id = |text: &String| {
        Some(awr_model::Document::parse(text).ok()?.root().str("receipt_id")?.to_owned())
    };
    let ids: Vec<_> = receipts.iter().filter_map(id).collect();
    let pick = |number: u64| usize::try_from(number % RECEIPTS as u64).unwrap_or_default();
    let item = |kind: &str, n| {
        format!(r#"{{"idempotency_key":"{kind}{n}","receipt":{}}}"#, receipts[pick(n)])
    };
    let notes = "x".repeat(500 * scale);

    let post = |path: &str, body: &str| server.request(&format!("POST /api/v1/{path}"), body);
    let get = |path: String| server.request(&format!("GET {path}"), "");
    let batch = |n| (0..BATCH).map(|i| item("b", n * BATCH + i)).collect::<Vec<_>>().join(",");
    let work = |n: u64| {
        let command = format!("00000000-0000-4000-8000-{n:012x}");
        format!(r#"{{"command_id":"{command}","title":"Task","description":"{notes}"}}"#)
    };
    let run = format!(r#"{{"provider":"example","metadata":{{"notes":"{notes}"}}}}"#);
    type Request<'a> = &'a (dyn Fn(u64) -> String + Sync);
    let routes: [(&str, u16, Request<'_>); 8] = [
        ("validate", 200, &|n| post("agent-work-receipts/validate", &receipts[pick(n)])),
        ("import", 201, &|n| post("agent-work-receipts", &item("i", n))),
        ("read", 200, &|n| get(format!("/api/v1/work-ledger/receipts/{}", ids[pick(n)]))),
        ("a receipt's page", 200, &|n| get(format!("/work-ledger/receipts/{}", ids[pick(n)]))),
        ("list 10, or 100", 200, &|_| {
            get(format!("/api/v1/work-ledger/receipts?limit={}", 10 * scale))
        }),
        ("create work, 0.5 or 5 KB", 201, &|n| post("work", &work(n))),
        ("run receipt, 0.5 or 5 KB", 201, &|n| post(&format!("runs/{n}/receipt"), &run)),
        (IMPORT_BATCH, 200, &|n| {
            post("agent-work-receipts/batch", &format!(r#"{{"receipts":[{}]}}"#, batch(n)))
        }),
    ];
    let rate = |(name, status, request)| {
        let proof = if name == IMPORT_BATCH { r#"{"ok":true,"results""# } else { "" };
        let load = Load { address: &server.address, request, status, proof, connections: 16 };
        Ok((name, load.run(Until::Elapsed(time))?.rate()))
    };
    routes.into_iter().map(rate).collect()
}
