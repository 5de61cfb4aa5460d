//! Recording a step: a command that may change the working tree.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use awr_model::changes::Change;
use awr_tree::{Error, Git, Reading, Repository, Snapshot};

use super::child;
use super::job::{self, Job};
use super::record::{self, Moment};
use super::seen::Ran;
use super::system::{self, Signals};
use super::usage::Usage;
use crate::exit::Failure;
use crate::output;
use crate::reading::with_progress;
use crate::store::{Part, Store};

/// A step whose command has ended.
struct Step<'a> {
    job: &'a Job,
    store: Store,
    /// The repository that covered the folder at the start, and its tree if that could be read.
    repository: Option<Repository>,
    before: Option<Snapshot>,
    ran: Ran,
    usage: Usage,
}

pub(super) fn run(job: &Job) -> Result<ExitCode, Failure> {
    let (git, stop) = job.git();
    let signals = Signals::catch()?;
    // If Git refuses the repository, it does so again after the command, and that is reported.
    let repository = git.covering(&job.here).ok().flatten();
    let store = job.store(repository.as_ref())?;
    let before = repository.as_ref().map(|it| with_progress(it.progress(), || read_before(it)));
    if let Some(signal) = stop.signal() {
        return Ok(child::exit_by(signal));
    }
    if let Some(Err(error)) = &before {
        output::note(format_args!("the receipt will list no changes: {error}"));
    }

    let (ran, usage) = job.execute(job.launch(), &job.here, signals)?;

    let (git, stop) = job.git();
    let step = Step { job, store, repository, before: before.and_then(Result::ok), ran, usage };
    step.record(&git)?;
    job::exit(&step.ran, &stop)
}

fn read_before(repository: &Repository) -> Result<Snapshot, Error> {
    let mut snapshot = repository.snapshot(Reading::Cached)?;
    if system::has_output_file() {
        repository.undo_redirections(&mut snapshot, system::is_output_file)?;
    }
    Ok(snapshot)
}

impl Step<'_> {
    fn record(&self, git: &Git) -> Result<(), Failure> {
        // Our notes may end up in a log that is part of the tree. So unless they go to a terminal,
        // all of them are said before the reading of the tree that the receipt names.
        let may_be_logged = self.repository.is_some() && !io::stderr().is_terminal();
        let path = self.job.path(&self.store);
        let announces_early = may_be_logged && path.symlink_metadata().is_err();
        if announces_early {
            self.job.announce(&path);
        }
        let mut notes = Vec::new();
        let mut parts = self.observe(git, &mut notes)?;
        for note in &notes {
            output::note(note);
        }
        if may_be_logged && !notes.is_empty() && git.progress().is_running() {
            parts = self.observe(git, &mut Vec::new())?;
        }
        let path = self.job.save(&self.store, &parts)?;
        if !announces_early {
            self.job.announce(&path);
        }
        Ok(())
    }

    /// Reads the artifacts and the tree, and makes the receipt.
    fn observe(&self, git: &Git, notes: &mut Vec<String>) -> Result<Vec<Part>, Failure> {
        let job = self.job;
        let base = match &self.repository {
            Some(repository) => {
                system::wait_for_log_readers();
                repository.top()
            }
            None => &job.here,
        };
        let (artifacts, after) = with_progress(git.progress(), || {
            (job.artifacts(git, &job.here, base, notes), self.read_after(git, notes))
        });
        let mut receipt = job.plan().receipt(&self.ran, &self.usage, None);
        receipt.artifacts = artifacts;
        let (after, changes) = after.unwrap_or_else(|error| {
            notes.push(format!("the receipt names no working tree: {error}"));
            (None, Vec::new())
        });
        if let Some(after) = &after {
            receipt.evidence.extend(record::tree(after, Moment::After, &receipt.timestamps));
        }
        if let Some(snapshot) = after.as_ref().or(self.before.as_ref()) {
            self.store.link(&mut receipt, snapshot.branch());
        }
        job.parts(&self.store, receipt, &changes, notes)
    }

    fn read_after(
        &self,
        git: &Git,
        notes: &mut Vec<String>,
    ) -> Result<(Option<Snapshot>, Vec<Change>), Error> {
        let Some(repository) = git.covering(&self.job.here)? else { return Ok((None, Vec::new())) };
        let after = repository.snapshot(Reading::Cached)?;
        notes.extend(self.job.tree_notes(&repository, &after));
        let is_same = self.repository.as_ref().is_some_and(|it| it.top() == repository.top());
        let mut changes = Vec::new();
        if is_same && let Some(before) = &self.before {
            match repository.changes(before, &after) {
                Ok(found) => changes = found,
                Err(error) => notes.push(format!("the receipt lists no changes: {error}")),
            }
        }
        Ok((Some(after), changes))
    }
}
