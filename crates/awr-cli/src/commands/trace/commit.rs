//! `awr trace commit`.

use std::path::PathBuf;

use awr_model::digest::{Trace, Tree};
use awr_model::schema::shown;
use awr_model::{ContentState, Value, Verifier, Version};

use super::{Item, Spans};
use crate::exit::{Exit, Failure};
use crate::output::{self, Destination, Edited, Loaded};
use crate::spans::{self, Named, Traces, normal_id};
use crate::terminal::counted;

/// The schema's bound on `lineage.trace_commitments`.
const MAX_COMMITMENTS: usize = 100;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The receipt, or - for standard input
    receipt: PathBuf,

    #[command(flatten)]
    spans: Spans,

    /// Go ahead on a signed or altered receipt: replace its hash and drop its signatures
    #[arg(long)]
    rehash: bool,

    #[command(flatten)]
    destination: Destination,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    args.destination.spare(&args.spans.paths)?;
    args.destination.edit(&args.receipt, Verifier::new(), |receipt| args.commit(receipt))
}

impl Args {
    fn commit(&self, receipt: &Loaded) -> Result<Edited, Failure> {
        receipt.intact_unless(self.rehash)?;
        let version = receipt.root().str("schema_version").and_then(Version::named);
        if matches!(version, Some(Version::V0_1 | Version::V0_2)) {
            return Err(Failure::invalid(&receipt.name, "trace commitments need v0.3")
                .help(format_args!("set its schema_version to \"{}\"", Version::V0_3.as_str())));
        }
        let lineage = receipt.root().get("lineage").expect("a valid receipt has a lineage");
        let wanted = self.spans.trace_id.as_deref();
        let traces = Traces::read(&self.spans.paths, Trace::add)?;
        let traces = traces.select(wanted)?;
        if traces.len() > MAX_COMMITMENTS {
            let count = counted(traces.len(), "trace");
            let why =
                format!("there are {count}, and a receipt commits to {MAX_COMMITMENTS} at most");
            return Err(Failure::new(Exit::Invalid, why).help("choose one with --trace-id"));
        }
        let mut added = Vec::new();
        for Named { id, tree } in traces {
            if tree.leaf_count() == 0 {
                return Err(Failure::new(Exit::Invalid, "there are no spans to commit to"));
            }
            let id = id.as_deref().or(wanted).or(lineage.str("trace_id")).ok_or_else(|| {
                Failure::new(Exit::Usage, "the spans name no trace").help("name it with --trace-id")
            })?;
            if is_committed(receipt, id, tree)? {
                output::note(format_args!("the trace {} is already committed", shown(id)));
            } else {
                added.push(Item { committed_at: Some(output::now()), ..Item::new(Some(id), tree) });
            }
        }
        let state = receipt.integrity.content.state;
        let text = match added.is_empty() {
            true => receipt.document.text().into(),
            false => with_commitments(lineage, &added),
        };
        if state == ContentState::NotPresent || (added.is_empty() && !state.is_failure()) {
            return Ok(text.into());
        }
        receipt.rehashed(&text, receipt.encoding(), self.rehash)
    }
}

/// Whether the receipt commits to these spans already. A commitment to others is never replaced.
fn is_committed(receipt: &Loaded, id: &str, tree: &Tree) -> Result<bool, Failure> {
    let mut earlier = spans::commitments(receipt.root());
    match earlier.find(|(earlier, _)| normal_id(earlier) == normal_id(id)) {
        Some((_, commitment)) if !commitment.holds(tree) => {
            let why =
                format!("{} commits to other spans for the trace {}", receipt.name, shown(id));
            Err(Failure::new(Exit::Integrity, why).help(
                "if these are the right ones, remove that item of /lineage/trace_commitments",
            ))
        }
        found => Ok(found.is_some()),
    }
}

/// The receipt's text with `added` after its earlier commitments.
fn with_commitments(lineage: Value<'_>, added: &[Item<'_>]) -> String {
    let added = output::document(&added);
    let items = lineage
        .items("trace_commitments")
        .chain(added.root().as_array().into_iter().flat_map(|it| it.iter()));
    let list = format!("[{}]", items.map(Value::source).collect::<Vec<_>>().join(","));
    let list = awr_model::Document::parse(list).expect("JSON values join to an array");
    lineage
        .as_object()
        .expect("a lineage is an object")
        .with_member("trace_commitments", list.root())
}
