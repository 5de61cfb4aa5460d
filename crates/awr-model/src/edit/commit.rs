//! Adding trace commitments.

use awr_digest::{ContentState, Tree};
use awr_jcs::{Document, Value};
use awr_schema::Version;

use super::error::{EditError, MAX_COMMITMENTS};
use super::receipt::{Edit, Edited};
use crate::receipt::Time;
use crate::spans::{CommitmentItem, Traces, commitments, normal_id};

impl Edit {
    /// The receipt with a commitment to each of `traces`, or only to the one with `trace_id`. Spans
    /// that name no trace are called by `trace_id`, or else by the receipt's `lineage.trace_id`.
    ///
    /// A commitment is part of the content, so a declared hash is renewed. An earlier commitment is
    /// never replaced.
    ///
    /// # Errors
    /// The receipt is altered, signed, older than v0.3 or committed to other spans; or there are no
    /// spans, or too many traces.
    pub fn commit(
        &self,
        traces: &Traces,
        trace_id: Option<&str>,
        now: impl Into<Time>,
    ) -> Result<Edited, EditError> {
        self.refuse_if_altered()?;
        if self.root().str("schema_version").and_then(Version::named) < Some(Version::V0_3) {
            return Err(EditError::NeedsV0_3);
        }
        let traces = traces.select(trace_id).map_err(EditError::Spans)?;
        if traces.len() > MAX_COMMITMENTS {
            return Err(EditError::TooManyTraces(traces.len()));
        }
        let lineage = self.root().get("lineage").expect("a valid receipt has a lineage");
        let now = now.into();
        let (mut added, mut already) = (Vec::new(), Vec::new());
        for trace in traces {
            if trace.tree.leaf_count() == 0 {
                return Err(EditError::NoSpans);
            }
            let id = trace.id.as_deref().or(trace_id).or(lineage.str("trace_id"));
            let id = id.ok_or(EditError::NoTraceId)?;
            if self.is_committed(id, &trace.tree)? {
                already.push(id.to_owned());
            } else {
                added.push(CommitmentItem::new(Some(id), &trace.tree, Some(now.as_str())));
            }
        }

        let mut edited = Edited::new(self.document.text());
        if !added.is_empty() {
            edited.text = with_commitments(lineage, &added)?;
        }
        let hash_is_stale = match self.content.state {
            ContentState::NotPresent => false,
            ContentState::Verified => !added.is_empty(),
            _ => true,
        };
        if hash_is_stale {
            edited = self.with_new_hash(&edited.text, None)?;
        }
        Edited { already, ..edited }.validated()
    }

    fn is_committed(&self, id: &str, tree: &Tree) -> Result<bool, EditError> {
        for (earlier, commitment) in commitments(self.root()) {
            if normal_id(earlier) != normal_id(id) {
                continue;
            }
            if !commitment.holds(tree) {
                return Err(EditError::OtherSpans(id.into()));
            }
            return Ok(true);
        }
        Ok(false)
    }
}

/// The receipt's text with `added` after its earlier commitments.
fn with_commitments(lineage: Value<'_>, added: &[CommitmentItem<'_>]) -> Result<String, EditError> {
    let mut items = Vec::new();
    for earlier in lineage.items("trace_commitments") {
        items.push(earlier.source().to_owned());
    }
    for item in added {
        items.push(serde_json::to_string(item).expect("strings and counts serialize"));
    }
    let list = Document::parse(format!("[{}]", items.join(",")))?;
    let lineage = lineage.as_object().expect("a valid receipt's lineage is an object");
    Ok(lineage.with_member("trace_commitments", list.root()))
}
