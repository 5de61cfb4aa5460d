//! The answer for a spreadsheet. There is no row of totals, so that a column can be summed.

use std::io::{self, Write};

use awr_model::jcs::Printable;
use awr_model::marks::Kind;
use csv::Writer;

use super::rows::Listing;
use super::{By, record};

const HEADER: [&str; 14] = [
    "completed_at",
    "verdict",
    "kind",
    "actor",
    "person",
    "model",
    "outcome",
    "cost",
    "currency",
    "cost_state",
    "request",
    "receipt_id",
    "distrust",
    "file",
];

/// A cell that starts with one of these is a formula. Some spreadsheets take the wide forms too.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(super) fn receipts(listing: &Listing, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = Writer::from_writer(out);
    write(&mut csv, &HEADER)?;
    for record in record::all(listing) {
        let cells = [
            record.completed_at.unwrap_or_default(),
            record.verdict.into(),
            text(record.kind.map(Kind::as_str)),
            text(record.actor),
            text(record.person),
            text(record.model),
            text(record.outcome),
            record.cost.map(|amount| amount.to_string()).unwrap_or_default(),
            text(record.currency),
            text(record.cost_state),
            text(record.request),
            text(record.receipt_id),
            text(record.distrust),
            text(Some(&record.file)),
        ];
        write(&mut csv, &cells)?;
    }
    csv.flush()
}

pub(super) fn groups(listing: &Listing, by: By, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = Writer::from_writer(out);
    let all = listing.total();
    let mut currencies: Vec<&str> = all.costs().into_iter().map(|(code, _)| code).collect();
    currencies.sort_unstable();

    let counts = [by.name(), "receipts", "trusted", "succeeded", "failed", "unknown_cost"];
    let mut header = counts.map(String::from).to_vec();
    header.extend(currencies.iter().map(|code| format!("cost_{code}")));
    write(&mut csv, &header)?;

    for (name, total) in listing.groups(by) {
        // A day is our own text, and is meant to be read as a date.
        let is_day = matches!(by, By::Day);
        let mut cells = vec![if is_day { name.unwrap_or_default() } else { text(name.as_deref()) }];
        let counts =
            [total.receipts, total.trusted, total.succeeded, total.failed, total.unknown_cost];
        cells.extend(counts.map(|count| count.to_string()));
        let costs = total.costs();
        for currency in &currencies {
            let cost = costs.iter().find(|(code, _)| code == currency);
            cells.push(cost.map(|(_, amount)| amount.to_string()).unwrap_or_default());
        }
        write(&mut csv, &cells)?;
    }
    csv.flush()
}

fn write(csv: &mut Writer<&mut dyn Write>, cells: &[impl AsRef<[u8]>]) -> io::Result<()> {
    // The crate's own conversion would hide that the error is a closed pipe.
    csv.write_record(cells).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}

/// A receipt's text as a cell that stays text: on one line, and behind a `'` wherever a spreadsheet
/// would see a formula, a number or a date.
fn text(text: Option<&str>) -> String {
    let printable = Printable::new(text.unwrap_or_default()).to_string();
    let is_numeric = printable.contains(|it: char| it.is_ascii_digit())
        && printable.chars().all(|it| it.is_ascii_digit() || " .,:/-+%$()eE".contains(it));
    let mut cell = String::with_capacity(printable.len());
    // Where the decimal mark is a comma, spreadsheets start a new cell after each semicolon.
    for piece in printable.split_inclusive(';') {
        let start = piece.trim_start_matches(|it: char| it.is_whitespace() || it == '"');
        if is_numeric || start.starts_with(FORMULA_STARTS) {
            cell.push('\'');
        }
        cell.push_str(piece);
    }
    cell
}
