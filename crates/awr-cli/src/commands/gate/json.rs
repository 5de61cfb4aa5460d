//! The decision as one JSON object, with a receipt on each line.

use std::borrow::Cow;
use std::io;

use awr_model::archive::Place;
use awr_policy::{Finding, Role, Ruling, Verdict};
use serde::Serialize;

use super::{Outcome, PIECE};
use crate::terminal::{self, Layout};

#[derive(Serialize)]
struct Head {
    passed: bool,
    exit_code: u8,
    reason: &'static str,
    tree: Option<String>,
}

#[derive(Serialize)]
struct Receipt<'a> {
    file: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<u64>,
    role: Option<Role>,
    content_hash: Option<String>,
    verdict: Verdict,
}

pub(super) fn print(Outcome { decision, origins, tree, exit }: &Outcome<'_>) -> io::Result<()> {
    let head = Head {
        passed: decision.ruling() == Ruling::Passed,
        exit_code: exit.code(),
        reason: decision.reason(),
        tree: tree.map(|tree| tree.to_string()),
    };
    let mut text = unclosed(&head) + ",\"receipts\":[";
    // Most receipts have the findings of the one before, whose text is then used again.
    let (mut findings, mut rules) = (Vec::<Finding<'_>>::new(), String::new());
    for (number, (origin, judged)) in origins.iter().zip(decision.receipts()).enumerate() {
        if !judged.findings().eq(findings.iter().copied()) {
            findings = judged.findings().collect();
            rules = terminal::json(&findings, Layout::OneLine);
        }
        let receipt = Receipt {
            file: origin.path.to_string_lossy(),
            line: if let Some(Place::Line(line)) = origin.place { Some(line) } else { None },
            index: if let Some(Place::Index(index)) = origin.place { Some(index) } else { None },
            role: judged.role(),
            content_hash: judged.content_hash().map(|hash| hash.to_string()),
            verdict: judged.verdict(),
        };
        let between = if number == 0 { "\n" } else { ",\n" };
        text.extend([between, &unclosed(&receipt), ",\"rules\":", rules.trim_end(), "}"]);
        if text.len() >= PIECE {
            terminal::print_exactly(text.as_bytes())?;
            text.clear();
        }
    }
    terminal::print_exactly((text + "\n]}\n").as_bytes())
}

/// An object that is open for one more member.
fn unclosed(object: &impl Serialize) -> String {
    let mut text = terminal::json(object, Layout::OneLine);
    text.truncate(text.len() - "}\n".len());
    text
}
