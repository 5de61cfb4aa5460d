//! The rules that one valid receipt meets or fails by itself.

use std::borrow::Cow;
use std::collections::BTreeMap;

use awr_model::receipt::{ActorId, Cost, OutcomeStatus};
use awr_model::schema::shown;
use awr_model::{ClaimLevel, Claims, Integrity, Timestamp, Value};

use crate::scalars::{Amount, Currency};
use crate::signers::{Doubt, KeyNumber};
use crate::{Signers, Workspace, marks};

/// Why a rule is not met. It is safe to print.
pub(crate) type Reason = Cow<'static, str>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    Valid,
    Hash,
    Tree,
    Signatures,
    Authority,
    Verification,
    Acceptance,
    Outcome,
    ClaimLevel,
    MaxCost,
    Files,
    /// The policy's check with this index.
    Check(usize),
}

impl Rule {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Hash => "hash",
            Self::Tree => "tree",
            Self::Signatures => "signatures",
            Self::Authority => "authority",
            Self::Verification => "verification",
            Self::Acceptance => "acceptance",
            Self::Outcome => "outcome",
            Self::ClaimLevel => "claim_level",
            Self::MaxCost => "max_cost",
            Self::Files => "files",
            Self::Check(_) => "check",
        }
    }
}

/// The distinct keys that vouch for the receipt, if there are `needed` of them.
pub(crate) fn signatures(
    (receipt, integrity, actor): (Value<'_>, &Integrity, &ActorId),
    signers: &Signers,
    needed: usize,
) -> Result<Vec<KeyNumber>, Reason> {
    /// A receipt may carry 100 signatures.
    const DOUBTS_SHOWN: usize = 3;
    let records = receipt.get("integrity").into_iter().flat_map(|it| it.items("signatures"));
    let (mut keys, mut doubts) = (Vec::new(), Vec::new());
    for (record, report) in records.zip(&integrity.signatures) {
        match signers.vouches(actor, record, report) {
            Ok(key) if keys.contains(&key) => doubts.push((report, None)),
            Ok(key) => keys.push(key),
            Err(doubt) => doubts.push((report, Some(doubt))),
        }
    }
    if keys.len() >= needed {
        return Ok(keys);
    } else if integrity.signatures.is_empty() {
        return Err("it is not signed".into());
    }
    let count = (needed > 1).then(|| format!("{} of {needed} trusted keys signed it", keys.len()));
    let doubts = doubts.iter().take(DOUBTS_SHOWN).map(|(report, doubt)| {
        let why = match doubt {
            None => "is a key that was counted already",
            Some(Doubt::Unlisted) => "is not in the policy",
            Some(Doubt::Unverified) => "was not verified with the policy's key",
            Some(Doubt::Revoked) => "is revoked",
            Some(Doubt::Ingested) => "attests \"ingested\", which endorses no claim",
            Some(Doubt::OtherActor) => &format!("does not speak for {actor}"),
            Some(Doubt::Undated) => "has a window, and its signature has no signed_at",
            Some(Doubt::OutsideWindow) => "signed outside its window",
        };
        format!("key {} {why}", shown(&report.key_id))
    });
    Err(count.into_iter().chain(doubts).collect::<Vec<_>>().join("; ").into())
}

pub(crate) fn authority(receipt: Value<'_>) -> Result<(), Reason> {
    let authority = receipt.get("authority").ok_or("it states no authority")?;
    if let Some(status @ ("denied" | "expired")) = authority.str("status") {
        return Err(format!("its authority is {status}").into());
    }
    if let Some(start) = authority.str("valid_from")
        && work_times(receipt).min() < Timestamp::parse(start)
    {
        return Err(format!("the work began before its authority, at {}", shown(start)).into());
    }
    if let Some(end) = authority.str("valid_until")
        && work_times(receipt).max() > Timestamp::parse(end)
    {
        return Err(format!("the work went on after its authority ended, at {}", shown(end)).into());
    }
    let Some(limit) = authority.get("scope").and_then(|scope| scope.get("spend_limit")) else {
        return Ok(());
    };
    within(receipt, |currency| {
        limit.get("amount").filter(|_| limit.str("currency") == Some(currency))?.as_f64()
    })
    .map_err(|why| format!("its spend limit does not cover the work: {why}").into())
}

/// When the work, and each of its actions, began and ended.
fn work_times(receipt: Value<'_>) -> impl Iterator<Item = Timestamp> {
    let records = receipt.get("timestamps").into_iter().chain(receipt.items("actions"));
    let times = records.flat_map(|record| ["started_at", "completed_at"].map(|it| record.str(it)));
    times.flatten().filter_map(Timestamp::parse)
}

pub(crate) fn verification(receipt: Value<'_>) -> Result<(), Reason> {
    let verification = receipt.get("verification").ok_or("it states no verification")?;
    // A failed verification has a failed check, and a partial or inconclusive one may have.
    match verification.items("checks").find(|check| check.str("status") == Some("failed")) {
        Some(check) => {
            Err(format!("its check {} failed", shown(check.str("name").unwrap_or_default())).into())
        }
        None => Ok(()),
    }
}

pub(crate) fn acceptance(receipt: Value<'_>) -> Result<(), Reason> {
    match receipt.get("outcome").and_then(|outcome| outcome.get("acceptance")?.str("status")) {
        Some("rejected") => Err("the work was rejected".into()),
        Some("changes_requested") => Err("changes were requested".into()),
        _ => Ok(()),
    }
}

pub(crate) fn outcome(receipt: Value<'_>, allowed: &[OutcomeStatus]) -> Result<(), Reason> {
    let status = receipt.get("outcome").and_then(|outcome| outcome.str("status"));
    match status.and_then(OutcomeStatus::named).ok_or("it states no outcome")? {
        status if allowed.contains(&status) => Ok(()),
        status => Err(format!("the outcome is {status}, not {}", either(allowed)).into()),
    }
}

/// A receipt that states no level, as none before v0.3 can, has the one that its records support.
pub(crate) fn claim_level(claims: Claims, needed: ClaimLevel) -> Result<(), Reason> {
    match claims.claim_level.unwrap_or(claims.highest_supported_claim_level) {
        level if level >= needed => Ok(()),
        level => Err(format!("its level is {}, below {}", level.as_str(), needed.as_str()).into()),
    }
}

pub(crate) fn max_cost(
    receipt: Value<'_>,
    limits: &BTreeMap<Currency, Amount>,
) -> Result<(), Reason> {
    within(receipt, |currency| Some(limits.iter().find(|(code, _)| code.0 == currency)?.1.0))
}

/// Holds the receipt's cost to the limit for its currency.
fn within(receipt: Value<'_>, limit: impl Fn(&str) -> Option<f64>) -> Result<(), Reason> {
    let cost = receipt.get("cost").and_then(|it| it.str("currency").zip(it.get("total")?.as_f64()));
    let (currency, total) =
        cost.filter(|(code, _)| *code != Cost::UNKNOWN_CURRENCY).ok_or("the cost is unknown")?;
    match limit(currency) {
        Some(limit) if total <= limit => Ok(()),
        Some(limit) => Err(format!("the cost is {total} {currency}, over {limit}").into()),
        None => Err(format!("the cost is in {currency}, and the limit is not").into()),
    }
}

pub(crate) fn files(receipt: Value<'_>, workspace: &dyn Workspace) -> Result<(), Reason> {
    let mut result = Err("it has no file artifacts".into());
    for artifact in receipt.items("artifacts") {
        let Some(file) = artifact.get("ref").filter(|it| it.str("type") == Some(marks::FILE))
        else {
            continue;
        };
        let path = file.str("id").unwrap_or_default();
        let fails = |why: &str| Reason::from(format!("{} {why}", shown(path)));
        let stated = [artifact, file].map(marks::digest_of);
        if stated == [None, None] {
            return Err(fails("has no SHA-256 digest"));
        }
        let actual = workspace.file(path).map_err(|why| fails(&why))?;
        if stated.into_iter().flatten().any(|stated| stated != actual) {
            return Err(fails("does not match its digest"));
        }
        result = Ok(());
    }
    result
}

/// `a or b`.
pub(crate) fn either(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" or ")
}
