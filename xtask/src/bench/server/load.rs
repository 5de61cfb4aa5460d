//! A closed-loop HTTP load generator: each connection sends its next request once it has an answer.

use std::fmt;
use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, ensure};

pub(super) const CONNECTIONS: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Until {
    Elapsed(Duration),
    Sent(u64),
}

/// Requests to send, and the one answer that counts. Any other ends the run.
pub(super) struct Load<'a> {
    pub(super) address: &'a str,
    /// The bytes of the request with this number.
    pub(super) request: &'a (dyn Fn(u64) -> String + Sync),
    pub(super) status: u16,
    /// Text that the answer's body must have.
    pub(super) proof: &'a str,
}

pub(super) struct Measured {
    /// Sorted.
    latencies: Vec<Duration>,
    elapsed: Duration,
}

impl Measured {
    pub(super) fn rate(&self) -> f64 {
        self.latencies.len() as f64 / self.elapsed.as_secs_f64()
    }
}

impl fmt::Display for Measured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let p99 = self.latencies.get(self.latencies.len() * 99 / 100).copied().unwrap_or_default();
        write!(f, "{:.1} ({:.0})", p99.as_secs_f64() * 1e3, self.rate())
    }
}

impl Load<'_> {
    pub(super) fn run(&self, until: Until) -> Result<Measured> {
        let (sent, started) = (AtomicU64::new(0), Instant::now());
        let next = || {
            Some(sent.fetch_add(1, Relaxed)).filter(|number| match until {
                Until::Elapsed(limit) => started.elapsed() < limit,
                Until::Sent(limit) => *number < limit,
            })
        };
        let mut latencies = Vec::new();
        thread::scope(|scope| {
            let threads: Vec<_> =
                (0..CONNECTIONS).map(|_| scope.spawn(|| self.converse(&next))).collect();
            for thread in threads {
                latencies.extend(thread.join().map_err(|_| anyhow!("a client panicked"))??);
            }
            anyhow::Ok(())
        })?;
        let elapsed = started.elapsed();
        latencies.sort_unstable();
        Ok(Measured { latencies, elapsed })
    }

    fn converse(&self, next: &impl Fn() -> Option<u64>) -> Result<Vec<Duration>> {
        let stream = TcpStream::connect(self.address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        let mut stream = BufReader::new(stream);
        let (mut latencies, mut text) = (Vec::new(), String::new());
        while let Some(number) = next() {
            let (request, started) = ((self.request)(number), Instant::now());
            stream.get_mut().write_all(request.as_bytes())?;
            let status = answer(&mut stream, &mut text)?;
            latencies.push(started.elapsed());
            ensure!(
                status == self.status && text.contains(self.proof),
                "got {status}: {text:.500}"
            );
        }
        Ok(latencies)
    }
}

/// Reads an answer's body into `text`, and returns its status.
fn answer(stream: &mut BufReader<TcpStream>, text: &mut String) -> Result<u16> {
    text.clear();
    while !text.ends_with("\r\n\r\n") {
        ensure!(stream.read_line(text)? > 0, "the server hung up");
    }
    text.make_ascii_lowercase();
    let status = text.split(' ').nth(1).context("no status")?.parse()?;
    let length = text.lines().find_map(|line| line.strip_prefix("content-length: "));
    let length = length.context("no content-length")?.parse()?;
    text.clear();
    stream.take(length).read_to_string(text)?;
    Ok(status)
}
