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
    pub(super) connections: usize,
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
    /// Gives each connection a thread, so that every answer is timed as it arrives.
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
                (0..self.connections).map(|_| scope.spawn(|| self.converse(&next))).collect();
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
        let (mut stream, mut latencies) = (self.connect()?, Vec::new());
        while let Some(number) = next() {
            let (request, started) = ((self.request)(number), Instant::now());
            (&stream).write_all(request.as_bytes())?;
            self.answer(&mut stream)?;
            latencies.push(started.elapsed());
        }
        Ok(latencies)
    }

    /// The rate of one request whose answers all have the same length and body. One thread takes
    /// the connections in turn and parses nothing, which leaves the server most of a small machine.
    pub(super) fn repeat(&self, time: Duration) -> Result<f64> {
        let request = (self.request)(0);
        let send = |mut stream: &TcpStream| stream.write_all(request.as_bytes());
        let mut streams: Vec<_> =
            (0..self.connections).map(|_| self.connect()).collect::<Result<_>>()?;
        send(&streams[0])?;
        let (head, body) = self.answer(&mut streams[0])?;
        let (mut answer, mut answered, started) = (vec![0; head + body.len()], 0, Instant::now());
        streams.iter().try_for_each(send)?;
        while started.elapsed() < time {
            let stream = &mut streams[answered % self.connections];
            stream.read_exact(&mut answer)?;
            ensure!(answer[head..] == *body.as_bytes(), "got {}", String::from_utf8_lossy(&answer));
            send(stream)?;
            answered += 1;
        }
        Ok(answered as f64 / started.elapsed().as_secs_f64())
    }

    fn connect(&self) -> Result<TcpStream> {
        let stream = TcpStream::connect(self.address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        Ok(stream)
    }

    /// Reads and checks an answer. Returns the length of its head, and its body.
    fn answer(&self, stream: &mut TcpStream) -> Result<(usize, String)> {
        let (mut stream, mut head) = (BufReader::new(stream), String::new());
        while !head.ends_with("\r\n\r\n") {
            ensure!(stream.read_line(&mut head)? > 0, "the server hung up");
        }
        let status: u16 = head.split(' ').nth(1).context("no status")?.parse()?;
        let length = head.split_once("ength: ").and_then(|(_, rest)| rest.lines().next());
        let mut body = vec![0; length.context("no Content-Length")?.parse()?];
        stream.read_exact(&mut body)?;
        let body = String::from_utf8(body)?;
        ensure!(status == self.status && body.contains(self.proof), "got {status}: {body:.500}");
        Ok((head.len(), body))
    }
}
