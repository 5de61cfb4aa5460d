//! The policy's `[require]` table.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use awr_model::ClaimLevel;
use awr_model::receipt::{ActorId, OutcomeStatus};
use serde::Deserialize;

use crate::scalars::{Amount, Currency, filled};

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

/// A command that someone else must have run on the work.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[require.check]] table")]
pub(crate) struct Check {
    #[serde(deserialize_with = "words")]
    pub(crate) command: Vec<String>,
    #[serde(deserialize_with = "filled")]
    pub(crate) by: Vec<ActorId>,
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
