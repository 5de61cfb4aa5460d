//! The terms under which a receipt is indexed and found. They are stored, so a change here needs
//! a migration that indexes every receipt again.
//!
//! A term is the workspace's number, then `w` and a word, or `f` and the hash of a filter. So no
//! search can meet another workspace's receipt, and no term means anything to a query parser.

use std::borrow::Cow;

use awr_model::{Claims, Digest, Value};
use unicode_normalization::UnicodeNormalization as _;

use crate::import::text;
use crate::{Abstract, Workspace};

/// Longer words are indexed, and found, by this many characters.
const MAX_WORD_CHARACTERS: usize = 64;
/// The strings whose words are indexed.
const TEXTS: [&str; 6] = [
    "/receipt_id",
    "/intent/summary",
    "/intent/objective",
    "/outcome/summary",
    "/actor/id",
    "/actor/display_name",
];

pub(crate) struct Terms {
    prefix: String,
    /// Each with a space before it. Both indexes ignore repeats.
    terms: String,
}

impl Terms {
    pub(super) fn new(workspace: &Workspace) -> Self {
        Self { prefix: workspace.number.to_string(), terms: String::with_capacity(1024) }
    }

    pub(crate) fn of_receipt(
        workspace: &Workspace,
        receipt: Value<'_>,
        claims: Claims,
        summary: &Abstract,
    ) -> String {
        let mut terms = Self::new(workspace);
        TEXTS.iter().for_each(|pointer| terms.words(text(receipt, pointer)));
        let acceptance = summary.acceptance.as_deref();
        terms.filter("outcome", &summary.outcome);
        terms.filter("verification", &summary.verification);
        terms.filter("actor", &summary.actor);
        terms.filter("accepted", if acceptance == Some("accepted") { "true" } else { "false" });
        acceptance.into_iter().for_each(|status| terms.filter("accepted", status));
        let level = claims.claim_level.unwrap_or(claims.highest_supported_claim_level);
        terms.filter("claim", level.as_str());
        terms.joined()
    }

    /// Adds each run of letters and digits, whatever its case and however its accents are spelled.
    pub(super) fn words(&mut self, text: &str) {
        let text = if text.is_ascii() { Cow::Borrowed(text) } else { text.nfkc().collect() };
        for run in text.split(|character: char| !character.is_alphanumeric()) {
            if run.is_ascii() {
                self.word(run);
                continue;
            }
            run.matches(is_unspaced).chain(run.split(is_unspaced)).for_each(|word| self.word(word));
        }
    }

    fn word(&mut self, word: &str) {
        if !word.is_empty() {
            self.terms.extend([" ", &self.prefix, "w"]);
            // By way of upper case, so that a final sigma is a sigma. The dot of İ is no letter.
            let upper = word.chars().take(MAX_WORD_CHARACTERS).flat_map(char::to_uppercase);
            self.terms.extend(upper.flat_map(char::to_lowercase).filter(|it| *it != '\u{307}'));
        }
    }

    pub(super) fn filter(&mut self, name: &str, value: &str) {
        let hash = Digest::of([name, ":", &value.to_lowercase()].concat()).to_string();
        self.terms.extend([" ", &self.prefix, "f", &hash[..24]]);
    }

    /// The terms, with spaces between.
    pub(super) fn joined(self) -> String {
        self.terms.trim_start().to_owned()
    }
}

/// Thai, kana and Han are written without spaces, so each character counts as a word.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{E00}'..='\u{E7F}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}')
}
