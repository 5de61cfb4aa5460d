//! Spans from the files that tracing tools write, as one Merkle tree for each trace.

mod forms;
mod ids;
mod scanner;

use std::collections::BTreeMap;
use std::path::PathBuf;

use awr_model::digest::{self, Commitment, Trace, Tree};
use awr_model::schema::shown;
use awr_model::{TextError, Value};

use crate::exit::{Exit, Failure};
use crate::files;
use crate::terminal::{counted, path_text};
pub use ids::{normal_id, span_id, trace_id};
use scanner::Scanner;

/// The traces in some files, in the order of their ids. There is at least one; only if it is the
/// only one may it have no id, or no spans.
pub struct Traces(Vec<Named>);

/// One trace.
pub struct Named {
    /// Its id.
    pub id: Option<Box<str>>,
    /// Its tree.
    pub tree: Tree,
}

impl Traces {
    /// Streams the spans of `paths`, and lets `add` put each into its trace.
    pub fn read(
        paths: &[PathBuf],
        mut add: impl FnMut(&mut Trace, Value<'_>) -> Result<(), digest::Error>,
    ) -> Result<Self, Failure> {
        let (mut by_id, mut nameless) = (BTreeMap::<Box<str>, Trace>::new(), Trace::new());
        let mut each = |span: Value<'_>| {
            let added = match trace_id(span) {
                Some(id) => match by_id.get_mut(&*id) {
                    Some(trace) => add(trace, span),
                    None => add(by_id.entry(id.into()).or_default(), span),
                },
                None => add(&mut nameless, span),
            };
            added.map_err(|error| error.to_string())
        };
        for path in paths {
            files::open(path)
                .map_err(|error| TextError::Io(error).to_string())
                .and_then(|file| forms::walk(&mut Scanner::new(file), &mut each))
                .map_err(|fault| Failure::invalid(path_text(path), fault))?;
        }
        if by_id.len() < 2 {
            let (id, trace) = by_id.pop_first().unzip();
            let tree = trace.unwrap_or_default().join(nameless).finish();
            return Ok(Self(vec![Named { id, tree }]));
        }
        match nameless.finish().leaf_count() {
            0 => {
                let named = |(id, trace): (_, Trace)| Named { id: Some(id), tree: trace.finish() };
                Ok(Self(by_id.into_iter().map(named).collect()))
            }
            strays => {
                let (strays, traces) = (counted(strays, "span"), counted(by_id.len(), "trace"));
                let why = format!("{strays} without a trace id could be in any of {traces}");
                Err(Failure::new(Exit::Invalid, why).help("give every span a trace_id or traceId"))
            }
        }
    }

    /// The trace with this id. Spans that name no trace answer to any id.
    pub fn get(&self, id: &str) -> Option<&Named> {
        if let [nameless @ Named { id: None, .. }] = &self.0[..] {
            return Some(nameless);
        }
        let id = normal_id(id);
        let found = self.0.binary_search_by(|trace| trace.id.as_deref().cmp(&Some(&id)));
        found.ok().map(|index| &self.0[index])
    }

    /// Every trace.
    pub fn all(&self) -> &[Named] {
        &self.0
    }

    /// The trace that `--trace-id` names, or without it, all.
    pub fn select(&self, id: Option<&str>) -> Result<&[Named], Failure> {
        let Some(id) = id else { return Ok(&self.0) };
        self.get(id).map(std::slice::from_ref).ok_or_else(|| {
            Failure::new(Exit::Invalid, format_args!("no span is in the trace {}", shown(id)))
                .help("`awr trace root --json SPANS` lists the traces")
        })
    }
}

/// The commitments of a valid receipt, each with its trace id.
pub fn commitments(receipt: Value<'_>) -> impl Iterator<Item = (&str, Commitment)> {
    let items = receipt.get("lineage").into_iter().flat_map(|it| it.items("trace_commitments"));
    items.filter_map(|item| item.str("trace_id").zip(Commitment::read(item)))
}
