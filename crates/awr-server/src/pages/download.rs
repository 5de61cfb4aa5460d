//! The list as CSV, in the columns of `awr list`. It is sent as it is read.

use std::io;

use awr_ledger::{Count, Cursor, Page, Query, Workspace};
use awr_report::totals::{Covers, Record, csv};
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse as _, Response};
use futures_util::{StreamExt as _, stream};

use super::filter::Filter;
use super::session::Member;
use super::{LIST, failure, work};
use crate::http::{Params, Problem};
use crate::state::App;

const ROWS_AT_A_TIME: u8 = 250;

struct Download {
    app: App,
    workspace: Workspace,
    query: Query,
    covers: Covers,
    /// `None` after the last row.
    cursor: Option<Cursor>,
}

pub(super) async fn csv(
    State(app): State<App>,
    Member(workspace): Member,
    params: Params,
) -> Response {
    let download = match Download::start(app, workspace.clone(), &Filter::of(&params)).await {
        Ok(download) => download,
        Err(problem) => return failure::page(Some(&workspace), problem),
    };
    // The mark tells a spreadsheet that the text is UTF-8.
    let header = stream::iter([Ok(format!("\u{feff}{}", csv::header("link")))]);
    // An error breaks the connection, so that a part cannot pass for the whole.
    let rows = stream::try_unfold(download, Download::next_rows);
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, r#"attachment; filename="receipts.csv""#),
    ];
    (headers, Body::from_stream(header.chain(rows))).into_response()
}

impl Download {
    async fn start(app: App, workspace: Workspace, filter: &Filter) -> Result<Self, Problem> {
        let (query, mut covers) = (filter.query()?, Covers::default());
        app.ledger
            .scan(&workspace, &query, |row| {
                if row.current {
                    covers.add(&work::of(row.summary, row.verdict, row.owner));
                }
            })
            .await?;
        Ok(Self { app, workspace, query, covers, cursor: Some(Cursor::Newest) })
    }

    async fn next_rows(mut self) -> io::Result<Option<(String, Self)>> {
        let Some(cursor) = self.cursor else { return Ok(None) };
        let page = Page { cursor, limit: ROWS_AT_A_TIME, count: Count::UpTo(0) };
        let found = self.app.ledger.search(&self.workspace, &self.query, page).await;
        let found = found.map_err(io::Error::other)?;
        let mut text = String::new();
        for receipt in &found.receipts {
            let (work, link) = (work::listed(receipt), format!("{LIST}/{}", receipt.id));
            text += &csv::row(&Record::of(&work, &self.covers, link));
        }
        self.cursor = found.older.map(Cursor::Older);
        Ok(Some((text, self)))
    }
}
