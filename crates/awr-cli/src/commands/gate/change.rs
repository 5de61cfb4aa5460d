//! A branch against its base: what Git and the disk have to tell the gate.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use awr_model::jcs::Printable;
use awr_model::revision::WorkId;
use awr_model::{Digest, Document, Verification, changes, marks, schema};
use awr_policy::change::{Assessment, Branch, Decision, Gate};
use awr_policy::{POLICY_PATH, Policy};
use awr_tree::{Comparison, Error, Git, Repository};

use super::proof_for;
use super::root::Root;
use crate::exit::{Exit, Failure};
use crate::inputs::{Inputs, Origin, Progress};
use crate::proofs::Proofs;
use crate::reading::with_progress;
use crate::terminal::path_text;
use crate::{files, policy_file};

/// The working tree's change, and the policy that judges it.
pub(crate) struct OpenChange {
    pub(crate) repository: Repository,
    pub(crate) policy: Policy,
    /// Where the policy is from, printably.
    pub(crate) policy_name: String,
    pub(crate) branch: Branch,
    comparison: Comparison,
    /// The base's receipts that approve or reject this very change.
    earlier_words: Vec<(PathBuf, Vec<u8>)>,
}

/// What the gate needs of the receipts that the base holds.
#[derive(Default)]
struct Earlier {
    work: HashSet<WorkId>,
    words: Vec<(PathBuf, Vec<u8>)>,
}

impl OpenChange {
    /// Compares the working tree with `base`. The policy is the base's, unless a file is named.
    pub(crate) fn open(
        base: &str,
        policy: Option<&Path>,
        root: Option<&Path>,
    ) -> Result<Self, Failure> {
        let repository = find_repository(root.unwrap_or(Path::new(".")))?;
        let comparison = with_progress(repository.progress(), || repository.compare(base));
        let comparison = comparison.map_err(unusable)?;
        let (policy_name, policy) = match policy {
            Some(path) => (path_text(path), policy_file::load(path)?),
            None => policy_at(&repository, base)?,
        };
        let receipts = &comparison.receipts;
        let digest = changes::digest(&comparison.changes);
        let earlier = read_earlier(repository.top(), &receipts.earlier, digest)?;
        let branch = Branch {
            base: base.into(),
            merge_base: comparison.merge_base.clone(),
            changes: comparison.changes.clone(),
            gone_from_base: repository.gone_from(base, &comparison).map_err(unusable)?,
            earlier: earlier.work,
            disturbed: receipts
                .edited
                .iter()
                .chain(&receipts.removed)
                .map(|it| path_text(it))
                .collect(),
        };
        Ok(Self {
            repository,
            policy,
            policy_name,
            branch,
            comparison,
            earlier_words: earlier.words,
        })
    }

    /// The receipts' files that the base does not have.
    pub(crate) fn new_receipts(&self) -> Vec<PathBuf> {
        self.comparison.receipts.new.iter().map(|path| self.repository.top().join(path)).collect()
    }

    /// Judges the change by its new receipts, and by any `others`.
    pub(crate) fn judge(&self, others: Option<&Inputs>) -> Result<Decision, Failure> {
        let root = Root::with_tree(self.repository.top(), self.comparison.tree);
        let (gate, verifier) =
            (Gate::new(&self.policy, &self.branch, &root), self.policy.verifier());

        let proofs = Proofs::beside_receipts();
        let assess = |name: String, origin: &Origin, verification: &Verification<'_>| {
            let proof = proof_for(&self.policy, &proofs, origin, verification);
            gate.assess_with_proof(name, verification, proof.as_deref())
        };

        let mut receipts = Vec::new();
        let own = Inputs::new(self.new_receipts(), false, None);
        self.read(&own, &mut receipts, |origin, verification| {
            let name = origin.path.strip_prefix(self.repository.top()).unwrap_or(&origin.path);
            Some(assess(path_text(name), origin, verification))
        })?;
        if let Some(others) = others {
            self.read(others, &mut receipts, |origin, verification| {
                let is_read = self.is_in_the_folder(&origin.path);
                (!is_read).then(|| assess(origin.to_string(), origin, verification))
            })?;
        }

        let mut dropped = Vec::new();
        let deleted = self.repository.dropped_receipts(&self.comparison).map_err(unusable)?;
        for (path, bytes) in deleted.iter().chain(&self.earlier_words) {
            dropped.push(gate.assess(path_text(path), &verifier.verify(bytes)));
        }
        Ok(gate.decide(&receipts, &dropped))
    }

    fn read(
        &self,
        inputs: &Inputs,
        into: &mut Vec<Assessment>,
        assess: impl Fn(&Origin, &Verification<'_>) -> Option<Assessment> + Sync,
    ) -> Result<(), Failure> {
        let read = inputs.verify(&self.policy.verifier(), &Progress::hidden(), assess, |results| {
            into.extend(results.into_iter().flatten());
            Ok(())
        });
        read.map_err(Failure::output)?.note();
        Ok(())
    }

    /// Whether the comparison has already accounted for this file, as new or as the base's.
    fn is_in_the_folder(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        let Ok(inside) = real.strip_prefix(self.repository.top()) else { return false };
        let receipts = &self.comparison.receipts;
        [&receipts.new, &receipts.earlier, &receipts.edited].iter().any(|sorted| {
            sorted.binary_search_by(|it| it.as_os_str().cmp(inside.as_os_str())).is_ok()
        })
    }
}

fn find_repository(folder: &Path) -> Result<Repository, Failure> {
    let name = path_text(folder);
    let real = folder
        .canonicalize()
        .map_err(|error| Failure::new(Exit::Usage, format_args!("cannot use {name}: {error}")))?;
    Git::default().covering(&real).map_err(unusable)?.ok_or_else(|| {
        Failure::new(
            Exit::Usage,
            format_args!("{} is not part of a Git working tree", path_text(&real)),
        )
        .help("--base compares a checkout with a branch; run this inside the repository")
    })
}

/// The policy as the base has it now, so that a revocation there counts at once.
fn policy_at(repository: &Repository, base: &str) -> Result<(String, Policy), Failure> {
    let name = format!("{POLICY_PATH} at {}", Printable::new(base));
    match repository.file_at(base, POLICY_PATH).map_err(unusable)? {
        Some(bytes) => Ok((name.clone(), policy_file::parse(&name, &bytes)?)),
        None => Err(Failure::new(Exit::Usage, format_args!("there is no {name}")).help(
            "a change cannot bring its own policy: run `awr init` and commit the policy to that \
             branch first, or name one with --policy",
        )),
    }
}

/// Reads the base's receipts, without verifying them: the base has judged them already.
fn read_earlier(top: &Path, receipts: &[PathBuf], change: Digest) -> Result<Earlier, Failure> {
    let (mut all, mut bytes) = (Earlier::default(), Vec::new());
    for path in receipts {
        bytes.clear();
        files::read_into(&top.join(path), &mut bytes)
            .map_err(|error| Failure::invalid(path_text(path), error))?;
        if let Ok(text) = awr_model::decode(&bytes)
            && let Ok(document) = Document::parse_with(text, schema::LIMITS)
        {
            all.work.extend(WorkId::of(document.root()));
            if marks::evidence(document.root(), marks::CHANGE) == Some(change) {
                all.words.push((path.clone(), bytes.clone()));
            }
        }
    }
    Ok(all)
}

fn unusable(error: Error) -> Failure {
    let failure = Failure::new(Exit::Usage, &error);
    match error {
        Error::UnknownRevision(_) => failure.help(
            "name a branch that this clone has, such as origin/main; `git fetch` may bring it",
        ),
        Error::SeveralMergeBases(_) => failure.help("merge the base into this branch, or rebase"),
        Error::Shallow(_) | Error::MissingObject(_) => failure.help(
            "the gate needs the history and its files: `git fetch --unshallow`, or clone without \
             --depth and --filter",
        ),
        _ => failure,
    }
}
