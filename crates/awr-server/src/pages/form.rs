//! The form that sets the filter, on the list and on the overview.

use awr_model::marks::Kind;
use awr_model::receipt::{OutcomeStatus, VerificationStatus};
use awr_model::{ClaimLevel, Standing};
use maud::{Markup, html};

use super::cells::{shown, spaced};
use super::filter::{Filter, WORDS};

/// A value and its label.
type Choice = (&'static str, String);

/// `path` is the page that the form leads back to.
pub(super) fn search(filter: &Filter, path: &str) -> Markup {
    let mut verdicts =
        vec![("failed", "failed verification".into()), ("sound", "did not fail".into())];
    for standing in Standing::ALL.into_iter().rev().filter(|it| *it != Standing::Invalid) {
        verdicts.push((standing.as_str(), standing.to_string()));
    }
    let kinds =
        [Kind::Step, Kind::Check, Kind::Approval, Kind::Rejection, Kind::Claim, Kind::Continuation];
    html! {
        form.search method="get" action=(path) role="search" {
            div.words {
                input #q type="search" name=(WORDS) value=[filter.get(WORDS)] dir="auto" aria-label="Search"
                    placeholder="Words, a \"phrase\" or cost:>5";
                button #search { "Search" }
            }
            div.fields {
                (select(filter, "trust", "Verdict", verdicts))
                (select(filter, "outcome", "Outcome", words(OutcomeStatus::ALL.iter().map(|it| it.as_str()))))
                (text(filter, "actor", "Actor", "any"))
                (date(filter, "since", "Ended from"))
                (date(filter, "until", "Ended until"))
            }
            details.more {
                summary { "More filters" }
                div.fields {
                    (text(filter, "person", "Person", "human:NAME"))
                    (text(filter, "model", "Model", "any"))
                    (text(filter, "signer", "Signer", "Key id or TYPE:ID"))
                    (text(filter, "path", "Changed path", "src/billing"))
                    (text(filter, "cost", "Cost", ">5"))
                    (text(filter, "currency", "Currency", "any"))
                    (select(filter, "kind", "Kind", words(kinds.map(Kind::as_str))))
                    (select(filter, "verification", "Own checks", words(VerificationStatus::ALL.iter().map(|it| it.as_str()))))
                    (select(filter, "accepted", "Says accepted", words(["yes", "no"])))
                    (select(filter, "claim", "Claim level", words(ClaimLevel::ALL.map(ClaimLevel::as_str))))
                    label.check {
                        input type="checkbox" name="revisions" value="all" checked[filter.get("revisions") == Some("all")];
                        "Superseded revisions too"
                    }
                }
            }
            (chips(filter, path))
        }
    }
}

fn words(values: impl IntoIterator<Item = &'static str>) -> Vec<Choice> {
    values.into_iter().map(|value| (value, spaced(value))).collect()
}

fn select(filter: &Filter, name: &str, label: &str, choices: Vec<Choice>) -> Markup {
    let chosen = filter.get(name);
    // A link may hold another spelling, which the next search must not drop.
    let other = chosen.filter(|chosen| choices.iter().all(|(value, _)| value != chosen));
    html! {
        label {
            (label)
            select name=(name) {
                option value="" { "any" }
                @for (value, label) in &choices {
                    option value=(value) selected[chosen == Some(value)] { (label) }
                }
                @if let Some(other) = other { option selected { (other) } }
            }
        }
    }
}

fn text(filter: &Filter, name: &str, label: &str, example: &str) -> Markup {
    html! { label.(name) { (label) input name=(name) value=[filter.get(name)] placeholder=(example) dir="auto"; } }
}

fn date(filter: &Filter, name: &str, label: &str) -> Markup {
    let value = filter.get(name);
    // A date field would drop a time of day.
    let kind =
        if value.is_some_and(|value| value.len() != "2027-01-31".len()) { "text" } else { "date" };
    html! { label { (label) input type=(kind) name=(name) value=[value]; } }
}

/// Each filter in force, as a link that lifts it.
fn chips(filter: &Filter, path: &str) -> Markup {
    html! {
        @if !filter.fields().is_empty() {
            p.chips {
                @for (name, value) in filter.fields() {
                    a.chip href=(filter.without(name).url(path)) title="Remove this filter" {
                        @if *name != WORDS { (name) ": " }
                        (shown(value, 40)) " ×"
                    }
                }
                a #clear href=(path) { "Clear all" }
            }
        }
    }
}
