//! What recording a step and recording a check have in common.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use awr_model::changes::Change;
use awr_model::receipt::{Artifact, Receipt};
use awr_tree::{Caveat, Git, MAX_ARTIFACTS, Omission, Pattern, RECEIPTS, Repository, Snapshot};

use super::child::{self, Launch};
use super::record::Plan;
use super::seen::Ran;
use super::system::{self, Signals, Stop};
use super::terms::Terms;
use super::usage::{Usage, UsageFile};
use crate::exit::{Exit, Failure};
use crate::output;
use crate::secret::{Identity, Secret};
use crate::store::{self, Part, Store};
use crate::terminal::{counted, path_text};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    pub(super) terms: Terms,

    #[command(flatten)]
    pub(super) secret: Secret,

    /// Record the digests of these files after the command: a path, a folder or a quoted glob
    #[arg(long, value_name = "GLOB", value_parser = Pattern::parse)]
    artifact: Vec<Pattern>,

    /// The JSON file in which the command reports its model, tokens and cost
    /// [default: a temporary one; the command finds either in $AWR_USAGE_FILE]
    #[arg(long, value_name = "FILE")]
    usage_file: Option<PathBuf>,

    /// Record the command's arguments. A signed receipt is permanent: mind any secrets in them
    #[arg(long)]
    record_args: bool,

    /// The receipt's file, which must be new [default: a new file in .awr/receipts/]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Do not say where the receipt went
    #[arg(long, short)]
    quiet: bool,

    /// The command and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    pub(super) command: Vec<OsString>,
}

/// A command that is about to be recorded.
pub(super) struct Job {
    options: Options,
    identity: Option<Identity>,
    receipt_id: String,
    /// The variables that no child may inherit.
    hidden: Vec<OsString>,
    /// The current folder: absolute, and without links.
    pub(super) here: PathBuf,
}

impl Job {
    /// Whatever can be refused is refused before the command starts.
    pub(super) fn new(options: Options, identity: Option<Identity>) -> Result<Self, Failure> {
        if identity.is_some() {
            system::guard_memory();
        }
        let hidden = child::secret_variables(options.secret.variable(), &options.command)?;
        let here = Path::new(".").canonicalize().map_err(|error| {
            Failure::new(Exit::Usage, format_args!("cannot use the current folder: {error}"))
        })?;
        let job = Self { options, identity, receipt_id: store::new_id(), hidden, here };
        job.plan().try_out()?;
        Ok(job)
    }

    pub(super) fn plan(&self) -> Plan<'_> {
        Plan {
            receipt_id: &self.receipt_id,
            terms: &self.options.terms,
            key_id: self.identity.as_ref().map(|identity| &*identity.key_id),
            command: &self.options.command,
            records_arguments: self.options.record_args,
        }
    }

    /// Git, whose reading a signal stops from now on.
    pub(super) fn git(&self) -> (Git, Stop) {
        let git = Git::default().hiding(&self.hidden);
        let stop = Stop::on_signals(git.progress());
        (git, stop)
    }

    /// The store for the receipt, once it is sure that the receipt can be written.
    pub(super) fn store(&self, repository: Option<&Repository>) -> Result<Store, Failure> {
        let store = repository.map_or_else(|| Store::in_folder(&self.here), Store::of);
        Store::prepare(&self.path(&store))?;
        Ok(store)
    }

    /// The file of the receipt's first part.
    pub(super) fn path(&self, store: &Store) -> PathBuf {
        self.options.output.clone().unwrap_or_else(|| store.path(&self.receipt_id))
    }

    pub(super) fn launch(&self) -> Launch<'_> {
        Launch::new(&self.options.command, &self.hidden)
    }

    /// Runs the command, which starts in `folder`, and reads what it says that it used.
    pub(super) fn execute(
        &self,
        mut launch: Launch<'_>,
        folder: &Path,
        signals: Signals,
    ) -> Result<(Ran, Usage), Failure> {
        let file = UsageFile::prepare(self.options.usage_file.as_deref(), folder);
        launch.variables.push(file.variable());
        let ran = child::run(&launch, signals)?;
        let mut usage = file.read();
        // Only validation knows which currencies and amounts a receipt can hold.
        if usage.cost.is_some() && self.plan().receipt(&ran, &usage, None).finish().is_err() {
            output::note("usage left unknown: a receipt cannot hold the cost that was reported");
            usage.cost = None;
        }
        Ok((ran, usage))
    }

    /// The files of `--artifact` in the folder `here`, named from `base`.
    pub(super) fn artifacts(
        &self,
        git: &Git,
        here: &Path,
        base: &Path,
        notes: &mut Vec<String>,
    ) -> Vec<Artifact> {
        let artifacts = git.artifacts(&self.options.artifact, here, base);
        notes.extend(artifacts.omissions.iter().map(omission_note));
        artifacts.recorded
    }

    /// The receipt's signed parts. If signing fails, they are written unsigned, and not lost.
    pub(super) fn parts(
        &self,
        store: &Store,
        receipt: Receipt,
        changes: &[Change],
        notes: &mut Vec<String>,
    ) -> Result<Vec<Part>, Failure> {
        let parts = match store::parts(receipt.clone(), changes, self.identity.as_ref()) {
            Ok(parts) => parts,
            Err(failure) => {
                let kept = self.save(store, &store::parts(receipt, changes, None)?)?;
                return Err(failure.help(format_args!("it is unsigned, in {}", path_text(&kept))));
            }
        };
        if let (Some(output), 2..) = (&self.options.output, parts.len()) {
            let more = counted(parts.len() - 1, "more receipt");
            let second = path_text(&store::part_path(output, 1));
            notes
                .push(format!("the changes continue in {more}, from {second}: keep them together"));
        }
        Ok(parts)
    }

    /// Writes the receipt, and returns the file of its first part.
    pub(super) fn save(&self, store: &Store, parts: &[Part]) -> Result<PathBuf, Failure> {
        Ok(store.save(parts, self.options.output.as_deref())?.swap_remove(0))
    }

    pub(super) fn is_quiet(&self) -> bool {
        self.options.quiet
    }

    /// Says where the receipt is.
    pub(super) fn announce(&self, path: &Path) {
        if !self.is_quiet() {
            let what = if self.identity.is_some() { "receipt" } else { "unsigned receipt" };
            let shown = path_text(path.strip_prefix(&self.here).unwrap_or(path));
            output::note(format_args!("wrote the {what} {shown}"));
        }
    }

    /// What the user should know of the tree that the receipt names.
    pub(super) fn tree_notes(&self, repository: &Repository, snapshot: &Snapshot) -> Vec<String> {
        let mut notes: Vec<String> = snapshot.caveats().iter().map(caveat_note).collect();
        if let Some(path) = &self.options.output
            && repository.covers(path).unwrap_or(false)
        {
            notes.push(format!(
                "the receipt has changed the tree that it names; \
                 for `awr gate`, move it to {RECEIPTS} or out of the tree"
            ));
        }
        notes
    }
}

/// Ends as the command ended, unless a signal has since told this process to stop.
pub(super) fn exit(ran: &Ran, stop: &Stop) -> Result<ExitCode, Failure> {
    system::release_signals();
    match stop.signal() {
        Some(signal) => Ok(child::exit_by(signal)),
        None => child::exit_as(ran),
    }
}

fn caveat_note(caveat: &Caveat) -> String {
    match caveat {
        Caveat::EmptySubmodule(path) => format!(
            "the submodule {} is not checked out, so a clone that has it is another tree; \
             run `git submodule update --init` first",
            path_text(path)
        ),
        Caveat::NestedRepository(path) => format!(
            "{} is a repository of its own, whose files are not recorded; \
             have Git ignore it, or add it as a submodule",
            path_text(path)
        ),
    }
}

fn omission_note(omission: &Omission) -> String {
    match omission {
        Omission::NoMatch(glob) => {
            format!("--artifact {} matches no file", path_text(glob.as_ref()))
        }
        Omission::Unreadable(name, error) => {
            format!("{} is recorded without a digest: {error}", path_text(name.as_ref()))
        }
        Omission::BadName(name) => format!(
            "{} is recorded without a digest: a receipt cannot hold its name",
            path_text(name.as_ref())
        ),
        Omission::TooMany(rest) => {
            format!(
                "a receipt holds {MAX_ARTIFACTS} artifacts: {} left out",
                counted(*rest, "more file")
            )
        }
        Omission::Interrupted => "not all artifacts are recorded: it was interrupted".into(),
    }
}
