//! The progress bar.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::files;
use crate::terminal::counted;

/// A bar on standard error, if that is a terminal. It is cleared when dropped.
pub struct Progress {
    bar: ProgressBar,
    receipts: AtomicU64,
}

impl Progress {
    /// The total is known only when every input is a plain file.
    pub(super) fn new(paths: &[PathBuf]) -> Self {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            let size = |path: &PathBuf| {
                let file = path.metadata().ok().filter(|it| it.is_file() && !files::is_stdin(path));
                file.map(|file| file.len())
            };
            let template = match paths.iter().map(size).sum::<Option<u64>>() {
                Some(total) => {
                    bar.set_length(total);
                    "{wide_bar} {percent}%  {msg}, {eta} left"
                }
                None => "{spinner} {msg}, {bytes}",
            };
            if let Ok(style) = ProgressStyle::with_template(template) {
                bar.set_style(style);
            }
        }
        Self { bar, receipts: AtomicU64::new(0) }
    }

    /// A bar that never shows.
    pub fn hidden() -> Self {
        Self { bar: ProgressBar::hidden(), receipts: AtomicU64::new(0) }
    }

    pub(super) fn advance(&self, receipts: usize, bytes: usize) {
        if !self.bar.is_hidden() {
            let earlier = self.receipts.fetch_add(receipts as u64, Relaxed);
            self.bar.set_message(counted(earlier + receipts as u64, "receipt"));
            self.bar.inc(bytes as u64);
        }
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}
