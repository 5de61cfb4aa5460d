//! A workspace's receipts, some megabytes at a time.

use awr_log::audit::Place;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Answer, Client};
use crate::exit::Failure;

/// Reads on from a position, with a progress bar on a terminal.
pub(crate) struct Pages<'a> {
    client: &'a Client,
    /// `None` after the last page.
    position: Option<u64>,
    with_openings: bool,
    /// The entry to start from, until the first page has given a position.
    from_index: Option<u64>,
    bar: ProgressBar,
}

/// Whole lines.
#[derive(Default)]
pub(crate) struct Page(pub(crate) Vec<u8>);

/// A line of a page with openings.
pub(crate) struct Labelled<'a> {
    /// What [`Place::parse`] reads.
    pub(crate) label: &'a [u8],
    /// With its line end.
    pub(crate) receipt: &'a [u8],
}

/// A bar that counts receipts, and shows only on a terminal.
pub(crate) fn receipts_bar() -> ProgressBar {
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    let template = "{wide_bar} {human_pos} of {human_len} receipts, {eta} left";
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    bar
}

impl<'a> Pages<'a> {
    /// All the receipts, bare.
    pub(crate) fn plain(client: &'a Client) -> Self {
        Self {
            client,
            position: Some(0),
            with_openings: false,
            from_index: None,
            bar: receipts_bar(),
        }
    }

    /// The receipts from the log's entry `index` on, each after its place in the log.
    pub(crate) fn with_openings(client: &'a Client, index: u64) -> Self {
        Self {
            with_openings: true,
            from_index: (index > 0).then_some(index),
            ..Self::plain(client)
        }
    }

    pub(crate) fn next(&mut self) -> Result<Option<Page>, Failure> {
        let Some(after) = self.position.take() else { return Ok(None) };
        let start = match self.from_index.take() {
            Some(index) => format!("from_index={index}"),
            None => format!("after={after}"),
        };
        let openings = if self.with_openings { "&openings=true" } else { "" };
        let answer = self.client.get(&format!("/work-ledger/pull?{start}{openings}"))?.success()?;
        let (Some(position), Some(total)) =
            (number(&answer, "awr-position"), number(&answer, "awr-total"))
        else {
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
        Ok(Some(Page(lines)))
    }

    /// Takes the bar off the screen while `print` runs.
    pub(crate) fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

fn number(answer: &Answer, header: &str) -> Option<u64> {
    answer.header(header)?.parse().ok()
}

impl Page {
    /// Its lines, if it was asked for with openings.
    pub(crate) fn labelled(&self) -> Result<Vec<Labelled<'_>>, Failure> {
        let (mut lines, mut start) = (Vec::new(), 0);
        for end in memchr::memchr_iter(b'\n', &self.0) {
            let split = Place::split_line(&self.0[start..=end]);
            let (label, receipt) = split.ok_or_else(Answer::unexpected)?;
            lines.push(Labelled { label, receipt });
            start = end + 1;
        }
        Ok(lines)
    }
}
