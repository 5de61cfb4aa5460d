//! Signals and pipes on Unix.

use std::io::{self, PipeReader};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};
use signal_hook::consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level;

use super::child::{End, Passed, Seen, Stream, StreamEnd};
use crate::tree::Hasher;

/// The signals that ask a program to stop, and the others that would end this one.
pub(super) const INTERRUPTS: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
const OTHERS: [i32; 3] = [SIGUSR1, SIGUSR2, SIGALRM];

/// How long an output may stay open after the command has ended.
const GRACE: Duration = Duration::from_millis(250);
const BUFFER: usize = 256 << 10;

/// Keeps other processes of this user from reading the key in this one's memory or environment.
pub(super) fn guard_memory() {
    #[cfg(target_os = "linux")]
    let _ = process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable);
}

/// Whether standard output and standard error are one file or pipe, as after `2>&1`.
pub(super) fn outputs_are_one() -> bool {
    use rustix::fs::{FileType, fstat};
    let (Ok(out), Ok(error)) = (fstat(io::stdout()), fstat(io::stderr())) else { return false };
    // A device such as /dev/null has no order to keep.
    (out.st_dev, out.st_ino) == (error.st_dev, error.st_ino)
        && FileType::from_raw_mode(out.st_mode) != FileType::CharacterDevice
}

pub(super) fn signal_name(signal: i32) -> String {
    low_level::signal_name(signal).map_or_else(|| format!("signal {signal}"), String::from)
}

/// Ends this process by the signal that ended the command, or else gives a shell's code for it.
pub(super) fn die_of(signal: i32) -> i32 {
    // A core dump of this process would hold the key, and could replace the command's.
    let _ = process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    let _ = low_level::emulate_default_handler(signal);
    128 + signal
}

/// Runs `command` to its end, passing on its signals and its output.
pub(super) fn watch(mut command: Command, pipes: Vec<(Stream, PipeReader)>) -> io::Result<Seen> {
    // The handlers stay after this returns, so that a second Ctrl-C does not cost the receipt.
    // One for SIGCHLD keeps the exit status, even if our parent had it discarded.
    let mut signals = SignalsInfo::<WithOrigin>::new(not_ignored().chain([SIGCHLD]))?;
    let (ended, running) = io::pipe()?;
    let started = command.spawn();
    // It holds the pipes' other ends.
    drop(command);
    let mut child = match started {
        Ok(child) => child,
        Err(error) => return Ok(Seen::only(End::NotStarted(error))),
    };
    let (pid, handle, interrupt) = (Pid::from_child(&child), signals.handle(), &OnceLock::new());
    let (ended, (sender, results)) = (Arc::new(ended), mpsc::channel());
    for (stream, pipe) in pipes {
        let (ended, sender) = (ended.clone(), sender.clone());
        thread::spawn(move || sender.send((stream, pump(stream, pipe, &ended))).is_ok());
    }
    drop(sender);
    let (ended, mut passed) = thread::scope(|scope| {
        scope.spawn(move || relay(&mut signals, pid, interrupt));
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

/// Lets signals end this process again.
pub(super) fn release_signals() {
    for signal in not_ignored() {
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::new(true.into()));
    }
}

/// The signals to catch. One that is ignored, as under `nohup`, stays so for the command.
fn not_ignored() -> impl Iterator<Item = i32> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0);
    INTERRUPTS.into_iter().chain(OTHERS).filter(move |signal| ignored >> (signal - 1) & 1 == 0)
}

/// Passes signals on, and keeps the first that asked for a stop.
fn relay(signals: &mut SignalsInfo<WithOrigin>, child: Pid, interrupt: &OnceLock<i32>) {
    let pass_on = |origin: low_level::siginfo::Origin| {
        if INTERRUPTS.contains(&origin.signal) {
            interrupt.get_or_init(|| origin.signal);
        }
        // The terminal sends these to the command too, and a second Ctrl-C means more than one.
        let typed = matches!(origin.signal, SIGINT | SIGQUIT)
            && origin.process.is_none()
            && process::getpgid(Some(child)) == Ok(process::getpgrp());
        if let Some(signal) = Signal::from_named_raw(origin.signal)
            && !typed
            && signal != Signal::CHILD
        {
            let _ = process::kill_process(child, signal);
        }
    };
    signals.forever().for_each(pass_on);
    signals.pending().for_each(pass_on);
}

/// Copies and digests one output. `ended` closes when the command has ended.
fn pump(stream: Stream, pipe: PipeReader, ended: &PipeReader) -> Passed {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&pipe, BUFFER);
    let (out, error, mut hasher) = (io::stdout(), io::stderr(), Hasher::default());
    let sink = if stream == Stream::Error { error.as_fd() } else { out.as_fd() };
    // If our reader has left, dropping the pipe tells the command, as its own write would have.
    let end = copy(&pipe, sink, ended, &mut hasher).unwrap_or_else(StreamEnd::Broken);
    if let (StreamEnd::LeftOpen, Ok(sink)) = (&end, sink.try_clone_to_owned()) {
        // Without a reader, whatever was left running would be killed at its next write.
        let mut cat = Command::new("cat");
        let _ = cat.env_clear().stdin(pipe).stdout(sink).stderr(Stdio::null()).spawn();
    }
    let (digest, size) = hasher.finish();
    Passed { digest, size, end }
}

fn copy(
    pipe: &PipeReader,
    sink: BorrowedFd<'_>,
    ended: &PipeReader,
    hasher: &mut Hasher,
) -> io::Result<StreamEnd> {
    let mut buffer = vec![0; BUFFER];
    let mut pass = || -> io::Result<u64> {
        let length = retry_on_intr(|| rustix::io::read(pipe, &mut buffer[..]))?;
        let written = write_all(sink, &buffer[..length]);
        hasher.update(&buffer[..length]);
        written.map(|()| length as u64)
    };
    loop {
        let mut both = [PollFd::new(pipe, PollFlags::IN), PollFd::new(ended, PollFlags::IN)];
        retry_on_intr(|| poll(&mut both, None))?;
        if !both[1].revents().is_empty() {
            break;
        } else if pass()? == 0 {
            return Ok(StreamEnd::Complete);
        }
    }
    // All that the command itself wrote is in the pipe by now, however slow our reader is.
    let mut owed = rustix::io::ioctl_fionread(pipe)?;
    while owed > 0 {
        owed = owed.saturating_sub(pass()?.max(1));
    }
    let deadline = Instant::now() + GRACE;
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        let left = Timespec::try_from(left).map_err(io::Error::other)?;
        let ready = retry_on_intr(|| poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&left)))?;
        if ready > 0 && pass()? == 0 {
            return Ok(StreamEnd::Complete);
        }
    }
    Ok(StreamEnd::LeftOpen)
}

/// Unbuffered, and patient with an output that another program made non-blocking.
fn write_all(sink: BorrowedFd<'_>, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match retry_on_intr(|| rustix::io::write(sink, bytes)) {
            Err(Errno::AGAIN) => {
                retry_on_intr(|| poll(&mut [PollFd::new(&sink, PollFlags::OUT)], None))?;
            }
            written => bytes = &bytes[written?..],
        }
    }
    Ok(())
}
