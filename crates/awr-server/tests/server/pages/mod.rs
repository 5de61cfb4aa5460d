//! The pages, seen from the wire.

mod list;
mod others;
mod overview;
pub(crate) mod team;

use crate::harness::Client;

const LIST: &str = "/work-ledger/receipts";

/// The part of `html` from `start` to the next `end`.
#[track_caller]
fn part<'a>(html: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = html.split_once(start).unwrap_or_else(|| panic!("no {start:?} in:\n{html}"));
    rest.split(end).next().unwrap()
}

/// `html` without its tags.
fn text(html: &str) -> String {
    html.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text)).collect()
}

/// Where the first link after `start` leads.
#[track_caller]
fn link(html: &str, start: &str) -> String {
    part(part(html, start, "</html>"), "href=\"", "\"").replace("&amp;", "&")
}

#[track_caller]
fn assert_has(html: &str, parts: &[&str]) {
    let text = text(html);
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// What the list at `url` says of its length.
#[track_caller]
fn total(client: &Client, url: &str) -> String {
    text(&format!("<{}", part(&client.get(url).is(200).text, "id=\"total\"", "</p>")))
}
