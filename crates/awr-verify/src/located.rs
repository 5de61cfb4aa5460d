//! A result with the place of its receipt, as `--json` prints it.

use std::borrow::Cow;

use awr_model::archive::Place;
use serde::Serialize;

use crate::inputs::Origin;

/// The members `file`, and `line` or `index` in an archive, and then those of the result.
#[derive(Serialize)]
pub struct Located<'a, T> {
    file: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<u64>,
    #[serde(flatten)]
    result: T,
}

impl<'a, T> Located<'a, T> {
    /// The result for the receipt at `origin`.
    pub fn new(origin: &'a Origin, result: T) -> Self {
        let (line, index) = match origin.place {
            Some(Place::Line(line)) => (Some(line), None),
            Some(Place::Index(index)) => (None, Some(index)),
            None => (None, None),
        };
        Self { file: origin.path.to_string_lossy(), line, index, result }
    }
}
