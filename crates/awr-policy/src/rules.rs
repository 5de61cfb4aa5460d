//! The rules that one valid receipt meets or fails by itself. Both gates apply them.

use std::borrow::Cow;

use awr_log::Logged;
use awr_model::receipt::{ActorId, ActorType, Cost, OutcomeStatus};
use awr_model::schema::shown;
use awr_model::sig::Distrust;
use awr_model::{ClaimLevel, Digest, Standing, Timestamp, Validated, Value, Verification, marks};

use crate::patterns::ActionPattern;
use crate::requirements::Requirements;
use crate::signers::KeyNumber;
use crate::words::{self, either};
use crate::{Ruling, Signers};

/// The files that the receipts are held against.
pub trait Workspace: Sync {
    /// The digest of the working tree. Without one, no receipt is on the current tree.
    fn tree(&self) -> Option<Digest>;

    /// The SHA-256 of the file at `path`. That is a receipt's own text, and may lead anywhere.
    ///
    /// # Errors
    /// Why it was not read, as printable words that follow the path: `does not exist`.
    fn file(&self, path: &str) -> Result<Digest, String>;
}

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
    Actions,
    Approval,
    Log,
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
            Self::Actions => "actions",
            Self::Approval => "approval",
            Self::Log => "log",
            Self::Check(_) => "check",
        }
    }
}

/// The rules that a receipt fails, in the order in which they were tried.
#[derive(Debug, Default)]
pub(crate) struct Unmet(pub(crate) Vec<(Rule, Reason)>);

impl Unmet {
    pub(crate) fn note(&mut self, rule: Rule, result: Result<(), Reason>) {
        if let Err(why) = result {
            self.0.push((rule, why));
        }
    }

    pub(crate) fn reason(&self, rule: Rule) -> Option<&str> {
        self.0.iter().find(|(failed, _)| *failed == rule).map(|(_, why)| &**why)
    }
}

/// A receipt whose [standing](Standing) is a failure. It fails any gate, and no rule is tried on it.
#[derive(Debug)]
pub(crate) struct Broken {
    pub(crate) ruling: Ruling,
    pub(crate) rule: Rule,
    pub(crate) reason: Reason,
}

/// The receipt, unless it is invalid, altered or badly signed.
pub(crate) fn sound<'a>(verification: &'a Verification<'_>) -> Result<Validated<'a>, Broken> {
    let Some(receipt) = verification.validated() else {
        let why = verification.validation().first_fault().unwrap_or("it cannot be checked".into());
        return Err(Broken { ruling: Ruling::Invalid, rule: Rule::Valid, reason: why.into() });
    };
    if !receipt.standing().is_failure() {
        return Ok(receipt);
    }
    let signatures = &receipt.integrity().signatures;
    let (rule, reason) = match signatures.iter().find(|it| it.cryptographic_state.is_failure()) {
        Some(bad) if receipt.standing() == Standing::BadSignature => {
            let (id, state) = (shown(&bad.key_id), bad.cryptographic_state.as_str());
            (Rule::Signatures, format!("the signature of key {id} is {state}").into())
        }
        _ => (Rule::Hash, "its content does not match its declared hash".into()),
    };
    Err(Broken { ruling: Ruling::Altered, rule, reason })
}

pub(crate) fn hash(receipt: Validated<'_>) -> Result<(), Reason> {
    match receipt.content_hash() {
        Some(_) => Ok(()),
        None => Err("it declares no content hash".into()),
    }
}

/// Whether the receipt is trusted, and `keys`, which vouch for it, are as many as `needed`.
pub(crate) fn signatures(
    receipt: Validated<'_>,
    keys: &[KeyNumber],
    needed: usize,
) -> Result<(), Reason> {
    /// A receipt may carry 100 signatures.
    const REASONS_SHOWN: usize = 3;
    if receipt.standing() == Standing::Trusted && keys.len() >= needed {
        return Ok(());
    }
    if receipt.integrity().signatures.is_empty() {
        return Err("it is not signed".into());
    }
    let mut reasons = Vec::new();
    if needed > 1 {
        reasons.push(format!("{} of {needed} trusted keys signed it", keys.len()));
    }
    for (signature, distrust) in receipt.distrusted().into_iter().take(REASONS_SHOWN) {
        let id = shown(&signature.key_id);
        reasons.push(match distrust {
            Distrust::OtherActor => {
                format!("key {id} does not speak for {}", words::actor(&receipt.actor()))
            }
            _ => format!("key {id} {distrust}"),
        });
    }
    if reasons.is_empty() {
        return Err("it was not verified with this policy's signers".into());
    }
    Err(reasons.join("; ").into())
}

/// Whether `proof` shows the receipt to be in one of the policy's logs.
pub(crate) fn logged(
    receipt: Validated<'_>,
    proof: Option<&str>,
    policy: &awr_log::Policy,
) -> Result<(), Reason> {
    match Logged::check(receipt, proof, policy).shortfall() {
        None => Ok(()),
        Some(why) => Err(why.into()),
    }
}

/// Whether the work was allowed at all, and at that time.
pub(crate) fn authority(receipt: Value<'_>) -> Result<(), Reason> {
    let authority = receipt.get("authority").ok_or("it states no authority")?;
    if let Some(status @ ("denied" | "expired")) = authority.str("status") {
        return Err(format!("its authority is {status}").into());
    }
    if let Some(start) = authority.str("valid_from")
        && work_times(receipt).into_iter().min() < Timestamp::parse(start)
    {
        return Err(format!("the work began before its authority, at {}", shown(start)).into());
    }
    if let Some(end) = authority.str("valid_until")
        && work_times(receipt).into_iter().max() > Timestamp::parse(end)
    {
        return Err(format!("the work went on after its authority ended, at {}", shown(end)).into());
    }
    spend_limit(receipt)
        .map_err(|why| format!("its spend limit does not cover the work: {why}").into())
}

/// When the work, and each of its actions, began and ended.
fn work_times(receipt: Value<'_>) -> Vec<Timestamp> {
    let mut times = Vec::new();
    for record in receipt.get("timestamps").into_iter().chain(receipt.items("actions")) {
        for member in ["started_at", "completed_at"] {
            times.extend(record.str(member).and_then(Timestamp::parse));
        }
    }
    times
}

fn spend_limit(receipt: Value<'_>) -> Result<(), Reason> {
    let Some(limit) = receipt.pointer("/authority/scope/spend_limit") else { return Ok(()) };
    let (currency, total) = stated_cost(receipt).ok_or(UNKNOWN_COST)?;
    let amount = limit.get("amount").and_then(Value::as_f64);
    within(currency, total, amount.filter(|_| limit.str("currency") == Some(currency)))
}

pub(crate) const UNKNOWN_COST: &str = "the cost is unknown";

/// The receipt's currency and total, unless its cost is unknown.
pub(crate) fn stated_cost(receipt: Value<'_>) -> Option<(&str, f64)> {
    let cost = receipt.get("cost")?;
    let currency = cost.str("currency").filter(|code| *code != Cost::UNKNOWN_CURRENCY)?;
    Some((currency, cost.get("total")?.as_f64()?))
}

/// Holds a cost to the limit for its currency, if there is one for it.
pub(crate) fn within(currency: &str, total: f64, limit: Option<f64>) -> Result<(), Reason> {
    match limit {
        Some(limit) if total <= limit => Ok(()),
        Some(limit) => Err(format!("the cost is {total} {currency}, over {limit}").into()),
        None => Err(format!("the cost is in {currency}, and the limit is not").into()),
    }
}

pub(crate) fn verification(receipt: Value<'_>) -> Result<(), Reason> {
    let verification = receipt.get("verification").ok_or("it states no verification")?;
    // A failed verification has a failed check, and a partial or inconclusive one may have.
    for check in verification.items("checks") {
        if check.str("status") == Some("failed") {
            let name = shown(check.str("name").unwrap_or_default());
            return Err(format!("its check {name} failed").into());
        }
    }
    Ok(())
}

pub(crate) fn acceptance(receipt: Value<'_>) -> Result<(), Reason> {
    match receipt.pointer("/outcome/acceptance/status").and_then(Value::as_str) {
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

/// Whether the receipt reaches the level `needed`. From `checked` up, a gate must also find an
/// independent check: see [`Requirements::level_needs_check`].
pub(crate) fn claim_level(
    receipt: Validated<'_>,
    needed: ClaimLevel,
    signers: &Signers,
) -> Result<(), Reason> {
    // A receipt that states no level, as none before v0.3 can, has the one that its records support.
    let claims = receipt.claims();
    let level = claims.claim_level.unwrap_or(claims.highest_supported_claim_level);
    if level < needed {
        return Err(format!("its level is {}, below {}", level.as_str(), needed.as_str()).into());
    }
    if needed >= ClaimLevel::Accepted { signed_acceptance(receipt, signers) } else { Ok(()) }
}

/// Whether the person who is said to accept the work has signed the receipt that says so.
fn signed_acceptance(receipt: Validated<'_>, signers: &Signers) -> Result<(), Reason> {
    let named = receipt.root().pointer("/outcome/acceptance/actor").and_then(ActorId::of);
    let person = named.filter(|it| it.kind == ActorType::Human).ok_or("no person accepts it")?;
    for number in signers.vouching_keys(receipt, &person) {
        let key = signers.key(number);
        if !key.is_an_agents() && !key.may_speak_for(&receipt.actor()) {
            return Ok(());
        }
    }
    let person = words::actor(&person);
    Err(format!("its acceptance is only typed text: {person} has not signed it with their own key")
        .into())
}

/// Why a level from `checked` up is not reached, when no required check was met.
pub(crate) fn unchecked_level(require: &Requirements) -> Reason {
    if require.check.is_empty() {
        "this level needs an independent check, and the policy has no [[require.check]]".into()
    } else {
        "this level needs an independent check: a verifier's name is only typed text".into()
    }
}

/// Whether all that was done or tried is of an allowed type.
pub(crate) fn actions(receipt: Value<'_>, allowed: &[ActionPattern]) -> Result<(), Reason> {
    for action in receipt.items("actions") {
        let action_type = action.str("type").unwrap_or_default();
        let never_ran = matches!(action.str("status"), Some("planned" | "skipped" | "blocked"));
        // These do nothing but record.
        let is_bookkeeping = [marks::CLAIM_ACTION, marks::CONTINUE_ACTION].contains(&action_type);
        if !never_ran && !is_bookkeeping && !allowed.iter().any(|it| it.matches(action_type)) {
            return Err(format!("an action of type {} is not allowed", shown(action_type)).into());
        }
    }
    Ok(())
}

pub(crate) fn files(receipt: Value<'_>, workspace: &dyn Workspace) -> Result<(), Reason> {
    let mut has_files = false;
    for artifact in receipt.items("artifacts") {
        let Some(file) = artifact.get("ref").filter(|it| it.str("type") == Some(marks::FILE))
        else {
            continue;
        };
        has_files = true;
        let path = file.str("id").unwrap_or_default();
        let stated = [marks::digest_of(artifact), marks::digest_of(file)];
        if stated == [None, None] {
            return Err(format!("{} has no SHA-256 digest", shown(path)).into());
        }
        let actual = workspace.file(path).map_err(|why| format!("{} {why}", shown(path)))?;
        if stated.into_iter().flatten().any(|stated| stated != actual) {
            return Err(format!("{} does not match its digest", shown(path)).into());
        }
    }
    if has_files { Ok(()) } else { Err("it has no file artifacts".into()) }
}

/// The rules that a checker's receipt must meet to serve as evidence. It must have succeeded,
/// whatever outcomes the policy allows the work.
pub(crate) fn as_evidence(receipt: Validated<'_>, keys: &[KeyNumber]) -> Unmet {
    let mut unmet = Unmet::default();
    unmet.note(Rule::Hash, hash(receipt));
    unmet.note(Rule::Signatures, signatures(receipt, keys, 1));
    unmet.note(Rule::Authority, authority(receipt.root()));
    unmet.note(Rule::Verification, verification(receipt.root()));
    unmet.note(Rule::Acceptance, acceptance(receipt.root()));
    unmet.note(Rule::Outcome, outcome(receipt.root(), &[OutcomeStatus::Succeeded]));
    unmet
}
