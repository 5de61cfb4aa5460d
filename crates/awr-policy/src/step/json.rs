//! A decision as JSON.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Decision, Judged};
use crate::Ruling;

impl Decision<'_> {
    /// The members that precede `receipts`, for a caller that writes those one at a time.
    pub fn head(&self) -> impl Serialize + use<> {
        #[derive(serde::Serialize)]
        struct Head {
            passed: bool,
            exit_code: u8,
            reason: &'static str,
            tree: Option<String>,
        }
        Head {
            passed: self.ruling == Ruling::Passed,
            exit_code: self.ruling.exit_code() as u8,
            reason: self.reason,
            tree: self.tree.map(|tree| tree.to_string()),
        }
    }
}

impl Serialize for Decision<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Whole<'a, Head> {
            #[serde(flatten)]
            head: Head,
            receipts: Vec<Judged<'a>>,
        }
        Whole { head: self.head(), receipts: self.receipts().collect() }.serialize(serializer)
    }
}

impl Serialize for Judged<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(Some(4))?;
        object.serialize_entry("role", &self.role())?;
        object
            .serialize_entry("content_hash", &self.content_hash().map(|hash| hash.to_string()))?;
        object.serialize_entry("verdict", &self.status())?;
        object.serialize_entry("rules", &self.findings().collect::<Vec<_>>())?;
        object.end()
    }
}
