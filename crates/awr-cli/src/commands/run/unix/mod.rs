//! Watching a command on Unix.

mod outputs;
mod signals;

use std::io::{self, PipeReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Instant;

use rustix::io::{Errno, retry_on_intr};
use rustix::process::{self, Pid, WaitId, WaitIdOptions};

use super::seen::{End, Seen, Stream};
use outputs::{GRACE, pump};
pub(super) use outputs::{has_output_file, is_output_file, outputs_are_one, wait_for_log_readers};
pub(super) use signals::{INTERRUPTS, Signals, Stop, die_of, release_signals, signal_name};

/// Keeps other processes of this user from reading the key in this one's memory or environment.
pub(super) fn guard_memory() {
    #[cfg(target_os = "linux")]
    let _ = process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable);
}

/// Whether a program did not start because it is neither a binary nor begins with `#!`.
pub(super) fn is_unknown_format(error: &io::Error) -> bool {
    Errno::from_io_error(error) == Some(Errno::NOEXEC)
}

/// Waits for `child` to end, passing on its signals and its output.
pub(super) fn watch(
    mut child: Child,
    pipes: Vec<(Stream, PipeReader)>,
    signals: &mut Signals,
) -> io::Result<Seen> {
    let (ended, running) = io::pipe()?;
    let (pid, handle, interrupt) = (Pid::from_child(&child), signals.handle(), &OnceLock::new());
    let (ended, (sender, results)) = (Arc::new(ended), mpsc::channel());
    for (stream, pipe) in pipes {
        let (ended, sender) = (ended.clone(), sender.clone());
        thread::spawn(move || sender.send((stream, pump(stream, pipe, &ended))).is_ok());
    }
    drop(sender);
    let (ended, mut passed) = thread::scope(|scope| {
        scope.spawn(move || signals.relay(pid, interrupt));
        // Until it is reaped, its id is not given to another process, which a signal could hit.
        let unreaped = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = retry_on_intr(|| process::waitid(WaitId::Pid(pid), unreaped));
        let (ended, mut passed) = (Instant::now(), Vec::new());
        drop(running);
        loop {
            match results.recv_timeout(4 * GRACE) {
                Ok(one) => passed.push(one),
                // A slow reader is waited for, but not by a run that was told to stop.
                Err(RecvTimeoutError::Timeout) if interrupt.get().is_none() => {}
                Err(_) => break,
            }
        }
        handle.close();
        (ended, passed)
    });
    passed.sort_by_key(|(stream, _)| *stream == Stream::Error);
    let status = child.wait()?;
    let end = status.signal().map_or(End::Code(status.code().unwrap_or(1)), End::Signal);
    Ok(Seen { end, ended, interrupt: interrupt.get().copied(), passed })
}
