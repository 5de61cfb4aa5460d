//! Finding receipts. A page costs as much as the matches that it shows and counts, however many
//! receipts are stored.

mod candidate;
mod query;
mod scale;
mod selection;
mod terms;
mod walk;
mod words;

use std::sync::Arc;
use std::time::Duration;

use awr_model::Standing;
pub use query::Query;
pub(crate) use scale::cost_bits;
pub(crate) use selection::{Selection, Span};
pub(crate) use terms::Terms;
use walk::{Match, ROWS_IN_A_STEP, Search};

use crate::{Abstract, Error, Ledger, Listed, Party, Workspace, record};

const SEARCH_DEADLINE: Duration = Duration::from_secs(10);
const SCAN_DEADLINE: Duration = Duration::from_secs(30);

/// Which page of a search is wanted.
#[derive(Debug, Clone, Copy)]
pub struct Page {
    /// Where it starts.
    pub cursor: Cursor,
    /// The most receipts on it.
    pub limit: u8,
    /// How far to count the matches.
    pub count: Count,
}

/// Where a page starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cursor {
    /// At the latest import.
    Newest,
    /// At the [`older`](Found::older) of another page.
    Older(i64),
    /// At the [`newer`](Found::newer) of another page.
    Newer(i64),
}

/// How far to count a search's matches. Counting takes time in proportion to the count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Count {
    /// All of them.
    Exact,
    /// No further than this.
    UpTo(i64),
}

/// One page of matches, latest import first.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found {
    /// The matches on all pages, or as many as were to be counted.
    pub total: i64,
    /// Whether `total` is all of them.
    pub exact: bool,
    /// This page's.
    pub receipts: Vec<Listed>,
    /// The cursor of the page of earlier imports, if there is one.
    pub older: Option<i64>,
    /// The cursor of the page of later imports, if there is one.
    pub newer: Option<i64>,
}

/// What the index has of a receipt. Its body was not read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Scanned {
    /// The ledger's UUID.
    pub id: String,
    /// Its main members as they were imported, with only the start of its intent.
    pub summary: Abstract,
    /// The verdict on it as it was imported, under the policy as it is now.
    pub verdict: Standing,
    /// Whether it is the revision of its work that counts.
    pub current: bool,
    /// If it is trusted, the person who answers for its key, as `human:ID`.
    pub owner: Option<String>,
}

impl Ledger {
    /// One page of the receipts that match `query`.
    ///
    /// # Errors
    /// The search is [too slow](Error::TooSlow), the workspace's other work keeps it
    /// [waiting](Error::Busy), or the database failed.
    pub async fn search(
        &self,
        workspace: &Workspace,
        query: &Query,
        page: Page,
    ) -> Result<Found, Error> {
        let search = Search::new(self, workspace, query, SEARCH_DEADLINE).await?;
        let Places { places, older, newer } = places(&search, page).await?;
        let (total, exact) = match (search.known_total(), page.count) {
            (Some(total), _) => (total, true),
            _ if older.is_none() && newer.is_none() => {
                (i64::try_from(places.len()).unwrap_or_default(), true)
            }
            (None, Count::Exact) => (search.count().await?, true),
            (None, Count::UpTo(most)) => {
                let mut walk = search.walk(search.everything(), true);
                let count = walk.count(most.saturating_add(1)).await?;
                (count.min(most), count <= most)
            }
        };
        let receipts = self.listed(workspace, &search.trust, &places).await?;
        Ok(Found { total, exact, receipts, older, newer })
    }

    /// Gives `each` every receipt that matches `query`, latest import first, for sums.
    ///
    /// # Errors
    /// As for [`search`](Self::search).
    pub async fn scan(
        &self,
        workspace: &Workspace,
        query: &Query,
        mut each: impl FnMut(Scanned),
    ) -> Result<(), Error> {
        let search = Search::new(self, workspace, query, SCAN_DEADLINE).await?;
        let mut walk = search.walk(search.everything(), true).with_abstracts();
        let mut next = walk.step(ROWS_IN_A_STEP).await?;
        while let Some(matches) = next {
            // The database reads the next step meanwhile.
            let deliver = async {
                let rows = self.lanes().compute(Party::of(workspace), 0, || scanned(matches));
                rows.await??.into_iter().for_each(&mut each);
                Ok(())
            };
            (next, ()) = tokio::try_join!(walk.step(ROWS_IN_A_STEP), deliver)?;
        }
        Ok(())
    }
}

fn scanned(matches: Vec<Match>) -> Result<Vec<Scanned>, Error> {
    let mut rows = Vec::new();
    for Match { judged, current, id, summary, .. } in matches {
        let summary = record::read(&summary)?;
        rows.push(Scanned { id, summary, verdict: judged.standing, current, owner: judged.owner });
    }
    Ok(rows)
}

/// A page's places, latest first, and its cursors.
struct Places {
    places: Vec<i64>,
    older: Option<i64>,
    newer: Option<i64>,
}

async fn places(search: &Arc<Search>, page: Page) -> Result<Places, Error> {
    let (workspace, limit) = (&search.workspace, usize::from(page.limit));
    let mut span = search.everything();
    if let Cursor::Newer(first) = page.cursor {
        let mut places = search.walk(Span { first, ..span }, false).take(limit + 1).await?;
        // With no more than a page of them, it is the first page.
        if let Some(beyond) = places.get(limit).copied() {
            places.truncate(limit);
            places.reverse();
            let older = (first > 1).then(|| first - 1);
            return Ok(Places { places, older, newer: Some(workspace.position(beyond)) });
        }
    }
    let mut newer = None;
    if let Cursor::Older(last) = page.cursor
        && last < span.last
    {
        span.last = last;
        newer = Some(last.max(0) + 1);
    }
    let mut places = search.walk(span, true).take(limit + 1).await?;
    let older = places.get(limit).map(|beyond| workspace.position(*beyond));
    places.truncate(limit);
    Ok(Places { places, older, newer })
}
