//! The list of receipts.

use awr_ledger::{Count, Cursor, Found, Listed, Workspace};
use awr_model::marks::Kind;
use awr_report::figures::{count, counted};
use awr_report::totals::Spend;
use axum::extract::State;
use axum::response::{IntoResponse as _, Response};
use maud::{Markup, html};

use super::cells::{self, shown};
use super::failure::alert;
use super::filter::Filter;
use super::layout::{Header, Page};
use super::session::Member;
use super::{DOWNLOAD, LIST, form, work};
use crate::http::{Params, Problem};
use crate::state::App;

/// Counting every match would make the page slower as the ledger grows.
const MAX_COUNTED: i64 = 1000;
const JUDGMENTS_SHOWN: usize = 3;

/// The fields of the URL that say which page of the list it is.
const OLDER: &str = "cursor";
const NEWER: &str = "after";
/// The number of the page's first row. It is only shown.
const FIRST: &str = "from";
const LIMIT: &str = "limit";

pub(super) async fn page(
    State(app): State<App>,
    Member(workspace): Member,
    params: Params,
) -> Response {
    let filter = Filter::of(&params);
    let (results, problem) = match results(&app, &workspace, &params, &filter).await {
        Ok(results) => (results, None),
        Err(problem) => (alert(&problem), Some(problem)),
    };
    let content = html! {
        section.awr.site.wide { h1 { "Receipts" } (form::search(&filter, LIST)) (results) }
    };
    let header = Header { workspace: Some(&workspace), current: LIST, filter: Some(&filter) };
    let page = Page::new("Receipts", &header, content);
    match problem {
        Some(problem) => problem.respond(page),
        None => page.into_response(),
    }
}

/// The filter and the place in the list, which a receipt's page keeps so that it can lead back.
pub(super) fn view(params: &Params) -> Filter {
    let mut view = Filter::of(params);
    for name in [LIMIT, OLDER, NEWER, FIRST] {
        if let Some(value) = params.text(name) {
            view = view.with(name, value);
        }
    }
    view
}

async fn results(
    app: &App,
    workspace: &Workspace,
    params: &Params,
    filter: &Filter,
) -> Result<Markup, Problem> {
    let cursor = match (params.cursor()?, params.number(NEWER, 0..=i64::MAX)?) {
        (Some(older), _) => Cursor::Older(older),
        (None, Some(newer)) => Cursor::Newer(newer),
        (None, None) => Cursor::Newest,
    };
    let limit = params.limit()?;
    let page = awr_ledger::Page { cursor, limit, count: Count::UpTo(MAX_COUNTED) };
    let found = app.ledger.search(workspace, &filter.query()?, page).await?;
    if found.receipts.is_empty() {
        return Ok(nothing(filter, found.total));
    }

    let first = match found.newer {
        Some(_) => params.number(FIRST, 1..=1 << 30)?,
        None => Some(1),
    };
    let view = view(params);
    Ok(html! {
        @if !app.ledger.trust(workspace).await?.has_policy() { (cells::no_policy()) }
        div.bar {
            p #total { (range(&found, first)) }
            a #download href=(filter.url(DOWNLOAD)) download { "Download CSV" }
        }
        table #receipts .rows {
            thead { tr {
                th { "Work" } th { "Verdict" } th { "Outcome" } th { "Actor" }
                th.number { "Cost" } th { "Ended, UTC" }
            } }
            tbody { @for receipt in &found.receipts { (row(receipt, &view)) } }
        }
        (pager(&found, &view, first, limit.into()))
        p.hint {
            "Latest import first. Outcome, actor, cost and time are the producer’s own claims. "
            "The verdict is this server’s, and ✓ or ✕ marks a check or decision by a trusted signer."
        }
    })
}

fn nothing(filter: &Filter, total: i64) -> Markup {
    html! {
        div #total .card.empty {
            @if total > 0 {
                h2 { "Nothing on this page" }
                p { a href=(filter.url(LIST)) { "Go to the newest receipts" } }
            } @else {
                (cells::nothing_found(filter))
            }
        }
    }
}

/// Such as `26–50 of 312 receipts`.
fn range(found: &Found, first: Option<usize>) -> String {
    let (total, here) = (usize::try_from(found.total).unwrap_or_default(), found.receipts.len());
    let all = match found.exact {
        true => counted(total, "receipt"),
        false => format!("{}+ receipts", count(total.max(first.unwrap_or(1) + here - 1))),
    };
    match first {
        _ if found.newer.is_none() && found.older.is_none() => all,
        Some(first) => format!("{}–{} of {all}", count(first), count(first + here - 1)),
        None => format!("{here} of {all}"),
    }
}

fn pager(found: &Found, view: &Filter, first: Option<usize>, limit: usize) -> Markup {
    let start = view.without(OLDER).without(NEWER).without(FIRST);
    let newer_first = first.map(|first| first.saturating_sub(limit).max(1));
    let older_first = first.map(|first| first + found.receipts.len());
    html! {
        nav.pager aria-label="Pages" {
            @if let Some(newer) = found.newer {
                a #newest href=(start.url(LIST)) { "Newest" }
                a #newer rel="prev" href=(page_url(&start.with(NEWER, newer), newer_first)) { "← Newer" }
            }
            @if let Some(older) = found.older {
                a #older rel="next" href=(page_url(&start.with(OLDER, older), older_first)) { "Older →" }
            }
        }
    }
}

fn page_url(view: &Filter, first: Option<usize>) -> String {
    match first {
        Some(first) => view.with(FIRST, first).url(LIST),
        None => view.url(LIST),
    }
}

fn row(receipt: &Listed, view: &Filter) -> Markup {
    let (summary, work) = (&receipt.summary, work::listed(receipt));
    let filter = view.without(OLDER).without(NEWER).without(FIRST);
    let criteria = summary.criteria;
    let all_criteria = criteria.met + criteria.unmet + criteria.unknown;
    html! {
        tr.altered[receipt.verdict.is_failure()] {
            td.work {
                a href=(view.url(&format!("{LIST}/{}", receipt.id))) dir="auto" { (cells::printable(&summary.intent, 140)) }
                small {
                    @if !receipt.current { span.badge.open { "superseded" } " " }
                    @if work.kind != Kind::Step { (work.kind.as_str()) " · " }
                    (shown(&summary.external_id, 60))
                    @if let Some(index) = receipt.log_index { " · entry\u{a0}" (index) }
                }
            }
            td.proof { (cells::proof(receipt)) }
            td.claim {
                (cells::status(&summary.outcome))
                @if summary.verification != "unverified" { small { "own checks " (summary.verification) } }
                @if all_criteria > 0 { small { (criteria.met) " of " (all_criteria) " criteria met" } }
                (judgments(receipt))
            }
            td.who {
                a href=(filter.with("actor", &work.actor).url(LIST)) { (shown(&work.actor, 40)) }
                @if let Some(person) = work.person.as_ref().filter(|person| **person != work.actor) {
                    small { "for " (shown(person, 40)) }
                }
                @if let Some(model) = &work.model { small { (shown(model, 40)) } }
            }
            td.cost.number {
                @match &work.spend {
                    Spend::Known { .. } => (work.spend),
                    Spend::None => {},
                    _ => small { "not stated" },
                }
            }
            td.when title={ "Imported " (receipt.imported_at) } { (cells::time(summary.completed_at)) }
        }
    }
}

/// Those that went against the work come first.
fn judgments(receipt: &Listed) -> Markup {
    let mut judgments: Vec<_> = receipt.judgments.iter().collect();
    judgments.sort_by_key(|judgment| judgment.passed);
    html! {
        @for judgment in judgments.iter().take(JUDGMENTS_SHOWN) {
            small { (cells::judgment(judgment)) " by " (shown(&judgment.actor, 30)) }
        }
        @if judgments.len() > JUDGMENTS_SHOWN { small { "and " (judgments.len() - JUDGMENTS_SHOWN) " more" } }
    }
}
