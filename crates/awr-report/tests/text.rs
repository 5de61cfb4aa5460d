//! Whatever a receipt's strings hold stays text, and a report stays within its size.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use awr_model::jcs::Printable;
use awr_report::Report;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};
use support::*;

const MARKUP: &[&str] = &[
    "</p></title></details><script>alert(1)</script><img src=x>\"'&amp;",
    "**a** _b_ ~~c~~ `d` ``e`` [^l] \\",
    "[f](https://g.example) ![h](i) <j@k.example>",
    "a | b\n\n# c\n> d\n- e\n1. f\n```\n---\n    g\n| h |\n|---|",
    "@team #12 GH-3 :tada: $x$ www.a.example https://b.example `@a|b`\\",
    "\u{1b}[2J\u{0}\u{7}\u{85}\u{202e}\u{2028}\r\u{feff}",
    "1.",
    "---",
    "+ =",
];

/// `name` with `text` in every string that may hold it.
fn filled(name: &str, text: impl Fn(&str) -> String) -> Value {
    fn strings(value: &Value, path: String, found: &mut Vec<(String, String)>) {
        match value {
            Value::String(text) => found.push((path, text.clone())),
            Value::Array(items) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(i, v)| strings(v, format!("{path}/{i}"), found));
            }
            Value::Object(members) => members.iter().for_each(|(name, value)| {
                strings(value, format!("{path}/{}", name.replace('/', "~1")), found);
            }),
            _ => {}
        }
    }
    let (mut receipt, mut found, verifier) = (fixture(name), Vec::new(), verifier());
    strings(&receipt, String::new(), &mut found);
    // Equal strings change together, so that ids still resolve.
    for (_, old) in &found {
        let mut changed = receipt.clone();
        for (path, _) in found.iter().filter(|(_, other)| other == old) {
            *changed.pointer_mut(path).unwrap() = text(old).into();
        }
        let bytes = changed.to_string();
        let result = verifier.verify(bytes.as_bytes());
        if result.valid().is_some() && !matches!(result.review(), Some(Err(_))) {
            receipt = changed;
        }
    }
    receipt
}

/// `receipt` with `text` in place of each mark.
fn marked(receipt: &Value, text: &str) -> Value {
    let quoted = Value::from(text).to_string();
    serde_json::from_str(&receipt.to_string().replace("MARK", &quoted[1..quoted.len() - 1]))
        .unwrap()
}

/// The elements of a report in both formats. Code spans are text.
fn structure(report: &Report) -> Vec<String> {
    let (html, markdown) = (report.html(), report.markdown());
    for text in [&html, &markdown] {
        assert!(!text.contains(|c| Printable::escapes(c) && c != '\n'), "{text:?}");
    }
    let tags = html.split('<').skip(1).map(|tag| tag.split('>').next().unwrap().into());
    let events = Parser::new_ext(&markdown, Options::all()).filter_map(|event| match event {
        Event::Text(text) => {
            let live = ["@team", "#12", "GH-3", ":tada:", "$x$", "www.", "://"];
            assert!(!live.iter().any(|word| text.contains(word)), "GitHub would act on {text:?}");
            None
        }
        Event::Code(_) => None,
        other => Some(format!("{other:?}")),
    });
    tags.chain(events).collect()
}

#[test]
fn markup_in_any_string_adds_no_element() {
    for name in ["signed.json", "review.json", "mcp-assistant.json", "criteria.v0.2.json"] {
        let template = filled(name, |old| format!("MARK {:.8} MARK", awr_model::Digest::of(old)));
        assert!(template.to_string().matches("MARK").count() > 40);
        let both = |text| {
            let receipt = marked(&template, text);
            let invalid = json!({ "schema_version": text });
            [report(&receipt), report(&invalid), summary([&receipt, &invalid])]
                .map(|r| structure(&r))
                .concat()
        };
        let plain = both("plain");
        for text in MARKUP {
            let found = both(text);
            let change = found.iter().zip(&plain).find(|(found, plain)| found != plain);
            assert_eq!((change, found.len()), (None, plain.len()), "{name}: {text:?}");
        }
    }
}

#[test]
fn markdown_shows_the_very_words() {
    for text in &MARKUP[..5] {
        let mut receipt = fixture("minimal.json");
        receipt["outcome"]["summary"] = json!(text);
        let markdown = report(&receipt).markdown();
        let shown =
            Parser::new_ext(&markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
                Event::Text(text) | Event::Code(text) => Some(text.to_string()),
                _ => None,
            });
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_has(&shown.collect::<String>(), &[&words]);
    }
}

#[test]
fn only_web_uris_become_links() {
    for (uri, host) in [
        ("https://a.example/x_(y)?z=1&copy;", Some("a.example")),
        ("HTTP://good.example@b.example/\"x", Some("b.example")),
        ("javascript:alert(1)", None),
        ("javascript://a.example/%0Aalert(1)", None),
        ("data:text/html,x", None),
        ("//a.example/", None),
        ("file:///etc/hosts", None),
        ("https:///x", None),
    ] {
        let mut receipt = fixture("minimal.json");
        receipt["intent"]["request_ref"] =
            json!({"system": "s", "type": "t", "id": "i", "uri": uri});
        let (html, markdown) = (report(&receipt).html_fragment(), report(&receipt).markdown());
        let links = Parser::new(&markdown).filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.to_string()),
            _ => None,
        });
        assert_eq!(links.collect::<Vec<_>>(), Vec::from_iter(host.map(|_| uri)));
        assert_eq!(html.matches("href=").count(), host.iter().count(), "{uri}");
        assert_has(&html, &[&host.map_or(uri.into(), |host| format!(">{host}</a>"))]);
    }
}

#[test]
fn the_fragment_suits_a_strict_content_policy() {
    let receipt = signed(&fixture("review.json"));
    for report in [report(&receipt), summary([&receipt])] {
        let html = report.html_fragment();
        assert!(html.starts_with("<article class=\"awr\">"));
        for banned in ["<script", "<style", " style=", "<img", " src="] {
            assert!(!html.contains(banned), "{banned}");
        }
    }
}

#[test]
fn markdown_fits_a_comment_and_keeps_the_failure() {
    let mut many = fixture("minimal.json");
    let action = |index, status| {
        let mut action = many["actions"][0].clone();
        action["id"] = json!(format!("a{index}"));
        action["summary"] = json!(format!("Step {index}"));
        action["status"] = json!(status);
        action
    };
    many["actions"] =
        (0..3000).map(|i| action(i, if i == 2900 { "failed" } else { "completed" })).collect();
    assert_has(
        &report(&many).markdown(),
        &["**failed** Step 2900", "and 2,950 more", "2,999 completed"],
    );

    let long = filled("review.json", |old| format!("{}{old}", "|".repeat(400)));
    let markdown = report(&long).markdown();
    assert!((20_000..=60_000).contains(&markdown.len()), "{}", markdown.len());
    assert_eq!(markdown.matches("<details").count(), markdown.matches("</details>").count());
}

#[test]
fn citing_one_long_text_often_does_not_swell_the_page() {
    let mut receipt = fixture("minimal.json");
    receipt["evidence"][0]["summary"] = json!("<".repeat(20_000));
    let ids = vec![receipt["evidence"][0]["id"].clone(); 1000];
    let check =
        |i| json!({"id": format!("c{i}"), "name": "n", "status": "skipped", "evidence_ids": ids});
    receipt["verification"]["checks"] = (0..40).map(check).collect();
    let html = report(&receipt).html();
    assert!(html.contains("40 skipped") && html.len() < 2 << 20, "{}", html.len());
}

#[test]
fn every_emoji_name_is_set_as_code_and_a_time_is_not() {
    for name in [":+1:", ":-1:", ":100:", ":o:", ":e-mail:", "ok:+1::+1:", "12:+1:30"] {
        assert_eq!(awr_report::markdown_text(name), format!("`{name}`"));
    }
    assert_eq!(awr_report::markdown_text("at 12:05:30\u{202e}"), r"at 12:05:30\\u202e");
}
