//! The rows that JSON and CSV both spell.

use awr_report::totals::Record;

use super::rows::Listing;

/// A record for each listed receipt.
pub(super) fn all(listing: &Listing) -> impl Iterator<Item = Record<'_>> {
    let covers = listing.covers();
    let invalid = listing.invalid.iter().map(|origin| Record::invalid(origin.to_string()));
    let rows = listing.rows.iter();
    rows.map(move |row| Record::of(&row.work, &covers, row.origin.to_string())).chain(invalid)
}
