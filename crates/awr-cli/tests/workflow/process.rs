//! The command behaves as it would without `awr run`, and its receipt says how it ended.

use std::os::unix::process::ExitStatusExt;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};
use crate::{evidence, sha256};

/// Runs `script`, in which `RUN` stands for `awr run` writing the receipt that is returned.
fn run(script: &str) -> (Ran, Value) {
    let sandbox = Sandbox::new();
    let ran = sandbox.sh(&script.replace("RUN", "awr run -q -o r.json --"));
    (ran, sandbox.receipt("r.json"))
}

const WAIT: &str = "until test -e ready; do sleep 0.02; done";

#[test]
fn input_output_and_the_exit_code_pass_through() {
    let (ran, receipt) = run("printf in | RUN sh -c 'cat; printf err >&2; exit 7'");
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (7, "in", "err"));
    assert_eq!(evidence(&receipt, "stdout")["digest"]["value"], sha256("in"));
    assert_eq!(
        evidence(&receipt, "stderr")["metadata"],
        json!({ "size_bytes": 3, "complete": true })
    );
    assert_eq!(evidence(&receipt, "exit")["metadata"], json!({ "exit_code": 7 }));
    assert_eq!(receipt["outcome"]["status"], "failed");
}

#[test]
fn a_slow_reader_gets_everything() {
    let (ran, receipt) = run("RUN head -c 300000 /dev/zero | (sleep 1.2; wc -c)");
    assert_eq!(ran.stdout.trim(), "300000");
    assert_eq!(evidence(&receipt, "stdout")["digest"]["value"], sha256(vec![0; 300_000]));
    assert_eq!(evidence(&receipt, "stdout")["metadata"]["complete"], true);
}

#[test]
fn two_streams_to_one_place_keep_their_order() {
    let (ran, receipt) = run("RUN sh -c 'for i in 1 2 3; do echo o; echo e >&2; done' 2>&1");
    assert_eq!(ran.stdout, "o\ne\n".repeat(3));
    assert_eq!(evidence(&receipt, "output")["digest"]["value"], sha256(ran.stdout));
}

#[test]
fn a_command_that_cannot_start_gets_a_receipt() {
    for (script, code) in
        [("RUN no-such-program", 127), ("touch x; RUN ./x", 126), ("RUN 'x -p hunter2'", 127)]
    {
        let (ran, receipt) = run(script);
        ran.exits(code).says("cannot start");
        assert_eq!(evidence(&receipt, "exit")["metadata"], json!({ "started": false }));
        assert!(!receipt.to_string().contains("hunter2"));
    }
}

#[test]
fn a_script_without_a_first_line_runs_as_under_env() {
    let script = "mkdir bin; echo 'echo \"built $1 $#\"; exit 3' > bin/build; chmod +x bin/build";
    for command in ["RUN bin/build 'a b'", "PATH=$PWD/bin:$PATH RUN build 'a b'"] {
        let (ran, receipt) = run(&format!("{script}; {command}"));
        assert_eq!(ran.exits(3).stdout, "built a b 1\n");
        assert_eq!(receipt["actions"][0]["tool_ref"]["id"], "build");
    }
}

#[test]
fn a_signal_to_the_whole_group_arrives_once() {
    // A builtin wait takes each signal as it comes. USR2 is sent to awr alone, and so comes last.
    let command = "trap 'echo got' TERM; (trap '' TERM; exec sleep 600) &
        trap 'kill -KILL $!; exit' USR2; touch ready; while :; do wait; done";
    let (ran, receipt) = run(&format!(
        "cat > command <<'END'\n{command}\nEND
        set -m; RUN bash command > out & {WAIT}; kill -TERM -- -$!
        until test -s out; do sleep 0.02; done; sleep 0.3; kill -USR2 $!; wait $! || true; cat out"
    ));
    assert_eq!(ran.stdout, "got\n");
    assert_eq!(evidence(&receipt, "exit")["metadata"]["interrupted_by"], "SIGTERM");
}

/// Makes a file that takes no room, and that nobody could wait to have digested.
const HUGE: &str = "dd if=/dev/null of=huge bs=1024 seek=4000000000";

#[test]
fn a_signal_stops_the_digest_and_the_receipt_is_still_written() {
    let sandbox = Sandbox::new();
    let script = format!(
        "git init -q repo; cd repo; awr run -o ../r.json -- {HUGE} 2> ../log &
        until grep -qs wrote ../log; do sleep 0.02; done
        kill $!; wait $! || echo $?; cat ../log"
    );
    sandbox.sh(&script).says("143").says("no working tree: it was interrupted");
    let receipt = sandbox.receipt("r.json");
    assert_eq!(
        (&receipt["outcome"]["status"], evidence(&receipt, "tree")),
        (&json!("succeeded"), &Value::Null)
    );

    let script = "cd repo; mkdir ../tmp; TMPDIR=$S/tmp awr run --reviews ../r.json -- touch $S/ran &
        until test -n \"$(ls ../tmp)\"; do sleep 0.02; done; kill $!; wait $! || echo $?; ls ../tmp";
    assert_eq!(sandbox.sh(script).stdout, "143\n");
    assert!(!sandbox.path("ran").exists());
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_long_digest_shows_progress_and_ctrl_c_stops_it() {
    let sandbox = Sandbox::new();
    let script = format!(
        "git init -q repo; cd repo; (until grep -qs 'reading files' ../screen; do sleep 0.02; done
        printf '\\003'; until test -e ../r.json; do sleep 0.02; done) |
            TERM=xterm script -qfec 'exec awr run -o ../r.json -- {HUGE}' ../screen"
    );
    sandbox.sh(&script).exits(130).says("it was interrupted");
}

#[test]
fn it_dies_of_the_commands_signal() {
    let sandbox = Sandbox::new();
    for (name, number) in [("KILL", 9), ("SEGV", 11), ("TERM", 15)] {
        let script = format!("ulimit -c 0; exec awr run -q -o {name} -- sh -c 'kill -{name} $$'");
        assert_eq!(sandbox.shell(&script).status().unwrap().signal(), Some(number));
        assert_eq!(
            evidence(&sandbox.receipt(name), "exit")["metadata"]["signal"],
            format!("SIG{name}")
        );
    }
}

#[test]
fn an_interrupted_run_is_cancelled_even_if_the_command_exits_with_0() {
    let command = "trap \"echo told; exit 0\" TERM; touch ready; while :; do sleep 0.02; done";
    let (ran, receipt) = run(&format!("RUN sh -c '{command}' & {WAIT}; kill $!; wait $!"));
    ran.exits(0).says("told");
    assert_eq!(receipt["outcome"]["status"], "cancelled");
    assert_eq!(evidence(&receipt, "exit")["metadata"]["interrupted_by"], "SIGTERM");
}

#[test]
fn a_stuck_reader_does_not_keep_it_from_stopping() {
    let command = "head -c 100000 /dev/zero & sleep 0.2; touch ready; exec yes";
    let script =
        format!("mkfifo f; exec 3<> f; RUN sh -c '{command}' > f & {WAIT}; kill $!; wait $!");
    let (ran, receipt) = run(&script);
    ran.exits(143);
    assert_eq!(receipt["outcome"]["status"], "cancelled");
}

#[test]
fn a_closed_pipe_reaches_the_command() {
    let (ran, receipt) = run("set -o pipefail; RUN yes | head -1");
    assert_eq!((ran.code, &*ran.stdout), (141, "y\n"));
    assert_eq!(evidence(&receipt, "stdout")["metadata"]["complete"], false);
}

#[test]
fn a_background_process_is_neither_waited_for_nor_cut_off() {
    let (ran, receipt) =
        run(&format!("RUN sh -c 'echo first; ({WAIT}; echo late) &'; touch ready"));
    assert_eq!(ran.exits(0).stdout, "first\nlate\n");
    assert_eq!(
        evidence(&receipt, "stdout")["metadata"],
        json!({ "size_bytes": 6, "complete": false })
    );
}

#[cfg(target_os = "linux")]
#[test]
fn lost_output_is_a_failure_and_an_ignored_signal_stays_ignored() {
    let (ran, receipt) = run("RUN echo text > /dev/full");
    ran.exits(70).says("cannot write the output");
    assert_eq!(receipt["outcome"]["status"], "failed");
    run("trap '' HUP; RUN sh -c 'kill -HUP $$ $PPID; echo alive'").0.exits(0).says("alive");
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_terminal_stays_a_terminal_and_ctrl_c_arrives_once() {
    let command = "trap 'echo got >> signals' INT; test -t 0 -a -t 1 && touch ready
        until test -e signals; do sleep 0.02; done; sleep 0.2";
    let (ran, receipt) = run(&format!(
        "cat > command <<'END'\n{command}\nEND
        ({WAIT}; printf '\\003'; until test -e r.json; do sleep 0.02; done) |
            script -qec 'exec RUN sh command' /dev/null > /dev/null; cat signals"
    ));
    assert_eq!(ran.stdout, "got\n");
    assert_eq!(evidence(&receipt, "stdout")["metadata"], json!({ "digested": false }));
    assert_eq!(receipt["outcome"]["status"], "cancelled");
}
