//! Finding receipts. A search costs as much as its matches, however many receipts are stored.

mod query;
mod terms;

pub use query::Query;
pub(crate) use terms::Terms;

use crate::db::{Dialect, Sql, sql};
use crate::read::listed;
use crate::{Error, Ledger, Listed, Workspace};

/// One page of matches, latest import first. Every revision is a match of its own.
#[derive(Debug, Clone)]
pub struct Found {
    /// The matches on all pages.
    pub total: i64,
    /// This page's.
    pub receipts: Vec<Listed>,
    /// The cursor of the next page, if there is one.
    pub next: Option<i64>,
}

impl Ledger {
    /// Up to `limit` receipts that match `query`, from `cursor` on.
    ///
    /// # Errors
    /// Other searches keep it [waiting](Error::Busy), or the database failed.
    pub async fn search(
        &self,
        workspace: &Workspace,
        query: &Query,
        cursor: Option<i64>,
        limit: u8,
    ) -> Result<Found, Error> {
        let _turn = self.database.turn_to_search().await?;
        let mut connection = self.database.read().await?;
        let (cursor, wanted) = (cursor.unwrap_or(i64::MAX), i64::from(limit) + 1);
        let (total, mut places) = match matches(connection.dialect, workspace, query) {
            // The row with place 0 carries the count, so that one pass over the matches serves both.
            Some(matches) => {
                let select = matches.push(
                    "SELECT CAST(0 AS BIGINT), COUNT(*) FROM matches UNION ALL SELECT place, 0 FROM
                     (SELECT place FROM matches WHERE place <= ? ORDER BY place DESC LIMIT ?) page",
                );
                let select = select.bind(workspace.place(cursor)).bind(wanted);
                let rows: Vec<(i64, i64)> = connection.all(select).await?;
                let places = rows.iter().map(|row| row.0).filter(|place| *place > 0);
                (rows.iter().map(|row| row.1).sum(), places.collect::<Vec<_>>())
            }
            // Positions have no gaps.
            None => {
                let count = sql("SELECT receipts FROM workspaces WHERE number = ?");
                let (total,): (i64,) = connection.one(count.bind(workspace.number)).await?;
                let last = cursor.clamp(0, total);
                let positions = (last - wanted).max(0) + 1..=last;
                (total, positions.map(|position| workspace.place(position)).collect())
            }
        };
        places.sort_unstable_by(|a, b| b.cmp(a));
        let next = places.get(usize::from(limit)).map(|place| place - workspace.place(0));
        places.truncate(limit.into());
        Ok(Found { total, receipts: listed(&mut connection, &places).await?, next })
    }
}

/// A `WITH` that names the matching places `matches`; `None` if every receipt matches.
fn matches(dialect: Dialect, workspace: &Workspace, query: &Query) -> Option<Sql> {
    let (terms, since, until) = (query.terms(workspace), query.since(), query.until());
    let with = sql("WITH matches AS MATERIALIZED (");
    let select = match (terms.is_empty(), since.or(until).is_some()) {
        (true, false) => return None,
        (false, false) => with.push(dialect.places_with_terms()).bind(terms),
        (true, true) => {
            with.push("SELECT place FROM receipts WHERE workspace = ?").bind(workspace.number)
        }
        (false, true) => with
            .push("SELECT r.place FROM (")
            .push(dialect.places_with_terms())
            .push(") t CROSS JOIN receipts r WHERE r.place = t.place")
            .bind(terms),
    };
    let select = select.push_if(" AND completed_at >= ?", since);
    Some(select.push_if(" AND completed_at <= ?", until).push(") "))
}
