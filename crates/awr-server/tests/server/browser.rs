//! The pages in headless Chromium, through WebDriver.

use std::io::{BufRead as _, BufReader};
use std::process::{Child, Command, Stdio};
use std::{io, thread};

use serde_json::{Value, json};

use crate::harness::{Client, Database, altered, fixture, receipt};

on_both!(
    #[ignore = "needs Chromium and chromedriver"]
    a_reader_signs_in_searches_and_validates
);

struct Browser {
    driver: Child,
    client: Client,
    session: String,
}

impl Browser {
    fn start(database: &Database) -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = driver.expect("chromedriver is on the PATH");
        let mut output = BufReader::new(driver.stdout.take().unwrap());
        let ready = (&mut output)
            .lines()
            .map(Result::unwrap)
            .find(|it| it.contains("successfully"))
            .unwrap();
        thread::spawn(move || io::copy(&mut output, &mut io::sink()));
        let port = ready.rsplit(' ').next().unwrap().trim_end_matches('.');
        let client = Client::new(&format!("127.0.0.1:{port}"));
        let mut browser = Self { driver, client, session: "/session".into() };

        let profile = format!("--user-data-dir={}", database.file("profile").display());
        let mut args =
            vec!["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", &profile];
        args.extend([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]);
        args.extend([
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]);
        // Chromium does not start as root with its sandbox.
        if Command::new("id").arg("-u").output().is_ok_and(|it| it.stdout == b"0\n") {
            args.push("--no-sandbox");
        }
        let options =
            json!({"goog:chromeOptions": {"args": args}, "timeouts": {"implicit": 30_000}});
        let made = browser.call("", json!({"capabilities": {"alwaysMatch": options}}));
        browser.session = format!("/session/{}", made["sessionId"].as_str().unwrap());
        browser
    }

    fn call(&self, path: &str, body: Value) -> Value {
        self.client.post(&format!("{}{path}", self.session), body).is(200).json["value"].take()
    }

    /// Waits for the element, and returns its path.
    fn find(&self, selector: &str) -> String {
        let found = self.call("/element", json!({"using": "css selector", "value": selector}));
        format!(
            "/element/{}",
            found.as_object().unwrap().values().next().unwrap().as_str().unwrap()
        )
    }

    fn click(&self, selector: &str) {
        self.call(&(self.find(selector) + "/click"), json!({}));
    }

    fn enter(&self, selector: &str, text: &str) {
        self.call(&(self.find(selector) + "/clear"), json!({}));
        self.call(&(self.find(selector) + "/value"), json!({"text": text}));
    }

    #[track_caller]
    fn shows(&self, selector: &str, wanted: &str) {
        let text = self.client.get(&format!("{}{}/text", self.session, self.find(selector)));
        assert!(text.str("/value").contains(wanted), "{selector}: {}", text.text);
    }

    fn evaluate(&self, expression: &str) -> Value {
        self.call("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.client.send("DELETE", &self.session, b"");
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

fn a_reader_signs_in_searches_and_validates(database: &Database) {
    let (server, client) = database.serve();
    let hostile = "<img id=injected src=x></textarea> ticket";
    client.import(receipt("r1", "First ticket")).is(201);
    client.import(receipt("r1", hostile)).is(201);
    client.import(altered(receipt("r2", "Doctored"))).is(201);
    let (browser, key) = (Browser::start(database), database.key("default"));
    let visit = |path: &str| {
        browser.call("/url", json!({"url": format!("http://{}{path}", server.address)}))
    };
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
    browser.shows(".notice", "not the current revision");
    browser.shows("article h1", "First ticket");

    visit("/?limit=2");
    browser.shows("#total", "3 receipts");
    browser.shows("#receipts .altered", "Altered");
    assert_eq!(injected(), Value::Null);
    browser.click("#older");
    browser.shows("#receipts tbody tr:only-child", "First ticket");
    browser.enter("#q", "doctored");
    browser.click("[name=outcome] [value=succeeded]");
    browser.click("#search");
    browser.click("#receipts .altered a");
    browser.shows("#seal", "Not sealed");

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
