//! The answer as one JSON object, with a line for each receipt or group.

use std::collections::BTreeMap;
use std::io::{self, Write};

use awr_report::totals::Total;
use serde::Serialize;

use super::rows::Listing;
use super::{By, record};
use crate::terminal::{self, Layout};

#[derive(Serialize)]
struct Sums<'a> {
    receipts: usize,
    trusted: usize,
    succeeded: usize,
    failed: usize,
    cost: BTreeMap<&'a str, f64>,
    unknown_cost: usize,
}

#[derive(Serialize)]
struct Group<'a> {
    name: Option<&'a str>,
    #[serde(flatten)]
    sums: Sums<'a>,
}

pub(super) fn receipts(listing: &Listing, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{\"receipts\":")?;
    array(record::all(listing), out)?;
    end(listing, out)
}

pub(super) fn groups(listing: &Listing, by: By, out: &mut dyn Write) -> io::Result<()> {
    let groups = listing.groups(by);
    write!(out, "{{\"by\":\"{}\",\"groups\":", by.name())?;
    array(groups.iter().map(|(name, it)| Group { name: name.as_deref(), sums: sums(it) }), out)?;
    end(listing, out)
}

fn array(items: impl Iterator<Item = impl Serialize>, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "[")?;
    for (index, item) in items.enumerate() {
        let comma = if index == 0 { "" } else { "," };
        write!(out, "{comma}\n{}", terminal::json(&item, Layout::OneLine).trim_end())?;
    }
    write!(out, "\n]")
}

fn end(listing: &Listing, out: &mut dyn Write) -> io::Result<()> {
    let total = terminal::json(&sums(&listing.total()), Layout::OneLine);
    writeln!(out, ",\"total\":{},\"left_out\":{}}}", total.trim_end(), listing.failures.len())
}

fn sums(total: &Total) -> Sums<'_> {
    Sums {
        receipts: total.receipts,
        trusted: total.trusted,
        succeeded: total.succeeded,
        failed: total.failed,
        cost: total.costs().into_iter().collect(),
        unknown_cost: total.unknown_cost,
    }
}
