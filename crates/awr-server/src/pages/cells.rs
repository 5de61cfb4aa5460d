//! The small pieces that the list, the overview and a receipt's page share.

use awr_ledger::{Judgment, Listed, Signer, Time};
use awr_model::Standing;
use awr_model::jcs::Printable;
use awr_model::marks::Kind;
use awr_report::figures::{clock, date};
use awr_report::{standing_badge, status_badge};
use maud::{Markup, PreEscaped, html};

use super::filter::Filter;

/// A receipt may carry 100 signatures. Its own page lists them all.
const SIGNERS_SHOWN: usize = 2;

/// A producer's text, short, and unable to reorder what is around it.
pub(super) fn shown(text: &str, characters: usize) -> Markup {
    html! { bdi { (printable(text, characters)) } }
}

/// As [`shown`], for an element that has its own direction.
pub(super) fn printable(text: &str, characters: usize) -> String {
    Printable::new(text).clip(characters).to_string()
}

/// A word of the contract, as people write it.
pub(super) fn spaced(word: &str) -> String {
    word.replace('_', " ")
}

pub(super) fn verdict(standing: Standing) -> Markup {
    PreEscaped(standing_badge(standing))
}

/// A status that the producer claims.
pub(super) fn status(word: &str) -> Markup {
    PreEscaped(status_badge(word))
}

/// The date, above the time of day.
pub(super) fn time(time: Time) -> Markup {
    let millis = time.unix_millis();
    html! { time datetime=(time) { (date(millis)) " " small { (clock(millis)) } } }
}

/// The verdict, who signed, and why a key is not trusted.
pub(super) fn proof(receipt: &Listed) -> Markup {
    let mut signers: Vec<&Signer> = receipt.signers.iter().collect();
    // Anyone can add signatures, which must not push out those of known keys.
    signers.sort_by_key(|signer| (signer.signature == "not_checked", signer.trust != "trusted"));
    html! {
        (verdict(receipt.verdict))
        @if !receipt.as_imported { small.flag { "edited in the database" } }
        @for signer in signers.iter().take(SIGNERS_SHOWN) { (signature(signer, receipt.verdict)) }
        @if signers.len() > SIGNERS_SHOWN { small { "and " (signers.len() - SIGNERS_SHOWN) " more" } }
    }
}

fn signature(signer: &Signer, standing: Standing) -> Markup {
    let holds = signer.signature == "verified" && standing != Standing::Altered;
    html! {
        small.signer {
            @if holds { "by " } @else { "claims to be by " }
            @if let Some(name) = &signer.signer { (shown(name, 40)) ", " }
            "key " (shown(&signer.key_id, 12))
            @if let Some(reason) = signer.reason { ", which " (reason) }
        }
    }
}

/// What a trusted check or decision said.
pub(super) fn judgment(judgment: &Judgment) -> Markup {
    let (tone, words) = match (judgment.kind, judgment.passed) {
        (Kind::Check, true) => ("good", "check passed"),
        (Kind::Check, false) => ("bad", "check failed"),
        (_, true) => ("good", "approved"),
        (_, false) => ("bad", "rejected"),
    };
    html! { span.judgment.(tone) { (words) } }
}

/// In place of the receipts, where none passes the filter.
pub(super) fn nothing_found(filter: &Filter) -> Markup {
    html! {
        @if filter.fields().is_empty() {
            h2 { "0 receipts so far" }
            p { "Set " code { "AWR_TOKEN" } " to an API key, and run this in a repository:" }
            p { code { "awr push --server URL" } }
        } @else {
            h2 { "0 receipts match" }
            p { "Remove a filter above to see more." }
        }
    }
}

/// For a workspace in which no signature can be checked.
pub(super) fn no_policy() -> Markup {
    html! {
        p #no-policy .notice {
            "This workspace has no signers yet, so no signature is checked. An administrator sets them with "
            code { "awr-server trust set POLICY" }
        }
    }
}
