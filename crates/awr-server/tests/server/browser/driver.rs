//! Headless Chromium, through WebDriver.

use std::io::{BufRead as _, BufReader};
use std::process::{Child, Command, Stdio};
use std::{io, thread};

use serde_json::{Value, json};

use crate::harness::{Client, Database};

pub(super) struct Browser {
    driver: Child,
    client: Client,
    session: String,
}

impl Browser {
    pub(super) fn start(database: &Database) -> Self {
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
        // A driver may turn the back/forward cache off, but people's browsers have it on.
        args.push("--enable-features=BackForwardCache,CacheControlNoStoreEnterBackForwardCache:level/restore-unless-http-only-cookie-change");
        let chrome = json!({"args": args, "excludeSwitches": ["disable-back-forward-cache"]});
        let options = json!({"goog:chromeOptions": chrome, "timeouts": {"implicit": 30_000}});
        let made = browser.call("", json!({"capabilities": {"alwaysMatch": options}}));
        browser.session = format!("/session/{}", made["sessionId"].as_str().unwrap());
        browser
    }

    fn call(&self, path: &str, body: Value) -> Value {
        self.client.post(&format!("{}{path}", self.session), body).is(200).json["value"].take()
    }

    pub(super) fn visit(&self, url: &str) {
        self.call("/url", json!({"url": url}));
    }

    pub(super) fn back(&self) {
        self.call("/back", json!({}));
    }

    /// Makes the screen that of a small phone.
    pub(super) fn use_a_phone(&self) {
        let screen = json!({"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": false});
        let command = json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": screen});
        self.call("/goog/cdp/execute", command);
    }

    /// Waits for the element, and returns its path.
    pub(super) fn find(&self, selector: &str) -> String {
        let found = self.call("/element", json!({"using": "css selector", "value": selector}));
        format!(
            "/element/{}",
            found.as_object().unwrap().values().next().unwrap().as_str().unwrap()
        )
    }

    pub(super) fn click(&self, selector: &str) {
        self.call(&(self.find(selector) + "/click"), json!({}));
    }

    pub(super) fn enter(&self, selector: &str, text: &str) {
        self.call(&(self.find(selector) + "/clear"), json!({}));
        self.call(&(self.find(selector) + "/value"), json!({"text": text}));
    }

    #[track_caller]
    pub(super) fn shows(&self, selector: &str, wanted: &str) {
        let text = self.client.get(&format!("{}{}/text", self.session, self.find(selector)));
        assert!(text.str("/value").contains(wanted), "{selector}: {}", text.text);
    }

    pub(super) fn evaluate(&self, expression: &str) -> Value {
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
