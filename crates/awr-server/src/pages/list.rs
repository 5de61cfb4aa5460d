//! The list of receipts, with its search and filters.

use awr_ledger::{Count, Cursor, Found, Listed, Query};
use awr_model::ClaimLevel;
use axum::extract::State;
use axum::response::{IntoResponse as _, Response};
use maud::{Markup, html};

use super::LIST;
use super::layout::{Failure, Page, alert, shown};
use super::session::Member;
use crate::http::{Params, Problem};
use crate::state::App;

const OUTCOMES: [&str; 6] =
    ["succeeded", "partially_succeeded", "failed", "blocked", "cancelled", "unknown"];
const VERIFICATIONS: [&str; 5] = ["passed", "partial", "failed", "inconclusive", "unverified"];
/// The form's fields that stand for filters of the search language.
const FILTERS: [&str; 6] = ["outcome", "verification", "accepted", "claim", "since", "until"];

pub(super) async fn page(
    State(app): State<App>,
    Member(workspace): Member,
    params: Params,
) -> Result<Response, Failure> {
    let filters = FILTERS.iter().filter_map(|name| Some(format!("{name}:{} ", params.text(name)?)));
    let text = filters.collect::<String>() + params.text("q").unwrap_or_default();
    let page = |results: Markup| {
        let content = html! { section.site { h1 { "Ledger" } (form(&params)) (results) } };
        Page::new("Ledger", Some(&workspace), content)
    };
    Ok(match text.parse::<Query>().map_err(Problem::from) {
        Ok(query) => {
            let cursor = params.cursor()?.map_or(Cursor::Newest, Cursor::Older);
            let wanted = awr_ledger::Page { cursor, limit: params.limit()?, count: Count::Exact };
            let found = app.ledger.search(&workspace, &query, wanted);
            page(results(&params, &found.await?, text.is_empty())).into_response()
        }
        Err(problem) => {
            let page = page(alert(&problem));
            problem.respond(page)
        }
    })
}

fn form(params: &Params) -> Markup {
    let choice = |name: &str, options: &[&str]| {
        html! {
            label { (name)
                select name=(name) {
                    option value="" { "any" }
                    @for option in options {
                        option value=(option) selected[params.text(name) == Some(option)] {
                            (option.replace('_', " "))
                        }
                    }
                }
            }
        }
    };
    html! {
        form.search method="get" action=(LIST) role="search" {
            input #q type="search" name="q" value=[params.text("q")] aria-label="Search"
                placeholder="Words, or filters such as actor:release-bot";
            button #search { "Search" }
            div.filters {
                (choice("outcome", &OUTCOMES))
                (choice("verification", &VERIFICATIONS))
                (choice("accepted", &["yes", "no"]))
                (choice("claim", &ClaimLevel::ALL.map(ClaimLevel::as_str)))
                @for name in ["since", "until"] {
                    label { (name) input type="date" name=(name) value=[params.text(name)]; }
                }
            }
        }
    }
}

fn results(params: &Params, found: &Found, unfiltered: bool) -> Markup {
    let older = found.older.map(|cursor| {
        let names = FILTERS.into_iter().chain(["q", "limit"]);
        let kept = names.filter_map(|name| Some((name, params.text(name)?)));
        let mut query = form_urlencoded::Serializer::new(String::new());
        format!(
            "{LIST}?{}",
            query.extend_pairs(kept).append_pair("cursor", &cursor.to_string()).finish()
        )
    });
    html! {
        p #total .hint {
            (found.total) @if found.total == 1 { " receipt" } @else { " receipts" }
            @if found.total > 0 {
                ". Outcome, verification and criteria are the producer’s own claims."
            } @else if unfiltered {
                ". Send one to " code { "POST /api/v1/agent-work-receipts" } "."
            }
        }
        @if !found.receipts.is_empty() {
            div.scroll { table #receipts {
                thead { tr {
                    @for head in ["Work", "Actor", "Outcome", "Verification", "Criteria", "Content", "Imported"] {
                        th { (head) }
                    }
                } }
                tbody { @for receipt in &found.receipts { (row(receipt)) } }
            } }
        }
        @if let Some(older) = older { p { a #older href=(older) rel="next" { "Older receipts →" } } }
    }
}

fn row(receipt: &Listed) -> Markup {
    let (summary, criteria) = (&receipt.summary, receipt.summary.criteria);
    let all = criteria.met + criteria.unmet + criteria.unknown;
    html! {
        tr.altered[receipt.verdict.is_failure()] {
            td {
                a href={ (LIST) "/" (receipt.id) } { (shown(&summary.intent, 140)) }
                small { (shown(&summary.external_id, 80)) }
            }
            td { (shown(&summary.actor, 40)) }
            td.claim { (summary.outcome.replace('_', " ")) }
            td.claim { (summary.verification) }
            td.claim { @if all > 0 { (criteria.met) " of " (all) " met" } @else { "–" } }
            (custody_cells(receipt))
        }
    }
}

/// The state of the content, and the time of import.
pub(super) fn custody_cells(
    Listed { verdict, content_hash_state, imported_at, .. }: &Listed,
) -> Markup {
    let time = imported_at.to_string();
    let (date, clock) = time.split_once('T').unwrap_or_default();
    let (clock, _) = clock.split_once('.').unwrap_or_default();
    html! {
        td.brief {
            @if verdict.is_failure() { strong.flag { "Altered" } }
            @else if *content_hash_state == "verified" { "hash matches" }
            @else { "no hash" }
        }
        td.brief { time datetime=(time) { (date) small { (clock) " UTC" } } }
    }
}
