//! What `.gitattributes` and the settings have Git do to a file on its way in and out.

use crate::line_ends::Conversion;
use crate::repository::Settings;
use crate::{Error, Repository, git};

const NAMES: [&str; 6] = ["text", "crlf", "eol", "filter", "ident", "working-tree-encoding"];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Attributes {
    pub(crate) conversion: Conversion,
    /// Whether a checkout gives a converted file CRLF.
    pub(crate) writes_crlf: bool,
    pub(crate) is_lfs: bool,
    /// Whether a checkout expands `$Id$` or changes the encoding, and needs no program for it.
    pub(crate) is_rewritten: bool,
}

impl Repository {
    /// The attributes of each path: in the commit `source`, or else in the working tree.
    pub(crate) fn attributes(
        &self,
        paths: &[&[u8]],
        source: Option<&str>,
    ) -> Result<Vec<Attributes>, Error> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut question = vec!["check-attr", "-z", "--stdin"];
        if let Some(commit) = source {
            question.extend(["--source", commit]);
        }
        question.extend(NAMES);
        let mut input = paths.join(&0);
        input.push(0);
        let answer = match self.answer_to(&question, &input) {
            // Before 2.40, Git only knows the attributes of the working tree.
            Err(Error::Git(message)) if message.contains("unknown option `source") => {
                return self.attributes(paths, None);
            }
            answer => answer?,
        };
        // Each value comes after its path and its name.
        let values: Vec<&[u8]> = git::records(&answer).skip(2).step_by(3).collect();
        if values.len() != paths.len() * NAMES.len() {
            return Err(Error::unexpected("check-attr"));
        }
        let settings = self.settings()?;
        Ok(values.as_chunks().0.iter().map(|values| interpret(*values, settings)).collect())
    }
}

fn interpret(values: [&[u8]; NAMES.len()], settings: Settings) -> Attributes {
    let [text, crlf, eol, filter, ident, encoding] = values;
    // `crlf` is the older name of `text`.
    let text = if matches!(text, b"set" | b"unset" | b"auto" | b"input") { text } else { crlf };
    let conversion = match (text, eol) {
        (b"unset", _) => Conversion::Never,
        (b"auto", _) => Conversion::Auto,
        (b"set" | b"input", _) | (_, b"lf" | b"crlf") => Conversion::Always,
        _ if settings.converts => Conversion::Auto,
        _ => Conversion::Never,
    };
    let writes_crlf = match (text, eol) {
        (_, b"crlf") => true,
        (_, b"lf") | (b"input", _) => false,
        _ => settings.writes_crlf,
    };
    let is_rewritten = (ident == b"set" || has_value(encoding)) && !has_value(filter);
    Attributes { conversion, writes_crlf, is_lfs: filter == b"lfs", is_rewritten }
}

fn has_value(value: &[u8]) -> bool {
    !matches!(value, b"unspecified" | b"unset")
}
