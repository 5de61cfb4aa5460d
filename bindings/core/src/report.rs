//! Reports for people.

use awr_model::archive::{Place, is_compressed};
use awr_model::jcs::{ErrorKind, Kind, Syntax};
use awr_model::schema::Scope;
use awr_model::{TextError, Validation, Verification};
use awr_report::{Entry, Report, Summary};

use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::json;
use crate::verifier::Verifier;

/// This many failed receipts keep a report of their own beside the summary.
const MAX_FAILURES: usize = 20;

/// Collects receipts for `awr report`'s page: that of the only one, or a summary of many.
pub struct Reporter {
    verifier: awr_model::Verifier,
    found: Found,
}

#[derive(Default)]
struct Found {
    count: usize,
    first: Option<Report>,
    summary: Summary,
    failures: Vec<(String, Report)>,
}

impl Found {
    fn add(&mut self, name: &str, verification: &Verification<'_>) {
        self.count += 1;
        self.summary.add(Entry::of(name, verification));
        if self.first.is_none() {
            self.first = Some(Report::of(verification));
        }
        if verification.standing().is_failure() && self.failures.len() < MAX_FAILURES {
            self.failures.push((name.to_owned(), Report::of(verification)));
        }
    }
}

impl Reporter {
    /// A report with no receipts yet.
    pub fn new(verifier: &Verifier) -> Self {
        Self { verifier: verifier.inner.clone().scope(Scope::All), found: Found::default() }
    }

    /// Adds one receipt.
    pub fn add(&mut self, name: &str, receipt: &[u8]) {
        self.found.add(name, &self.verifier.verify(receipt));
    }

    /// Adds `bytes` as one receipt, unless they look like an archive. Says whether it did.
    pub fn add_unless_archive(&mut self, name: &str, bytes: &[u8]) -> bool {
        if is_compressed(bytes) {
            return false;
        }
        let verification = self.verifier.verify(bytes);
        let is_array = match verification.document() {
            Some(document) => document.root().kind() == Kind::Array,
            None => awr_model::decode(bytes).is_ok_and(|text| text.trim_start().starts_with('[')),
        };
        if is_array || has_more_than_one_value(&verification) {
            return false;
        }
        self.found.add(name, &verification);
        true
    }

    /// Adds the next few receipts of an archive, and says whether there were any.
    pub fn add_next(&mut self, name: &str, archive: &mut Archive) -> bool {
        archive.visit_next(&self.verifier, |place, verification| {
            let name = match place {
                Place::Line(line) => format!("{name}:{line}"),
                Place::Index(index) => format!("{name}[{index}]"),
            };
            self.found.add(&name, verification);
        })
    }

    /// How many receipts were added.
    pub fn count(&self) -> usize {
        self.found.count
    }

    /// The report as `html`, `fragment` or `markdown`.
    ///
    /// # Errors
    /// The format is another, or there is no receipt.
    pub fn write(&self, format: &str) -> Result<String> {
        let summary;
        let report = match &self.found.first {
            None => return Err(Error::new("no receipt was found")),
            Some(only) if self.found.count == 1 => only,
            Some(_) => {
                summary = self.found.summary.report();
                &summary
            }
        };
        match format {
            "html" => Ok(report.html()),
            "fragment" => Ok(report.html_fragment()),
            "markdown" => Ok(report.markdown()),
            _ => Err(Error::about("the format", "it is html, fragment or markdown")),
        }
    }

    /// The first receipts that failed, as a JSON array of `[name, HTML fragment]`.
    pub fn failures(&self) -> String {
        let mut all = Vec::new();
        for (name, report) in &self.found.failures {
            all.push((name, report.html_fragment()));
        }
        json::write(&all)
    }
}

fn has_more_than_one_value(verification: &Verification<'_>) -> bool {
    match verification.validation() {
        Validation::Unreadable(TextError::TooLarge) => true,
        Validation::Unreadable(TextError::Json(error)) => {
            matches!(error.kind(), ErrorKind::Syntax(Syntax::TrailingContent))
        }
        _ => false,
    }
}
