//! The workspace's log: its latest checkpoint, its witnesses and its erasures, and a receipt's
//! place in it.

use awr_ledger::{At, Erasure, Log, Stored, Workspace};
use awr_log::{Policy, SignedCheckpoint};
use awr_model::Digest;
use awr_model::digest::Encoding;
use awr_report::figures::count;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse as _, Response};
use maud::{Markup, html};

use super::layout::{Header, Page};
use super::session::Member;
use super::{LOG, cells, failure};
use crate::http::{Problem, own_url};
use crate::state::App;

const ERASURES_SHOWN: u16 = 100;

pub(super) async fn page(
    State(app): State<App>,
    Member(workspace): Member,
    headers: HeaderMap,
) -> Response {
    match content(&app, &workspace, &own_url(&headers, "")).await {
        Ok(content) => {
            let header = Header { workspace: Some(&workspace), current: LOG, filter: None };
            Page::new("Log", &header, content).into_response()
        }
        Err(problem) => failure::page(Some(&workspace), problem),
    }
}

async fn content(app: &App, workspace: &Workspace, server: &str) -> Result<Markup, Problem> {
    let log = app.ledger.log(workspace).await?;
    let erasures = app.ledger.erasures(&log, ERASURES_SHOWN).await?;
    Ok(html! {
        section.awr.site {
            h1 { "Log" }
            @if log.halted.is_some() {
                p #halted .alert role="alert" {
                    "This log is halted: the database has lost entries that were already signed. "
                    "The workspace takes no receipts until its operator has acted."
                }
            }
            p {
                "Every receipt that this workspace took has an entry in an append-only log. "
                "This page is the server’s own word. To check that nothing was removed, audit the log "
                "with its key, and keep the state file for the next time:"
            }
            pre { "awr audit --server " (server) " --state audit.state \\\n  --log-key '" (log.key) "'" }
            div #checkpoint .card {
                div.title { h3 { "Latest checkpoint" } span.tally { (entries(log.size())) } }
                pre { (log.checkpoint) }
            }
            (witnessed(&log))
            (erased(&erasures))
        }
    })
}

fn number(value: u64) -> String {
    count(value.try_into().unwrap_or(usize::MAX))
}

fn entries(size: u64) -> String {
    format!("{} {}", number(size), if size == 1 { "entry" } else { "entries" })
}

fn size(checkpoint: &SignedCheckpoint) -> u64 {
    checkpoint.unverified().size
}

fn witnessed(log: &Log) -> Markup {
    html! {
        div #witnessed .card {
            @if let Some(witnessed) = &log.witnessed {
                div.title { h3 { "Cosigned by witnesses" } span.tally { (entries(size(witnessed))) } }
                pre { (witnessed) }
            } @else {
                div.title { h3 { "Witnesses" } span.tally { "None has cosigned this log." } }
            }
        }
    }
}

fn erased(erasures: &[Erasure]) -> Markup {
    html! {
        div #erasures .card {
            div.title {
                h3 { "Erasures" }
                @if erasures.is_empty() { span.tally { "None is recorded." } }
                @if erasures.len() == usize::from(ERASURES_SHOWN) { span.tally { "The latest " (ERASURES_SHOWN) } }
            }
            @if !erasures.is_empty() {
                ul.items {
                    @for erasure in erasures {
                        li {
                            div.status { (cells::time(erasure.erased_at)) }
                            div.body {
                                p.name dir="auto" { (cells::printable(&erasure.reason, 500)) }
                                p.aside { "Receipt " code { (erasure.receipt_id) } " · entry " (number(erasure.index)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Where `stored` is in the log. The page says so only if a proof for the bytes shown holds.
pub(super) async fn place(
    app: &App,
    workspace: &Workspace,
    stored: &Stored,
) -> Result<Markup, Problem> {
    let id = &stored.listed.id;
    let logged = app.ledger.logged(workspace, vec![id.clone()], At::Newest).await?;
    let log = app.ledger.log(workspace).await?;
    let digest = Digest::decode(&stored.custody.digest, Encoding::Hex).ok();
    let proof = logged.get(id).and_then(|logged| logged.proof());
    let inclusion = match (proof, digest) {
        (Some(proof), Some(digest)) if stored.listed.as_imported => {
            proof.verify_receipt(digest, &Policy::of_log(log.key.clone())).ok()
        }
        _ => None,
    };
    Ok(html! {
        @if let Some(inclusion) = inclusion {
            p #logged {
                strong { "Entry " (number(inclusion.index)) " of the log." } " The "
                a href=(LOG) { "latest checkpoint" } ", of " (entries(inclusion.accepted.checkpoint.size))
                ", covers this content."
                @if log.witnessed.as_ref().is_some_and(|it| size(it) > inclusion.index) {
                    " Witnesses have cosigned the log that far."
                }
            }
        } @else {
            p #logged .alert role="alert" { "The log’s latest checkpoint does not cover this receipt as it is stored." }
        }
    })
}
