//! The rows that a search reads by the thousand.
//!
//! The driver spends more on each row and column than the database does. So the database joins a
//! step's rows into one text, a line each, with spaces between the columns.

use crate::Error;
use crate::db::{Connection, Sql, sql};
use crate::index::rivals::Work;

/// A row that passed the indexes.
pub(super) struct Candidate {
    pub(super) place: i64,
    pub(super) work: Work,
    pub(super) rivalry: i64,
    pub(super) signing: String,
    /// Its id and its abstract; empty unless they were selected.
    pub(super) id: String,
    pub(super) summary: String,
}

impl Candidate {
    /// The start of a statement on the table of receipts `r`.
    pub(super) fn select(with_abstract: bool) -> Sql {
        let select =
            sql("SELECT concat_ws(' ', r.place, r.id_hash, r.work_hash, r.rivalry, r.signing");
        select.push(match with_abstract {
            true => {
                ", r.id, (SELECT abstract FROM receipt_contents c WHERE c.place = r.place)) AS line"
            }
            false => ") AS line",
        })
    }

    /// The rows of a statement that began with [`Self::select`], in order of import.
    pub(super) async fn all(connection: &mut Connection, select: Sql) -> Result<Vec<Self>, Error> {
        let joined = sql("SELECT string_agg(line, '\n') FROM (").append(select).push(") AS found");
        let (lines,): (Option<String>,) = connection.one(joined).await?;
        let mut rows = Vec::new();
        for line in lines.unwrap_or_default().lines() {
            rows.push(Self::parse(line).ok_or_else(|| Error::storage("a stored row is damaged"))?);
        }
        rows.sort_by_key(|row| row.place);
        Ok(rows)
    }

    fn parse(line: &str) -> Option<Self> {
        let mut columns = line.splitn(7, ' ');
        let mut numbers = [0; 4];
        for number in &mut numbers {
            *number = columns.next()?.parse().ok()?;
        }
        let [place, id_hash, work_hash, rivalry] = numbers;
        let [signing, id, summary] = [(); 3].map(|()| columns.next().unwrap_or_default().into());
        Some(Self { place, work: Work { id_hash, work_hash }, rivalry, signing, id, summary })
    }
}
