//! Recording a check: a command that judges the working tree as it was before the command.

use std::path::Path;
use std::process::ExitCode;

use awr_model::receipt::{Edge, Evidence, Reference};
use awr_model::{Digest, Verifier, marks};
use awr_tree::{Error, Reading, Repository, Snapshot};

use super::child;
use super::copy::FreshCopy;
use super::job::{self, Job};
use super::record::{self, Check, Moment};
use super::system::Signals;
use crate::exit::{Exit, Failure};
use crate::output::{self, Loaded};
use crate::reading::with_progress;

/// What is checked.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    /// The work in this receipt.
    Receipt(&'a Path),
    /// The working tree, whoever made it.
    Tree { base: Option<&'a str> },
}

/// The receipt that a check reviews.
struct Work {
    name: String,
    reference: Reference,
    tree: Option<Digest>,
}

pub(super) fn run(job: &Job, subject: Subject<'_>, in_place: bool) -> Result<ExitCode, Failure> {
    let (git, stop) = job.git();
    let signals = Signals::catch()?;
    let repository = git.covering(&job.here).map_err(undigested)?;
    let (work, merge_base) = match (subject, &repository) {
        (Subject::Receipt(path), _) => (Some(Work::read(path)?), None),
        (Subject::Tree { base: Some(base) }, Some(repository)) => {
            (None, Some(repository.merge_base(base).map_err(unusable_base)?))
        }
        (Subject::Tree { base: None }, Some(_)) => (None, None),
        (Subject::Tree { .. }, None) => {
            let why = "there is no tree to check: this folder is not part of a Git working tree";
            return Err(Failure::new(Exit::Usage, why).help("run it at the top of the checkout"));
        }
    };
    let store = job.store(repository.as_ref())?;
    let top = repository.as_ref().map_or(&*job.here, Repository::top);
    let subfolder = job.here.strip_prefix(top).unwrap_or(Path::new(""));

    let copy = match &repository {
        Some(repository) if !in_place => Some(FreshCopy::create(repository.top(), subfolder)?),
        _ => None,
    };
    let snapshot = repository.as_ref().map(|it| read(it, copy.as_ref())).transpose();
    if let Some(signal) = stop.signal() {
        drop(copy);
        return Ok(child::exit_by(signal));
    }
    let snapshot = snapshot.map_err(undigested)?;
    if let (Some(repository), Some(snapshot)) = (&repository, &snapshot) {
        job.tree_notes(repository, snapshot).into_iter().for_each(output::note);
    }
    note_if_uncounted(work.as_ref(), snapshot.as_ref(), subfolder);

    let mut launch = job.launch();
    if let Some(copy) = &copy {
        copy.redirect(&mut launch, &job.here);
    }
    let (folder, base) = copy.as_ref().map_or((&*job.here, top), |it| (it.here(), it.top()));
    let (ran, usage) = job.execute(launch, folder, signals)?;

    let (git, stop) = job.git();
    let check = Check { subfolder, in_place: copy.is_none() };
    let mut receipt = job.plan().receipt(&ran, &usage, Some(check));
    let mut notes = Vec::new();
    receipt.artifacts =
        with_progress(git.progress(), || job.artifacts(&git, folder, base, &mut notes));
    if let Some(snapshot) = &snapshot {
        receipt.evidence.extend(record::tree(snapshot, Moment::Before, &receipt.timestamps));
    }
    if let Some(id) = merge_base {
        let base =
            Evidence::new("base", "commit", "The merge base.", &receipt.timestamps.started_at);
        receipt.evidence.push(base.r#ref(Reference::new("git", "commit", id)));
    }
    receipt.lineage.references.extend(work.map(|it| Edge::new(marks::REVIEWS, it.reference)));
    if copy.is_some() && !ran.succeeded() && !job.is_quiet() {
        notes.push(
            "the check ran in a fresh copy, which has no ignored files and no .git; \
             if it needs them, give --in-place"
                .into(),
        );
    }
    let parts = job.parts(&store, receipt, &[], &mut notes)?;
    notes.into_iter().for_each(output::note);
    job.announce(&job.save(&store, &parts)?);
    drop(copy);
    job::exit(&ran, &stop)
}

/// A checker reads every byte, and takes no cache's word.
fn read(repository: &Repository, copy: Option<&FreshCopy>) -> Result<Snapshot, Error> {
    with_progress(repository.progress(), || match copy {
        Some(copy) => copy.fill(repository),
        None => repository.snapshot(Reading::Everything),
    })
}

fn note_if_uncounted(work: Option<&Work>, snapshot: Option<&Snapshot>, subfolder: &Path) {
    if !subfolder.as_os_str().is_empty() {
        output::note("this is not the top of the tree: no gate will count the check");
    }
    if let Some(Work { name, tree, .. }) = work
        && (tree.is_none() || *tree != snapshot.map(Snapshot::digest))
    {
        output::note(format_args!("{name} does not name this tree: no gate will count the check"));
    }
}

impl Work {
    fn read(path: &Path) -> Result<Self, Failure> {
        let work = Loaded::read(path, Verifier::new())?;
        work.intact()?;
        let id = work.root().str("receipt_id").unwrap_or_default();
        let reference = marks::receipt_ref(id).digest(work.integrity.content.computed);
        let tree = marks::evidence(work.root(), marks::TREE);
        Ok(Self { name: work.name.to_string(), reference, tree })
    }
}

fn undigested(error: Error) -> Failure {
    Failure::new(Exit::Usage, format_args!("cannot digest the working tree: {error}"))
}

fn unusable_base(error: Error) -> Failure {
    let help = match error {
        Error::SeveralMergeBases(_) => "merge the base into this branch, or leave --base out",
        _ => "fetch that branch with its history, or leave --base out",
    };
    Failure::new(Exit::Usage, format_args!("cannot use --base: {error}")).help(help)
}
