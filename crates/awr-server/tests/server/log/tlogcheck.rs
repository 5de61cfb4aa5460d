//! Our logs, as a checker sees them that shares no code with us. `AWR_TEST_TLOGCHECK` names it.

use super::{fill, key};
use crate::harness::{Database, Server};

on_both!(
    #[ignore = "needs tlogcheck, from ../shared"]
    an_independent_checker_verifies_the_log
);

fn an_independent_checker_verifies_the_log(database: &Database) {
    let program = std::env::var("AWR_TEST_TLOGCHECK").expect("AWR_TEST_TLOGCHECK is a program");
    let (token, server) = (database.key("default"), Server::start(database));
    // It gives the number of entries that it verified.
    let check = |extends_the_last: bool| {
        let log = server.client().key(&token).get("/api/v1/log").is(200);
        let mut command = database.program(&program);
        command.env("TLOGCHECK_TOKEN", &token).args(["-key", &key(database).to_string()]);
        command.args(["-save", "last", "-print", "hex"]);
        if extends_the_last {
            command.args(["-old", "last"]);
        }
        let output = command.arg(log.str("/url")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        // Each entry is a line that starts with its index.
        let printed = String::from_utf8(output.stdout).unwrap();
        printed.lines().filter(|line| line.starts_with(|it: char| it.is_ascii_digit())).count()
    };
    assert_eq!(check(false), 0);
    let mut filled = 0;
    for size in [1, 255, 256, 257, 70_000] {
        fill(database, filled..size);
        filled = size;
        assert_eq!(check(true), size);
    }
    database.run("log restart");
    assert_eq!(check(false), 70_002);
}
