//! What a list shows of a receipt.

use std::collections::HashSet;

use awr_model::marks::{self, Kind};
use awr_model::{Validated, Value};
use serde::{Deserialize, Serialize};

use crate::Time;

/// The members of a receipt that lists and sums use. All of it is the producer's own word.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Abstract {
    /// The producer's `receipt_id`.
    pub external_id: String,
    /// The receipt's version.
    pub schema_version: String,
    /// What was asked.
    pub intent: String,
    /// The actor's id.
    pub actor: String,
    /// The actor's type.
    pub actor_type: String,
    /// The person who did the work or delegated it, as `human:ID`.
    pub person: Option<String>,
    /// The name of the actor's model.
    pub model: Option<String>,
    /// What the receipt is for.
    pub kind: Kind,
    /// The outcome's status.
    pub outcome: String,
    /// The verification's status.
    pub verification: String,
    /// The acceptance's status, if there is one.
    pub acceptance: Option<String>,
    /// How its criteria came out.
    pub criteria: Criteria,
    /// The claim level that it states.
    pub claimed: Option<String>,
    /// The highest claim level that it supports.
    pub supported: String,
    /// The currency of its cost.
    pub currency: String,
    /// Its total cost.
    pub cost: f64,
    /// The ids of the same actor's receipts whose cost its own includes.
    pub covers: Vec<String>,
    /// When the work ended.
    #[serde(with = "crate::time::as_millis")]
    pub completed_at: Time,
}

/// Counts of a receipt's criteria. A waived one is in none.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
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

fn optional(receipt: Value<'_>, pointer: &str) -> Option<String> {
    receipt.pointer(pointer).and_then(Value::as_str).map(String::from)
}

fn person(receipt: Value<'_>, pointer: &str) -> Option<String> {
    let actor = receipt.pointer(pointer)?;
    if actor.str("type")? == "human" { Some(format!("human:{}", actor.str("id")?)) } else { None }
}

impl Abstract {
    pub(crate) fn of(receipt: Validated<'_>) -> Self {
        let (root, claims) = (receipt.root(), receipt.claims());
        Self {
            external_id: receipt.receipt_id().into(),
            schema_version: claims.version.as_str().into(),
            intent: text(root, "/intent/summary").into(),
            actor: text(root, "/actor/id").into(),
            actor_type: text(root, "/actor/type").into(),
            person: person(root, "/actor").or_else(|| person(root, "/authority/delegated_by")),
            model: optional(root, "/actor/model/name"),
            kind: Kind::of(root),
            outcome: text(root, "/outcome/status").into(),
            verification: text(root, "/verification/status").into(),
            acceptance: optional(root, "/outcome/acceptance/status"),
            criteria: Criteria::of(root),
            claimed: claims.claim_level.map(|level| level.as_str().into()),
            supported: claims.highest_supported_claim_level.as_str().into(),
            currency: text(root, "/cost/currency").into(),
            cost: root.pointer("/cost/total").and_then(Value::as_f64).unwrap_or_default(),
            covers: marks::linked_ids(root, marks::COVERS_COST).map(String::from).collect(),
            completed_at: Time::parse(text(root, "/timestamps/completed_at")).unwrap_or(Time(0)),
        }
    }

    /// The actor as `TYPE:ID`.
    pub fn actor_name(&self) -> String {
        format!("{}:{}", self.actor_type, self.actor)
    }
}

/// Stands in for what an older release did not keep of a receipt that can no longer be read.
impl Default for Abstract {
    fn default() -> Self {
        Self {
            external_id: String::new(),
            schema_version: String::new(),
            intent: String::new(),
            actor: String::new(),
            actor_type: String::new(),
            person: None,
            model: None,
            kind: Kind::Step,
            outcome: String::new(),
            verification: String::new(),
            acceptance: None,
            criteria: Criteria::default(),
            claimed: None,
            supported: String::new(),
            currency: awr_model::receipt::Cost::UNKNOWN_CURRENCY.into(),
            cost: 0.0,
            covers: Vec::new(),
            completed_at: Time(0),
        }
    }
}

impl Criteria {
    fn of(receipt: Value<'_>) -> Self {
        let (mut counts, mut judged) = (Self::default(), HashSet::new());
        for result in receipt.get("outcome").into_iter().flat_map(|it| it.items("criteria_results"))
        {
            judged.insert(result.str("criterion_id"));
            match result.str("status") {
                Some("met") => counts.met += 1,
                Some("unmet") => counts.unmet += 1,
                Some("unknown") => counts.unknown += 1,
                _ => {}
            }
        }
        for criterion in receipt.get("intent").into_iter().flat_map(|it| it.items("criteria")) {
            if !judged.contains(&criterion.str("id")) {
                counts.unknown += 1;
            }
        }
        counts
    }
}
