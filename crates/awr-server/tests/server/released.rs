//! What released versions stored opens whole, and answers as it did.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::{Database, Server, workspace_file};

fn releases() -> Vec<PathBuf> {
    let folders = fs::read_dir(workspace_file("../shared/released")).unwrap();
    let found: Vec<_> = folders.map(|it| it.unwrap().path()).filter(|it| it.is_dir()).collect();
    assert!(!found.is_empty());
    found
}

/// An answer may have gained members.
fn has_all_of(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(name, then)| now.get(name).is_some_and(|now| has_all_of(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| has_all_of(now, then))
        }
        _ => now == then || now.as_f64().is_some_and(|now| then.as_f64() == Some(now)),
    }
}

/// Each receipt from before the log has its entry, and one more entry says that this ends there.
fn is_backfilled(database: &Database, server: &Server) {
    let receipts = database.run("export --workspace team").lines().count();
    let checkpoint = database.run("log checkpoint --workspace team");
    assert_eq!(checkpoint.lines().nth(1), Some(&*(receipts + 1).to_string()));
    let key = database.run("log key --workspace team");
    let audit = format!("audit --log-key {} --state state", key.trim());
    let (code, said) = server.awr(database, &database.key("team"), &audit);
    assert_eq!(code, 0, "{said}");
}

fn answers_as_recorded(database: &Database, answers: &Path) {
    let recorded: Value = serde_json::from_slice(&fs::read(answers).unwrap()).unwrap();
    let server = Server::start(database);
    is_backfilled(database, &server);
    for call in recorded["calls"].as_array().unwrap() {
        let key = recorded["keys"][call["key"].as_str().unwrap()].as_str().unwrap();
        let mut client = server.client().key(key);
        for (name, value) in call["headers"].as_object().into_iter().flatten() {
            client = client.with(name.clone().leak(), value.as_str().unwrap());
        }
        let path = call["path"].as_str().unwrap();
        let answer = match &call["body"] {
            Value::Null => client.get(path),
            Value::String(text) => client.post(path, text),
            body => client.post(path, body),
        };
        assert_eq!(call["status"], answer.status, "{path}: {}", answer.text);
        assert!(has_all_of(&answer.json, &call["answer"]), "{path}: {}", answer.text);
    }
}

/// The export and its custody file come in, and go out again the same.
fn imports_under_the_same_ids(database: &Database, release: &Path) {
    for name in ["export.jsonl", "custody.jsonl"] {
        fs::copy(release.join(name), database.file(name)).unwrap();
    }
    database.run("import export.jsonl --custody custody.jsonl");
    let export = database.run("export --custody again.jsonl");
    let text = |name| fs::read_to_string(database.file(name)).unwrap();
    assert_eq!((export, text("again.jsonl")), (text("export.jsonl"), text("custody.jsonl")));
}

#[test]
#[ignore = "needs ../shared"]
fn sqlite() {
    for release in releases() {
        let database = Database::sqlite();
        fs::write(database.file("awr.db"), fs::read(release.join("ledger.sqlite")).unwrap())
            .unwrap();
        answers_as_recorded(&database, &release.join("sqlite-answers.json"));
        let export = fs::read_to_string(release.join("export.jsonl")).unwrap();
        assert_eq!(database.run("export --workspace team"), export);
        imports_under_the_same_ids(&Database::sqlite(), &release);
    }
}

#[test]
#[ignore = "needs ../shared, PostgreSQL and psql"]
fn postgres() {
    for release in releases() {
        let database = Database::postgres();
        database.restore(&release.join("ledger.postgres.sql"));
        answers_as_recorded(&database, &release.join("postgres-answers.json"));
        imports_under_the_same_ids(&Database::postgres(), &release);
    }
}
