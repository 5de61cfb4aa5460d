//! Showing that a large working tree is being read.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use awr_tree::Progress;
use indicatif::{HumanBytes, ProgressBar};

/// Most trees are read sooner than this, and then nothing is shown.
const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// Calls `read`. If that takes a while, a terminal shows how far it is.
pub(crate) fn with_progress<T>(progress: &Progress, read: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return read();
    }
    let (reading, done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let (spinner, mut wait) = (ProgressBar::new_spinner(), DELAY);
            while done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(format!("reading files: {}", HumanBytes(progress.bytes())));
                spinner.tick();
                wait = TICK;
            }
            if wait == TICK {
                spinner.finish_and_clear();
            } else {
                spinner.set_draw_target(indicatif::ProgressDrawTarget::hidden());
            }
        });
        let result = read();
        drop(reading);
        result
    })
}
