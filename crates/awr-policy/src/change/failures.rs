//! Why a change fails, each with what cures it.

use std::collections::HashMap;

use super::{Branch, Failure};
use crate::POLICY_PATH;
use crate::rules::Rule;
use crate::words::argument;

/// With more paths than this, a command names them as `PATH…`.
const MAX_PATHS_IN_COMMAND: usize = 8;

/// What to do about a failure.
#[derive(Debug)]
pub(super) enum Cure {
    Claim,
    MakeChange,
    MergeBase,
    RestoreFromBase,
    ReplaceReceipt,
    RemoveReceipt,
    TrustSigner,
    UndoStep,
    FurtherStep,
    ShowResult,
    /// The withheld receipt has this id.
    RestoreStep(String),
    SpendLess,
    StateCost,
    EditPolicy,
    /// The proofs must be cosigned, or need not be.
    Push {
        witnessed: bool,
    },
    /// This command must be run by one of these actors.
    Check(Vec<String>, String),
    /// One of these people must approve.
    Approve(String),
    /// This person has rejected the change.
    Answer(String),
}

/// Failures so far. Those with the same cause are one, with all their paths.
pub(super) struct Failures<'a> {
    branch: &'a Branch,
    list: Vec<(Failure, Cure)>,
    places: HashMap<(&'static str, String), usize>,
}

impl<'a> Failures<'a> {
    pub(super) fn new(branch: &'a Branch) -> Self {
        Self { branch, list: Vec::new(), places: HashMap::new() }
    }

    pub(super) fn add(
        &mut self,
        rule: &'static str,
        reason: &str,
        paths: impl IntoIterator<Item = String>,
        cure: Cure,
    ) {
        let place = *self.places.entry((rule, reason.into())).or_insert(self.list.len());
        if place == self.list.len() {
            let (advice, command) = Default::default();
            let failure =
                Failure { rule, reason: reason.into(), paths: Vec::new(), advice, command };
            self.list.push((failure, cure));
        }
        self.list[place].0.paths.extend(paths);
    }

    pub(super) fn into_list(self) -> Vec<Failure> {
        let mut all = Vec::new();
        for (failure, cure) in self.list {
            let (advice, command) = cure.words(self.branch, &failure.paths);
            all.push(Failure { advice, command, ..failure });
        }
        all
    }
}

impl Cure {
    /// The cure for a receipt that fails `rule` wherever it stands.
    pub(super) fn for_rule(rule: Rule) -> Self {
        match rule {
            Rule::Signatures => Self::TrustSigner,
            Rule::Valid => Self::RemoveReceipt,
            _ => Self::UndoStep,
        }
    }

    /// The advice, and the command that follows it.
    fn words(self, branch: &Branch, paths: &[String]) -> (String, String) {
        let (base, merge_base) = (argument(&branch.base), argument(&branch.merge_base));
        let files = if paths.len() <= MAX_PATHS_IN_COMMAND {
            paths.iter().map(|path| argument(path)).collect::<Vec<_>>().join(" ")
        } else {
            "PATH…".into()
        };
        let (remove, rebase) = (format!("rm -- {files}"), format!("git rebase -i {base}"));
        match self {
            Self::Claim => (
                "Whoever made these edits signs them as their own, and commits the receipt".into(),
                format!("awr claim --base {base}"),
            ),
            Self::MakeChange => (
                "Check that this is the branch with the work, and its base".into(),
                format!("git diff --stat {base}"),
            ),
            Self::MergeBase => ("Bring the branch up to date".into(), format!("git merge {base}")),
            Self::RestoreFromBase => {
                ("Put them back".into(), format!("git checkout {merge_base} -- {files}"))
            }
            Self::ReplaceReceipt => {
                ("Put the original back, or remove it and claim its paths".into(), remove)
            }
            Self::RemoveReceipt => ("Remove it".into(), remove),
            Self::TrustSigner => (
                format!("Unless its key is revoked, have that added to the policy on {base}. Or remove it and the later receipts, and claim their paths"),
                remove,
            ),
            Self::UndoStep => (
                "No later step mends this. Take that work out of the branch, with its receipt".into(),
                rebase,
            ),
            Self::FurtherStep => (
                "Mend the work in a further step, or by hand and then claim it".into(),
                "awr run -- COMMAND".into(),
            ),
            Self::ShowResult => (
                format!("End the change with a step whose receipt meets this rule of the policy on {base}"),
                format!("git show {}", argument(&format!("{}:{POLICY_PATH}", branch.base))),
            ),
            Self::RestoreStep(id) => (
                "Commit the missing receipt; if it is lost, remove the later ones and claim their paths. To find it".into(),
                format!("git log --all --reflog -- {}", argument(&format!(".awr/receipts/{id}.json"))),
            ),
            Self::SpendLess => {
                (format!("Have max_cost raised in the policy on {base}, or split the change"), rebase)
            }
            Self::StateCost => (
                "End the agent's session, which states its cost; or remove the receipt, undo its edits and record the step again"
                    .into(),
                "awr run --cost USD:AMOUNT -- COMMAND".into(),
            ),
            Self::EditPolicy => (
                format!("Meet a [[require.check]] of the policy on {base}, or lower its claim_level"),
                format!("git show {}", argument(&format!("{}:{POLICY_PATH}", branch.base))),
            ),
            Self::Push { witnessed } => (
                "Send the receipts to the ledger, and commit the proofs that this keeps beside them".into(),
                format!("awr push --proofs {} -- {files}", if witnessed { "witnessed" } else { "all" }),
            ),
            Self::Check(command, checkers) => {
                let command: Vec<_> = command.iter().map(|word| argument(word)).collect();
                (
                    format!("The checker ({checkers}) runs this on the finished change, with their own --key and --actor"),
                    format!("awr check --base {base} -- {}", command.join(" ")),
                )
            }
            Self::Approve(people) => (
                format!("Someone who neither did nor delegated the work ({people}) commits an approval"),
                format!("awr approve --base {base}"),
            ),
            Self::Answer(person) => (
                format!("Edit the change, or have {person} take the rejection back"),
                format!("awr approve --base {base}"),
            ),
        }
    }
}
