//! A search as conditions on the indexes, and the SQL for them in each database.

use std::collections::BTreeSet;

use awr_model::Standing;

use super::scale::Scale;
use super::terms::plain_path;
use super::{Query, Terms};
use crate::db::{Connection, Dialect, Sql, sql};
use crate::{Error, Trust, Workspace};

/// With more signings than this in a workspace, or more that have the wanted verdict, a filter on
/// trust reads every row that passes the other filters.
const MAX_SIGNINGS: i64 = 4096;
const MAX_WANTED_SIGNINGS: usize = 512;

/// Positions in the order of import, ends included.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) first: i64,
    pub(crate) last: i64,
}

/// Which rows are candidates.
#[derive(Clone, Default)]
pub(crate) struct Selection {
    /// A row has the terms of each, one after the other.
    phrases: BTreeSet<String>,
    /// A row has at least one term of each.
    choices: Vec<String>,
    completed: Option<(i64, i64)>,
    cost: Option<(i64, i64)>,
    /// A further condition on the row `r`.
    pub(super) rivalry: &'static str,
    /// The verdicts that pass, where no terms could stand for them.
    pub(super) verdicts: Option<Vec<Standing>>,
}

impl Selection {
    /// Every receipt with `term`, or every receipt if it is empty.
    pub(crate) fn with_term(term: &str) -> Self {
        let mut selection = Self::default();
        if !term.is_empty() {
            selection.phrases.insert(term.to_owned());
        }
        selection
    }

    pub(super) async fn of(
        query: &Query,
        connection: &mut Connection,
        workspace: &Workspace,
        trust: &Trust,
    ) -> Result<Self, Error> {
        let rivalry = if query.has_all_revisions() { "" } else { " AND r.rivalry < 2" };
        let (completed, cost) = (query.completed(), query.cost());
        let mut selection = Self { completed, cost, rivalry, ..Self::default() };
        selection.add_text(query, workspace);
        for (&name, value) in &query.filters {
            selection.add_filter(name, &value.to_lowercase(), workspace, trust);
        }
        for (scale, range) in [(Scale::Day, completed), (Scale::Cost, cost)] {
            if let Some((least, most)) = range {
                selection.choices.push(range_terms(workspace, scale, least, most));
            }
        }
        if let Some(verdicts) = query.verdicts() {
            match signing_terms(&verdicts, connection, workspace, trust).await? {
                Some(terms) => selection.choices.push(terms),
                None => selection.verdicts = Some(verdicts),
            }
        }
        Ok(selection)
    }

    fn add_text(&mut self, query: &Query, workspace: &Workspace) {
        for phrase in &query.phrases {
            let mut terms = Terms::new(workspace);
            terms.add_words(phrase);
            self.phrases.insert(terms.joined());
        }
        self.phrases.remove("");
        // Text without a word finds nothing, rather than everything.
        if self.phrases.is_empty() && query.phrases.iter().any(|phrase| !phrase.is_empty()) {
            self.choices.push(String::new());
        }
    }

    fn add_filter(&mut self, name: &str, value: &str, workspace: &Workspace, trust: &Trust) {
        let value = match (name, value) {
            ("since" | "until" | "cost" | "trust" | "revisions", _) => return,
            ("person", _) => return self.choices.push(person_terms(value, workspace, trust)),
            ("accepted", "yes") => "true",
            ("accepted", "no") => "false",
            ("path", _) => plain_path(value),
            _ => value,
        };
        self.phrases.insert(Terms::filter_term(workspace, name, value));
    }

    /// Whether no receipt can match.
    pub(super) fn is_impossible(&self) -> bool {
        self.choices.iter().any(String::is_empty)
    }

    pub(super) fn has_terms(&self) -> bool {
        !self.phrases.is_empty() || !self.choices.is_empty()
    }

    /// About how many entries of the index one match takes to find.
    pub(super) fn weight(&self) -> i64 {
        let words: usize = self.phrases.iter().map(|phrase| phrase.split(' ').count()).sum();
        i64::try_from(words + self.choices.len()).unwrap_or(i64::MAX).max(1)
    }

    /// Completes `select`, which names the table of receipts `r`, for the candidates in `span`.
    pub(super) fn from(
        &self,
        select: Sql,
        dialect: Dialect,
        workspace: &Workspace,
        span: Span,
        newest_first: bool,
    ) -> Sql {
        let mut select = match dialect {
            _ if !self.has_terms() => select.push(" FROM receipts r WHERE r.place BETWEEN ? AND ?"),
            Dialect::Sqlite => select
                .push(" FROM search_terms t CROSS JOIN receipts r WHERE search_terms MATCH ?")
                .bind(self.fts5_query())
                .push(" AND r.place = t.rowid AND t.rowid BETWEEN ? AND ?"),
            // `+ 0` keeps the planner from reading every row in order, in the hope of early matches.
            Dialect::Postgres => select
                .push(" FROM (SELECT place + 0 AS place FROM search_terms WHERE ")
                .append(self.array_conditions(workspace, span))
                .push(" AND place + 0 BETWEEN ? AND ? ORDER BY 1")
                .push(if newest_first { " DESC" } else { "" })
                .push(" OFFSET 0) t, receipts r WHERE r.place = t.place"),
        };
        select = select.bind(workspace.place(span.first)).bind(workspace.place(span.last));
        for (condition, range) in [
            (" AND r.completed_at BETWEEN ? AND ?", self.completed),
            (" AND r.cost BETWEEN ? AND ?", self.cost),
        ] {
            if let Some((least, most)) = range {
                select = select.push(condition).bind(least).bind(most);
            }
        }
        select.push(self.rivalry)
    }

    /// As [`Self::from`], in order.
    pub(crate) fn rows(
        &self,
        select: Sql,
        dialect: Dialect,
        workspace: &Workspace,
        span: Span,
        newest_first: bool,
    ) -> Sql {
        let order = match dialect {
            _ if !self.has_terms() => " ORDER BY r.place",
            Dialect::Sqlite => " ORDER BY t.rowid",
            Dialect::Postgres => " ORDER BY t.place",
        };
        let select = self.from(select, dialect, workspace, span, newest_first).push(order);
        select.push(if newest_first { " DESC" } else { "" })
    }

    fn fts5_query(&self) -> String {
        let mut parts = Vec::new();
        for phrase in &self.phrases {
            parts.push(format!("\"{phrase}\""));
        }
        for choice in &self.choices {
            parts.push(format!("({})", choice.replace(' ', " OR ")));
        }
        parts.join(" AND ")
    }

    fn array_conditions(&self, workspace: &Workspace, span: Span) -> Sql {
        let blocks = range_terms(workspace, Scale::Position, span.first, span.last);
        let mut conditions = sql("terms && string_to_array(?, ' ')").bind(blocks);
        let all: BTreeSet<&str> = self.phrases.iter().flat_map(|it| it.split(' ')).collect();
        if !all.is_empty() {
            let all = Vec::from_iter(all).join(" ");
            conditions = conditions.push(" AND terms @> string_to_array(?, ' ')").bind(all);
        }
        for choice in &self.choices {
            conditions = conditions.push(" AND terms && string_to_array(?, ' ')").bind(&**choice);
        }
        for phrase in self.phrases.iter().filter(|phrase| phrase.contains(' ')) {
            let in_order = " AND strpos(' ' || array_to_string(terms, ' ') || ' ', ?) > 0";
            conditions = conditions.push(in_order).bind(format!(" {phrase} "));
        }
        conditions
    }
}

fn range_terms(workspace: &Workspace, scale: Scale, least: i64, most: i64) -> String {
    let mut terms = Terms::new(workspace);
    terms.add_runs(scale, scale.runs_covering(least, most));
    terms.joined()
}

/// A person did the work or delegated it, or answers for a key that signed it.
fn person_terms(value: &str, workspace: &Workspace, trust: &Trust) -> String {
    let person = format!("human:{}", value.strip_prefix("human:").unwrap_or(value));
    let mut terms = Terms::new(workspace);
    terms.add_filter("person", &person);
    for signer in trust.listed() {
        let owner = trust.owner(&signer.key_id);
        if !signer.revoked && owner.is_some_and(|owner| owner.to_lowercase() == person) {
            terms.add_filter("verified", &signer.key_id);
        }
    }
    terms.joined()
}

/// The terms of the signings that now have one of these verdicts, unless there are too many.
async fn signing_terms(
    verdicts: &[Standing],
    connection: &mut Connection,
    workspace: &Workspace,
    trust: &Trust,
) -> Result<Option<String>, Error> {
    let select = sql("SELECT id FROM signings WHERE workspace = ? LIMIT ?").bind(workspace.number);
    let rows: Vec<(String,)> = connection.all(select.bind(MAX_SIGNINGS)).await?;
    if i64::try_from(rows.len()) == Ok(MAX_SIGNINGS) {
        return Ok(None);
    }
    let ids: Vec<&str> = rows.iter().map(|(id,)| id.as_str()).collect();
    let (mut terms, mut count) = (Terms::new(workspace), 0);
    for (id, judged) in trust.judge(connection, workspace, &ids).await? {
        if verdicts.contains(&judged.standing) {
            terms.add_filter("signing", &id);
            count += 1;
        }
    }
    Ok((count <= MAX_WANTED_SIGNINGS).then(|| terms.joined()))
}
