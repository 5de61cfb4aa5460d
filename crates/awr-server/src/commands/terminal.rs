//! What the commands print.

use std::io::{self, Write as _};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Says something on standard error, which leaves standard output to the command's result.
pub(super) fn note(text: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Shows on a terminal how many `things` there are so far, once there is one.
pub(super) fn counter(things: &'static str) -> Result<ProgressBar> {
    Ok(styled(ProgressBar::no_length(), "{spinner} {human_pos} {msg}")?.with_message(things))
}

/// Shows on a terminal how much of the input is read, out of `length` bytes if that is known.
pub(super) fn bytes_bar(length: Option<u64>) -> Result<ProgressBar> {
    match length {
        Some(length) => {
            styled(ProgressBar::new(length), "{wide_bar} {percent}%  {msg}, {eta} left")
        }
        None => styled(ProgressBar::no_length(), "{spinner} {msg}, {bytes}"),
    }
}

fn styled(bar: ProgressBar, template: &str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(template)?;
    Ok(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}

/// Prints `rows` in columns under `heads`.
pub(super) fn table<const N: usize>(
    heads: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    let rows: Vec<_> = [heads.map(str::to_owned)].into_iter().chain(rows).collect();
    let mut widths = [0; N];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let mut out = io::stdout().lock();
    for row in &rows {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        match writeln!(out, "{}", cells.collect::<String>().trim_end()) {
            // A reader such as `head` that has seen enough of a list is no fault.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(())
}
