//! Signals: passing them on to the command, and stopping for them.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fs, thread};

use awr_tree::Progress;
use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use signal_hook::consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::{self, Handle};
use signal_hook::{flag, low_level};

use crate::exit::{Exit, Failure};

/// The signals that ask a program to stop, and the others that would end this one.
pub(crate) const INTERRUPTS: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
const OTHERS: [i32; 3] = [SIGUSR1, SIGUSR2, SIGALRM];

/// How long a sender may take to reach the rest of the process group. `timeout`, for one, signals
/// its child first and the group next.
const SENDING: Duration = Duration::from_millis(20);

pub(crate) fn signal_name(signal: i32) -> String {
    low_level::signal_name(signal).map_or_else(|| format!("signal {signal}"), String::from)
}

/// Ends this process by the signal that ended the command, or else gives a shell's code for it.
pub(crate) fn die_of(signal: i32) -> i32 {
    // A core dump of this process would hold the key, and could replace the command's.
    let _ = process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    let _ = low_level::emulate_default_handler(signal);
    128 + signal
}

/// Lets signals end this process again.
pub(crate) fn release_signals() {
    for signal in not_ignored() {
        let _ = flag::register_conditional_default(signal, Arc::new(true.into()));
    }
}

/// The signals to catch. One that is ignored, as under `nohup`, stays so for the command.
fn not_ignored() -> impl Iterator<Item = i32> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0);
    INTERRUPTS.into_iter().chain(OTHERS).filter(move |signal| ignored >> (signal - 1) & 1 == 0)
}

/// The signal, if any, that has stopped the reading of files.
pub(crate) struct Stop(Arc<AtomicUsize>);

impl Stop {
    /// From now on, a signal that asks this process to stop ends the reading, not the process.
    pub(crate) fn on_signals(progress: &Progress) -> Self {
        let received = Arc::new(AtomicUsize::new(0));
        for signal in not_ignored().filter(|signal| INTERRUPTS.contains(signal)) {
            let _ = flag::register_usize(signal, received.clone(), signal.unsigned_abs() as usize);
            let _ = flag::register(signal, progress.stop_flag());
        }
        Self(received)
    }

    pub(crate) fn signal(&self) -> Option<i32> {
        i32::try_from(self.0.load(SeqCst)).ok().filter(|signal| *signal != 0)
    }
}

/// The signals that are meant for the command. One that comes before it starts waits for it.
pub(crate) struct Signals {
    caught: iterator::Signals,
    witness: Option<Witness>,
}

impl Signals {
    /// The handlers stay when this is dropped, so that no signal costs the receipt.
    pub(crate) fn catch() -> Result<Self, Failure> {
        // One for SIGCHLD keeps the exit status, even if our parent had it discarded.
        let caught = iterator::Signals::new(not_ignored().chain([SIGCHLD])).map_err(|error| {
            Failure::new(Exit::Internal, format_args!("cannot catch signals: {error}"))
        })?;
        Ok(Self { caught, witness: Witness::start() })
    }

    /// Closing it ends [`relay`](Self::relay).
    pub(super) fn handle(&self) -> Handle {
        self.caught.handle()
    }

    /// Passes on the signals that did not reach the command too, and keeps the first that asked
    /// for a stop.
    pub(super) fn relay(&mut self, command: Pid, interrupt: &OnceLock<i32>) {
        loop {
            let is_last = self.caught.is_closed();
            let pending = if is_last { self.caught.pending() } else { self.caught.wait() };
            let mut received: Vec<i32> = pending.filter(|it| *it != SIGCHLD).collect();
            if !received.is_empty() {
                thread::sleep(SENDING);
                let next = Witness::start();
                received.extend(self.caught.pending().filter(|it| *it != SIGCHLD));
                let to_group =
                    std::mem::replace(&mut self.witness, next).is_some_and(Witness::was_hit);
                if let Some(signal) = received.iter().find(|it| INTERRUPTS.contains(it)) {
                    interrupt.get_or_init(|| *signal);
                }
                if !to_group || process::getpgid(Some(command)) != Ok(process::getpgrp()) {
                    pass_on(received, command);
                }
            }
            if is_last {
                break;
            }
        }
    }
}

fn pass_on(mut signals: Vec<i32>, command: Pid) {
    signals.dedup();
    for signal in signals.into_iter().filter_map(Signal::from_named_raw) {
        let _ = process::kill_process(command, signal);
    }
}

/// An idle process in our group. A signal does not say whether it was sent to the whole group, as
/// Ctrl-C is, and so to the command as well. If it was, this process has died of it.
struct Witness(Child);

impl Witness {
    fn start() -> Option<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "ulimit -c 0; read line"]).env_clear().current_dir("/");
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().ok().map(Self)
    }

    /// Ends the process by closing its input, unless a signal has ended it.
    fn was_hit(mut self) -> bool {
        self.0.wait().is_ok_and(|status| status.signal().is_some())
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}
