//! An audit's findings, for people.

use std::fmt::Display;

use awr_log::audit::{Erasure, History, Report, Signers, Verdict, Witnessed};
use awr_model::Standing;
use awr_model::jcs::Printable;
use indicatif::HumanCount;
use jiff::Timestamp;

use super::{Args, Outcome, untrusted};
use crate::exit::Exit;
use crate::terminal::{BAD, GOOD, OPEN, counted, path_text};

pub(super) fn write(args: &Args, outcome: &Outcome) -> String {
    let (report, mut text) = (&outcome.report, String::new());
    if let (Some(origin), Some(size)) = (&report.origin, report.size) {
        text += &format!("{}, {}\n", Printable::new(origin), entries(size));
        text += &row("history", history(report.history, outcome.is_first));
        text += &row("witnesses", witnesses(report.witnessed.as_ref(), size));
    }
    // Until the whole log has led to its signed root, a count proves nothing.
    if outcome.verdict == Verdict::Holds {
        text += &contents(report, args.trust.is_some());
    }
    for fault in &report.faults {
        text += &row(format_args!("{BAD}WRONG{BAD:#}     "), fault);
    }
    let unlisted = report.fault_count - report.faults.len() as u64;
    if unlisted > 0 {
        text += &row("", format_args!("… and {}", counted(unlisted, "more fault")));
    }
    for file in &outcome.evidence {
        text += &row("evidence", file);
    }
    for why in &report.not_checked {
        text += &row(format_args!("{OPEN}unchecked{OPEN:#} "), why);
    }
    format!("{text}\n{}\n", conclusion(args, outcome))
}

fn row(topic: impl Display, detail: impl Display) -> String {
    format!("  {:<10} {detail}\n", topic.to_string())
}

fn entries(count: u64) -> String {
    if count == 1 { "1 entry".into() } else { format!("{} entries", HumanCount(count)) }
}

fn history(history: History, is_first: bool) -> String {
    match history {
        History::Extends { size } => {
            format!("it extends the log seen before, of {}", entries(size))
        }
        History::Broken => format!("{BAD}it does not extend the log seen before{BAD:#}"),
        History::NotChecked if !is_first => {
            format!("{OPEN}not checked{OPEN:#}")
        }
        History::NotChecked => format!("{OPEN}not checked:{OPEN:#} this is the first audit"),
    }
}

fn witnesses(witnessed: Option<&Witnessed>, size: u64) -> String {
    let Some(witnessed) = witnessed else { return format!("{OPEN}no quorum checked{OPEN:#}") };
    let mut names = Vec::new();
    for cosignature in &witnessed.cosignatures {
        let at = time(cosignature.time.saturating_mul(1000));
        names.push(format!("{} at {at}", Printable::new(&cosignature.witness)));
    }
    let mut text = format!("the quorum cosigned {}: {}", entries(witnessed.size), names.join(", "));
    if witnessed.size < size {
        text += &format!("; {OPEN}{} not yet witnessed{OPEN:#}", entries(size - witnessed.size));
    }
    text
}

fn contents(report: &Report, with_trust: bool) -> String {
    let mut text = row("receipts", format_args!("{} as logged", HumanCount(report.receipts)));
    if report.checked_from > 0 {
        let old = entries(report.checked_from);
        text +=
            &row("", format_args!("{OPEN}not rechecked:{OPEN:#} the receipts of the first {old}"));
    }
    if report.newer_entries > 0 {
        let newer = entries(report.newer_entries);
        text += &row(
            "",
            format_args!("{OPEN}left for the next audit:{OPEN:#} {newer} logged meanwhile"),
        );
    }
    match &report.signers {
        Some(signers) => text += &signers_rows(signers),
        None if with_trust => {}
        None => {
            text += &row(
                "signers",
                format_args!("{OPEN}not checked:{OPEN:#} give a policy with --trust"),
            )
        }
    }
    for erasure in &report.erasures {
        text += &row("erased", erased(erasure));
    }
    if let Some(count) = report.backfilled {
        let older = "predate this log, which cannot show whether any receipt was removed earlier";
        text += &row("note", format_args!("the entries before {} {older}", HumanCount(count)));
    }
    if let Some(hash) = &report.succeeds {
        text += &row(
            "note",
            format_args!("it took over from a lost log, whose last checkpoint hashes to {hash}"),
        );
    }
    text
}

fn signers_rows(signers: &Signers) -> String {
    let mut verdicts = Vec::new();
    for standing in Standing::ALL.into_iter().rev() {
        if let Some(count) = signers.verdicts.get(standing.as_str()) {
            verdicts.push(format!("{standing}: {}", HumanCount(*count)));
        }
    }
    let mut text = row("signers", verdicts.join("; "));
    for (key_id, count) in &signers.keys {
        text +=
            &row("", format_args!("key {} signed {}", Printable::new(key_id), HumanCount(*count)));
    }
    text
}

fn erased(erasure: &Erasure) -> String {
    let reason = Printable::new(&erasure.reason).clip(300);
    let held = if erasure.still_held { "; it was still among the receipts" } else { "" };
    format!("entry {}, at {}: \"{reason}\"{held}", erasure.erased, time(erasure.time))
}

fn time(milliseconds: u64) -> String {
    match i64::try_from(milliseconds / 1000).map(Timestamp::from_second) {
        Ok(Ok(time)) => time.to_string(),
        _ => "an impossible time".into(),
    }
}

fn conclusion(args: &Args, outcome: &Outcome) -> String {
    let report = &outcome.report;
    let subject = if args.copy.is_some() { "copy" } else { "ledger" };
    match outcome.verdict {
        Verdict::Wrong => {
            let faults = counted(report.fault_count, "fault");
            let mut text = format!(
                "{BAD}WRONG:{BAD:#} the {subject} has {faults}. The state was left as it was."
            );
            if args.copy.is_some() && report.history == History::Broken {
                text +=
                    " A copy from before the last audit fails like this too: pull again to tell.";
            }
            text
        }
        Verdict::CouldNotCheck => {
            format!(
                "{OPEN}COULD NOT CHECK:{OPEN:#} nothing is shown to be right, or wrong. The state was left as it was."
            )
        }
        Verdict::Holds if outcome.exit_code != Exit::Success.code() => {
            let receipts = counted(untrusted(report), "receipt");
            format!(
                "{BAD}NOT PROVEN:{BAD:#} the log holds, and no trusted key signed {receipts}. The state was left as it was."
            )
        }
        Verdict::Holds => {
            let which = if report.checked_from > 0 { "new entry" } else { "entry" };
            let history =
                if report.history == History::NotChecked { " No history was checked." } else { "" };
            format!(
                "{GOOD}Every {which} is accounted for.{GOOD:#}{history} Keep {} for the next audit.",
                path_text(&args.state)
            )
        }
    }
}
