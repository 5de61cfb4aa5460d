//! What the gate finds, receipt by receipt and rule by rule.

use awr_model::Digest;
use awr_model::marks::Kind;
use serde::Serialize;

use super::Assessment;
use super::rulebook::Rulebook;
use crate::Ruling;

/// What a receipt is to the gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// A step of work, which may pass the gate.
    Work,
    /// A check of someone's work, which is evidence only.
    Checker,
    /// A claim, an approval, a rejection, or more of a long receipt. It passes nothing here.
    Other,
}

impl Role {
    pub(super) fn of(kind: Kind) -> Self {
        match kind {
            Kind::Step => Self::Work,
            Kind::Check => Self::Checker,
            _ => Self::Other,
        }
    }
}

/// How one receipt stands to the policy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It is unreadable or invalid.
    Invalid,
    /// Its hash or one of its signatures does not hold.
    Altered,
    /// It is work that was not made on the current tree.
    NotCounted,
    /// It fails a rule.
    Unmet,
    /// It meets every rule for its role.
    Met,
}

/// The gate's answer. It serializes as `awr gate --json` prints it, without the receipts' places.
#[derive(Debug)]
pub struct Decision<'a> {
    pub(super) rulebook: &'a Rulebook,
    pub(super) assessments: Vec<Assessment>,
    pub(super) ruling: Ruling,
    pub(super) reason: &'static str,
    pub(super) tree: Option<Digest>,
}

impl Decision<'_> {
    /// Whether the gate passes.
    pub fn ruling(&self) -> Ruling {
        self.ruling
    }

    /// Why.
    pub fn reason(&self) -> &'static str {
        self.reason
    }

    /// The tree that the receipts were held against, if any.
    pub fn tree(&self) -> Option<Digest> {
        self.tree
    }

    /// Each receipt, in the order given.
    pub fn receipts(&self) -> impl ExactSizeIterator<Item = Judged<'_>> {
        self.assessments.iter().map(|assessment| Judged { rulebook: self.rulebook, assessment })
    }
}

/// One receipt in a [`Decision`].
#[derive(Debug, Clone, Copy)]
pub struct Judged<'a> {
    rulebook: &'a Rulebook,
    assessment: &'a Assessment,
}

/// One rule on one receipt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Finding<'a> {
    /// The rule's name.
    pub rule: &'static str,
    /// Whether the receipt meets it.
    pub met: bool,
    /// Why. It is safe to print.
    pub reason: &'a str,
}

impl<'a> Judged<'a> {
    /// What the receipt is, if it is valid.
    pub fn role(self) -> Option<Role> {
        self.assessment.role
    }

    /// Its content hash, if it declares one that holds.
    pub fn content_hash(self) -> Option<Digest> {
        self.assessment.content_hash
    }

    /// How it stands to the policy.
    pub fn status(self) -> Status {
        self.assessment.status()
    }

    /// Every rule for its role. One that is invalid, altered or not counted has only the cause.
    pub fn findings(self) -> impl Iterator<Item = Finding<'a>> {
        let Assessment { role, settled, unmet, .. } = self.assessment;
        let rules = match role {
            _ if settled.is_some() => &[][..],
            Some(Role::Work) => &self.rulebook.work,
            _ => &self.rulebook.evidence,
        };
        let mut findings = Vec::with_capacity(rules.len() + 1);
        for (rule, when_met) in rules {
            let failure = unmet.reason(*rule);
            let reason = failure.unwrap_or(when_met);
            findings.push(Finding { rule: rule.name(), met: failure.is_none(), reason });
        }
        // Some rules are only ever shown when they fail.
        for (rule, reason) in &unmet.0 {
            if !rules.iter().any(|(listed, _)| listed == rule) {
                findings.push(Finding { rule: rule.name(), met: false, reason });
            }
        }
        findings.into_iter()
    }
}
