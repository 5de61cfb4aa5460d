//! A workspace's receipts, some megabytes at a time.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::exit::Failure;
use crate::remote::{Answer, Client};

/// Reads on from a position, with a progress bar on a terminal.
pub(super) struct Pages<'a> {
    client: &'a Client,
    /// `None` after the last page.
    position: Option<u64>,
    bar: ProgressBar,
}

pub(super) struct Page {
    /// Whole lines.
    pub(super) lines: Vec<u8>,
    /// That of its last receipt, in the order of import. It is at least 1 if there are lines.
    pub(super) position: u64,
    pub(super) workspace: String,
}

impl<'a> Pages<'a> {
    pub(super) fn after(client: &'a Client, position: u64) -> Self {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let template = "{wide_bar} {human_pos} of {human_len} receipts, {eta} left";
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        Self { client, position: Some(position), bar: bar.with_position(position) }
    }

    pub(super) fn next(&mut self) -> Result<Option<Page>, Failure> {
        let Some(after) = self.position else { return Ok(None) };
        let answer = self.client.get(&format!("/work-ledger/pull?after={after}"))?.success()?;
        let (Some(position), Some(total), Some(workspace)) = (
            number(&answer, "awr-position"),
            number(&answer, "awr-total"),
            answer.header("awr-workspace").map(String::from),
        ) else {
            return Err(Answer::unexpected());
        };
        let lines = answer.body;
        let (is_last, has_advanced) = (position >= total, position > after);
        let is_sound = match lines.last() {
            Some(&byte) => byte == b'\n' && has_advanced,
            None => is_last || has_advanced,
        };
        if !is_sound {
            return Err(Answer::unexpected());
        }
        self.position = if is_last { None } else { Some(position) };
        self.bar.set_length(total);
        self.bar.set_position(position);
        Ok(Some(Page { lines, position, workspace }))
    }

    /// Takes the bar off the screen while `print` runs.
    pub(super) fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

fn number(answer: &Answer, header: &str) -> Option<u64> {
    answer.header(header)?.parse().ok()
}

impl Page {
    /// Where its last line starts, unless it has none.
    pub(super) fn last_line_start(&self) -> Option<u64> {
        let (_, before_end) = self.lines.split_last()?;
        Some(memchr::memrchr(b'\n', before_end).map_or(0, |at| at as u64 + 1))
    }
}
