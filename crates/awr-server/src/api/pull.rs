//! A workspace's receipts in the order of import: what `awr pull` and `awr audit` call.

use awr_ledger::{Archived, Gaps, Party};
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

use crate::auth::Caller;
use crate::http::{Params, Problem};
use crate::lines::append_line;
use crate::state::App;

/// Room for what comes before a receipt in a pull, and for the line break after it.
const OPENING_BYTES: usize = 100;

/// The next few megabytes. An answer of known length shows its client whether it came whole.
pub(super) async fn pull(
    State(app): State<App>,
    caller: Caller,
    params: Params,
) -> Result<Response, Problem> {
    let workspace = &caller.principal.workspace;
    let after = match params.number("from_index", 0..=u64::MAX)? {
        Some(index) => app.ledger.imports_before(workspace, index).await?,
        None => params.number("after", 0..=i64::MAX)?.unwrap_or(0),
    };
    let with_openings = params.flag("openings")?;
    let gaps = if with_openings { Gaps::Skip } else { Gaps::Refuse };
    let excerpt = app.ledger.receipts_after(workspace, after, gaps).await?;
    let headers = [
        (CONTENT_TYPE.as_str(), "application/jsonl".to_owned()),
        ("awr-position", excerpt.position.to_string()),
        ("awr-total", excerpt.total.to_string()),
        ("awr-workspace", workspace.id.clone()),
    ];
    let bytes = excerpt.receipts.iter().map(|stored| stored.receipt.len() + OPENING_BYTES).sum();
    let join = move || {
        let mut lines = Vec::with_capacity(bytes);
        for stored in &excerpt.receipts {
            if with_openings {
                lines.extend(opening(stored).as_bytes());
            }
            append_line(&mut lines, &stored.receipt);
        }
        drop(excerpt);
        lines
    };
    let lines = app.ledger.lanes().compute(Party::of(workspace), 0, join).await?;
    Ok((headers, lines).into_response())
}

/// What an auditor needs beside a receipt, in order to find and rebuild its entry.
fn opening(stored: &Archived) -> String {
    match &stored.entry {
        Some((index, opening)) => format!("{index} {} ", opening.to_base64()),
        None => "- - ".into(),
    }
}
