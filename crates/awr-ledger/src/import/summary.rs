//! What a list shows of a receipt.

use std::collections::HashSet;

use awr_model::{ContentState, Value};
use serde::{Deserialize, Serialize};

/// The members of a receipt that lists show, so that they need not read it. It is stored as JSON.
/// All but `content_hash_state` is the producer's own word.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Abstract {
    /// The producer's `receipt_id`.
    pub external_id: String,
    /// The receipt's version.
    pub schema_version: String,
    /// What was asked.
    pub intent: String,
    /// The actor's id.
    pub actor: String,
    /// The outcome's status.
    pub outcome: String,
    /// The verification's status.
    pub verification: String,
    /// The acceptance's status, if there is one.
    pub acceptance: Option<String>,
    /// How its criteria came out.
    pub criteria: Criteria,
    /// How the declared hash compared with the content at import.
    pub content_hash_state: String,
}

/// Counts of a receipt's criteria. A waived one is in none.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Criteria {
    /// Those met.
    pub met: usize,
    /// Those not met.
    pub unmet: usize,
    /// Those reported as unknown, or without a result.
    pub unknown: usize,
}

/// The string at `pointer`, or an empty one.
pub(crate) fn text<'a>(receipt: Value<'a>, pointer: &str) -> &'a str {
    receipt.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

impl Abstract {
    pub(super) fn of(receipt: Value<'_>, content: ContentState) -> Self {
        let text = |pointer| text(receipt, pointer).to_owned();
        Self {
            external_id: text("/receipt_id"),
            schema_version: text("/schema_version"),
            intent: text("/intent/summary"),
            actor: text("/actor/id"),
            outcome: text("/outcome/status"),
            verification: text("/verification/status"),
            acceptance: Some(text("/outcome/acceptance/status")).filter(|it| !it.is_empty()),
            criteria: Criteria::of(receipt),
            content_hash_state: content.as_str().to_owned(),
        }
    }

    /// Whether the receipt declares a hash that does not hold.
    pub fn is_altered(&self) -> bool {
        let intact = [ContentState::Verified, ContentState::NotPresent];
        !intact.iter().any(|state| state.as_str() == self.content_hash_state)
    }
}

impl Criteria {
    fn of(receipt: Value<'_>) -> Self {
        let list = |part, name| receipt.get(part).into_iter().flat_map(move |it| it.items(name));
        let results = || list("outcome", "criteria_results");
        let count = |status| results().filter(|it| it.str("status") == Some(status)).count();
        let judged: HashSet<_> = results().map(|result| result.str("criterion_id")).collect();
        let open = list("intent", "criteria").filter(|it| !judged.contains(&it.str("id"))).count();
        Self { met: count("met"), unmet: count("unmet"), unknown: count("unknown") + open }
    }
}
