//! The audit of a ledger with one flaw: an honest one holds, and no flaw passes or panics.
#![no_main]

#[path = "../../crates/awr-log/tests/log/ledger.rs"]
mod ledger;

use std::cell::Cell;

use awr_log::Policy;
use awr_log::audit::{Audit, Held, Options, Resource, Source, Verdict};
use ledger::{Ledger, signer};

/// A ledger that changes one byte of one tile, wherever that is asked for.
struct Served<'a> {
    ledger: &'a Ledger,
    /// The tile's length, the place in it, and the bits to flip.
    flip: Option<(usize, usize, u8)>,
    has_flipped: Cell<bool>,
}

impl Source for Served<'_> {
    type Error = &'static str;

    fn get(&self, resource: Resource) -> Result<Option<Vec<u8>>, &'static str> {
        let mut body = self.ledger.get(resource);
        if let (Resource::Tile(_), Some(body), Some((length, at, bits))) =
            (resource, &mut body, self.flip)
            && body.len() % 3 == length % 3
            && bits != 0
        {
            let at = at % body.len();
            body[at] ^= bits;
            self.has_flipped.set(true);
        }
        Ok(body)
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [size, old, flaw, a, b, c, ref erasures @ ..] = *bytes else { return };
    let (mut ledger, mut state) = (Ledger::default(), None);
    for number in 0..usize::from(size) * 5 / 4 {
        ledger.import(&number.to_string());
        if number == usize::from(old) {
            state = Some(ledger.checkpoint());
        }
    }
    for &erased in erasures {
        if let Some(place) = ledger.rows.get(usize::from(erased)).and_then(|row| row.place) {
            ledger.erase(place.index, "why");
        }
    }

    let mut rows = ledger.rows.clone();
    let (a, b) = (usize::from(a), usize::from(b));
    let has_both = a != b && a.max(b) < rows.len();
    let mut is_flawed = has_both;
    match flaw % 8 {
        1 if has_both => drop(rows.remove(a)),
        3 if has_both => rows.swap(a, b),
        4 if has_both => rows[a].text = rows[b].text.clone(),
        5 if has_both => rows.insert(a, rows[b].clone()),
        6 if has_both => rows[a].place.as_mut().unwrap().index ^= 1 << (c % 64),
        _ => is_flawed = false,
    }
    let flip = (flaw % 8 == 2).then_some((usize::from(flaw / 8), a * 256 + b, c));
    let served = Served { ledger: &ledger, flip, has_flipped: Cell::new(false) };

    let policy = Policy::of_log(signer().key().clone());
    let options =
        Options { policy: &policy, state: state.as_ref(), others: &[], only_new: flaw % 8 == 7 };
    let mut audit = Audit::start(&served, &options);
    for row in &rows {
        audit.add(Held::of_text(row.place, row.text.as_bytes()));
    }
    // The last tiles are read only now, so only now is it known whether one was changed.
    let verdict = audit.finish().verdict();
    let expected =
        if is_flawed || served.has_flipped.get() { Verdict::Wrong } else { Verdict::Holds };
    assert_eq!(verdict, expected);
});
