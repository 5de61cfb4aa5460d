//! The whole receipt.

use serde::{Deserialize, Serialize};

use super::tape::Tape;
use super::*;
use crate::Version;

/// One piece of agent work: what was asked, allowed, done, checked and spent.
///
/// Get one from [`Verification::receipt`](crate::Verification::receipt) or a
/// [`Builder`](crate::Builder). Deserializing one directly validates nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Receipt {
    /// The version of the contract that it keeps.
    #[serde(with = "wire")]
    pub schema_version: Version,
    /// The producer's id for the work. Revisions share it.
    pub receipt_id: String,
    /// What was asked.
    pub intent: Intent,
    /// Who did the work.
    pub actor: Actor,
    /// What the actor was allowed to do.
    pub authority: Authority,
    /// What the actor did: at least one thing.
    pub actions: Vec<Action>,
    /// What the work used or made.
    pub artifacts: Vec<Artifact>,
    /// What was observed: at least one thing.
    pub evidence: Vec<Evidence>,
    /// How the work ended.
    pub outcome: Outcome,
    /// How it was checked.
    pub verification: Verification,
    /// What it spent.
    pub cost: Cost,
    /// Where it came from.
    pub lineage: Lineage,
    /// Where people stepped in.
    pub human_interventions: Vec<Intervention>,
    /// When it ran.
    pub timestamps: Timestamps,
    /// How the producer came by single values. From v0.2.
    #[serde(default, with = "wire", skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Vec<Provenance>>,
    /// The turns that the work took. From v0.2.
    #[serde(default, with = "wire", skip_serializing_if = "Option::is_none")]
    pub trajectory: Option<Vec<Step>>,
    /// Runtime-specific data, each under its own namespace.
    #[serde(default, with = "wire", skip_serializing_if = "Option::is_none")]
    pub extensions: Option<Metadata>,
    /// The declared content hash, and its signatures.
    #[serde(default, with = "wire", skip_serializing_if = "Option::is_none")]
    pub integrity: Option<Integrity>,
}

impl crate::Validated<'_> {
    /// The receipt as Rust types.
    ///
    /// # Errors
    /// The types read every valid receipt, so an error is a fault in this crate.
    pub fn receipt(self) -> Result<Receipt, awr_jcs::Error> {
        Receipt::from_value(self.root())
    }
}

impl Receipt {
    /// Reads the types from parsed JSON. It validates nothing: prefer
    /// [`Validated::receipt`](crate::Validated::receipt).
    ///
    /// # Errors
    /// A member is missing, or of the wrong type.
    pub fn from_value(root: awr_jcs::Value<'_>) -> Result<Self, awr_jcs::Error> {
        Self::deserialize(Tape(root)).map_err(serde::ser::Error::custom)
    }
}

impl crate::Verification<'_> {
    /// The receipt as Rust types, only if it is valid. It may still be altered, unsigned or
    /// untrusted: [`standing`](Self::standing) says. To learn why there is none, go by
    /// [`validation`](Self::validation) and [`Validated::receipt`](crate::Validated::receipt).
    pub fn receipt(&self) -> Option<Receipt> {
        self.validated()?.receipt().ok()
    }
}
