//! Going through a search's matches in order, a bounded step at a time.
//!
//! Each step is one short statement in the workspace's lane. So a search can be given up between
//! steps, at its deadline or when its client has gone, and a slow one lets others pass.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Query;
use super::candidate::Candidate;
use super::scale::BLOCK;
use super::selection::{Selection, Span};
use crate::db::{Dialect, sql};
use crate::index::rivals;
use crate::trust::Judged;
use crate::{Error, Ledger, Party, Trust, Usage, Workspace};

/// About the most entries of the index that one step may have to read.
const ENTRIES_IN_A_STEP: i64 = 8_000_000;
/// The most rows that one step returns.
pub(super) const ROWS_IN_A_STEP: i64 = BLOCK;

/// A search that is ready to run.
pub(super) struct Search {
    ledger: Ledger,
    pub(super) workspace: Workspace,
    pub(super) trust: Arc<Trust>,
    pub(super) usage: Usage,
    pub(super) selection: Selection,
    all_revisions: bool,
    deadline: Instant,
}

/// A receipt that matches.
pub(super) struct Match {
    pub(super) place: i64,
    pub(super) judged: Judged,
    pub(super) current: bool,
    /// Its id and its abstract, if the walk asked for them.
    pub(super) id: String,
    pub(super) summary: String,
}

/// What is left of one pass over the matches.
#[derive(Clone)]
pub(super) struct Walk {
    search: Arc<Search>,
    selection: Selection,
    left: Span,
    newest_first: bool,
    with_abstracts: bool,
    /// How many positions the next step looks at.
    stride: i64,
}

impl Search {
    pub(super) async fn new(
        ledger: &Ledger,
        workspace: &Workspace,
        query: &Query,
        time: Duration,
    ) -> Result<Arc<Self>, Error> {
        let (lanes, party) = (ledger.lanes(), Party::of(workspace));
        let (ledger, workspace, query) = (ledger.clone(), workspace.clone(), query.clone());
        let prepare = async move {
            let mut connection = ledger.database.read().await?;
            let usage = workspace.usage(&mut connection).await?;
            let trust =
                ledger.policies.at(&mut connection, &workspace, usage.policy_version).await?;
            let selection = Selection::of(&query, &mut connection, &workspace, &trust).await?;
            let (all_revisions, deadline) = (query.has_all_revisions(), Instant::now() + time);
            Ok(Arc::new(Self {
                ledger,
                workspace,
                trust,
                usage,
                selection,
                all_revisions,
                deadline,
            }))
        };
        lanes.run(party, 0, prepare).await
    }

    pub(super) fn everything(&self) -> Span {
        Span { first: 1, last: self.usage.positions }
    }

    /// The number of matches, if it is known without looking.
    pub(super) fn known_total(&self) -> Option<i64> {
        if self.selection.has_terms() || self.selection.verdicts.is_some() {
            return None;
        }
        Some(if self.all_revisions { self.usage.receipts } else { self.usage.works })
    }

    fn longest_stride(&self) -> i64 {
        (ENTRIES_IN_A_STEP / self.selection.weight()).max(BLOCK)
    }

    async fn in_lane<T: Send + 'static>(
        &self,
        step: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        if Instant::now() > self.deadline {
            return Err(Error::TooSlow);
        }
        self.ledger.lanes().run(Party::of(&self.workspace), 0, step).await
    }

    pub(super) fn walk(self: &Arc<Self>, span: Span, newest_first: bool) -> Walk {
        // SQLite stops at the last row that is wanted. PostgreSQL finds all in the stride first.
        let is_lazy =
            self.ledger.database.dialect == Dialect::Sqlite || !self.selection.has_terms();
        Walk {
            search: self.clone(),
            selection: self.selection.clone(),
            left: Span { first: span.first.max(1), last: span.last.min(self.usage.positions) },
            newest_first,
            with_abstracts: false,
            stride: if is_lazy { self.longest_stride() } else { BLOCK },
        }
    }

    /// Counts every match. The database counts those that need no judging.
    pub(super) async fn count(self: &Arc<Self>) -> Result<i64, Error> {
        if self.selection.verdicts.is_some() {
            return self.walk(self.everything(), true).count(i64::MAX).await;
        }
        let (mut total, mut first) = (0, 1);
        while first <= self.usage.positions && !self.selection.is_impossible() {
            let span =
                Span { first, last: self.usage.positions.min(first + self.longest_stride() / 16) };
            first = span.last + 1;
            let (all, contested) = self.in_lane(self.clone().count_candidates(span)).await?;
            total += all;
            if contested > 0 && !self.all_revisions {
                let mut walk = self.walk(span, true);
                walk.selection.rivalry = " AND r.rivalry = 1";
                total += walk.count(i64::MAX).await? - contested;
            }
        }
        Ok(total)
    }

    async fn count_candidates(self: Arc<Self>, span: Span) -> Result<(i64, i64), Error> {
        let mut connection = self.ledger.database.read().await?;
        let select = sql("SELECT COUNT(*), COUNT(CASE WHEN r.rivalry = 1 THEN 1 END)");
        let dialect = connection.dialect;
        connection.one(self.selection.from(select, dialect, &self.workspace, span, false)).await
    }
}

impl Walk {
    pub(super) fn with_abstracts(self) -> Self {
        Self { with_abstracts: true, ..self }
    }

    /// The next matches, at most `limit` and perhaps none; `None` at the end.
    pub(super) async fn step(&mut self, limit: i64) -> Result<Option<Vec<Match>>, Error> {
        let Span { first, last } = self.left;
        if first > last || self.selection.is_impossible() {
            return Ok(None);
        }
        let span = match self.newest_first {
            true => Span { first: first.max(last - self.stride + 1), last },
            false => Span { first, last: last.min(first + self.stride - 1) },
        };
        let read = self.clone().read(span, limit.min(ROWS_IN_A_STEP));
        let (matches, stopped_at) = self.search.in_lane(read).await?;
        match self.newest_first {
            true => self.left.last = stopped_at.unwrap_or(span.first) - 1,
            false => self.left.first = stopped_at.unwrap_or(span.last) + 1,
        }
        let passed = (last - first) - (self.left.last - self.left.first);
        let stride = if stopped_at.is_some() { passed } else { passed * 8 };
        self.stride = stride.clamp(BLOCK, self.search.longest_stride());
        Ok(Some(matches))
    }

    /// The places of the next `wanted` matches, or of as many as there are.
    pub(super) async fn take(&mut self, wanted: usize) -> Result<Vec<i64>, Error> {
        let (mut places, mut limit) = (Vec::new(), i64::try_from(wanted).unwrap_or(i64::MAX));
        while places.len() < wanted
            && let Some(matches) = self.step(limit).await?
        {
            places.extend(matches.iter().map(|found| found.place));
            // Where many candidates fail, small steps would be many.
            limit = limit.saturating_mul(2);
        }
        places.truncate(wanted);
        Ok(places)
    }

    /// Counts the matches, and stops at `most` or a little after.
    pub(super) async fn count(&mut self, most: i64) -> Result<i64, Error> {
        let mut count = 0;
        while count < most
            && let Some(matches) = self.step(most).await?
        {
            count += i64::try_from(matches.len()).unwrap_or_default();
        }
        Ok(count)
    }

    /// The matches among the first `limit` candidates of `span`, and the last candidate's position
    /// if there may be more.
    async fn read(self, span: Span, limit: i64) -> Result<(Vec<Match>, Option<i64>), Error> {
        let Search { ledger, workspace, trust, all_revisions, .. } = &*self.search;
        let mut connection = ledger.database.read().await?;
        let select = Candidate::select(self.with_abstracts);
        let select =
            self.selection.rows(select, connection.dialect, workspace, span, self.newest_first);
        let mut rows = Candidate::all(&mut connection, select.push(" LIMIT ?").bind(limit)).await?;
        if self.newest_first {
            rows.reverse();
        }
        let is_full = i64::try_from(rows.len()) == Ok(limit);
        let stopped_at = rows.last().filter(|_| is_full).map(|row| workspace.position(row.place));

        let signings: Vec<&str> = rows.iter().map(|row| row.signing.as_str()).collect();
        let verdicts = trust.judge(&mut connection, workspace, &signings).await?;
        let revisions = rows.iter().map(|row| (row.place, row.work, row.rivalry)).collect();
        let current = rivals::current_among(&mut connection, workspace, trust, revisions).await?;

        let mut matches = Vec::new();
        for Candidate { place, signing, id, summary, .. } in rows {
            let judged = verdicts.get(&signing).cloned().unwrap_or(Judged::UNKNOWN);
            let current = current.contains(&place);
            let wanted = self.selection.verdicts.as_ref();
            let has_lost_contents = self.with_abstracts && summary.is_empty();
            if (current || *all_revisions)
                && wanted.is_none_or(|wanted| wanted.contains(&judged.standing))
                && !has_lost_contents
            {
                matches.push(Match { place, judged, current, id, summary });
            }
        }
        Ok((matches, stopped_at))
    }
}
