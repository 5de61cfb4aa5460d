//! `awr-verify` on many receipts.

mod support;

use insta::assert_snapshot;
use serde_json::{Value, json};
use support::{AWR_VERIFY, Sandbox, fixture};

fn line(name: &str) -> String {
    fixture(name).lines().map(str::trim).collect()
}

fn altered() -> String {
    line("signed.json").replacen("\"summary\": \"", "\"summary\": \"Not so: ", 1)
}

fn places(results: &[Value]) -> Vec<String> {
    let place = |it: &Value| {
        format!("{} {} {} exit {}", it["file"], it["line"], it["index"], it["exit_code"])
    };
    results.iter().map(|result| place(result).replace(" null", "").replace('"', "")).collect()
}

fn archive() -> Sandbox {
    let sandbox = Sandbox::new();
    let lines =
        [line("signed.json"), String::new(), "{oops".into(), altered(), line("review.json")];
    sandbox.write("keys.jwks", fixture("keys/test.jwks.json"));
    sandbox.write("in/b/export.ndjson", lines.join("\r\n")).write("in/notes.txt", "not read");
    sandbox
        .write("in/a.JSON", fixture("minimal.json"))
        .write("in/c.json", fixture("invalid/structural.json"));
    sandbox
}

#[test]
fn people_get_each_failure_and_a_summary() {
    assert_snapshot!("summary", archive().verify(&["in", "--keys", "keys.jwks"]));
    assert_snapshot!(
        "quiet_strict",
        archive().verify(&["in/a.JSON", "in/b", "--quiet", "--strict"])
    );
}

#[test]
fn each_result_names_its_place_and_a_bad_one_stops_nothing() {
    let results = archive().verify(&["absent.jsonl", "in", "--json"]).exits(1).json_lines();
    let expected = [
        "absent.jsonl exit 1",
        "in/a.JSON exit 0",
        "in/b/export.ndjson 1 exit 0",
        "in/b/export.ndjson 3 exit 1",
        "in/b/export.ndjson 4 exit 2",
        "in/b/export.ndjson 5 exit 0",
        "in/c.json exit 1",
    ];
    assert_eq!(places(&results), expected);
    assert_eq!(archive().verify(&["in", "--json", "--quiet"]).json_lines().len(), 3);
}

#[test]
fn batch_reads_an_array_from_standard_input() {
    let array = format!("[{},\n{}]", fixture("minimal.json"), altered());
    let ran =
        Sandbox::new().pipe(AWR_VERIFY, &["-", "--batch", "--json", "--strict"], array).exits(2);
    assert_eq!(places(&ran.json_lines()), ["- 0 exit 3", "- 1 exit 2"]);
    assert_eq!(ran.json_lines()[1]["index"], 1);
}

#[test]
fn finding_no_receipt_is_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.write("folder/notes.txt", "").write("blank.jsonl", "\n\n").write("none.json", "[]");
    for args in [&["folder"][..], &["blank.jsonl", "--json"], &["none.json", "--batch", "--quiet"]]
    {
        sandbox.verify(args).exits(1).says("no receipts found");
    }
}

/// Enough signatures for the key to earn its table, with forgeries among them.
#[test]
fn any_number_of_threads_gives_the_same_results_in_order() {
    let (good, sandbox) = (line("signed.json"), archive());
    let forged = good.replacen("\"signed_at\": \"2", "\"signed_at\": \"1", 1);
    let is_forged = |number: usize| number % 7 == 3;
    let lines: Vec<_> =
        (0..400).map(|number| if is_forged(number) { &*forged } else { &*good }).collect();
    sandbox.write("many.jsonl", lines.join("\n"));
    let run = |jobs| {
        sandbox.verify(&["many.jsonl", "--keys", "keys.jwks", "--json", "--jobs", jobs]).exits(2)
    };
    let one = run("1");
    assert_eq!(one.stdout, run("5").stdout);
    let found: Vec<_> =
        one.json_lines().iter().map(|it| json!([it["line"], it["exit_code"]])).collect();
    assert_eq!(
        found,
        (0..400).map(|n| json!([n + 1, 2 * u8::from(is_forged(n))])).collect::<Vec<_>>()
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_odd_names_stay_text() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink};
    let sandbox = Sandbox::new();
    sandbox.write("in/a.json", fixture("minimal.json"));
    std::fs::write(sandbox.path("in").join(std::ffi::OsStr::from_bytes(b"b\n\xFF.json")), "{")
        .unwrap();
    for (target, link) in
        [(".", "in/loop"), ("a.json", "in/c.json"), ("gone", "in/d.json"), ("gone", "in/e")]
    {
        symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.verify(&["in"]).exits(1).says("2 valid, 2 UNREADABLE").says("in/b\\n\u{FFFD}.json: ");
}

#[test]
fn a_missing_folder_is_not_called_an_unreadable_receipt() {
    let sandbox = Sandbox::new();
    for ran in [sandbox.verify(&[".awr/receipts"]), sandbox.awr(&["report", ".awr/receipts"])] {
        assert_eq!(ran.exits(1).says("no file or folder .awr/receipts").says("awr run").stdout, "");
    }
    assert_eq!(sandbox.verify(&["receipts", "--json"]).exits(1).json()["exit_code"], 1);
}
