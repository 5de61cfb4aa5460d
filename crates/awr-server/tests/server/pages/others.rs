//! Error pages, and the page that validates.

use serde_json::json;

use super::team::{signed, work};
use super::{assert_has, part};
use crate::harness::{Database, encoded};

on_both!(a_refusal_is_an_ordinary_page, pasted_text_is_kept_and_each_fault_is_placed);

fn a_refusal_is_an_ordinary_page(database: &Database) {
    let (server, _) = database.serve();
    let browser = server.client().signed_in(&database.key("default")).with("accept", "text/html");
    for (path, status) in [
        ("/work-ledger/receipts/", 200),
        ("/work-ledger/receipts/missing", 404),
        ("/work-ledger/receipts/a/b", 404),
        ("/work-ledger/receipts/%FF", 400),
        ("/work-ledger/receipts?workspace_id=other", 403),
        ("/work-ledger/receipts?cursor=x", 400),
        ("/work-ledger/overview?since=soon", 400),
        ("/work-ledger/receipts.csv?cost=much", 400),
        ("/nowhere", 404),
        ("/sign-out", 405),
    ] {
        let page = browser.get(path).is(status).text;
        assert_has(part(&page, "<nav", "</nav>"), &["Receipts", "defaultSign out"]);
    }
    let forged = browser.with("sec-fetch-site", "cross-site").post("/sign-out", "").is(403);
    assert_has(&forged.text, &["Not allowed", "Sign out"]);
    browser.get("/api/v1/nowhere").fails(404, "not_found");

    let upload = database.run("key create --role upload");
    let refused = server.client().post("/sign-in", format!("key={}", upload.trim())).is(403);
    assert_has(&refused.text, &["can only upload", "API key"]);
}

fn pasted_text_is_kept_and_each_fault_is_placed(database: &Database) {
    let (server, _) = database.serve();
    let paste =
        |text: &str| server.client().post("/validate", format!("receipt={}", encoded(text)));
    let long = format!("{} the end", "long ".repeat(200_000));
    let page = paste(&long).is(413).text;
    assert_eq!(part(&page, "required>\n", "</textarea>"), long);
    assert_has(&page, &["over the 256 KiB", "awr-verify"]);

    let mut receipt = signed(&work("r1", "fixer", 5, "succeeded", 1.0), "agents");
    receipt["outcome"]["summary"] = json!("Mended");
    assert_has(&paste(&receipt.to_string()).is(200).text, &["Altered", "hash and sign it again"]);

    receipt["outcome"]["status"] = json!("great");
    receipt["actor"]["type"] = json!("robot");
    receipt["cost"]["total"] = json!("cheap");
    receipt["colour"] = json!("red");
    let text = serde_json::to_string_pretty(&receipt).unwrap();
    let page = paste(&text.replace('\n', "\r\n")).is(200).text;
    assert_has(&page, &["4 issues"]);
    for word in ["great", "robot", "cheap", "colour"] {
        let index = text.lines().position(|line| line.contains(word)).unwrap();
        let quoted = text.lines().nth(index).unwrap().trim().replace('"', "&quot;");
        assert_has(
            &page,
            &[&format!("Line {}, column", index + 1), &format!("{}{quoted}", index + 1)],
        );
    }
}
