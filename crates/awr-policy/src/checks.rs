//! Required checks: whether somebody else ran a command on the very tree that is judged.

use std::fmt;

use awr_model::jcs::Printable;
use awr_model::receipt::ActorId;
use awr_model::{Digest, Validated, Value, marks};

use crate::Signers;
use crate::requirements::Check;
use crate::rules::{Reason, Rule};
use crate::signers::KeyNumber;
use crate::words::either;

/// What a checker's receipt says that it did.
#[derive(Debug, Clone)]
pub(crate) struct CheckRun {
    pub(crate) actor: ActorId,
    /// The trusted keys that signed it.
    pub(crate) keys: Vec<KeyNumber>,
    pub(crate) tree: Option<Digest>,
    arguments: Option<Digest>,
    pub(crate) in_subfolder: bool,
    pub(crate) in_place: bool,
    /// The first rule that its receipt fails, such as `outcome` when the command failed.
    pub(crate) unmet: Option<(Rule, Reason)>,
}

impl CheckRun {
    pub(crate) fn of(
        receipt: Validated<'_>,
        keys: Vec<KeyNumber>,
        unmet: Option<(Rule, Reason)>,
    ) -> Self {
        let root = receipt.root();
        Self {
            actor: receipt.actor(),
            keys,
            tree: marks::evidence(root, marks::TREE),
            arguments: marks::evidence(root, marks::ARGUMENTS),
            in_subfolder: marks::check_detail(root, marks::FOLDER).is_some(),
            in_place: marks::check_detail(root, marks::IN_PLACE).and_then(Value::as_bool)
                == Some(true),
            unmet,
        }
    }
}

/// The work that a check must be about.
pub(crate) struct Subject<'a> {
    pub(crate) tree: Option<Digest>,
    /// Whoever did it, and so may not check it.
    pub(crate) authors: &'a [ActorId],
}

/// Why a run does not meet a check. A later variant came closer, and is the one to report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shortfall<'a> {
    NoChecker,
    OtherCommand,
    OtherTree,
    Subfolder,
    OtherActor,
    FailsRule(&'static str, &'a str),
    SelfCheck,
}

impl Check {
    /// The first of `runs` that meets this check, or how the closest fell short.
    pub(crate) fn find<'a>(
        &self,
        subject: &Subject<'_>,
        runs: impl IntoIterator<Item = &'a CheckRun>,
        signers: &Signers,
    ) -> Result<&'a CheckRun, Shortfall<'a>> {
        let arguments = marks::arguments(&self.command);
        let mut closest = Shortfall::NoChecker;
        for run in runs {
            match self.shortfall(arguments, subject, run, signers) {
                None => return Ok(run),
                Some(shortfall) => closest = closest.max(shortfall),
            }
        }
        Err(closest)
    }

    /// Whether `run` is of this command on the subject's tree, and the command failed.
    pub(crate) fn failed_in(&self, run: &CheckRun, subject: &Subject<'_>) -> bool {
        run.arguments == Some(marks::arguments(&self.command))
            && run.tree == subject.tree
            && !run.in_subfolder
            && matches!(run.unmet, Some((Rule::Outcome | Rule::Verification, _)))
    }

    fn shortfall<'a>(
        &self,
        arguments: Digest,
        subject: &Subject<'_>,
        run: &'a CheckRun,
        signers: &Signers,
    ) -> Option<Shortfall<'a>> {
        if run.arguments != Some(arguments) {
            return Some(Shortfall::OtherCommand);
        }
        if subject.tree.is_none() || run.tree != subject.tree {
            return Some(Shortfall::OtherTree);
        }
        if run.in_subfolder {
            return Some(Shortfall::Subfolder);
        }
        if let Some((rule, why)) = &run.unmet {
            return Some(Shortfall::FailsRule(rule.name(), why));
        }
        if !is_independent(run, subject.authors, signers) {
            return Some(Shortfall::SelfCheck);
        }
        if !self.by.iter().any(|pattern| pattern.matches(&run.actor)) {
            return Some(Shortfall::OtherActor);
        }
        None
    }
}

/// Whether a key signed the run that can sign for none of the work's authors.
pub(crate) fn is_independent(run: &CheckRun, authors: &[ActorId], signers: &Signers) -> bool {
    for number in &run.keys {
        let key = signers.key(*number);
        if !authors.iter().any(|author| key.may_speak_for(author)) {
            return true;
        }
    }
    false
}

impl fmt::Display for Shortfall<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoChecker => "no checker's receipt reviews this content hash, or names this tree",
            Self::OtherCommand => "its checker ran another command",
            Self::OtherTree => "its checker did not run on the same tree",
            Self::Subfolder => "its checker ran in a subfolder, not at the top of the tree",
            Self::OtherActor => "its checker is someone else",
            Self::FailsRule(rule, why) => {
                return write!(f, "its checker's receipt fails {rule}: {why}");
            }
            Self::SelfCheck => "a self-check: the checker's key also speaks for the work's actor",
        })
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` by {}", Printable::new(&self.command.join(" ")).clip(120), either(&self.by))
    }
}
