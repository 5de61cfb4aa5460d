//! The decision on receipts as one JSON object, with a receipt on each line.

use std::io;

use awr_policy::Decision;
use awr_verify::Located;

use super::PIECE;
use crate::inputs::Origin;
use crate::terminal::{self, Layout};

pub(super) fn print(decision: &Decision<'_>, origins: &[Origin]) -> io::Result<()> {
    // An archive may be long, so the object is left open and its last member written in pieces.
    let mut text = terminal::json(&decision.head(), Layout::OneLine);
    text.truncate(text.len() - "}\n".len());
    text += ",\"receipts\":[";
    for (number, (origin, judged)) in origins.iter().zip(decision.receipts()).enumerate() {
        text += if number == 0 { "\n" } else { ",\n" };
        text += terminal::json(&Located::new(origin, judged), Layout::OneLine).trim_end();
        if text.len() >= PIECE {
            terminal::print_exactly(text.as_bytes())?;
            text.clear();
        }
    }
    terminal::print_exactly((text + "\n]}\n").as_bytes())
}
