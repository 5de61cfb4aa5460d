//! The rules for each role, each with the words for when it is met.

use awr_model::receipt::OutcomeStatus;

use crate::Policy;
use crate::rules::Rule;
use crate::words::either;

#[derive(Debug)]
pub(super) struct Rulebook {
    pub(super) work: Vec<(Rule, String)>,
    pub(super) evidence: Vec<(Rule, String)>,
}

impl Rulebook {
    pub(super) fn new(policy: &Policy) -> Self {
        let require = &policy.require;
        let mut work = always(require.signatures.0.get(), &require.outcome);
        let mut evidence = always(1, &[OutcomeStatus::Succeeded]);
        let is_audit = !policy.needs_tree();
        if !is_audit {
            work.push((Rule::Tree, "it was made on this tree".into()));
        }
        if let Some(level) = require.claim_level {
            work.push((Rule::ClaimLevel, format!("at least {}", level.0.as_str())));
        }
        if !require.max_cost.is_empty() {
            let limits = require.cost_limits();
            work.push((Rule::MaxCost, format!("the cost is within {limits}")));
            if is_audit {
                evidence.push((Rule::MaxCost, format!("it states no cost over {limits}")));
            }
        }
        if require.files.is_some() {
            work.push((Rule::Files, "every file artifact matches its digest".into()));
        }
        if require.actions.is_some() {
            work.push((Rule::Actions, "every action that ran is of an allowed type".into()));
        }
        if require.log.is_some() {
            work.push((Rule::Log, "a proof shows that the ledger's log holds it".into()));
        }
        for (index, check) in require.check.iter().enumerate() {
            work.push((Rule::Check(index), format!("{check} succeeded")));
        }
        Self { work, evidence }
    }
}

fn always(keys: usize, outcomes: &[OutcomeStatus]) -> Vec<(Rule, String)> {
    let signed = match keys {
        1 => "a trusted key that speaks for the actor signed it".into(),
        _ => format!("{keys} distinct trusted keys that speak for the actor signed it"),
    };
    // The words of a scope are free text, which nothing here can judge.
    let authority = "not denied or expired, and within any window and spend limit that it states";
    vec![
        (Rule::Valid, "it is a valid receipt".into()),
        (Rule::Hash, "its content matches its hash".into()),
        (Rule::Signatures, signed),
        (Rule::Authority, authority.into()),
        (Rule::Verification, "it records no failed check".into()),
        (Rule::Acceptance, "it records no rejection or request for changes".into()),
        (Rule::Outcome, format!("the outcome is {}", either(outcomes))),
    ]
}
