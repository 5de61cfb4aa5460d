//! A server on loopback that answers as a test tells it, and remembers what it was sent.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard};

use awr_log::audit::Resource;
use awr_log::tile::Tile;
use awr_model::Digest;
use serde_json::{Value, json};

use crate::ledger;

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
    pub(crate) fn start(mut answer: impl FnMut(&Request) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = stream.unwrap();
                let request = read(&stream).unwrap();
                seen.lock().unwrap().push(request.clone());
                let _ = stream.write_all(&answer(&request));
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

pub(crate) fn read(stream: impl Read) -> io::Result<Request> {
    let (mut reader, mut head, mut body) = (BufReader::new(stream), String::new(), String::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head)? > 0 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    reader.take(length.map_or(0, |it| it.parse().unwrap())).read_to_string(&mut body)?;
    Ok(Request { head, body })
}

/// `headers` are whole lines.
pub(crate) fn response(status: u16, headers: &str, body: impl ToString) -> Vec<u8> {
    binary_response(status, headers, body.to_string().as_bytes())
}

fn binary_response(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status} \r\nconnection: close\r\n{headers}content-length: {length}\r\n\r\n"
    );
    [head.as_bytes(), body].concat()
}

/// The routes of a ledger in memory, with two receipts to a page.
#[derive(Clone, Default)]
pub(crate) struct Ledger(Arc<Mutex<ledger::Ledger>>);

impl Ledger {
    pub(crate) fn state(&self) -> MutexGuard<'_, ledger::Ledger> {
        self.0.lock().unwrap()
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        self.state().rows.iter().map(|row| row.text.clone()).collect()
    }

    /// Makes it the ledger that imported just these, in this order.
    pub(crate) fn set(&self, lines: &[String]) {
        *self.state() = ledger::Ledger::default();
        self.import(lines);
    }

    pub(crate) fn import(&self, lines: &[String]) {
        lines.iter().for_each(|line| self.state().import(line));
    }

    pub(crate) fn answer(&self, request: &Request) -> Vec<u8> {
        let target = request.head.split(' ').nth(1).unwrap().strip_prefix("/api/v1/").unwrap();
        let (route, query) = target.split_once('?').unwrap_or((target, ""));
        let resource = match route.splitn(3, '/').collect::<Vec<_>>()[..] {
            ["log"] => return response(200, "", json!({"origin": ledger::ORIGIN})),
            ["log", _, "checkpoint"] => Resource::Checkpoint,
            ["log", _, "witnessed"] => Resource::Witnessed,
            ["log", _, tile] => Resource::Tile(Tile::parse(tile).unwrap()),
            [_, "erasures", index] => Resource::Erasure(index.parse().unwrap()),
            [_, "pull"] => return self.pull(query),
            [_, "push"] => return response(200, "", self.push(&request.body, query)),
            [_, question] => return response(200, "", self.ask(question, &request.body)),
            _ => panic!("no route {route}"),
        };
        match self.state().get(resource) {
            Some(body) => binary_response(200, "", &body),
            None => response(404, "", ""),
        }
    }

    /// A receipt's position is one more than its entry's index.
    fn pull(&self, query: &str) -> Vec<u8> {
        let state = self.state();
        let after: u64 = query.split(['=', '&']).nth(1).unwrap().parse().unwrap();
        let (total, mut page) = (state.size(), String::new());
        let position = total.min(after + 2);
        for row in &state.rows {
            let place = row.place.unwrap();
            if (after..position).contains(&place.index) {
                if query.contains("openings=true") {
                    page += &format!("{} {} ", place.index, place.opening.to_base64());
                }
                page += &format!("{}\n", row.text);
            }
        }
        response(200, &format!("awr-position: {position}\r\nawr-total: {total}\r\n"), page)
    }

    fn push(&self, body: &str, query: &str) -> Value {
        let (mut state, mut proofs) = (self.state(), Vec::new());
        for (index, line) in body.lines().enumerate() {
            state.import(line);
            if query == "proofs=true" {
                let proof = state.proof(ledger::digest(line), state.checkpoint()).unwrap();
                proofs.push(json!({"line": index + 1, "proof": proof.to_string()}));
            }
        }
        json!({"stored": body.lines().count(), "present": 0, "refused": [], "proofs": proofs})
    }

    /// Answers `missing` or `proofs`.
    fn ask(&self, question: &str, body: &str) -> Value {
        let (state, body): (_, Value) = (self.state(), serde_json::from_str(body).unwrap());
        let checkpoint = if body["witnessed"] == true {
            state.witnessed.clone()
        } else {
            Some(state.checkpoint())
        };
        let mut proofs = Vec::new();
        for digest in body["digests"].as_array().unwrap() {
            let digest = Digest::decode(digest.as_str().unwrap(), Default::default()).unwrap();
            proofs
                .push(checkpoint.clone().and_then(|it| Some(state.proof(digest, it)?.to_string())));
        }
        let missing: Vec<_> = (0..proofs.len()).filter(|&at| proofs[at].is_none()).collect();
        if question == "missing" { json!({"missing": missing}) } else { json!({"proofs": proofs}) }
    }
}
