//! Logs, metrics, slow clients, overload and shutdown.

use std::io::{Read as _, Write as _};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

use crate::harness::{BATCH, Database, IMPORT, Server, VALIDATE, extended, race, receipt, wrapped};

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
fn a_full_import_queue_answers_429() {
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
    let statuses = race(6, |_| {
        let mut answers = std::iter::repeat_with(|| client.post(BATCH, &body)).take(100);
        let answer = answers.find(|it| it.json["error"]["code"] != "overloaded").unwrap();
        if answer.status == 429 {
            assert_eq!(answer.header("retry-after"), "1");
            database.execute("INSERT INTO go DEFAULT VALUES");
        }
        answer.status
    });
    assert_eq!(statuses.iter().filter(|status| **status == 200).count(), 5, "{statuses:?}");
    assert!(statuses.contains(&429));
}
