//! A server on loopback that answers as a test tells it, and remembers what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use awr_model::Digest;
use serde_json::{Value, json};

#[derive(Clone)]
pub(crate) struct Request {
    /// The request line and the headers.
    pub(crate) head: String,
    pub(crate) body: String,
}

pub(crate) struct Mock {
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `answer` gives all the bytes of each answer, after which the connection closes.
    pub(crate) fn start(mut answer: impl FnMut(&Request) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = stream.unwrap();
                let request = read(&stream);
                seen.lock().unwrap().push(request.clone());
                let _ = stream.write_all(answer(&request).as_bytes());
            }
        });
        Self { url, requests }
    }

    /// A server that keeps its receipts in `ledger`.
    pub(crate) fn of(ledger: &Ledger) -> Self {
        let ledger = ledger.clone();
        Self::start(move |request| ledger.answer(request))
    }

    /// Those since the last call.
    pub(crate) fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn read(stream: &TcpStream) -> Request {
    let (mut reader, mut head, mut body) = (BufReader::new(stream), String::new(), String::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    reader.take(length.map_or(0, |it| it.parse().unwrap())).read_to_string(&mut body).unwrap();
    Request { head, body }
}

/// `headers` are whole lines.
pub(crate) fn response(status: u16, headers: &str, body: impl ToString) -> String {
    let (body, close) = (body.to_string(), "connection: close\r\n");
    format!("HTTP/1.1 {status} \r\n{close}{headers}content-length: {}\r\n\r\n{body}", body.len())
}

/// The three routes, with two receipts to a page.
#[derive(Clone, Default)]
pub(crate) struct Ledger(Arc<Mutex<Vec<String>>>);

impl Ledger {
    pub(crate) fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    pub(crate) fn set(&self, lines: &[String]) {
        *self.0.lock().unwrap() = lines.to_vec();
    }

    pub(crate) fn answer(&self, request: &Request) -> String {
        let mut lines = self.0.lock().unwrap();
        let target = request.head.split(' ').nth(1).unwrap();
        let route = target.strip_prefix("/api/v1/work-ledger/").unwrap();
        if let Some(after) = route.strip_prefix("pull?after=") {
            let (after, total): (usize, _) = (after.parse().unwrap(), lines.len());
            let page: Vec<_> =
                lines.iter().skip(after).take(2).map(|it| format!("{it}\n")).collect();
            let position = after + page.len();
            let headers =
                format!("awr-position: {position}\r\nawr-total: {total}\r\nawr-workspace: w\r\n");
            return response(200, &headers, page.concat());
        }
        if route == "missing" {
            let held: Vec<_> = lines.iter().map(|line| digest(line)).collect();
            let asked: Value = serde_json::from_str(&request.body).unwrap();
            let asked = asked["digests"].as_array().unwrap();
            let missing: Vec<_> =
                (0..asked.len()).filter(|&at| !held.contains(&asked[at])).collect();
            return response(200, "", json!({"ok": true, "missing": missing}));
        }
        let new: Vec<_> = request.body.lines().map(String::from).collect();
        let answer = json!({"ok": true, "stored": new.len(), "present": 0, "refused": []});
        lines.extend(new);
        response(200, "", answer)
    }
}

fn digest(line: &str) -> Value {
    Digest::of(awr_model::jcs::canonicalize(line).unwrap()).to_string().into()
}
