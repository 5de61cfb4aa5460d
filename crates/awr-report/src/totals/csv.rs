//! Receipts for a spreadsheet, a line at a time. There is no row of totals, so that a column can
//! be summed.

use awr_model::jcs::Printable;
use awr_model::marks::Kind;

use super::Record;

const COLUMNS: [&str; 13] = [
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
];

/// A cell that starts with one of these is a formula. Some spreadsheets take the wide forms too.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// The first line. `place` names the last column, which says where each receipt is.
pub fn header(place: &str) -> String {
    line(COLUMNS.into_iter().chain([place]))
}

/// One receipt's line.
pub fn row(record: &Record<'_>) -> String {
    line([
        record.completed_at.clone().unwrap_or_default(),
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
    ])
}

/// Any cells as a line, quoted where they must be. A receipt's words go through [`text`] first.
pub fn line(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(512).from_writer(Vec::new());
    let cells: Vec<_> = cells.into_iter().collect();
    writer.write_record(cells.iter().map(AsRef::as_ref)).expect("memory takes any bytes");
    let bytes = writer.into_inner().expect("memory takes any bytes");
    String::from_utf8(bytes).expect("quoting adds only ASCII")
}

/// A receipt's text as a cell that stays text: on one line, and behind a `'` wherever a spreadsheet
/// would see a formula, a number or a date.
pub fn text(text: Option<&str>) -> String {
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
