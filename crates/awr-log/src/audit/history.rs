//! The audit of checkpoints: who signed them, and whether they tell one history.

use super::{Fault, History, Options, Report, Resource, Source, Stop, Tree, Witnessed};
use crate::{Error, Policy, SignedCheckpoint};

/// A checkpoint of the source, which a pinned key signed; `None` if it has none.
fn fetch<S: Source>(
    source: &S,
    which: Resource,
    policy: &Policy,
) -> Result<Option<SignedCheckpoint>, Stop<S::Error>> {
    let Some(bytes) = source.get(which).map_err(Stop::Unavailable)? else { return Ok(None) };
    let text = str::from_utf8(&bytes).map_err(|_| Error::Checkpoint("it is not UTF-8"));
    let signed = text.and_then(SignedCheckpoint::parse_saved).map_err(Fault::Checkpoint)?;
    match policy.signed_by_log(&signed) {
        Ok(_) => Ok(Some(signed)),
        Err(Error::OtherLog(origin)) => Err(Stop::OtherLog(origin)),
        Err(error) => Err(Fault::Checkpoint(error).into()),
    }
}

/// The size of the largest of `checkpoints` that a pinned key signed, or 0.
fn largest_signed_size<'a>(
    checkpoints: impl Iterator<Item = &'a SignedCheckpoint>,
    policy: &Policy,
) -> u64 {
    let mut largest = 0;
    for signed in checkpoints {
        if let Ok(checkpoint) = policy.signed_by_log(signed) {
            largest = largest.max(checkpoint.size);
        }
    }
    largest
}

/// The newest checkpoint that the audit has fetched, and its tree.
pub(super) struct Head<'a, S> {
    signed: SignedCheckpoint,
    pub(super) tree: Tree<'a, S>,
}

impl<'a, S: Source> Head<'a, S> {
    fn fetch(source: &'a S, policy: &Policy) -> Result<Self, Stop<S::Error>> {
        let signed = fetch(source, Resource::Checkpoint, policy)?.ok_or(Fault::NoCheckpoint)?;
        Ok(Self { tree: Tree::new(source, signed.unverified().clone()), signed })
    }

    /// Fetches the checkpoints, and compares them with each other and with the earlier ones.
    pub(super) fn start(
        source: &'a S,
        options: &Options<'_>,
        report: &mut Report,
    ) -> Result<Self, Stop<S::Error>> {
        // From the oldest to the newest, so that an honest log never seems to shrink.
        let policy = options.policy;
        let witnessed = if policy.needs_witnesses() {
            fetch(source, Resource::Witnessed, policy)?
        } else {
            None
        };
        let start = fetch(source, Resource::Start, policy)?.ok_or(Fault::NoCheckpoint)?;
        report.origin = Some(start.unverified().origin.clone());
        report.size = Some(start.unverified().size);
        let mut head = Self::fetch(source, policy)?;

        head.check_history(&start, options, report)?;
        if policy.needs_witnesses() {
            head.check_witnesses(witnessed.as_ref(), policy, report)?;
        }
        head.check_extends(&start, report)?;
        // Only the receipts of the start are due. A source could choose an old one to excuse others.
        let known = options.state.into_iter().chain(options.others).chain(&witnessed);
        if report.history != History::Broken
            && largest_signed_size(known, policy) > start.unverified().size
        {
            let why = "the receipts are older than a checkpoint that is known; fetch them again";
            report.not_checked.push(why.into());
        }
        report.checkpoint = Some(start);
        Ok(head)
    }

    /// Moves on to the newest checkpoint, which must extend this one.
    pub(super) fn refresh(
        &mut self,
        source: &'a S,
        policy: &Policy,
        report: &mut Report,
    ) -> Result<(), Stop<S::Error>> {
        let mut newer = Self::fetch(source, policy)?;
        if newer.check_extends(&self.signed, report)? {
            *self = newer;
        }
        Ok(())
    }

    fn check_history(
        &mut self,
        start: &SignedCheckpoint,
        options: &Options<'_>,
        report: &mut Report,
    ) -> Result<(), Stop<S::Error>> {
        let mut largest = None;
        for earlier in options.state.into_iter().chain(options.others) {
            // The log answers only for what it signed.
            match options.policy.signed_by_log(earlier) {
                Ok(signed) if signed.origin == start.unverified().origin => {
                    if self.check_extends(earlier, report)? {
                        largest = largest.max(Some(signed.size));
                    }
                }
                refused => {
                    let origin = &earlier.unverified().origin;
                    let why = match refused {
                        Err(error) => error.to_string(),
                        Ok(_) => format!("it is from another log, {origin:?}"),
                    };
                    report.not_checked.push(format!(
                        "an earlier checkpoint is of no use: {why}. For another log, name a new \
                         state file, and keep the old one"
                    ));
                }
            }
        }
        if let Some(size) = largest
            && report.history != History::Broken
            && report.not_checked.is_empty()
        {
            report.history = History::Extends { size };
        }
        Ok(())
    }

    fn check_witnesses(
        &mut self,
        witnessed: Option<&SignedCheckpoint>,
        policy: &Policy,
        report: &mut Report,
    ) -> Result<(), Stop<S::Error>> {
        // Witnesses may be down, or new, through no fault of the ledger.
        let Some(witnessed) = witnessed else {
            report.not_checked.push("no witness has cosigned a checkpoint".into());
            return Ok(());
        };
        let is_extended = self.check_extends(witnessed, report)?;
        match policy.quorum(witnessed) {
            Ok(cosignatures) if is_extended => {
                report.witnessed =
                    Some(Witnessed { size: witnessed.unverified().size, cosignatures });
            }
            Ok(_) => {}
            Err(error @ Error::NoQuorum) => report.not_checked.push(error.to_string()),
            Err(error) => report.add_fault(Fault::Checkpoint(error)),
        }
        Ok(())
    }

    /// Whether this checkpoint extends `older`. If not, both are evidence.
    fn check_extends(
        &mut self,
        older: &SignedCheckpoint,
        report: &mut Report,
    ) -> Result<bool, Stop<S::Error>> {
        let (size, earlier) = (self.tree.size(), older.unverified().size);
        let shown = self.tree.extends(older.unverified());
        // A log that withholds the tiles must not thereby keep its checkpoint out of the evidence.
        if let Ok(false) | Err(Stop::Wrong(_)) = shown {
            report.history = History::Broken;
            report.evidence.extend([older.clone(), self.signed.clone()]);
        }
        if shown? {
            return Ok(true);
        }
        report.add_fault(if size < earlier {
            Fault::Shrunk { size, earlier }
        } else {
            Fault::Fork { size, earlier }
        });
        Ok(false)
    }
}
