//! What one receipt of a change shows by itself.

use awr_model::changes::{self, Change};
use awr_model::jcs::Printable;
use awr_model::marks::{self, Kind};
use awr_model::receipt::{ActorId, ActorType};
use awr_model::revision::Revision;
use awr_model::{Digest, Standing, Timestamp, Validated, Value, Verification};

use super::Listed;
use crate::checks::CheckRun;
use crate::rules::{self, Broken, Reason, Rule, Unmet};
use crate::signers::KeyNumber;
use crate::{Policy, Signers, Workspace};

/// What one receipt shows by itself. It tells nothing before [`Gate::decide`](super::Gate::decide).
#[derive(Debug)]
pub struct Assessment {
    pub(super) name: String,
    standing: Standing,
    pub(super) found: Found,
}

#[derive(Debug)]
pub(super) enum Found {
    Broken(Broken),
    Sound(Box<Facts>),
}

/// All that the gate needs of a valid, unaltered receipt.
#[derive(Debug)]
pub(super) struct Facts {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) revision: Revision,
    content_hash: Option<Digest>,
    /// Whether enough of the right keys signed it. Only then is the rest believed.
    pub(super) is_trusted: bool,
    pub(super) keys: Vec<KeyNumber>,
    /// The rules that it fails, wherever it stands in the change.
    pub(super) unmet: Unmet,
    /// Why it is not shown to be in a log that the policy requires.
    pub(super) not_logged: Option<Reason>,
    /// Those that it fails if no later step mends it.
    pub(super) unmet_if_last: Unmet,
    /// Those that it fails if it is the one that must show the level and the files of the change.
    pub(super) unmet_as_result: Unmet,
    /// Whom it names as having delegated it, and the owners of its keys.
    pub(super) delegators: Vec<ActorId>,
    pub(super) model: Option<String>,
    pub(super) completed_at: Option<Timestamp>,
    pub(super) changes: Vec<Change>,
    /// The ids of the receipts that it follows or continues.
    pub(super) predecessors: Vec<String>,
    pub(super) cost: Option<(String, f64)>,
    /// The ids of the receipts whose cost its own includes.
    pub(super) covers_cost: Vec<String>,
    /// For a check, what was run.
    pub(super) run: Option<CheckRun>,
    /// For an approval or a rejection, the change that it is about, and any reason given.
    pub(super) change: Option<Digest>,
    pub(super) notes: Option<String>,
}

impl Assessment {
    pub(super) fn of(
        name: String,
        verification: &Verification<'_>,
        proof: Option<&str>,
        policy: &Policy,
        workspace: &dyn Workspace,
    ) -> Self {
        let found = match rules::sound(verification) {
            Ok(receipt) => {
                let mut facts = Facts::of(&name, receipt, policy, workspace);
                if facts.is_work()
                    && let Some(log) = policy.log()
                {
                    facts.not_logged = rules::logged(receipt, proof, log).err();
                }
                Found::Sound(Box::new(facts))
            }
            Err(broken) => Found::Broken(broken),
        };
        Self { name, standing: verification.standing(), found }
    }

    pub(super) fn facts(&self) -> Option<&Facts> {
        match &self.found {
            Found::Sound(facts) => Some(facts),
            Found::Broken(_) => None,
        }
    }

    pub(super) fn trusted(&self) -> Option<&Facts> {
        self.facts().filter(|facts| facts.is_trusted)
    }

    pub(super) fn listed(&self) -> Listed {
        Listed {
            file: self.name.clone(),
            receipt_id: self.facts().map(|facts| facts.revision.work.receipt_id.clone()),
            content_hash: self.facts().and_then(|facts| facts.content_hash),
            kind: self.facts().map(|facts| facts.kind),
            verdict: self.standing,
        }
    }
}

impl Facts {
    fn of(name: &str, receipt: Validated<'_>, policy: &Policy, workspace: &dyn Workspace) -> Self {
        let (root, signers) = (receipt.root(), &policy.signers);
        let (kind, keys) = (Kind::of(root), signers.vouching_keys(receipt, &receipt.actor()));
        let model = text(root, "/actor/model/name").map(|name| Printable::new(name).clip(60));
        let notes = text(root, "/outcome/acceptance/notes").map(|it| Printable::new(it).clip(300));
        let predecessors = marks::linked_ids(root, marks::FOLLOWS)
            .chain(marks::linked_ids(root, marks::CONTINUES));
        let mut facts = Self {
            name: name.into(),
            kind,
            revision: Revision::of(receipt),
            content_hash: receipt.content_hash(),
            is_trusted: false,
            unmet: Unmet::default(),
            not_logged: None,
            unmet_if_last: Unmet::default(),
            unmet_as_result: Unmet::default(),
            delegators: signers.delegators(root, &keys),
            model: model.map(|name| name.to_string()),
            completed_at: text(root, "/timestamps/completed_at").and_then(Timestamp::parse),
            changes: Vec::new(),
            predecessors: predecessors.map(String::from).collect(),
            cost: rules::stated_cost(root).map(|(currency, total)| (currency.into(), total)),
            covers_cost: marks::linked_ids(root, marks::COVERS_COST).map(String::from).collect(),
            run: None,
            change: marks::evidence(root, marks::CHANGE),
            notes: notes.map(|notes| notes.to_string()),
            keys,
        };
        facts.check_signers(receipt, policy);
        facts.unmet.note(Rule::Authority, rules::authority(root));
        if facts.is_work() {
            facts.check_work(receipt, policy, workspace);
        } else if kind == Kind::Check {
            let first_unmet = rules::as_evidence(receipt, &facts.keys).0.into_iter().next();
            facts.run = Some(CheckRun::of(receipt, facts.keys.clone(), first_unmet));
        }
        facts
    }

    fn check_signers(&mut self, receipt: Validated<'_>, policy: &Policy) {
        let needed = if self.is_work() { policy.require.signatures.0.get() } else { 1 };
        let mut signed = rules::signatures(receipt, &self.keys, needed);
        if signed.is_ok() && self.is_work() {
            signed = self.check_person(&policy.signers);
        }
        self.is_trusted = signed.is_ok();
        self.unmet.note(Rule::Signatures, signed);
    }

    /// Work in a person's name needs a key that no agent can use, and only people claim.
    fn check_person(&self, signers: &Signers) -> Result<(), Reason> {
        if self.kind == Kind::Claim && !self.is_a_persons() {
            return Err("only a person can claim work, and its actor is not human".into());
        }
        if self.is_a_persons() && !signers.any_is_no_agents(&self.keys) {
            return Err(
                "its key also speaks for an agent, so it cannot claim work for a person".into()
            );
        }
        Ok(())
    }

    fn check_work(&mut self, receipt: Validated<'_>, policy: &Policy, workspace: &dyn Workspace) {
        let (root, require) = (receipt.root(), &policy.require);
        match changes::recorded(root) {
            Ok(changes) => self.changes = changes,
            Err(error) => self.unmet.note(Rule::Valid, Err(error.to_string().into())),
        }
        self.unmet.note(Rule::Acceptance, rules::acceptance(root));
        if let Some(allowed) = &require.actions {
            self.unmet.note(Rule::Actions, rules::actions(root, allowed));
        }
        if self.kind == Kind::Step {
            self.unmet_if_last.note(Rule::Outcome, rules::outcome(root, &require.outcome));
            self.unmet_if_last.note(Rule::Verification, rules::verification(root));
        }
        let as_result = &mut self.unmet_as_result;
        if let Some(level) = require.claim_level {
            as_result.note(Rule::ClaimLevel, rules::claim_level(receipt, level.0, &policy.signers));
        }
        if require.files.is_some() {
            as_result.note(Rule::Files, rules::files(root, workspace));
        }
    }

    pub(super) fn actor(&self) -> &ActorId {
        &self.revision.work.actor
    }

    pub(super) fn id(&self) -> &str {
        &self.revision.work.receipt_id
    }

    /// Whether it records work, as opposed to a word or a check on someone's work.
    pub(super) fn is_work(&self) -> bool {
        matches!(self.kind, Kind::Step | Kind::Continuation | Kind::Claim)
    }

    pub(super) fn is_a_persons(&self) -> bool {
        self.actor().kind == ActorType::Human
    }
}

fn text<'a>(receipt: Value<'a>, pointer: &str) -> Option<&'a str> {
    receipt.pointer(pointer)?.as_str()
}
