//! Logs, metrics, slow clients, overload and shutdown.

use std::io::{Read as _, Write as _};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

use crate::harness::{
    BATCH, Database, IMPORT, RECEIPTS, Server, VALIDATE, extended, race, receipt, wrapped,
};

on_both!(
    #[cfg(unix)]
    shutdown_finishes_requests_and_the_log_has_no_secret,
    metrics_count_by_route,
);

fn open(server: &Server, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

fn rest(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

fn head(path: &str, length: usize, more: &str) -> String {
    format!("POST {path} HTTP/1.1\r\nhost: test\r\ncontent-length: {length}\r\n{more}\r\n")
}

#[cfg(unix)]
fn shutdown_finishes_requests_and_the_log_has_no_secret(database: &Database) {
    let server = Server::start(database);
    let key = database.key("default");
    let answer = server.client().signed_in(&key).get(&format!("/api/v1/me?key={key}")).is(200);

    let body = wrapped(receipt("r1", "Private"));
    let more = format!("authorization: Bearer {key}\r\nexpect: 100-continue\r\n");
    let mut stream = open(&server, &head(IMPORT, body.len(), &more));
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    server.terminate();
    while TcpStream::connect(&server.address).is_ok() {
        std::thread::sleep(Duration::from_millis(10));
    }
    stream.write_all(body.as_bytes()).unwrap();
    assert!(rest(stream).starts_with("HTTP/1.1 201"));

    let log = server.wait();
    assert!(
        log.contains("key create") && !log.contains("oxk_") && !log.contains("Private"),
        "{log}"
    );
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line =
        lines.iter().find(|line| line["request_id"] == answer.header("x-request-id")).unwrap();
    assert_eq!((&line["route"], &line["status"]), (&"/api/v1/me".into(), &200.into()));
}

fn metrics_count_by_route(database: &Database) {
    let (_server, client) = database.serve();
    client.import(receipt("private-id", "A")).is(201);
    client.read("private-id").is(200);
    client.get("/api/v1/openapi.json").is(200);
    let metrics = client.get("/metrics").is(200).text;
    let read = r#"{method="GET",route="/api/v1/work-ledger/receipts/{id}",status="200"} 1"#;
    assert!(metrics.contains(&format!("awr_http_requests_total{read}")), "{metrics}");
    assert!(
        metrics.contains(r#"awr_imports_total{result="stored"} 1"#) && !metrics.contains("private")
    );
}

#[test]
fn slow_clients_are_dropped() {
    let database = Database::sqlite();
    let server =
        Server::of(database.program(Server::BINARY).args(["serve", "--client-timeout", "1"]));
    let starts =
        [String::new(), "GET /healthz HTTP/1.1\r\nhos".into(), head(VALIDATE, 10, "") + "{"];
    let [silent, in_head, in_body] = starts.map(|start| open(&server, &start)).map(rest);
    assert_eq!((&*silent, &*in_head), ("", ""));
    assert!(in_body.starts_with("HTTP/1.1 408"), "{in_body}");
}

#[test]
fn unfinished_public_bodies_are_bounded_and_leave_room_for_imports() {
    let database = Database::sqlite();
    let (server, client) = database.serve();
    let start = head(VALIDATE, 262_144, "") + &" ".repeat(262_143);
    let streams: Vec<_> = (0..110).map(|_| open(&server, &start)).collect();
    let refusal = r#"validate",status="503""#;
    assert!((0..10_000).any(|_| client.get("/metrics").text.contains(refusal)));
    client.import(receipt("r1", "Still served")).is(201);
    drop(streams);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn waiting_imports_are_bounded() {
    let database = Database::postgres();
    let (_server, client) = database.serve();
    // Commits wait for a row to appear, so the queue can only grow.
    database.execute(
        "CREATE TABLE go (); CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
         'BEGIN WHILE NOT EXISTS (SELECT FROM go) LOOP PERFORM pg_sleep(0.05); END LOOP; RETURN NULL; END';
         CREATE TRIGGER hold BEFORE INSERT ON receipts EXECUTE FUNCTION hold()",
    );
    let item = wrapped(extended("large", &format!("{:?}", "x".repeat(250_000))));
    let body = format!(r#"{{"receipts":[{}]}}"#, vec![item; 24].join(","));
    let statuses = race(8, |_| {
        let answer = client.post(BATCH, &body);
        if answer.status != 200 {
            assert_eq!(answer.header("retry-after"), "1");
            database.execute("INSERT INTO go DEFAULT VALUES");
        }
        answer.status
    });
    assert!(statuses.contains(&200) && statuses.contains(&503), "{statuses:?}");
}

#[test]
fn stalled_uploads_leave_room_for_another_workspace() {
    let database = Database::sqlite();
    let (server, other) = database.serve();
    let key = format!("authorization: Bearer {}\r\n", database.key("stalling"));
    let start = head(BATCH, 8 << 20, &key) + &" ".repeat((8 << 20) - 1);
    let streams: Vec<_> = (0..14).map(|_| open(&server, &start)).collect();
    assert!((0..10_000).any(|_| other.get("/metrics").text.contains(r#"batch",status="503""#)));
    let large = extended("large", &format!("{:?}", "x".repeat(9 << 20)));
    other.post("/api/v1/work-ledger/push", large).is(200);
    drop(streams);
}

#[test]
fn unread_answers_are_bounded_and_leave_room_for_another_workspace() {
    let database = Database::sqlite();
    let (server, other) = database.serve();
    let key = database.key("stalling");
    // Far more than the system's buffers take, and over half of a workspace's share.
    let large = extended("large", &format!("{:?}", "x".repeat(21 << 20)));
    for client in [&other, &other.key(&key)] {
        client.post("/api/v1/work-ledger/push", &large).is(200);
    }
    let read = |key: &str| {
        let request = format!(
            "GET {RECEIPTS}/large HTTP/1.1\r\nhost: test\r\nauthorization: Bearer {key}\r\n\r\n"
        );
        let (mut stream, mut status) = (open(&server, &request), [0; 12]);
        stream.read_exact(&mut status).unwrap();
        (String::from_utf8_lossy(&status[9..]).into_owned(), stream)
    };
    let answers = [read(&key), read(&key), read(&database.key("default"))];
    assert_eq!(answers.each_ref().map(|(status, _)| &**status), ["200", "503", "200"]);
}

#[test]
fn a_half_closed_client_behind_two_proxies_is_answered() {
    let database = Database::sqlite();
    let server = Server::start(&database);
    let body = receipt("r1", "A").to_string() + &" ".repeat(100_000);
    let start = head(VALIDATE, body.len(), "x-forwarded-proto: https, http\r\n");
    let stream = open(&server, &(start + &body));
    stream.shutdown(std::net::Shutdown::Write).unwrap();
    assert!(rest(stream).contains(r#""schema_url":"https://test/"#));
}
