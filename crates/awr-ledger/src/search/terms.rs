//! The terms under which a receipt is indexed and found. They are stored, so a change here needs
//! a migration that indexes every receipt again.
//!
//! A term is the workspace's number, then `w` and a word, or `f` and the hash of a filter, or a
//! run of a [`Scale`]. So no search can meet another workspace's receipt, and no term means
//! anything to a query parser.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use awr_model::marks;
use awr_model::receipt::Cost;
use awr_model::{CryptoState, Digest, Validated, Value, changes};

use super::scale::{Scale, cost_bits};
use super::words;
use crate::db::Dialect;
use crate::summary::text;
use crate::trust::Signing;
use crate::{Abstract, Workspace};

/// A text is found by this many of its words. The longest summary in English has fewer.
const MAX_WORDS: usize = 4096;
/// A path is also found by the folders that hold it, down to this depth.
const MAX_FOLDERS: usize = 8;
/// With a text of the abstract, the strings whose words are indexed.
const TEXTS: [&str; 3] = ["/intent/objective", "/outcome/summary", "/actor/display_name"];

/// Terms in order, each with a space before it.
pub(crate) struct Terms {
    prefix: String,
    terms: String,
}

impl Terms {
    pub(super) fn new(workspace: &Workspace) -> Self {
        Self { prefix: format!(" {}", workspace.number), terms: String::new() }
    }

    pub(crate) fn of_abstract(
        workspace: &Workspace,
        summary: &Abstract,
        signing: &Signing,
    ) -> Self {
        let mut terms = Self::new(workspace);
        terms.terms.reserve(1024);
        for text in [&summary.external_id, &summary.intent, &summary.actor] {
            terms.add_text(text);
        }
        terms.add_filter("signing", &signing.id);
        terms.add_filter("kind", summary.kind.as_str());
        terms.add_filter("outcome", &summary.outcome);
        terms.add_filter("verification", &summary.verification);
        terms.add_filter("claim", summary.claimed.as_ref().unwrap_or(&summary.supported));
        terms.add_filter("actor", &summary.actor);
        terms.add_filter("actor", &summary.actor_name());
        terms.add_filter("currency", &summary.currency);
        let is_accepted = summary.acceptance.as_deref() == Some("accepted");
        terms.add_filter("accepted", if is_accepted { "true" } else { "false" });
        let optional = [
            ("accepted", &summary.acceptance),
            ("person", &summary.person),
            ("model", &summary.model),
        ];
        for (name, value) in optional {
            if let Some(value) = value {
                terms.add_filter(name, value);
            }
        }
        terms.add_runs(Scale::Day, Scale::Day.runs_holding(summary.completed_at.0));
        if summary.currency != Cost::UNKNOWN_CURRENCY {
            terms.add_runs(Scale::Cost, Scale::Cost.runs_holding(cost_bits(summary.cost)));
        }
        terms
    }

    /// Adds what the abstract lacks.
    pub(crate) fn add_receipt(&mut self, receipt: Validated<'_>) {
        for pointer in TEXTS {
            self.add_text(text(receipt.root(), pointer));
        }
        for (signature, report) in receipt.signatures() {
            self.add_filter("signer", &report.key_id);
            if let Some(signer) = signature.get("signer") {
                self.add_filter("signer", &[text(signer, "/type"), text(signer, "/id")].join(":"));
            }
            if report.cryptographic_state == CryptoState::Verified {
                self.add_filter("verified", &report.key_id);
            }
        }
        for path in paths(receipt.root()) {
            self.add_filter("path", &path);
        }
    }

    /// PostgreSQL's index cannot be read in order, so it needs terms to search a part of a ledger.
    pub(crate) fn of_place(dialect: Dialect, workspace: &Workspace, place: i64) -> String {
        let mut terms = Self::new(workspace);
        if dialect == Dialect::Postgres {
            terms
                .add_runs(Scale::Position, Scale::Position.runs_holding(workspace.position(place)));
        }
        terms.terms
    }

    /// The one term of a filter.
    pub(crate) fn filter_term(workspace: &Workspace, name: &str, value: &str) -> String {
        let mut terms = Self::new(workspace);
        terms.add_filter(name, value);
        terms.joined()
    }

    /// Adds the words of `text`, and a term that no phrase can run across.
    fn add_text(&mut self, text: &str) {
        if !text.is_empty() {
            self.add_words(text);
            self.terms.extend([&self.prefix, "e"]);
        }
    }

    pub(super) fn add_words(&mut self, text: &str) {
        let mut count = 0;
        words::for_each(text, |word| {
            count += 1;
            if count <= MAX_WORDS {
                self.terms.extend([&self.prefix, "w", word]);
            }
        });
    }

    pub(super) fn add_filter(&mut self, name: &str, value: &str) {
        let hash = Digest::of([name, ":", &value.to_lowercase()].concat()).to_string();
        self.terms.extend([&self.prefix, "f", &hash[..16]]);
    }

    pub(super) fn add_runs(&mut self, scale: Scale, runs: impl IntoIterator<Item = (u32, i64)>) {
        for (level, number) in runs {
            // Writing to a string cannot fail.
            let _ = write!(self.terms, "{}{}{level}{number}", self.prefix, scale.letter());
        }
    }

    /// The terms, with spaces between.
    pub(crate) fn joined(self) -> String {
        self.terms.trim_start().to_owned()
    }
}

/// The files that a receipt changed or names as artifacts, and their folders.
fn paths(receipt: Value<'_>) -> BTreeSet<String> {
    let mut files = Vec::new();
    for change in changes::recorded(receipt).unwrap_or_default() {
        files.push(String::from_utf8_lossy(&change.path).into_owned());
    }
    for reference in receipt.items("artifacts").filter_map(|artifact| artifact.get("ref")) {
        if reference.str("type") == Some(marks::FILE) {
            files.extend(reference.str("id").map(String::from));
        }
    }
    let mut paths = BTreeSet::new();
    for file in &files {
        let file = plain_path(file);
        for (end, _) in file.match_indices('/').take(MAX_FOLDERS) {
            paths.insert(file[..end].to_owned());
        }
        paths.insert(file.to_owned());
    }
    paths
}

/// `./src/` is `src`.
pub(super) fn plain_path(path: &str) -> &str {
    path.trim_start_matches("./").trim_end_matches('/')
}
