//! The receipt of a run. It claims no more than was seen.

use std::path::Path;
use std::time::{Duration, SystemTime};

use awr_model::marks;
use awr_model::receipt::{
    Action, ActionStatus, Actor, ActorType, Artifact, Coverage, Edge, Evidence, Json, Lineage,
    Metadata, Outcome, OutcomeStatus, Reference,
};
use awr_model::schema::is_blank;
use awr_model::sig::{Attests, Header};
use awr_model::{BuildError, Builder, ClaimLevel, Finished, Time};

use super::child::{End, Passed, Ran, Seen, Stream, StreamEnd};
use super::{Args, system};
use crate::exit::{Exit, Failure};
use crate::secret::Identity;
use crate::terminal::counted;
use crate::tree::Tree;

/// The schemas' bound on a name or an id, in code points.
const MAX_LABEL: usize = 512;
/// Each takes one of the 50,000 values that a receipt may hold, and artifacts may take 42,000.
const MAX_RECORDED_ARGUMENTS: usize = 5000;

/// The working tree at one time.
pub(super) struct Snapshot {
    pub(super) tree: Tree,
    pub(super) commit: Option<String>,
    pub(super) at: SystemTime,
}

/// All that is known before the command starts.
pub(super) struct Plan<'a> {
    pub(super) receipt_id: String,
    args: &'a Args,
    identity: Option<Identity>,
    reviews: Option<Reference>,
    /// The way from the top of the tree to the current folder.
    folder: &'a Path,
    program: String,
}

impl<'a> Plan<'a> {
    /// Refuses a plan that could not end in a valid receipt.
    pub(super) fn new(
        args: &'a Args,
        identity: Option<Identity>,
        reviews: Option<Reference>,
        folder: &'a Path,
    ) -> Result<Self, Failure> {
        if args.record_args && args.command.len() > MAX_RECORDED_ARGUMENTS {
            let why = format!("--record-args holds at most {MAX_RECORDED_ARGUMENTS} arguments");
            return Err(Failure::new(Exit::Usage, why));
        }
        let (receipt_id, program) = (uuid::Uuid::now_v7().to_string(), program(args));
        let plan = Self { receipt_id, args, identity, reviews, folder, program };
        let (started_at, seen) = (SystemTime::now(), Seen::only(End::Code(0)));
        let trial = Ran { started_at, duration: Duration::ZERO, terminals: Vec::new(), seen };
        match plan.builder(&trial, None).finish(started_at) {
            Ok(_) => Ok(plan),
            Err(error) => Err(Failure::new(Exit::Usage, error.to_string().trim_end())
                .help("correct that option; nothing was run")),
        }
    }

    pub(super) fn is_signed(&self) -> bool {
        self.identity.is_some()
    }

    pub(super) fn receipt(
        &self,
        ran: &Ran,
        snapshot: Option<&Snapshot>,
        artifacts: Vec<Artifact>,
    ) -> Result<Finished, Failure> {
        // The clock may have been set back meanwhile.
        let now = Time::from(SystemTime::now().max(ran.started_at + ran.duration));
        let builder = artifacts.into_iter().fold(self.builder(ran, snapshot), Builder::artifact);
        let sign = |receipt: Finished| -> Result<_, BuildError> {
            let Some(Identity { key, key_id }) = &self.identity else { return Ok(receipt) };
            let (signed_at, attests) = (Some(now.as_str()), Some(Attests::Observed));
            receipt.sign(key, &Header { signed_at, attests, ..Header::new(key_id) })
        };
        builder.finish(&now).and_then(sign).map_err(|error| Failure::new(Exit::Internal, error))
    }

    fn builder(&self, ran: &Ran, snapshot: Option<&Snapshot>) -> Builder {
        let Self { receipt_id, args, identity, reviews, folder, program } = self;
        let (start, end) = (ran.started_at, ran.started_at + ran.duration);
        let actor = args.terms.actor.clone().map(Actor::from).unwrap_or_else(|| {
            Actor::new(ActorType::Agent, identity.as_ref().map_or("unknown", |it| &it.key_id))
        });
        let intent = args.terms.intent.clone().unwrap_or_else(|| match reviews {
            Some(_) => format!("Check the work with {program}"),
            None => format!("Run {program}"),
        });
        let (status, summary, facts) = ending(&ran.seen, program);
        let (done, level) = match status {
            OutcomeStatus::Succeeded => (ActionStatus::Completed, ClaimLevel::Executed),
            _ => (ActionStatus::Failed, ClaimLevel::Asserted),
        };
        let mut action = Action::new("command", "process.run", format!("Run {program}"), done)
            .tool_ref(Reference::new("process", "program", program))
            .started_at(start)
            .completed_at(end)
            .coverage(Coverage::ObservedOnly);
        action.error = (done == ActionStatus::Failed).then(|| summary.clone());
        action.metadata = args.record_args.then(|| {
            let words = args.command.iter().map(|word| Json::from(&*word.to_string_lossy()));
            Metadata::from([("command".into(), Json::Array(words.collect()))])
        });

        let mut evidence =
            vec![Evidence::new("exit", "exit_status", &summary, end).metadata(facts)];
        evidence.extend(ran.terminals.iter().map(|stream| output(*stream, None, end)));
        evidence.extend(ran.seen.passed.iter().map(|(stream, it)| output(*stream, Some(it), end)));
        evidence.extend(snapshot.into_iter().flat_map(|it| it.evidence(reviews.is_some())));
        // Anyone can test a guess against a digest, so only a checker's receipt has this one.
        evidence.extend(reviews.is_some().then(|| {
            let digest = marks::arguments(args.command.iter().map(|word| word.as_encoded_bytes()));
            let summary = "The digest of the command and its arguments.";
            let mut arguments = Evidence::new("arguments", marks::ARGUMENTS, summary, start);
            arguments.metadata = (!folder.as_os_str().is_empty()).then(|| {
                Metadata::from([(marks::FOLDER.into(), Json::from(&*folder.to_string_lossy()))])
            });
            arguments.digest(digest)
        }));
        let edges = reviews.iter().map(|work| Edge::new(marks::REVIEWS, work.clone()));
        let builder = Builder::new(receipt_id, actor, &*intent, start)
            .authority(args.terms.authority())
            .cost(args.terms.cost())
            .action(action)
            .outcome(Outcome::new(status, summary).claim_level(level))
            .lineage(Lineage::new().references(edges))
            .completed_at(end)
            .duration_ms(ran.duration.as_millis().try_into().unwrap_or(u64::MAX));
        evidence.into_iter().fold(builder, Builder::evidence)
    }
}

/// The program's name without its folder. A whole command line given as one word has no name.
fn program(args: &Args) -> String {
    let word = Path::new(&args.command[0]);
    let is_line = word.to_string_lossy().contains([' ', '=']) && !word.is_file();
    let name = word.file_name().filter(|_| !is_line).unwrap_or_default();
    label(&name.to_string_lossy())
}

/// `text` as a receipt can hold it in a name.
pub(super) fn label(text: &str) -> String {
    let text: String = text.chars().take(MAX_LABEL).collect();
    if text.chars().all(is_blank) { "(unnamed)".into() } else { text }
}

/// How the command ended: as a status, in words and as data.
fn ending(seen: &Seen, program: &str) -> (OutcomeStatus, String, Metadata) {
    let (mut status, mut words, fact) = match &seen.end {
        End::Code(code) => (
            if *code == 0 { OutcomeStatus::Succeeded } else { OutcomeStatus::Failed },
            format!("{program} exited with code {code}."),
            ("exit_code", Json::from(*code)),
        ),
        End::Signal(signal) => {
            let name = system::signal_name(*signal);
            let stopped = system::INTERRUPTS.contains(signal);
            let status = if stopped { OutcomeStatus::Cancelled } else { OutcomeStatus::Failed };
            (status, format!("{program} was ended by {name}."), ("signal", name.into()))
        }
        End::NotStarted(error) => {
            let words = format!("{program} could not be started: {}.", error.kind());
            (OutcomeStatus::Failed, words, ("started", false.into()))
        }
    };
    let mut facts = Metadata::from([(fact.0.into(), fact.1)]);
    if let Some(error) = seen.lost_output() {
        status = OutcomeStatus::Failed;
        words += &format!(" Its output could not be written: {}.", error.kind());
    }
    // A program that is told to stop may still exit with 0, and its work is no more done for that.
    if let Some(name) = seen.interrupt.map(system::signal_name) {
        status = OutcomeStatus::Cancelled;
        words += &format!(" The run was interrupted by {name}.");
        facts.insert("interrupted_by".into(), name.into());
    }
    (status, words, facts)
}

/// One output stream, which was a terminal unless something `passed`.
fn output(stream: Stream, passed: Option<&Passed>, at: SystemTime) -> Evidence {
    let (id, name) = match stream {
        Stream::Out => ("stdout", "Standard output"),
        Stream::Error => ("stderr", "Standard error"),
        Stream::Both => ("output", "Standard output and standard error, together"),
    };
    let evidence = |words: &str| Evidence::new(id, "output", format!("{name}: {words}."), at);
    let Some(Passed { digest, size, end }) = passed else {
        return evidence("a terminal, not digested").metadata([("digested".into(), false.into())]);
    };
    let rest = match end {
        StreamEnd::Complete => "",
        StreamEnd::LeftOpen => ", while a process left running still held it open",
        StreamEnd::Broken(_) => ", before it could no longer be passed on",
    };
    evidence(&(counted(*size, "byte") + rest)).digest(*digest).metadata([
        ("size_bytes".into(), Json::Number(*size as f64)),
        ("complete".into(), rest.is_empty().into()),
    ])
}

impl Snapshot {
    fn evidence(&self, before: bool) -> impl Iterator<Item = Evidence> {
        let when = if before { "before the command" } else { "after the command" };
        let summary = format!("The working tree {when}: {}.", counted(self.tree.files, "file"));
        let tree = Evidence::new("tree", marks::TREE, summary, self.at).digest(self.tree.digest);
        let commit = self.commit.as_ref().map(|id| {
            Evidence::new("commit", "commit", format!("HEAD {when}."), self.at)
                .r#ref(Reference::new("git", "commit", id))
        });
        [tree].into_iter().chain(commit)
    }
}
