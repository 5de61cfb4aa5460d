//! An HTTP client.

use std::fmt::Display;
use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use super::{IMPORT, RECEIPTS, encoded, openapi, wrapped};

#[derive(Clone)]
pub(crate) struct Client {
    agent: Agent,
    address: String,
    headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) bytes: Vec<u8>,
    pub(crate) text: String,
    /// Null unless the text is JSON.
    pub(crate) json: Value,
    headers: HeaderMap,
}

impl Answer {
    #[track_caller]
    pub(crate) fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{:.2000}", self.text);
        self
    }

    #[track_caller]
    pub(crate) fn fails(self, status: u16, code: &str) -> Self {
        assert_eq!(self.json["error"]["code"], code, "{:.2000}", self.text);
        self.is(status)
    }

    #[track_caller]
    pub(crate) fn str(&self, pointer: &str) -> &str {
        self.json.pointer(pointer).and_then(Value::as_str).expect(&self.text)
    }

    #[track_caller]
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

impl Client {
    pub(crate) fn new(address: &str) -> Self {
        let config =
            Agent::config_builder().proxy(None).http_status_as_error(false).max_redirects(0);
        let agent = config.timeout_global(Some(Duration::from_secs(120))).build().into();
        Self { agent, address: address.to_owned(), headers: Vec::new() }
    }

    pub(crate) fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| *other != name);
        client.headers.push((name, value.to_owned()));
        client
    }

    pub(crate) fn key(&self, key: &str) -> Self {
        self.with("authorization", &format!("Bearer {key}"))
    }

    /// A client with only the session cookie that `key` gets.
    pub(crate) fn signed_in(&self, key: &str) -> Self {
        let client = Self::new(&self.address);
        let answer = client.post("/sign-in", format!("key={key}")).is(303);
        client.with("cookie", answer.header("set-cookie").split(';').next().unwrap())
    }

    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        body: &[u8],
    ) -> Result<Answer, ureq::Error> {
        let request =
            Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = self.headers.iter().fold(request, |all, (name, it)| all.header(*name, it));
        let response = match method {
            "POST" => self.agent.run(request.body(body)?),
            _ => self.agent.run(request.body(())?),
        };
        let (parts, mut body) = response?.into_parts();
        let bytes = body.read_to_vec()?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let json = serde_json::from_str(&text).unwrap_or_default();
        let answer =
            Answer { status: parts.status.as_u16(), bytes, text, json, headers: parts.headers };
        openapi::check(method, path, &answer);
        Ok(answer)
    }

    pub(crate) fn get(&self, path: &str) -> Answer {
        self.send("GET", path, b"").unwrap()
    }

    pub(crate) fn post(&self, path: &str, body: impl Display) -> Answer {
        self.send("POST", path, body.to_string().as_bytes()).unwrap()
    }

    pub(crate) fn import(&self, receipt: impl Display) -> Answer {
        self.post(IMPORT, wrapped(receipt))
    }

    pub(crate) fn read(&self, id: &str) -> Answer {
        self.get(&format!("{RECEIPTS}/{}", encoded(id)))
    }

    /// Asserts that the receipt `id` reads back as exactly `text`.
    #[track_caller]
    pub(crate) fn holds(&self, id: &str, text: &str) {
        let answer = self.read(id).is(200);
        assert!(
            answer.text.contains(&format!(r#""receipt":{}}}"#, text.trim())),
            "{}",
            answer.text
        );
    }

    /// The producers' ids on the first page of a search, with spaces between.
    #[track_caller]
    pub(crate) fn found(&self, query: &str) -> String {
        let page = self.get(&format!("{RECEIPTS}?q={}", encoded(query))).is(200).json;
        let results = page["data"]["results"].as_array().unwrap().iter();
        results.map(|it| it["external_receipt_id"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    }

    /// How many receipts there are, with every revision.
    pub(crate) fn total(&self) -> u64 {
        self.get(&format!("{RECEIPTS}?q=revisions:all")).is(200).json["data"]["total"]
            .as_u64()
            .unwrap()
    }
}
