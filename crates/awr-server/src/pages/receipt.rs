//! One receipt, with the checks and decisions on it, its seal and its revisions.

use awr_ledger::{Listed, Party, SealingKey, Stored, Workspace};
use awr_report::Report;
use awr_report::figures::{clock, date};
use axum::extract::State;
use axum::response::{IntoResponse as _, Response};
use maud::{Markup, PreEscaped, html};

use super::cells::{self, shown};
use super::filter::Filter;
use super::layout::{Header, Page};
use super::session::Member;
use super::{LIST, failure, list, log};
use crate::http::{Id, Params, Problem};
use crate::state::App;

const MAX_REVISIONS: u16 = 50;

pub(super) async fn page(
    State(app): State<App>,
    Member(workspace): Member,
    id: Result<Id, Problem>,
    params: Params,
) -> Response {
    let page = match id {
        Ok(Id(id)) => render(&app, &workspace, &id, &params).await,
        Err(problem) => Err(problem),
    };
    match page {
        Ok(page) => page.into_response(),
        Err(problem) => failure::page(Some(&workspace), problem),
    }
}

async fn render(
    app: &App,
    workspace: &Workspace,
    id: &str,
    params: &Params,
) -> Result<Page, Problem> {
    let stored = app.ledger.receipt(workspace, id).await?;
    let revisions = app.ledger.revisions(workspace, &stored, MAX_REVISIONS).await?;
    let seal = seal(&stored, app.ledger.check_seal(&stored).await?);
    let place = log::place(app, workspace, &stored).await?;
    let trust = app.ledger.trust(workspace).await?;
    let (has_policy, view) = (trust.has_policy(), list::view(params));

    let Stored { receipt, listed, .. } = stored;
    let judgments = judgments(&listed, &view).into_string();
    let report = app.compute(Party::of(workspace), receipt.len(), move || {
        let report = Report::of(&trust.verifier().verify(receipt.as_bytes()));
        drop(receipt);
        report.html_fragment_with(&judgments)
    });
    let report = PreEscaped(report.await?);

    let content = html! {
        div.awr.site.lead {
            p { a #back href=(view.url(LIST)) { "← Back to the list" } }
            @if !listed.as_imported {
                p.alert role="alert" {
                    "This is not what was imported: it was edited in the database. "
                    "The report below is on the bytes that are there now."
                }
            }
            @if let Some(current) = revisions.iter().find(|it| it.current && !listed.current) {
                p #superseded .notice {
                    "This is not the current revision, and no total counts it. "
                    a href=(link(&current.id, &view)) { "Open the current one." }
                }
            }
            @if !has_policy && !listed.signers.is_empty() { (cells::no_policy()) }
        }
        (report)
        section #seal .awr.site {
            h2 { "In this ledger" }
            (place)
            (seal)
            p { a href={ "/api/v1" (LIST) "/" (listed.id) } download={ (listed.id) ".json" } { "Download the receipt and its seal as JSON" } }
        }
        section #revisions .awr.site {
            h2 { "Revisions of " (shown(&listed.summary.external_id, 80)) }
            (history(&listed, &revisions, &view))
        }
    };
    let mut title = cells::printable(&listed.summary.intent, 60);
    if listed.verdict.is_failure() {
        title = format!("Do not rely on this receipt: {}", listed.verdict);
    }
    let filter = Filter::of(params);
    Ok(Page::new(
        &title,
        &Header { workspace: Some(workspace), current: LIST, filter: Some(&filter) },
        content,
    ))
}

fn link(id: &str, view: &Filter) -> String {
    view.url(&format!("{LIST}/{id}"))
}

fn judgments(receipt: &Listed, view: &Filter) -> Markup {
    html! {
        @if !receipt.judgments.is_empty() {
            section #judgments .card.site {
                div.title {
                    h3 { "Checks and decisions on this work" }
                    span.tally { "Each is a receipt of its own, from a trusted signer" }
                }
                ul.items {
                    @for judgment in &receipt.judgments {
                        @let at = judgment.at.unix_millis();
                        li {
                            div.status { (cells::judgment(judgment)) }
                            div.body {
                                p.name dir="auto" { a href=(link(&judgment.id, view)) { (cells::printable(&judgment.summary, 200)) } }
                                p.aside { (shown(&judgment.actor, 80)) " · " (date(at)) " " (clock(at)) " UTC" }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// `checked` is the key and time of the seal, if it verifies over the content as it is now.
fn seal(stored: &Stored, checked: Option<(SealingKey, String)>) -> Markup {
    html! {
        @if let Some((key, signed_at)) = checked {
            p {
                strong { "Sealed." } " This server held this content at " (signed_at) ". "
                "The seal proves custody only, and endorses none of the producer’s claims."
            }
            p.hint { "Key " code { (key.id) } @if key.retired { ", since retired" } }
        } @else if stored.seal.is_some() {
            p.alert role="alert" { "The seal does not verify: the database has changed since this receipt arrived." }
        } @else {
            p.alert { "Not sealed: its content did not have its declared hash when it arrived." }
        }
    }
}

fn history(shown: &Listed, revisions: &[Listed], view: &Filter) -> Markup {
    html! {
        table.rows {
            thead { tr { th { "Revision" } th { "Verdict" } th { "Outcome" } th { "Imported, UTC" } } }
            tbody {
                @for revision in revisions {
                    tr.altered[revision.verdict.is_failure()] {
                        td.work {
                            a href=(link(&revision.id, view)) { code { (revision.id) } }
                            small {
                                @if revision.current { "current" } @else { "superseded" }
                                @if revision.id == shown.id { " · shown above" }
                            }
                        }
                        td.proof { (cells::proof(revision)) }
                        td.claim { (cells::status(&revision.summary.outcome)) }
                        td.when { (cells::time(revision.imported_at)) }
                    }
                }
            }
        }
        p.hint {
            "The best-proven revision is current, and among equals the one that was issued last."
            @if revisions.len() == usize::from(MAX_REVISIONS) {
                " Only " (MAX_REVISIONS) " are listed. Search for the id and revisions:all to see the rest."
            }
        }
    }
}
