//! Crashes, full disks and lost databases.

use std::collections::HashSet;
use std::sync::mpsc;
use std::thread;

use crate::harness::{Client, Database, IMPORT, Server, VALIDATE, receipt, wrapped};

on_both!(
    twenty_kills_lose_and_repeat_nothing,
    #[ignore = "needs prlimit"]
    a_full_disk_is_a_503_and_then_over,
    #[cfg(unix)]
    a_lost_database_is_a_503_and_then_over,
);

/// Imports until the server dies. Returns every receipt sent, with its id if it was acknowledged.
fn import_until_death(
    client: &Client,
    name: &str,
    progress: &mpsc::Sender<()>,
) -> Vec<(String, Option<String>)> {
    let mut sent = Vec::new();
    loop {
        let text = receipt(&format!("{name}-{}", sent.len()), "Under load").to_string();
        let Ok(answer) = client.send("POST", IMPORT, wrapped(&text).as_bytes()) else {
            sent.push((text, None));
            return sent;
        };
        sent.push((text, Some(answer.is(201).str("/receipt_id").to_owned())));
        progress.send(()).unwrap();
    }
}

fn twenty_kills_lose_and_repeat_nothing(database: &Database) {
    let (key, mut sent) = (database.key("default"), Vec::new());
    for round in 0..20 {
        let server = Server::start(database);
        let client = &server.client().key(&key);
        let (progress, acknowledged) = mpsc::channel();
        thread::scope(|scope| {
            let spawn = |n| {
                let progress = progress.clone();
                scope.spawn(move || import_until_death(client, &format!("{round}-{n}"), &progress))
            };
            let clients: Vec<_> = (0..16).map(spawn).collect();
            drop(progress);
            acknowledged.iter().nth(20 + 3 * round).unwrap();
            drop(server);
            sent.extend(clients.into_iter().flat_map(|client| client.join().unwrap()));
        });
    }
    let server = Server::start(database);
    let client = server.client().key(&key);
    for (text, id) in &sent {
        match id {
            Some(id) => client.holds(id, text),
            // It may or may not have been committed, and a retry settles that.
            None => assert!(matches!(client.import(text).status, 200 | 201)),
        }
    }
    let export = database.run("export");
    assert_eq!(export.lines().count(), sent.len());
    assert_eq!(
        export.lines().collect::<HashSet<_>>(),
        sent.iter().map(|(text, _)| &**text).collect()
    );
}

/// Imports fail cleanly while `fault(true)` holds, and work again after `fault(false)`.
fn outage(client: &Client, fault: impl Fn(bool), meanwhile: impl Fn()) {
    let [before, during] = ["before", "during"].map(|id| receipt(id, "Outage").to_string());
    client.import(&before).is(201);
    fault(true);
    for _ in 0..2 {
        let answer = client.import(&during).fails(503, "storage_unavailable");
        assert_eq!(answer.header("retry-after"), "1");
    }
    client.post(VALIDATE, &during).is(200);
    client.get("/healthz").is(200);
    meanwhile();
    fault(false);
    client.import(&during).is(201);
    client.holds("before", &before);
    assert_eq!(client.total(), 2);
}

/// SQLite's writes fail at the system call. PostgreSQL is made to raise the error of a full disk.
fn a_full_disk_is_a_503_and_then_over(database: &Database) {
    let script = r#"trap '' XFSZ; exec "$0" serve "$@""#;
    let server = Server::of(database.program("sh").args(["-c", script, Server::BINARY]));
    let client = server.client().key(&database.key("default"));
    let fault = |full| {
        match (database.is_sqlite(), full) {
        (true, _) => {
            // No commit fits, even if the write-ahead log starts again from its beginning.
            let limit = if full { "--fsize=5000:" } else { "--fsize=unlimited:" };
            let pid = format!("--pid={}", server.pid());
            assert!(database.program("prlimit").args([&pid, limit]).status().unwrap().success());
        }
        (false, true) => database.execute(
            "CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
             CREATE TRIGGER no_space BEFORE INSERT ON receipt_contents EXECUTE FUNCTION no_space()",
        ),
        (false, false) => database.execute("DROP FUNCTION no_space CASCADE"),
    }
    };
    outage(&client, fault, || drop(client.read("before").is(200)));
}

fn a_lost_database_is_a_503_and_then_over(database: &Database) {
    let (_server, client) = database.serve();
    let (home, away) = (database.file("awr.db"), database.file("away.db"));
    let fault = |lost: bool| match (database.is_sqlite(), lost) {
        (true, true) => std::fs::rename(&home, &away).unwrap(),
        (true, false) => std::fs::rename(&away, &home).unwrap(),
        (false, _) => {
            database.on_server(&format!("ALTER DATABASE {{name}} ALLOW_CONNECTIONS {}", !lost));
            database.on_server(
                "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{name}'",
            );
        }
    };
    outage(&client, fault, || drop(client.get("/readyz").fails(503, "storage_unavailable")));
    client.get("/readyz").is(200);
}
