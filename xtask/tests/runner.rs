//! Runs our vectors, and holds the runner to failing when it should.
//!
//! With `ROLE` set this executable is the program under test, so that nothing else needs building.

use std::path::Path;
use std::process::{self, Command, ExitCode};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

const ROLE: &str = "AWR_RUNNER_TEST_ROLE";

fn main() -> Result<ExitCode> {
    match env::var(ROLE).as_deref() {
        Ok("right") => return Ok(awr_verify::main()),
        Ok("wrong-status") => _ = awr_verify::main(),
        Ok("silent") => {}
        Ok("crash") => process::abort(),
        Ok("hang") => thread::sleep(Duration::from_secs(60)),
        _ => {
            let this = env::current_exe()?.display().to_string();
            check("right", &["--built", &this], true, "total")?;
            other_programs(&shlex::try_quote(&this)?)?;
            faulty_suites()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn check(role: &str, arguments: &[&str], passes: bool, says: &str) -> Result<()> {
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = xtask.arg("conformance").args(arguments).env(ROLE, role).output()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat())?;
    let as_expected = output.status.success() == passes && text.contains(says);
    ensure!(as_expected, "{role} {arguments:?} should say {says:?}, and pass: {passes}\n{text}");
    Ok(())
}

/// Checks a suite of one file with these members.
fn check_suite(
    mut file: Value,
    (role, arguments): (&str, &[&str]),
    passes: bool,
    says: &str,
) -> Result<()> {
    let folder = tempfile::tempdir()?;
    file["vector_version"] = "agent-work-receipt-v0.3-vectors/v1".into();
    fs::write(folder.path().join("vectors.json"), file.to_string())?;
    let suite = folder.path().display().to_string();
    check(role, &[&["--suite", &suite], arguments].concat(), passes, says)
}

/// A receipt that is invalid, and is expected to be as `expected` says.
fn invalid(expected: Value) -> Value {
    let base = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/invalid/structural.json");
    json!({ "name": "invalid", "base": base, "patch": [], "expected": expected })
}

fn other_programs(this: &str) -> Result<()> {
    let suite = json!({ "validation_vectors": vec![invalid(json!({ "ok": false })); 4] });
    let with_arguments = format!("{this} --key {}", "58".to_owned() + &"66".repeat(31));
    for (role, command, timeout, passes, says) in [
        ("right", &*with_arguments, "60", true, "validation        4       0"),
        ("wrong-status", this, "60", false, "the exit status is 0, and should be 1"),
        ("silent", this, "60", false, "no JSON"),
        ("crash", this, "60", false, "4 of 4 vectors failed"),
        ("hang", this, "1", false, "1 not run: the program kept having to be stopped"),
        ("absent", "./no-such-program", "60", false, "cannot start"),
    ] {
        let arguments = ["--against", command, "--timeout", timeout];
        check_suite(suite.clone(), (role, &arguments), passes, says)?;
    }
    Ok(())
}

fn faulty_suites() -> Result<()> {
    let expecting = |expected| json!({ "validation_vectors": [invalid(expected)] });
    let trace = json!({ "name": "t", "spans": [], "expected_root": "00", "leaf_count": 0 });
    for (suite, says) in [
        (json!({}), "no vector ran"),
        (json!({ "novel_vectors": [] }), "does not know [\"novel_vectors\"]"),
        (json!({ "trace_commitment_vectors": [trace] }), "the root is"),
        (expecting(json!({})), "expects nothing"),
        (expecting(json!({ "ok": true })), "ok is false, and should be true"),
        (expecting(json!({ "ok": false, "issues": [] })), "issues is"),
        (expecting(json!({ "colour": "red" })), "cannot check \"colour\""),
    ] {
        check_suite(suite, ("none", &[]), false, says)?;
    }
    Ok(())
}
