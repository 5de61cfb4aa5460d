//! The gate: assesses each receipt, then decides on them all.

use awr_model::receipt::{ActorId, OutcomeStatus};
use awr_model::schema::shown;
use awr_model::{Claims, ContentState, Digest, Integrity, Validation, Value, Verification};

use crate::checks::{self, Ties};
use crate::requirements::Requirements;
use crate::rules::{self, Reason, Rule, either};
use crate::{Assessment, Decision, Policy, Role, Ruling, Verdict, marks};

/// A checker's receipt must be successful, whatever outcomes the policy allows the work.
const SUCCESS: &[OutcomeStatus] = &[OutcomeStatus::Succeeded];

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

/// Holds receipts to a policy.
pub struct Gate<'a> {
    policy: &'a Policy,
    workspace: &'a dyn Workspace,
    rulebook: Rulebook,
}

/// The rules for each role, each with the reason given when it is met.
#[derive(Debug)]
pub(crate) struct Rulebook {
    pub(crate) work: Vec<(Rule, String)>,
    pub(crate) checker: Vec<(Rule, String)>,
}

impl<'a> Gate<'a> {
    /// A gate for `policy`.
    pub fn new(policy: &'a Policy, workspace: &'a dyn Workspace) -> Self {
        Self { policy, workspace, rulebook: Rulebook::new(policy) }
    }

    /// Assesses one receipt, which [`Policy::verifier`] verified.
    pub fn assess(&self, verification: &Verification<'_>) -> Assessment {
        let mut found =
            Assessment { role: None, content_hash: None, early: None, unmet: vec![], ties: None };
        if let Err((verdict, rule, why)) = self.examine(verification, &mut found) {
            found.early = Some(verdict);
            found.unmet = vec![(rule, why)];
        }
        found
    }

    /// Fills in `found`, or stops at what makes the rules moot.
    fn examine(
        &self,
        verification: &Verification<'_>,
        found: &mut Assessment,
    ) -> Result<(), (Verdict, Rule, Reason)> {
        let (receipt, claims, integrity, actor) =
            valid(verification).map_err(|why| (Verdict::Invalid, Rule::Valid, why))?;
        let is_work = marks::edges(receipt, marks::REVIEWS).next().is_none();
        found.role = Some(if is_work { Role::Work } else { Role::Checker });
        let content = &integrity.content;
        found.content_hash = (content.state == ContentState::Verified).then_some(content.computed);
        intact(integrity).map_err(|(rule, why)| (Verdict::Altered, rule, why))?;

        let (require, tree) = (&self.policy.require, || marks::evidence(receipt, marks::TREE));
        if is_work && self.policy.needs_tree() {
            self.is_current(tree()).map_err(|why| (Verdict::NotCounted, Rule::Tree, why.into()))?;
        }
        let mut note = |rule, result: Result<(), Reason>| {
            found.unmet.extend(result.err().map(|why| (rule, why)));
        };
        note(Rule::Hash, found.content_hash.map(drop).ok_or("it declares no content hash".into()));
        let needed = if is_work { require.signatures.0.get() } else { 1 };
        let mut keys = Vec::new();
        let signed = rules::signatures((receipt, integrity, &actor), &self.policy.signers, needed);
        note(Rule::Signatures, signed.map(|trusted| keys = trusted));
        note(Rule::Authority, rules::authority(receipt));
        note(Rule::Verification, rules::verification(receipt));
        note(Rule::Acceptance, rules::acceptance(receipt));
        note(
            Rule::Outcome,
            rules::outcome(receipt, if is_work { &require.outcome } else { SUCCESS }),
        );
        if is_work {
            if let Some(level) = require.claim_level {
                note(Rule::ClaimLevel, rules::claim_level(claims, level.0));
            }
            if !require.max_cost.is_empty() {
                note(Rule::MaxCost, rules::max_cost(receipt, &require.max_cost));
            }
            if require.files.is_some() {
                note(Rule::Files, rules::files(receipt, self.workspace));
            }
        }
        found.unmet.shrink_to_fit();
        found.ties = (!require.check.is_empty()).then(|| {
            let arguments = marks::evidence(receipt, marks::ARGUMENTS);
            let reviews =
                marks::edges(receipt, marks::REVIEWS).filter_map(marks::digest_of).collect();
            let in_subfolder = marks::check_detail(receipt, marks::FOLDER).is_some();
            Box::new(Ties { actor, keys, tree: tree(), arguments, in_subfolder, reviews })
        });
        Ok(())
    }

    fn is_current(&self, tree: Option<Digest>) -> Result<(), &'static str> {
        match tree {
            None => Err("it names no working tree"),
            tree if tree == self.workspace.tree() => Ok(()),
            _ => Err("it was made on another tree"),
        }
    }

    /// Matches checkers to work, and decides. `assessments` are this gate's own.
    pub fn decide(&self, mut assessments: Vec<Assessment>) -> Decision<'_> {
        checks::apply(self.policy, &mut assessments);
        let any = |verdict| assessments.iter().any(|it| it.verdict() == verdict);
        let work = |verdict| {
            assessments.iter().any(|it| it.role == Some(Role::Work) && it.verdict() == verdict)
        };
        let (ruling, reason) = if any(Verdict::Invalid) {
            (Ruling::Invalid, "a receipt is unreadable or invalid")
        } else if any(Verdict::Altered) {
            (Ruling::Altered, "a receipt was altered")
        } else if assessments.is_empty() {
            (Ruling::Unmet, "there are no receipts")
        } else {
            match (self.policy.needs_tree(), work(Verdict::Met), work(Verdict::Unmet)) {
                (true, true, _) => (Ruling::Passed, "work on this tree meets every rule"),
                (true, false, true) => (Ruling::Unmet, "no work on this tree meets every rule"),
                (true, false, false) => (Ruling::Unmet, "no work receipt was made on this tree"),
                (false, true, false) => (Ruling::Passed, "every work receipt meets every rule"),
                (false, _, true) => (Ruling::Unmet, "a work receipt fails a rule"),
                (false, false, false) => (Ruling::Unmet, "there are only checkers' receipts"),
            }
        };
        Decision { rulebook: &self.rulebook, assessments, ruling, reason }
    }
}

fn valid<'a>(
    verification: &'a Verification<'_>,
) -> Result<(Value<'a>, Claims, &'a Integrity, ActorId), Reason> {
    let parts = || {
        let (receipt, claims) = verification.valid()?;
        Some((
            receipt,
            claims,
            verification.integrity()?,
            receipt.get("actor").and_then(ActorId::of)?,
        ))
    };
    parts().ok_or_else(|| {
        let why = match verification.validation() {
            Validation::Unreadable(error) => Some(error.to_string()),
            Validation::Invalid(issues) => issues.listed().first().map(ToString::to_string),
            Validation::Valid(_) => None,
        };
        why.map_or("it cannot be checked".into(), Into::into)
    })
}

fn intact(integrity: &Integrity) -> Result<(), (Rule, Reason)> {
    if integrity.content.state.is_failure() {
        return Err((Rule::Hash, "its content does not match its declared hash".into()));
    }
    match integrity.signatures.iter().find(|it| it.cryptographic_state.is_failure()) {
        Some(broken) => {
            let (id, state) = (shown(&broken.key_id), broken.cryptographic_state.as_str());
            Err((Rule::Signatures, format!("the signature of key {id} is {state}").into()))
        }
        None => Ok(()),
    }
}

impl Rulebook {
    fn new(policy: &Policy) -> Self {
        let Requirements { outcome, signatures, claim_level, max_cost, files, check, .. } =
            &policy.require;
        let always = |keys: usize, outcomes: &[OutcomeStatus]| {
            let signed = match keys {
                1 => "a trusted key that speaks for the actor signed it".into(),
                _ => format!("{keys} distinct trusted keys that speak for the actor signed it"),
            };
            vec![
                (Rule::Valid, "it is a valid receipt".into()),
                (Rule::Hash, "its content matches its hash".into()),
                (Rule::Signatures, signed),
                (Rule::Authority, "not denied or expired, and within any stated limits".into()),
                (Rule::Verification, "it records no failed check".into()),
                (Rule::Acceptance, "it records no rejection or request for changes".into()),
                (Rule::Outcome, format!("the outcome is {}", either(outcomes))),
            ]
        };
        let limits = either(max_cost.iter().map(|(code, most)| format!("{} {}", most.0, code.0)));
        let asked = [
            policy.needs_tree().then(|| (Rule::Tree, "it was made on this tree".into())),
            claim_level.map(|it| (Rule::ClaimLevel, format!("at least {}", it.0.as_str()))),
            (!max_cost.is_empty()).then(|| (Rule::MaxCost, format!("the cost is within {limits}"))),
            files.map(|_| (Rule::Files, "every file artifact matches its digest".into())),
        ];
        let checks = check.iter().enumerate();
        let mut work = always(signatures.0.get(), outcome);
        work.extend(asked.into_iter().flatten());
        work.extend(checks.map(|(index, it)| (Rule::Check(index), format!("{it} succeeded"))));
        Self { work, checker: always(1, SUCCESS) }
    }
}
