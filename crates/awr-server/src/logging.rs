//! What the server reports: JSON lines on standard error.
//!
//! Lines gather in memory and a thread writes them a few times a second. Waking that thread for each
//! line, as `tracing-appender` does, takes a tenth of a validation's time.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, thread};

use tracing_subscriber::filter::LevelFilter;

const INTERVAL: Duration = Duration::from_millis(25);
/// Lines past this are dropped rather than hold up requests.
const MAX_WAITING_BYTES: usize = 4 << 20;

static WAITING: Mutex<Vec<u8>> = Mutex::new(Vec::new());

fn waiting() -> MutexGuard<'static, Vec<u8>> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn write_waiting() {
    let mut out = io::stderr().lock();
    let lines = mem::take(&mut *waiting());
    let _ = out.write_all(&lines);
}

/// Writes the last lines when it is dropped.
pub(crate) struct Logging;

impl Logging {
    pub(crate) fn start(level: LevelFilter) -> Self {
        let format = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
        format.with_max_level(level).with_writer(|| Line).init();
        thread::spawn(|| {
            loop {
                thread::sleep(INTERVAL);
                write_waiting();
            }
        });
        Self
    }
}

impl Drop for Logging {
    fn drop(&mut self) {
        write_waiting();
    }
}

/// Takes one whole line in one write.
struct Line;

impl Write for Line {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut waiting = waiting();
        if waiting.len() < MAX_WAITING_BYTES {
            waiting.extend_from_slice(line);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
