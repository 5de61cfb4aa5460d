//! The pages in a real browser.

mod driver;

use serde_json::{Value, json};

use crate::harness::{Database, Server, altered, fixture, receipt};
use crate::pages::team::{signed, work};
use driver::Browser;

on_both!(
    #[ignore = "needs Chromium and chromedriver"]
    a_reader_signs_in_searches_and_validates,
    #[ignore = "needs Chromium and chromedriver"]
    going_back_shows_nothing_after_sign_out_or_revocation,
    #[ignore = "needs Chromium and chromedriver"]
    every_page_fits_a_phone,
);

const PAGES: [&str; 3] =
    ["/work-ledger/receipts", "/work-ledger/overview", "/work-ledger/receipts/r1"];

fn sign_in(browser: &Browser, server: &Server, key: &str) {
    browser.visit(&format!("http://{}/sign-in", server.address));
    browser.enter("#key", key);
    browser.click("#sign-in");
    browser.find("#sign-out");
}

fn a_reader_signs_in_searches_and_validates(database: &Database) {
    let (server, client) = database.serve();
    let hostile = "<img id=injected src=x></textarea> ticket";
    client.import(receipt("r1", "First ticket")).is(201);
    client.import(receipt("r1", hostile)).is(201);
    client.import(altered(receipt("r2", "Doctored"))).is(201);
    let (browser, key) = (Browser::start(database), database.key("default"));
    let visit = |path: &str| browser.visit(&format!("http://{}{path}", server.address));
    let injected = || browser.evaluate("document.getElementById('injected')");

    visit("/work-ledger/receipts/r1");
    browser.enter("#key", "oxk_wrong");
    browser.click("#sign-in");
    browser.shows(".alert", "unknown");
    browser.enter("#key", &key);
    browser.click("#sign-in");
    browser.shows("article h1", hostile);
    browser.shows("#seal", "Sealed.");
    assert_eq!((injected(), browser.evaluate("document.cookie")), (Value::Null, "".into()));
    assert_eq!(browser.evaluate("getComputedStyle(document.querySelector('nav')).display"), "flex");
    browser.click("#revisions tr:nth-child(2) a");
    browser.shows("#superseded", "not the current revision");
    browser.shows("article h1", "First ticket");

    visit("/?limit=2&revisions=all");
    browser.shows("#total", "3 receipts");
    browser.shows("#receipts .altered", "altered");
    assert_eq!(injected(), Value::Null);
    browser.click("#older");
    browser.shows("#receipts tbody tr:only-child", "First ticket");
    browser.enter("#q", "doctored");
    browser.click("[name=outcome] [value=succeeded]");
    browser.click("#search");
    browser.click("#receipts .altered .work a");
    browser.shows("#seal", "Not sealed");

    browser.click("#back");
    browser.shows("#total", "1 receipt");
    browser.click("nav [href*=overview]");
    browser.shows("#attention", "Altered or badly signed");
    browser.click("#verdicts rect");
    browser.shows("#receipts", "Doctored");

    browser.click("#sign-out");
    browser.find("#key");
    visit("/validate");
    let pasted = json!({"schema_version": hostile}).to_string();
    browser.enter("#receipt", &pasted);
    browser.click("#validate");
    browser.shows("article", "Not a valid receipt");
    assert_eq!((injected(), browser.evaluate("receipt.value")), (Value::Null, pasted.into()));
    visit("/validate");
    browser.evaluate(&format!("receipt.value = {}", json!(fixture("minimal.json"))));
    browser.click("#validate");
    browser.shows("article h1", "Fix the typo");
    let blocked = "document.head.append(Object.assign(document.createElement('script'), \
                   {textContent: 'window.ran = true'})), window.ran ?? false";
    assert_eq!(browser.evaluate(blocked), false);
}

fn going_back_shows_nothing_after_sign_out_or_revocation(database: &Database) {
    let ((server, client), elsewhere) = (database.serve(), Server::start(database));
    client.import(work("r1", "secret-agent", 5, "failed", 1.0)).is(201);
    let browser = Browser::start(database);
    let visit = |path: &str| browser.visit(&format!("http://{}{path}", server.address));
    // That page sets no cookie, as another site's would not.
    let leave = || browser.visit(&format!("http://{}/healthz", elsewhere.address));
    let is_signed_out = || {
        browser.back();
        browser.find("h1");
        let text = browser.evaluate("document.body.innerText").to_string();
        text.contains("API key") && !text.contains("secret-agent")
    };

    // The cache is on: a page that anyone may see comes back alive.
    visit("/validate");
    browser.evaluate("window.kept = true");
    leave();
    browser.back();
    assert_eq!(browser.evaluate("window.kept"), true);

    for path in PAGES {
        let key = database.key("default");
        sign_in(&browser, &server, &key);
        visit(path);
        browser.shows("main", "secret-agent");
        browser.click("#sign-out");
        browser.find("#key");
        assert!(is_signed_out(), "{path}, after sign-out");

        sign_in(&browser, &server, &key);
        visit(path);
        browser.shows("main", "secret-agent");
        leave();
        database.run(&format!("key revoke {key}"));
        assert!(is_signed_out(), "{path}, after revocation");
    }

    // Text that is too long even to be sent back is still there, as the page says.
    visit("/validate");
    browser.evaluate("(receipt.value = 'long text '.repeat(10).padEnd(1500000, '\"')).length");
    browser.click("#validate");
    browser.shows(".alert", "Back button");
    browser.back();
    assert_eq!(browser.evaluate("receipt.value.length"), 1_500_000);
}

fn every_page_fits_a_phone(database: &Database) {
    let (server, client) = database.serve();
    let long = "unbroken".repeat(20);
    let mut first = work("r1", &long, 5, "partially_succeeded", 123_456_789.0);
    first["intent"]["summary"] = long.as_str().into();
    client.import(signed(&first, &long)).is(201);
    client.import(altered(work("r2", "fixer", 9, "failed", 1.0))).is(201);
    let browser = Browser::start(database);
    browser.use_a_phone();
    sign_in(&browser, &server, &database.key("default"));

    let overflowing = "[...document.querySelectorAll('nav *, main *')]\
        .filter(it => it.getBoundingClientRect().right > innerWidth).map(it => it.outerHTML.slice(0, 80))";
    for path in PAGES.into_iter().chain(["/validate", "/nowhere"]) {
        browser.visit(&format!("http://{}{path}", server.address));
        assert_eq!(browser.evaluate(overflowing), json!([]), "{path}");
    }
}
