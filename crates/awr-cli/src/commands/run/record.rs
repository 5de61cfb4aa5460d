//! The receipt of a run. It claims no more than was seen.

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, SystemTime};

use awr_model::receipt::{
    Action, ActionStatus, Actor, ActorType, Coverage, Evidence, Json, Metadata, Outcome,
    OutcomeStatus, Reference, Timestamps,
};
use awr_model::{Builder, ClaimLevel, Receipt, marks};
use awr_tree::{Snapshot, label};

use super::seen::{End, Passed, Ran, Seen, Stream, StreamEnd};
use super::system;
use super::terms::Terms;
use super::usage::Usage;
use crate::exit::{Exit, Failure};
use crate::terminal::counted;

/// Each takes one of the 50,000 values that a receipt may hold, and artifacts may take 42,000.
const MAX_RECORDED_ARGUMENTS: usize = 5000;

/// All that is known before the command starts.
pub(super) struct Plan<'a> {
    pub(super) receipt_id: &'a str,
    pub(super) terms: &'a Terms,
    pub(super) key_id: Option<&'a str>,
    pub(super) command: &'a [OsString],
    pub(super) records_arguments: bool,
}

/// Where a checker ran its command.
#[derive(Clone, Copy)]
pub(super) struct Check<'a> {
    /// The way from the top of the tree to the current folder.
    pub(super) subfolder: &'a Path,
    pub(super) in_place: bool,
}

/// When the working tree was read: before the command or after it.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    Before,
    After,
}

impl Plan<'_> {
    /// Refuses a plan that could not end in a valid receipt.
    pub(super) fn try_out(&self) -> Result<(), Failure> {
        if self.records_arguments && self.command.len() > MAX_RECORDED_ARGUMENTS {
            let why = format!("--record-args holds at most {MAX_RECORDED_ARGUMENTS} arguments");
            return Err(Failure::new(Exit::Usage, why));
        }
        let (started_at, seen) = (SystemTime::now(), Seen::only(End::Code(0)));
        let trial = Ran { started_at, duration: Duration::ZERO, terminals: Vec::new(), seen };
        match self.receipt(&trial, &Usage::default(), None).finish() {
            Ok(_) => Ok(()),
            Err(error) => Err(Failure::new(Exit::Usage, error.to_string().trim_end())
                .help("correct that option; nothing was run")),
        }
    }

    /// The receipt of the command, as yet without its tree and artifacts.
    pub(super) fn receipt(&self, ran: &Ran, usage: &Usage, check: Option<Check<'_>>) -> Receipt {
        let (start, end) = (ran.started_at, ran.started_at + ran.duration);
        let program = program(self.command);
        let mut actor = match &self.terms.actor {
            Some(actor) => Actor::from(actor.clone()),
            None => Actor::new(ActorType::Agent, self.key_id.unwrap_or("unknown")),
        };
        actor.model = usage.model.clone();
        let intent = match (&self.terms.intent, check) {
            (Some(intent), _) => intent.clone(),
            (None, Some(_)) => format!("Check the work with {program}"),
            (None, None) => format!("Run {program}"),
        };
        let mut cost = self.terms.cost(usage.cost.as_ref());
        cost.usage = (!usage.tokens.is_empty()).then(|| usage.tokens.clone());

        let (status, summary, facts) = ending(&ran.seen, &program);
        let succeeded = status == OutcomeStatus::Succeeded;
        let level = if succeeded { ClaimLevel::Executed } else { ClaimLevel::Asserted };
        let action = self.action(&program, (!succeeded).then_some(&summary));
        // The clock may have been set back meanwhile.
        let now = SystemTime::now().max(end);
        let mut receipt = Builder::new(self.receipt_id, actor, &*intent, start)
            .authority(self.terms.authority())
            .cost(cost)
            .action(action.started_at(start).completed_at(end))
            .evidence(Evidence::new("exit", "exit_status", &summary, end).metadata(facts))
            .outcome(Outcome::new(status, summary).claim_level(level))
            .completed_at(end)
            .duration_ms(ran.duration.as_millis().try_into().unwrap_or(u64::MAX))
            .draft(now);
        for stream in &ran.terminals {
            receipt.evidence.push(output(*stream, None, end));
        }
        for (stream, passed) in &ran.seen.passed {
            receipt.evidence.push(output(*stream, Some(passed), end));
        }
        // Anyone can test a guess against a digest, so only a checker's receipt has this one.
        if let Some(check) = check {
            receipt.evidence.push(self.arguments(check, start));
        }
        receipt
    }

    fn action(&self, program: &str, error: Option<&String>) -> Action {
        let status = if error.is_some() { ActionStatus::Failed } else { ActionStatus::Completed };
        let mut action = Action::new("command", "process.run", format!("Run {program}"), status)
            .tool_ref(Reference::new("process", "program", program))
            .coverage(Coverage::ObservedOnly);
        action.error = error.cloned();
        if self.records_arguments {
            let words = self.command.iter().map(|word| Json::from(&*word.to_string_lossy()));
            action = action.metadata([("command".into(), Json::Array(words.collect()))]);
        }
        action
    }

    fn arguments(&self, check: Check<'_>, at: SystemTime) -> Evidence {
        let mut details = Metadata::new();
        if !check.subfolder.as_os_str().is_empty() {
            details.insert(marks::FOLDER.into(), Json::from(&*check.subfolder.to_string_lossy()));
        }
        if check.in_place {
            details.insert(marks::IN_PLACE.into(), true.into());
        }
        let summary = "The digest of the command and its arguments.";
        let mut arguments = Evidence::new("arguments", marks::ARGUMENTS, summary, at);
        arguments.metadata = (!details.is_empty()).then_some(details);
        arguments.digest(marks::arguments(self.command.iter().map(|word| word.as_encoded_bytes())))
    }
}

/// The program's name without its folder. A whole command line given as one word has no name.
pub(super) fn program(command: &[OsString]) -> String {
    let word = Path::new(&command[0]);
    let is_line = word.to_string_lossy().contains([' ', '=']) && !word.is_file();
    let name = word.file_name().filter(|_| !is_line).unwrap_or_default();
    label(&name.to_string_lossy())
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

/// The evidence of the tree's digest, and of `HEAD`.
pub(super) fn tree(snapshot: &Snapshot, moment: Moment, times: &Timestamps) -> Vec<Evidence> {
    let (when, at) = match moment {
        Moment::Before => ("before the command", &times.started_at),
        Moment::After => ("after the command", &times.issued_at),
    };
    let summary = format!("The working tree {when}: {}.", counted(snapshot.files(), "file"));
    let mut evidence =
        vec![Evidence::new("tree", marks::TREE, summary, at).digest(snapshot.digest())];
    if let Some(id) = snapshot.commit() {
        let commit = Evidence::new("commit", "commit", format!("HEAD {when}."), at);
        evidence.push(commit.r#ref(Reference::new("git", "commit", id)));
    }
    evidence
}
