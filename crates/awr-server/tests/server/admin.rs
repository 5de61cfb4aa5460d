//! The administration commands.

use std::fs;

use crate::harness::{Database, Server, fixture, race, receipt};

on_both!(
    keys_are_made_listed_and_revoked,
    a_newer_database_is_refused,
    a_backup_is_whole_and_private
);

fn keys_are_made_listed_and_revoked(database: &Database) {
    let printed = database.run("key create --workspace team --scope gateway:drive");
    let key = printed.strip_suffix('\n').unwrap();
    let secret = key.strip_prefix("oxk_").unwrap();
    assert!(secret.len() == 40 && secret.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    let list = database.run("key list");
    assert!(list.contains("team") && list.contains("gateway:drive  ") && !list.contains(secret));
    assert!(database.fail("key revoke unknown").contains("no such key"));
    database.run(&format!("key revoke {key}"));
    assert!(database.run("key list").contains("revoked"));
    assert!(database.fail("workspace quota absent 1").contains("no workspace \"absent\""));
    assert!(database.run("workspace quota team 5").ends_with(" 5\n"));
}

fn a_newer_database_is_refused(database: &Database) {
    database.key("default");
    database.execute("UPDATE _sqlx_migrations SET version = 99 WHERE version = 2");
    let before = fs::read(database.file("awr.db")).ok();
    for command in ["serve --listen 127.0.0.1:0", "key create"] {
        assert!(database.fail(command).contains("version 99, from a newer release"));
    }
    assert!(fs::read(database.file("awr.db")).ok() == before);
    database.execute("UPDATE _sqlx_migrations SET version = 2 WHERE version = 99");
    assert_eq!(database.run("key list").lines().count(), 2);
}

#[test]
fn a_wrong_file_is_left_alone() {
    let database = Database::sqlite();
    assert!(database.fail("key list").contains("cannot open"));
    assert!(!database.file("awr.db").exists());
    fs::write(database.file("awr.db"), "").unwrap();
    database.execute("CREATE TABLE invoices (total)");
    let before = fs::read(database.file("awr.db")).unwrap();
    assert!(database.fail("key create").contains("another program's database"));
    assert!(fs::read(database.file("awr.db")).unwrap() == before);
    assert!(!database.fail("key list --db mysql://user:hunter2@host").contains("hunter2"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_narrow_encoding_is_refused() {
    let database = Database::postgres();
    database.on_server("DROP DATABASE {name}");
    database.on_server("CREATE DATABASE {name} TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'");
    assert!(database.fail("key create").contains("its encoding is LATIN1"));
}

#[cfg(unix)]
#[test]
fn files_are_owner_only_and_hold_no_key() {
    use std::os::unix::fs::PermissionsExt as _;
    let database = Database::sqlite();
    let (_server, client) = database.serve();
    let key = database.key("default");
    client.signed_in(&key);
    for name in ["awr.db", "awr.db-wal", "awr.db-shm"] {
        let file = database.file(name);
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{name}");
        assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains(&key[8..]));
    }
}

fn a_backup_is_whole_and_private(database: &Database) {
    let (_server, client) = database.serve();
    client.import(fixture("signed.json")).is(201);
    race(2, |task| match task {
        0 => drop(database.run("backup copy")),
        _ => (0..30).for_each(|n| drop(client.import(receipt(&n.to_string(), "A")).is(201))),
    });
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&database.file("copy").metadata().unwrap()) & 0o777,
        0o600
    );
    assert!(database.fail("backup copy").contains("will not be overwritten"));
    let restored = if database.is_sqlite() { Database::sqlite() } else { Database::postgres() };
    restored.restore(&database.file("copy"));
    let export = restored.run("export");
    assert!(!export.is_empty() && database.run("export").starts_with(&export));
}

#[test]
fn a_new_database_is_announced() {
    let database = Database::sqlite();
    let said = || String::from_utf8(database.attempt("key create").stderr).unwrap();
    assert!(said().contains("made the new database"));
    assert_eq!(said(), "");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_current_database_is_opened_without_a_write() {
    let database = Database::postgres();
    database.key("default");
    database.on_server("ALTER DATABASE {name} SET default_transaction_read_only = on");
    assert_eq!(database.run("key list").lines().count(), 2);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_role_that_cannot_make_tables_can_serve() {
    let database = Database::postgres();
    let key = database.key("default");
    // This built-in role may change rows, and owns nothing.
    database.execute("GRANT SELECT ON ALL TABLES IN SCHEMA public TO pg_write_all_data");
    database.on_server("ALTER DATABASE {name} SET role = pg_write_all_data");
    let server = Server::start(&database);
    server.client().key(&key).import(receipt("r1", "A")).is(201);
}

#[test]
fn a_rotation_says_so_if_a_reader_keeps_the_old_secret_in_the_file() {
    let database = Database::sqlite();
    database.key("default");
    let complaint = database.beside_a_reader(|| database.fail("sealing-key rotate"));
    assert!(complaint.contains("the old secret is still in the database's file"), "{complaint}");
    database.run("sealing-key rotate");
}
