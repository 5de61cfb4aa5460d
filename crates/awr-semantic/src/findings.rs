//! Reporting issues at values, and the two rules that recur: unique ids, and references to them.

use awr_jcs::{Items, Value};
use awr_schema::{Issue, Issues, shown};
use foldhash::HashSet;

/// An issue at `value`, or at its `member`, which need not exist.
pub(crate) fn issue(
    value: Value<'_>,
    member: Option<&str>,
    code: &'static str,
    problem: impl Into<String>,
    fix: impl AsRef<str>,
) -> Issue {
    let mut path = value.path();
    member.inspect(|name| path.push(name));
    Issue::new(path, code, problem, fix)
}

/// The ids of one list.
pub(crate) struct Ids<'a> {
    known: HashSet<&'a str>,
    /// Where the list is, for messages.
    list: &'static str,
    /// The code of a reference that is not among them.
    unknown: &'static str,
}

impl<'a> Ids<'a> {
    pub(crate) fn of(records: Items<'a>, list: &'static str, unknown: &'static str) -> Self {
        let mut known = HashSet::with_capacity_and_hasher(records.len(), Default::default());
        known.extend(records.filter_map(|record| record.str("id")));
        Self { known, list, unknown }
    }

    /// Whether `records`, from which these ids came, repeat none of them.
    pub(crate) fn are_unique_in(&self, records: &Items<'a>) -> bool {
        self.known.len() == records.len()
    }
}

#[derive(Default)]
pub(crate) struct Findings(pub(crate) Issues);

impl Findings {
    /// Reports a fixed message at `member` of `value`.
    pub(crate) fn at(
        &mut self,
        value: Value<'_>,
        member: &str,
        code: &'static str,
        problem: &str,
        fix: &str,
    ) {
        self.0.report(|| issue(value, Some(member), code, problem, fix));
    }

    /// Reports every record whose `key` an earlier record has.
    pub(crate) fn repeats(&mut self, records: Items<'_>, key: &str, code: &'static str) {
        if records.len() < 2 {
            return;
        }
        let mut seen = HashSet::with_capacity_and_hasher(records.len(), Default::default());
        for record in records {
            self.repeat(&mut seen, record, key, code);
        }
    }

    /// Reports `record` if its `key` was seen before.
    pub(crate) fn repeat<'a>(
        &mut self,
        seen: &mut HashSet<&'a str>,
        record: Value<'a>,
        key: &str,
        code: &'static str,
    ) {
        if let Some(id) = record.str(key).filter(|id| !seen.insert(id)) {
            self.0.report(|| {
                let problem = format!("An earlier item of this list has the {key} {}.", shown(id));
                issue(record, Some(key), code, problem, "Change it, or merge the two items.")
            });
        }
    }

    /// Reports `reference`, if there is one, unless it is among `ids`.
    pub(crate) fn resolve(&mut self, reference: Option<Value<'_>>, ids: &Ids<'_>) {
        let Some((reference, id)) = reference.and_then(|r| Some((r, r.as_str()?))) else { return };
        if !ids.known.contains(id) {
            self.0.report(|| {
                let problem = format!("No item of {} has the id {}.", ids.list, shown(id));
                let fix = format!("Cite an id from {}, or add the item there.", ids.list);
                issue(reference, None, ids.unknown, problem, fix)
            });
        }
    }

    /// Resolves each id in `record`'s list `name`.
    #[inline(always)]
    pub(crate) fn resolve_all(&mut self, record: Value<'_>, name: &str, ids: &Ids<'_>) {
        record.items(name).for_each(|reference| self.resolve(Some(reference), ids));
    }
}
