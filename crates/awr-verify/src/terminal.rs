//! What every command's output has in common.

use std::io::{self, Write};
use std::path::Path;

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use awr_model::jcs::Printable;
use serde::Serialize;

/// For what holds.
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
/// For what fails.
pub const BAD: Style = AnsiColor::Red.on_default().bold();
/// For what was not checked.
pub const OPEN: Style = AnsiColor::Yellow.on_default().bold();
/// For notes and advice.
pub const NOTE: Style = AnsiColor::Cyan.on_default().bold();
/// For what is neither good nor bad.
pub(crate) const PLAIN: Style = Style::new();

/// Whether standard output shows colour. It follows `NO_COLOR` and `CLICOLOR_FORCE`.
pub(crate) fn shows_colour() -> bool {
    AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Writes text for people, without its styles where they would not show.
pub fn print(text: &str) -> io::Result<()> {
    let mut bytes = AutoStream::new(Vec::new(), AutoStream::choice(&io::stdout()));
    bytes.write_all(text.as_bytes())?;
    print_exactly(&bytes.into_inner())
}

/// Writes bytes as they are.
pub fn print_exactly(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush())
}

/// A path as text that is harmless to a terminal.
pub fn path_text(path: &Path) -> String {
    Printable::new(&path.to_string_lossy()).to_string()
}

/// `1 receipt`, `1,234 receipts`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    awr_model::counted(indicatif::HumanCount(count.try_into().unwrap_or(u64::MAX)), noun)
}

/// How JSON output is laid out.
#[derive(Clone, Copy)]
pub enum Layout {
    /// A member a line.
    Indented,
    /// All on one line.
    OneLine,
}

/// `value` as JSON and a line end, with every character that could act on a terminal escaped.
pub fn json(value: &impl Serialize, layout: Layout) -> String {
    let mut bytes = Vec::with_capacity(1024);
    let written = match layout {
        Layout::Indented => serde_json::to_writer_pretty(&mut bytes, value),
        Layout::OneLine => serde_json::to_writer(&mut bytes, value),
    };
    written.expect("our own results have string keys");
    bytes.push(b'\n');
    let plain = bytes.iter().fold(0, |most, &byte| byte.max(most)) < 0x7F;
    let text = String::from_utf8(bytes).expect("serde_json writes UTF-8");
    // Inside its strings, serde_json leaves only DEL and the non-ASCII ones raw.
    if plain {
        text
    } else {
        text.lines().map(|line| format!("{}\n", Printable::new(line))).collect()
    }
}
