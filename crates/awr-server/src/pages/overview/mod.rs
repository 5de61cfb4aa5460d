//! The overview: what needs attention, and the sums of the receipts that pass the filter.

mod attention;
mod charts;
mod groups;
mod sums;
mod timeline;

use awr_ledger::{Time, Workspace};
use awr_report::figures::{MILLIS_A_DAY, count, counted, date, money, percent};
use axum::extract::State;
use axum::response::{IntoResponse as _, Response};
use maud::{Markup, html};

use super::failure::alert;
use super::filter::Filter;
use super::layout::{Header, Page};
use super::session::Member;
use super::{DOWNLOAD, LIST, OVERVIEW, cells, form};
use crate::http::{Params, Problem};
use crate::state::App;
use sums::Sums;

const PERIODS: [(i64, &str); 4] = [(1, "Today"), (7, "7 days"), (30, "30 days"), (90, "90 days")];

pub(super) async fn page(
    State(app): State<App>,
    Member(workspace): Member,
    params: Params,
) -> Response {
    // A sum counts each piece of work once, whatever the list was asked to show.
    let filter = Filter::of(&params).without("revisions");
    let (results, problem) = match results(&app, &workspace, &filter).await {
        Ok(results) => (results, None),
        Err(problem) => (alert(&problem), Some(problem)),
    };
    let content = html! {
        section.awr.site.wide {
            div.bar { h1 { "Overview" } (periods(&filter)) }
            (form::search(&filter, OVERVIEW))
            (results)
        }
    };
    let header = Header { workspace: Some(&workspace), current: OVERVIEW, filter: Some(&filter) };
    let page = Page::new("Overview", &header, content);
    match problem {
        Some(problem) => problem.respond(page),
        None => page.into_response(),
    }
}

async fn results(app: &App, workspace: &Workspace, filter: &Filter) -> Result<Markup, Problem> {
    // An altered copy needs attention even though a sound revision has displaced it.
    let query = filter.with("revisions", "all").query()?;
    let mut sums = Sums::default();
    app.ledger.scan(workspace, &query, |row| sums.add(row)).await?;
    if sums.timeline.is_empty() {
        return Ok(html! { div.card.empty { (cells::nothing_found(filter)) } });
    }

    Ok(html! {
        @if !app.ledger.trust(workspace).await?.has_policy() { (cells::no_policy()) }
        (sums.attention.card(filter))
        (figures(&sums, filter))
        div.cards {
            (charts::spend(&sums, filter))
            (charts::outcomes(&sums.timeline, filter))
            (charts::verdicts(&sums.timeline, filter))
            (sums.actors.card("By actor", "actor", &sums.all, filter))
            (sums.people.card("By person", "person", &sums.all, filter))
            (sums.models.card("By model", "model", &sums.all, filter))
            (sums.costliest.card(&sums.all, filter))
        }
        div.bar {
            p.hint {
                "Each piece of work counts once, by its current revision. No sum counts a receipt that "
                "failed verification. Costs and outcomes are the producers’ own claims."
            }
            a #download href=(filter.url(DOWNLOAD)) download { "Download CSV" }
        }
    })
}

/// The list of the receipts that the sums count.
fn counted_by(filter: &Filter) -> Filter {
    match filter.query() {
        Ok(query) if !query.has("trust") => filter.with("trust", "sound"),
        _ => filter.clone(),
    }
}

fn periods(filter: &Filter) -> Markup {
    let now = Time::now().unix_millis();
    let always = filter.without("since").without("until");
    let is_open_ended = filter.get("until").is_none();
    html! {
        p.chips {
            @for (days, label) in PERIODS {
                @let since = date(now - (days - 1) * MILLIS_A_DAY);
                @let current = is_open_ended && filter.get("since") == Some(&since);
                a.chip href=(always.with("since", &since).url(OVERVIEW)) aria-current=[current.then_some("true")] { (label) }
            }
            @let current = is_open_ended && filter.get("since").is_none();
            a.chip href=(always.url(OVERVIEW)) aria-current=[current.then_some("true")] { "All time" }
        }
    }
}

fn figures(sums: &Sums, filter: &Filter) -> Markup {
    let (all, list, unknown) = (&sums.all, counted_by(filter), sums.unknown_costs());
    html! {
        div #figures .figures {
            div.card {
                h4 { "Receipts" }
                strong { a href=(list.url(LIST)) { (count(all.receipts)) } }
                @if sums.superseded > 0 {
                    small { a href=(filter.with("revisions", "all").url(LIST)) { (counted(sums.superseded, "superseded revision")) } " not counted" }
                }
            }
            div.card {
                h4 { "Spend" }
                @for (index, (currency, amount)) in all.costs().into_iter().enumerate() {
                    @let link = html! { a href=(list.with("currency", currency).url(LIST)) { (money(amount, currency)) } };
                    @if index == 0 { strong { (link) } } @else { small { "+ " (link) } }
                }
                @if all.costs().is_empty() { strong { "unknown" } }
                @if unknown > 0 { small { "No cost is known for " (counted(unknown, "receipt")) } }
            }
            div.card {
                h4 { "Succeeded" }
                strong { a href=(list.with("outcome", "succeeded").url(LIST)) { (percent(all.succeeded, all.receipts)) } }
                small { (count(all.succeeded)) " of " (count(all.receipts)) }
            }
            div.card {
                h4 { "Trusted signer" }
                strong { a href=(filter.with("trust", "trusted").url(LIST)) { (percent(all.trusted, all.receipts)) } }
                small { (count(all.trusted)) " of " (count(all.receipts)) }
            }
        }
    }
}
