//! The report on one receipt.

mod asked;
mod done;
mod names;
mod result;
mod review;
mod verified;

use awr_model::receipt::{Cost, Money, Receipt};
use awr_model::{Claims, REVIEW_EXTENSION, Value, Verification};

use crate::figures::{duration, millis, moment, money};
use crate::standing;
use crate::text::{clipped, name, spaced};
use crate::view::{Badge, Part, Report, Tile, Tone};
use names::{Citations, tally};

/// A longer request is cut short in the title, and given whole below it.
const TITLE_CHARACTERS: usize = 160;

impl Report {
    /// The report on one receipt. For an invalid one it shows what is wrong, and no claim.
    pub fn of(verification: &Verification<'_>) -> Self {
        let standing = verification.standing();
        let mut report = Self {
            title: "Agent work receipt".into(),
            subtitle: "".into(),
            verdict: standing::headline(standing),
            verified: verified::part(verification),
            claimed: None,
        };
        let Some(valid) = verification.validated() else { return report };
        if let Some(reasons) = standing::distrust(valid) {
            report.verdict.detail = reasons.into();
        }
        if let Ok(receipt) = valid.receipt() {
            let (root, claims) = (valid.root(), valid.claims());
            let review = root.get("extensions").and_then(|all| all.get(REVIEW_EXTENSION));
            let review = review.filter(|_| matches!(verification.review(), Some(Ok(()))));
            report.title = clipped(&receipt.intent.summary, TITLE_CHARACTERS).into();
            report.subtitle = format!("Agent work receipt {}", name(&receipt.receipt_id)).into();
            report.claimed = Some(claimed(&receipt, root, claims, review, standing.is_failure()));
        }
        report
    }
}

fn claimed(
    receipt: &Receipt,
    root: Value<'_>,
    claims: Claims,
    review: Option<Value<'_>>,
    void: bool,
) -> Part {
    let cited = Citations::of(receipt);
    let sections = [
        Some(result::outcome(receipt, &cited)),
        Some(result::ladder(root, claims)),
        Some(asked::request(receipt)),
        Some(asked::authority(&receipt.authority)),
        Some(result::criteria(receipt, &cited)),
        Some(result::checks(&receipt.verification, &cited)),
        Some(done::timeline(receipt)),
        Some(done::interventions(receipt, &cited)),
        Some(done::cost(&receipt.cost)),
        Some(done::lineage(&receipt.lineage)),
        Some(done::artifacts(receipt)),
        review.map(|review| review::findings(review, &cited)),
        review.map(review::history),
        Some(done::trajectory(receipt, &cited)),
        Some(done::evidence(receipt)),
        Some(done::provenance(receipt)),
    ];
    let (heading, note) = match void {
        true => ("Unreliable content", "Shown only to help find out what happened to it."),
        false => ("What the producer claims", "Its own account. None of it was checked here."),
    };
    let sections = sections.into_iter().flatten();
    let sections = sections.filter(|section| section.tally.is_some() || !section.blocks.is_empty());
    Part { heading, note: note.into(), void, tiles: tiles(receipt), sections: sections.collect() }
}

fn tiles(receipt: &Receipt) -> Vec<Tile> {
    let (actor, authority, times) = (&receipt.actor, &receipt.authority, &receipt.timestamps);
    let plain = |text: String| Badge::new(Tone::Plain, text);
    let acceptance = receipt.outcome.acceptance.as_ref().map_or_else(
        || "No acceptance recorded".into(),
        |acceptance| format!("Acceptance: {}", spaced(acceptance.status.as_str())),
    );
    let verification = &receipt.verification;
    let checks = tally(verification.checks.iter().map(|check| check.status.as_str()));
    let checks = checks.unwrap_or_else(|| "None recorded".into());
    let mode = format!("Mode: {}", authority.mode);
    let took = duration(millis(&times.completed_at) - millis(&times.started_at));
    vec![
        Tile::new("Outcome", Badge::of(receipt.outcome.status.as_str()), acceptance),
        Tile::new("Checks", Badge::of(verification.status.as_str()), checks),
        Tile::new("Authority", Badge::of(authority.status.as_str()), mode),
        Tile::new("Actor", plain(clipped(&name(&actor.id), 60)), actor.r#type),
        spending(&receipt.cost, authority.scope.spend_limit.as_ref()),
        Tile::new("Took", plain(took), format_args!("Ended {}", moment(&times.completed_at))),
    ]
}

/// Validation lets a cost exceed its own limit, so the report must point it out.
fn spending(cost: &Cost, limit: Option<&Money>) -> Tile {
    let over = limit.is_some_and(|it| it.currency == cost.currency && cost.total > it.amount);
    let (tone, lead) = if over { (Tone::Bad, "Over its limit of") } else { (Tone::Plain, "Limit") };
    let detail = limit.map_or_else(
        || "No limit stated".into(),
        |limit| format!("{lead} {}", money(limit.amount, &limit.currency)),
    );
    Tile::new("Cost", Badge::new(tone, money(cost.total, &cost.currency)), detail)
}
