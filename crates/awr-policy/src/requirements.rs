//! The policy's `[require]` table.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use awr_model::ClaimLevel;
use awr_model::receipt::{ActorType, OutcomeStatus};
use serde::Deserialize;

use crate::patterns::{ActionPattern, ActorPattern, PathPattern};
use crate::rules::{self, Reason};
use crate::scalars::{Amount, Currency, filled};
use crate::words::either;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [require] table")]
pub(crate) struct Requirements {
    pub(crate) tree: TreeRule,
    #[serde(deserialize_with = "filled")]
    pub(crate) outcome: Vec<OutcomeStatus>,
    pub(crate) signatures: Threshold,
    pub(crate) claim_level: Option<Level>,
    /// Empty when there is no limit.
    #[serde(deserialize_with = "filled")]
    pub(crate) max_cost: BTreeMap<Currency, Amount>,
    pub(crate) files: Option<FilesRule>,
    pub(crate) check: Vec<Check>,
    /// `None` allows every type.
    pub(crate) actions: Option<Vec<ActionPattern>>,
    pub(crate) unrecorded: UnrecordedRule,
    pub(crate) protected: Vec<PathPattern>,
    pub(crate) approval: Option<Approval>,
    pub(crate) log: Option<LogRule>,
}

impl Requirements {
    /// Holds a known cost to `max_cost`, if the policy has one.
    pub(crate) fn check_cost(&self, currency: &str, total: f64) -> Result<(), Reason> {
        if self.max_cost.is_empty() {
            return Ok(());
        }
        rules::within(currency, total, self.cost_limit(currency))
    }

    pub(crate) fn cost_limit(&self, currency: &str) -> Option<f64> {
        self.max_cost.iter().find(|(code, _)| code.0 == currency).map(|(_, most)| most.0)
    }

    /// `5 USD or 4.5 EUR`.
    pub(crate) fn cost_limits(&self) -> String {
        either(self.max_cost.iter().map(|(code, most)| format!("{} {}", most.0, code.0)))
    }

    /// Whether `claim_level` is `checked` or above. A verifier's name in a receipt is only typed
    /// text, so such a level also needs one of the required checks to be met.
    pub(crate) fn level_needs_check(&self) -> bool {
        self.claim_level.is_some_and(|level| level.0 >= ClaimLevel::Checked)
    }

    /// How many people must approve any change at all.
    pub(crate) fn approvals(&self) -> usize {
        self.approval.as_ref().map_or(0, |approval| approval.count.0)
    }

    pub(crate) fn may_need_approval(&self) -> bool {
        self.approvals() > 0 || !self.protected.is_empty()
    }

    /// Those whose approval counts.
    pub(crate) fn approvers(&self) -> Vec<ActorPattern> {
        self.approval.as_ref().map_or_else(every_person, |approval| approval.by.clone())
    }
}

impl Default for Requirements {
    fn default() -> Self {
        Self {
            tree: TreeRule::Current,
            outcome: vec![OutcomeStatus::Succeeded],
            signatures: Threshold(NonZeroUsize::MIN),
            claim_level: None,
            max_cost: BTreeMap::new(),
            files: None,
            check: Vec::new(),
            actions: None,
            unrecorded: UnrecordedRule::Fail,
            protected: Vec::new(),
            approval: None,
            log: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TreeRule {
    Current,
    Any,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FilesRule {
    Match,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum UnrecordedRule {
    #[serde(alias = "deny")]
    Fail,
    Allow,
}

/// The logs, of which one must hold each receipt of work, and their witnesses.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "LogTable")]
pub(crate) struct LogRule(pub(crate) awr_log::Policy);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [require.log] table")]
struct LogTable {
    key: Option<String>,
    /// The text of a C2SP log policy.
    policy: Option<String>,
}

impl TryFrom<LogTable> for LogRule {
    type Error = String;

    fn try_from(table: LogTable) -> Result<Self, String> {
        let mut policy = awr_log::Policy::default();
        if let Some(text) = table.policy {
            policy = awr_log::Policy::parse(&text).map_err(|error| error.to_string())?;
        }
        if let Some(key) = table.key {
            policy.add_log(key.parse().map_err(|error| format!("`key` is {error}"))?);
        }
        if policy.logs().is_empty() {
            return Err("expected the log's `key`, or a `policy` with a `log` line".into());
        }
        Ok(Self(policy))
    }
}

/// Who must approve a change.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [require.approval] table")]
pub(crate) struct Approval {
    #[serde(default = "every_person", deserialize_with = "approvers")]
    by: Vec<ActorPattern>,
    #[serde(default)]
    count: Count,
}

fn every_person() -> Vec<ActorPattern> {
    vec![ActorPattern::every(ActorType::Human)]
}

fn approvers<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<ActorPattern>, D::Error> {
    let approvers: Vec<ActorPattern> = filled(from)?;
    if !approvers.iter().all(|pattern| pattern.includes(ActorType::Human)) {
        return Err(serde::de::Error::custom(
            "only people approve: expected human:NAME or human:*",
        ));
    }
    Ok(approvers)
}

/// How many people must approve. With 0, one is still needed for a protected path.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "i64")]
struct Count(usize);

impl Default for Count {
    fn default() -> Self {
        Self(1)
    }
}

impl TryFrom<i64> for Count {
    type Error = &'static str;

    fn try_from(count: i64) -> Result<Self, Self::Error> {
        usize::try_from(count).map(Self).map_err(|_| "expected 0 or more")
    }
}

/// A command that someone else must have run on the work.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[require.check]] table")]
pub(crate) struct Check {
    #[serde(deserialize_with = "words")]
    pub(crate) command: Vec<String>,
    #[serde(deserialize_with = "filled")]
    pub(crate) by: Vec<ActorPattern>,
}

/// A zero byte ends a word in the digest, so with one inside, two commands could share a digest.
fn words<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let words: Vec<String> = filled(deserializer)?;
    if words.iter().any(|word| word.contains('\0')) {
        return Err(serde::de::Error::custom("no command can hold a zero byte"));
    }
    Ok(words)
}

/// How many distinct keys must vouch.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "i64")]
pub(crate) struct Threshold(pub(crate) NonZeroUsize);

impl TryFrom<i64> for Threshold {
    type Error = &'static str;

    fn try_from(count: i64) -> Result<Self, Self::Error> {
        let count = usize::try_from(count).ok().and_then(NonZeroUsize::new);
        count.map(Self).ok_or("expected 1 or more: a trusted signature is always required")
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Level(pub(crate) ClaimLevel);

impl TryFrom<String> for Level {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let levels = || ClaimLevel::ALL.map(ClaimLevel::as_str).join(", ");
        ClaimLevel::named(&name).map(Self).ok_or_else(|| format!("expected one of {}", levels()))
    }
}
