//! The report on one receipt.

mod abridge;
mod asked;
mod done;
mod failures;
mod files;
mod names;
mod result;
mod review;
mod verified;

use awr_model::receipt::{Cost, Money, Receipt};
use awr_model::{Document, REVIEW_EXTENSION, Validated, Value, Verification};

use crate::figures::{duration, exact_money, millis, moment, stated_money};
use crate::standing;
use crate::text::{clipped, name, spaced};
use crate::view::{Badge, Part, Report, Tile, Tone};
use names::{Citations, tally};

/// A longer request is cut short in the title, and given whole below it.
const TITLE_CHARACTERS: usize = 160;

impl Report {
    /// The report on one receipt. For an invalid one it shows what is wrong, and no claim.
    pub fn of(verification: &Verification<'_>) -> Self {
        let mut report = Self {
            title: "Agent work receipt".into(),
            subtitle: "".into(),
            verdict: standing::headline(verification.standing()),
            verified: verified::part(verification),
            claimed: None,
        };
        let Some(valid) = verification.validated() else { return report };
        if let Some(reasons) = standing::distrust(valid) {
            report.verdict.detail = reasons.into();
        }

        let abridged = abridge::long_texts(valid.root());
        let document = abridged.as_deref().and_then(|text| Document::parse(text).ok());
        let root = document.as_ref().map_or(valid.root(), Document::root);
        let Ok(receipt) = Receipt::from_value(root) else { return report };
        let review = root.get("extensions").and_then(|all| all.get(REVIEW_EXTENSION));
        let review = review.filter(|_| matches!(verification.review(), Some(Ok(()))));
        let mut claimed = claimed(&receipt, valid, review);
        if abridged.is_some() {
            let note = "This receipt is very large, so its long texts are cut short here.";
            claimed.note = format!("{} {note}", claimed.note.as_str()).into();
        }
        report.title = clipped(&receipt.intent.summary, TITLE_CHARACTERS).into();
        report.subtitle = format!("Agent work receipt {}", name(valid.receipt_id())).into();
        report.claimed = Some(claimed);
        report
    }
}

fn claimed(receipt: &Receipt, valid: Validated<'_>, review: Option<Value<'_>>) -> Part {
    let cited = Citations::of(receipt);
    let sections = [
        Some(result::outcome(receipt, &cited)),
        files::changed(valid.root()),
        Some(result::ladder(valid.root(), valid.claims())),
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
    let mut sections: Vec<_> = sections.into_iter().flatten().collect();
    sections.retain(|section| section.tally.is_some() || !section.blocks.is_empty());
    if let Some(failures) = failures::among(&sections) {
        sections.insert(0, failures);
    }
    let void = valid.standing().is_failure();
    let (heading, note) = match void {
        true => ("Unreliable content", "Shown only to help find out what happened to it."),
        false => ("What the producer claims", "Its own account. None of it was checked here."),
    };
    Part { heading, note: note.into(), void, tiles: tiles(receipt), sections }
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
    let total = stated_money(cost.total, &cost.currency);
    let Some(limit) = limit else {
        return Tile::new("Cost", Badge::new(Tone::Plain, total), "No limit stated");
    };
    let most = stated_money(limit.amount, &limit.currency);
    if limit.currency != cost.currency || cost.total <= limit.amount {
        return Tile::new("Cost", Badge::new(Tone::Plain, total), format!("Limit {most}"));
    }
    // The two must never read the same.
    let [total, most] = match total == most {
        true => [cost.total, limit.amount].map(|amount| exact_money(amount, &cost.currency)),
        false => [total, most],
    };
    Tile::new("Cost", Badge::new(Tone::Bad, total), format!("Over its limit of {most}"))
}
