//! The requests that are timed.

use std::fs;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::load::{CONNECTIONS, Load, Measured, Until};
use super::process::Server;

const IMPORT: &str = "POST /api/v1/agent-work-receipts";
const BATCH: u64 = 100;
const PUSHED: u64 = 200;
/// How many stored receipts share the rare word of a search.
const MATCHES: u64 = 10;

/// Every timed import is of a new receipt, whichever workload sends it.
static IMPORTED: AtomicU64 = AtomicU64::new(0);

pub(super) struct Workload<'a> {
    server: &'a Server,
    /// What is validated and imported.
    typical: Template,
    /// What fills the ledger. It is small, so that a million fit in a few gigabytes.
    filler: Template,
    connections: usize,
}

/// A receipt whose id and summary vary.
struct Template(Vec<String>);

impl Template {
    fn of(fixture: &str) -> Result<Self> {
        let text = fs::read_to_string(crate::root().join("fixtures").join(fixture))?;
        let mut receipt: Value = serde_json::from_str(&text)?;
        receipt.as_object_mut().map(|members| members.shift_remove("integrity"));
        let summary = receipt["intent"]["summary"].as_str().unwrap_or_default();
        receipt["intent"]["summary"] = format!("Ticket <>: {summary}").into();
        receipt["receipt_id"] = "<>".into();
        Ok(Self(receipt.to_string().splitn(3, "<>").map(str::to_owned).collect()))
    }

    /// `kind` keeps the ids and words of timed imports apart from those of the filler.
    fn receipt(&self, kind: char, number: u64) -> String {
        let (parts, id, word) = (&self.0, scattered(number), scattered(number / MATCHES));
        format!("{}{kind}{id:x}{}w{kind}{word:x}{}", parts[0], parts[1], parts[2])
    }
}

/// Spreads numbers over the whole range, one to one, as real ids are spread over an index.
fn scattered(number: u64) -> u64 {
    (number + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl<'a> Workload<'a> {
    pub(super) fn new(server: &'a Server) -> Result<Self> {
        let (typical, filler) = (Template::of("signed.json")?, Template::of("minimal.json")?);
        Ok(Self { server, typical, filler, connections: CONNECTIONS })
    }

    pub(super) fn with_connections(self, connections: usize) -> Self {
        Self { connections, ..self }
    }

    fn load<'b>(
        &'b self,
        (status, proof): (u16, &'b str),
        request: &'b (dyn Fn(u64) -> String + Sync),
    ) -> Load<'b> {
        Load {
            address: &self.server.address,
            request,
            status,
            proof,
            connections: self.connections,
        }
    }

    pub(super) fn validate(&self, time: Duration) -> Result<f64> {
        let request =
            self.server.request(&format!("{IMPORT}/validate"), &self.typical.receipt('v', 0));
        self.load((200, r#""valid":true"#), &|_| request.clone()).repeat(time)
    }

    pub(super) fn import(&self, until: Until) -> Result<Measured> {
        let request = |_| {
            let receipt = self.typical.receipt('i', IMPORTED.fetch_add(1, Relaxed));
            self.server.request(IMPORT, &format!(r#"{{"receipt":{receipt}}}"#))
        };
        self.load((201, r#""idempotent":false"#), &request).run(until)
    }

    /// Receipts a second, in as many and as large requests as `awr push` makes.
    pub(super) fn push(&self, until: Until) -> Result<f64> {
        let request = |_| {
            let first = IMPORTED.fetch_add(PUSHED, Relaxed);
            let lines: Vec<_> =
                (first..first + PUSHED).map(|it| self.typical.receipt('i', it)).collect();
            self.server.request("POST /api/v1/work-ledger/push?proofs=true", &lines.join("\n"))
        };
        let stored = format!(r#""stored":{PUSHED},"#);
        let load = Load { connections: 3, ..self.load((200, &stored), &request) };
        Ok(load.run(until)?.rate() * PUSHED as f64)
    }

    /// Stores the filler with these numbers.
    pub(super) fn fill(&self, numbers: Range<u64>) -> Result<()> {
        let request = |batch| {
            let first = numbers.start + batch * BATCH;
            let item = |number| format!(r#"{{"receipt":{}}}"#, self.filler.receipt('f', number));
            let items: Vec<_> = (first..numbers.end.min(first + BATCH)).map(item).collect();
            let body = format!(r#"{{"receipts":[{}]}}"#, items.join(","));
            self.server.request(&format!("{IMPORT}/batch"), &body)
        };
        let batches = numbers.end.saturating_sub(numbers.start).div_ceil(BATCH);
        let load = self.load((200, r#"{"ok":true,"results""#), &request);
        load.run(Until::Sent(batches)).map(drop)
    }

    /// Reads any of the `stored` fillers by its producer's id.
    pub(super) fn read(&self, stored: u64, until: Until) -> Result<Measured> {
        let request = |number| {
            let id = scattered(scattered(number) % stored);
            self.server.request(&format!("GET /api/v1/work-ledger/receipts/f{id:x}"), "")
        };
        self.load((200, r#""seal":{"#), &request).run(until)
    }

    /// Searches for a rare word, together with a word and a filter that every filler matches.
    pub(super) fn search(&self, stored: u64, until: Until) -> Result<Measured> {
        let request = |number| {
            let word = scattered(scattered(number) % (stored / MATCHES).max(1));
            let query = format!("ticket+wf{word:x}+outcome:succeeded");
            self.server.request(&format!("GET /api/v1/work-ledger/receipts?q={query}"), "")
        };
        self.load((200, &format!(r#""total":{MATCHES},"#)), &request).run(until)
    }
}
