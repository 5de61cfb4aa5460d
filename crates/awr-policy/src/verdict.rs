//! What the gate finds, rule by rule and receipt by receipt.

use awr_model::Digest;
use serde::Serialize;

use crate::checks::Ties;
use crate::gate::Rulebook;
use crate::rules::{Reason, Rule};

/// What a receipt is to the gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A record of work, which may pass the gate.
    Work,
    /// It reviews another receipt, and is evidence only.
    Checker,
}

/// The gate's verdict on one receipt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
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

/// The gate's verdict on all the receipts. The first that applies counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ruling {
    /// A receipt is unreadable or invalid.
    Invalid,
    /// A receipt's hash or signature does not hold.
    Altered,
    /// The policy is not met.
    Unmet,
    /// The policy is met.
    Passed,
}

/// What one receipt shows by itself. It is small, and holds no verdict before [`Gate::decide`].
///
/// [`Gate::decide`]: crate::Gate::decide
#[derive(Debug)]
pub struct Assessment {
    pub(crate) role: Option<Role>,
    pub(crate) content_hash: Option<Digest>,
    /// The verdict, if it was reached before the rules.
    pub(crate) early: Option<Verdict>,
    pub(crate) unmet: Vec<(Rule, Reason)>,
    /// Kept only under a policy that requires a check.
    pub(crate) ties: Option<Box<Ties>>,
}

impl Assessment {
    pub(crate) fn verdict(&self) -> Verdict {
        self.early.unwrap_or(if self.unmet.is_empty() { Verdict::Met } else { Verdict::Unmet })
    }
}

/// The gate's answer.
#[derive(Debug)]
pub struct Decision<'a> {
    pub(crate) rulebook: &'a Rulebook,
    pub(crate) assessments: Vec<Assessment>,
    pub(crate) ruling: Ruling,
    pub(crate) reason: &'static str,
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

    /// The verdict on it.
    pub fn verdict(self) -> Verdict {
        self.assessment.verdict()
    }

    /// Every rule for its role. One that is invalid, altered or not counted has only the cause.
    pub fn findings(self) -> impl Iterator<Item = Finding<'a>> {
        let Assessment { role, early, unmet, .. } = self.assessment;
        let rules = match role {
            Some(Role::Checker) => &self.rulebook.checker,
            _ => &self.rulebook.work,
        };
        rules.iter().filter_map(move |(rule, when_met)| {
            match unmet.iter().find(|(failed, _)| failed == rule) {
                Some((_, reason)) => Some(Finding { rule: rule.name(), met: false, reason }),
                None if early.is_some() => None,
                None => Some(Finding { rule: rule.name(), met: true, reason: when_met }),
            }
        })
    }
}
