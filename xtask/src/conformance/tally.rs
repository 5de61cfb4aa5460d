//! The table of results.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Result, ensure};
use awr_model::jcs::Printable;

use super::Outcome;
use super::suite::Vector;

/// The layers from the bottom up. A suite's own follow them.
const ORDER: &str = "canonical text input validation schema semantic claim review hash signature key trace spans proof verdict gate command";

#[derive(Default)]
pub(super) struct Tally {
    /// How many passed, failed and were not run.
    layers: BTreeMap<(usize, String), [usize; 3]>,
    failures: Vec<String>,
    not_run: BTreeMap<&'static str, usize>,
}

impl Tally {
    pub(super) fn record(&mut self, vector: &Vector, outcome: Outcome) {
        let column = match outcome {
            Ok(Ok(())) => 0,
            Ok(Err(error)) => {
                self.failures.push(format!("{}: {}: {error:#}", vector.layer, vector.name));
                1
            }
            Err(why) => {
                *self.not_run.entry(why).or_default() += 1;
                2
            }
        };
        let rank = ORDER.split(' ').position(|layer| layer == vector.layer).unwrap_or(usize::MAX);
        self.layers.entry((rank, vector.layer.clone())).or_default()[column] += 1;
    }

    /// Prints the table. It is an error if any vector failed, or none ran.
    pub(super) fn finish(self, out: &mut impl Write) -> Result<()> {
        for failure in &self.failures {
            writeln!(out, "FAILED {}", Printable::new(failure).clip(600))?;
        }
        let total = [0, 1, 2].map(|column| self.layers.values().map(|row| row[column]).sum());
        writeln!(out, "layer        passed  failed  not run")?;
        let rows = self.layers.iter().map(|((_, layer), row)| (layer.as_str(), *row));
        for (layer, [passed, failed, not_run]) in rows.chain([("total", total)]) {
            let layer = Printable::new(layer).to_string();
            writeln!(out, "{layer:<12} {passed:>6} {failed:>7} {not_run:>8}")?;
        }
        for (why, count) in self.not_run {
            writeln!(out, "{count} not run: {why}")?;
        }
        let [passed, failed, _] = total;
        ensure!(failed == 0, "{failed} of {} vectors failed", passed + failed);
        ensure!(passed > 0, "no vector ran");
        Ok(())
    }
}
