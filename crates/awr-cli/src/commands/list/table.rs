//! The answer for a person at a terminal.

use std::io::{self, Write};

use awr_model::Standing;
use awr_model::jcs::Printable;
use awr_report::figures::count;
use awr_report::totals::{Covers, Total};
use unicode_width::UnicodeWidthStr;

use super::By;
use super::rows::{Listing, Row};
use crate::terminal::counted;

/// Longer names and requests are cut, so that one receipt cannot widen every line.
const NAME_CHARACTERS: usize = 28;
const GROUP_CHARACTERS: usize = 60;
const REQUEST_CHARACTERS: usize = 36;

pub(super) fn receipts(listing: &Listing, out: &mut dyn Write) -> io::Result<()> {
    let header =
        ["ENDED (UTC)", "VERDICT", "KIND", "ACTOR", "OUTCOME", "COST", "REQUEST", "RECEIPT"];
    let covers = listing.covers();
    let invalid = listing.invalid.iter().map(|origin| {
        ["-", Standing::Invalid.as_str(), "-", "-", "-", "-", "-", &origin.to_string()]
            .map(String::from)
    });
    let lines = listing.rows.iter().map(|row| receipt_cells(row, &covers)).chain(invalid);
    write_table(header, lines, &[5], out)?;
    write_total(&listing.total(), out)
}

pub(super) fn groups(listing: &Listing, by: By, out: &mut dyn Write) -> io::Result<()> {
    let title = by.name().to_uppercase();
    let header = [&*title, "RECEIPTS", "TRUSTED", "SUCCEEDED", "FAILED", "COST"];
    let groups = listing.groups(by);
    let lines = groups.iter().map(|(name, total)| {
        [
            name.as_deref().map_or("(not stated)".into(), |name| cut(name, GROUP_CHARACTERS)),
            count(total.receipts),
            count(total.trusted),
            count(total.succeeded),
            count(total.failed),
            cost(total),
        ]
    });
    write_table(header, lines, &[1, 2, 3, 4], out)?;
    write_total(&listing.total(), out)
}

fn receipt_cells(row: &Row, covers: &Covers) -> [String; 8] {
    let work = &row.work;
    [
        format!("{} {:.5}", work.day(), work.time()),
        work.standing.as_str().into(),
        work.kind.as_str().into(),
        cut(&work.actor, NAME_CHARACTERS),
        work.outcome.as_str().into(),
        row.spend(covers).map_or("-".into(), |spend| cut(&spend.to_string(), NAME_CHARACTERS)),
        cut(&work.request, REQUEST_CHARACTERS),
        Printable::new(&work.id).to_string(),
    ]
}

/// Lines are made twice, first to measure them, so that they need not all be kept.
fn write_table<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    lines: impl Iterator<Item = [String; COLUMNS]> + Clone,
    right_aligned: &[usize],
    out: &mut dyn Write,
) -> io::Result<()> {
    if lines.clone().next().is_none() {
        return Ok(());
    }
    let lines = std::iter::once(header.map(String::from)).chain(lines);
    let mut widths = [0; COLUMNS];
    for cells in lines.clone() {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.width().max(*width);
        }
    }
    for cells in lines {
        for (column, cell) in cells.iter().enumerate() {
            let padding = widths[column] - cell.width();
            if column == COLUMNS - 1 {
                writeln!(out, "{cell}")?;
            } else if right_aligned.contains(&column) {
                write!(out, "{:padding$}{cell}  ", "")?;
            } else {
                write!(out, "{cell}{:padding$}  ", "")?;
            }
        }
    }
    writeln!(out)
}

fn write_total(total: &Total, out: &mut dyn Write) -> io::Result<()> {
    let receipts = counted(total.receipts, "receipt");
    if total.receipts == 0 {
        return writeln!(out, "{receipts}");
    }
    writeln!(out, "{receipts}, {} trusted. Cost: {}", count(total.trusted), cost(total))
}

fn cost(total: &Total) -> String {
    match (total.spent(), total.unknown_cost) {
        (spent, 0) if spent.is_empty() => "none".into(),
        (spent, 0) => spent,
        (spent, unknown) if spent.is_empty() => format!("unknown for {}", count(unknown)),
        (spent, unknown) => format!("{spent}, and unknown for {}", count(unknown)),
    }
}

fn cut(text: &str, characters: usize) -> String {
    Printable::new(text).clip(characters).to_string()
}
