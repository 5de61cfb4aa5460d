//! One receipt, with its seal and its revisions.

use awr_ledger::{Listed, SealingKey, Stored};
use awr_report::Report;
use axum::extract::State;
use maud::{Markup, PreEscaped, html};

use super::LIST;
use super::layout::{Failure, Page, shown};
use super::list::custody_cells;
use super::session::Member;
use crate::http::{Id, Problem};
use crate::state::App;

const MAX_REVISIONS: u16 = 50;

pub(super) async fn page(
    State(app): State<App>,
    Member(workspace): Member,
    id: Result<Id, Problem>,
) -> Result<Page, Failure> {
    let stored = app.ledger.receipt(&workspace, &id?.0).await?;
    let external_id = &stored.listed.summary.external_id;
    let revisions = app.ledger.revisions(&workspace, &stored, MAX_REVISIONS).await?;
    let checked = app.ledger.check_seal(&stored).await?;
    let trust = app.ledger.trust(&workspace).await?;
    let verification = trust.verifier().verify(stored.receipt.as_bytes());
    let id = &stored.custody.receipt_id;
    let content = html! {
        @if let Some(current) = revisions.first().filter(|current| current.id != *id) {
            p.site.notice {
                "This is not the current revision. "
                a href={ (LIST) "/" (current.id) } { "Open the current one." }
            }
        }
        (PreEscaped(Report::of(&verification).html_fragment()))
        section #seal .site {
            h2 { "Seal" }
            (seal(&stored, checked))
            p { a href={ "/api/v1" (LIST) "/" (id) } { "The receipt and its seal as JSON" } }
        }
        section #revisions .site {
            h2 { "Revisions of " (shown(external_id, 80)) }
            (history(id, &revisions))
        }
    };
    let title = if stored.listed.verdict.is_failure() { "Altered receipt" } else { "Receipt" };
    Ok(Page::new(title, Some(&workspace), content))
}

fn seal(stored: &Stored, checked: Option<(SealingKey, String)>) -> Markup {
    if stored.seal.is_none() {
        return html! { p.alert { "Not sealed: its content did not have its declared hash when it arrived." } };
    }
    match checked {
        Some((key, signed_at)) => html! {
            p {
                strong { "Sealed." } " This server held this content at " (signed_at) ". "
                "The seal proves custody only, and endorses none of the producer’s claims."
            }
            p.hint { "Key " code { (key.id) } @if key.retired { ", since retired" } "." }
        },
        None => html! {
            p.alert role="alert" { "The seal does not verify: the database has changed since this receipt arrived." }
        },
    }
}

fn history(shown_id: &str, revisions: &[Listed]) -> Markup {
    html! {
        div.scroll { table {
            thead { tr { th { "Revision" } th { "Outcome" } th { "Content" } th { "Imported" } } }
            tbody {
                @for (index, revision) in revisions.iter().enumerate() {
                    tr.altered[revision.verdict.is_failure()] {
                        td {
                            a href={ (LIST) "/" (revision.id) } { code { (revision.id) } }
                            @if index == 0 { " current" }
                            @if revision.id == shown_id { " (shown above)" }
                        }
                        td.claim { (revision.summary.outcome.replace('_', " ")) }
                        (custody_cells(revision))
                    }
                }
            }
        } }
        @if revisions.len() == usize::from(MAX_REVISIONS) {
            p.hint { "Only " (MAX_REVISIONS) " are listed. Search for the id to see all." }
        }
    }
}
