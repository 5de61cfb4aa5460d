//! A row of the ledger, as the sums and the CSV writer take it.

use awr_ledger::{Abstract, Listed};
use awr_model::receipt::OutcomeStatus;
use awr_model::sig::Distrust;
use awr_model::{ClaimLevel, Standing};
use awr_report::totals::{Spend, Work};

/// `owner` is the person whose key signed, by the trust policy. That beats the receipt's own word.
pub(super) fn of(summary: Abstract, standing: Standing, owner: Option<String>) -> Work {
    let (kind, actor) = (summary.kind, summary.actor_name());
    Work {
        id: summary.external_id,
        standing,
        distrust: None,
        kind,
        request: summary.intent,
        actor,
        person: owner.or(summary.person),
        model: summary.model,
        outcome: OutcomeStatus::named(&summary.outcome).unwrap_or(OutcomeStatus::Unknown),
        claimed: summary.claimed.as_deref().and_then(ClaimLevel::named),
        supported: ClaimLevel::named(&summary.supported).unwrap_or(ClaimLevel::Asserted),
        spend: Spend::stated(kind, &summary.currency, summary.cost),
        covers: summary.covers,
        completed: summary.completed_at.unix_millis(),
    }
}

pub(super) fn listed(receipt: &Listed) -> Work {
    let mut trusted = receipt.signers.iter().filter(|signer| signer.trust == "trusted");
    let owner = trusted.find_map(|signer| signer.owner.clone());
    // A signature on other content says nothing of whose work this is.
    let owner = owner.filter(|_| receipt.verdict == Standing::Trusted);
    let mut work = of(receipt.summary.clone(), receipt.verdict, owner);
    if receipt.verdict == Standing::Untrusted {
        let mut refused = Vec::new();
        for signer in &receipt.signers {
            refused.extend(signer.reason.map(|reason| (&*signer.key_id, reason)));
        }
        // Added signatures must not bury a revoked key.
        refused.sort_by_key(|(_, reason)| *reason == Distrust::Unlisted);
        work.distrust = Some(awr_report::distrust_text(refused));
    }
    work
}
