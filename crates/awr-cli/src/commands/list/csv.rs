//! The answer for a spreadsheet.

use std::io::{self, Write};

use awr_report::totals::csv;

use super::rows::Listing;
use super::{By, record};

pub(super) fn receipts(listing: &Listing, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(csv::header("file").as_bytes())?;
    for record in record::all(listing) {
        out.write_all(csv::row(&record).as_bytes())?;
    }
    Ok(())
}

pub(super) fn groups(listing: &Listing, by: By, out: &mut dyn Write) -> io::Result<()> {
    let all = listing.total();
    let mut currencies: Vec<&str> = all.costs().into_iter().map(|(code, _)| code).collect();
    currencies.sort_unstable();

    let counts = [by.name(), "receipts", "trusted", "succeeded", "failed", "unknown_cost"];
    let mut header = counts.map(String::from).to_vec();
    header.extend(currencies.iter().map(|code| format!("cost_{code}")));
    out.write_all(csv::line(header).as_bytes())?;

    for (name, total) in listing.groups(by) {
        // A day is our own text, and is meant to be read as a date.
        let is_day = matches!(by, By::Day);
        let mut cells =
            vec![if is_day { name.unwrap_or_default() } else { csv::text(name.as_deref()) }];
        let counts =
            [total.receipts, total.trusted, total.succeeded, total.failed, total.unknown_cost];
        cells.extend(counts.map(|count| count.to_string()));
        let costs = total.costs();
        for currency in &currencies {
            let cost = costs.iter().find(|(code, _)| code == currency);
            cells.push(cost.map(|(_, amount)| amount.to_string()).unwrap_or_default());
        }
        out.write_all(csv::line(cells).as_bytes())?;
    }
    Ok(())
}
