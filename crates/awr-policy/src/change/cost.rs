//! What a change cost, over all its receipts.

use std::collections::{BTreeMap, HashSet};

use awr_model::marks::Kind;

use super::Spent;
use super::assessment::Facts;
use super::failures::{Cure, Failures};
use crate::requirements::Requirements;
use crate::rules::UNKNOWN_COST;

/// Sums are rounded to this part of a unit, so that 0.1 and 0.2 are within a limit of 0.3.
const PRECISION: f64 = 1e9;

/// Adds up the receipts' costs, and holds the sums to `max_cost`.
pub(super) fn sum(
    receipts: &[&Facts],
    require: &Requirements,
    failures: &mut Failures<'_>,
) -> Spent {
    let (mut by_currency, mut covered) =
        (BTreeMap::<&str, Vec<(&Facts, f64)>>::new(), HashSet::new());
    for facts in receipts {
        if let Some((currency, total)) = &facts.cost {
            by_currency.entry(currency).or_default().push((facts, *total));
            covered.extend(facts.covers_cost.iter().map(|id| (facts.actor(), id.as_str())));
        }
    }

    let mut spent = Spent::default();
    for (currency, costs) in by_currency {
        let exact: f64 = costs.iter().map(|(_, cost)| cost).sum();
        let total = (exact * PRECISION).round() / PRECISION;
        spent.totals.insert(currency.into(), total);
        if let Err(why) = require.check_cost(currency, total) {
            let costly = costs.iter().filter(|(_, cost)| *cost > 0.0 || total == 0.0);
            let files = costly.map(|(facts, _)| facts.name.clone());
            failures.add(
                "max_cost",
                &format!("over the whole change, {why}"),
                files,
                Cure::SpendLess,
            );
        }
    }
    for (currency, most) in &require.max_cost {
        spent.limits.insert(currency.0.clone(), most.0);
    }

    // A claim, an approval or a check that states no cost adds none. A step always costs something.
    for facts in receipts {
        let is_covered = covered.contains(&(facts.actor(), facts.id()));
        if facts.kind == Kind::Step && facts.cost.is_none() && !is_covered {
            spent.unknown += 1;
            if !require.max_cost.is_empty() {
                failures.add("max_cost", UNKNOWN_COST, [facts.name.clone()], Cure::StateCost);
            }
        }
    }
    spent
}
