//! From an agent's run to the gate's verdict.

use crate::support::{Ran, Sandbox};

/// It is run in place, since it looks at an ignored file.
const CHECK: &str = "awr run --in-place --reviews .awr/receipts/work.json --output ../check.json";

/// The agent runs, its work is committed and cloned, and the checker checks the clone.
fn checked_work() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .sh(&format!(
            r#"awr keygen --out agent.key; awr keygen --out ci.key
        cat > policy.toml <<END
[[signer]]
key_id = "agent"
key = "$(awr key agent.key --format base64url)"
speaks_for = ["agent:coder"]

[[signer]]
key_id = "ci"
key = "$(awr key ci.key --format hex)"
speaks_for = ["service:ci"]

[require]
claim_level = "executed"
max_cost = {{ USD = 5.0 }}
files = "match"

[[require.check]]
command = ["test", "-s", "build/out.txt"]
by = ["service:ci"]
END
        git init -q origin; cd origin; echo build > .gitignore; git add .; git commit -qm Start
        awr run --key ../agent.key --key-id agent --actor agent:coder --cost USD:1.25 \
            --artifact fix.txt --artifact 'build/*' --output .awr/receipts/work.json \
            -- sh -c 'echo fixed > fix.txt; mkdir build; echo built > build/out.txt'
        git add .; git commit -qm Fix; git clone -q . ../clone; cp -r build ../clone; cd ../clone
        {CHECK} --key ../ci.key --key-id ci --actor service:ci -- test -s build/out.txt"#
        ))
        .exits(0);
    sandbox
}

/// Gates a copy of the checked work, after `change`.
fn gate_after(sandbox: &Sandbox, change: &str, options: &str) -> Ran {
    sandbox.sh(&format!(
        "rm -rf copy; mkdir copy; cp -a clone check.json policy.toml *.key copy; cd copy/clone
        work=.awr/receipts/work.json
        edit() {{ sed \"$1\" $2 > ../edited; mv ../edited $2; }}
        {change}
        cd ..; awr gate {options} --policy policy.toml --root clone clone/.awr/receipts check.json"
    ))
}

#[test]
fn checked_work_passes_and_each_tampering_fails() {
    let sandbox = checked_work();
    let after = |change: &str| gate_after(&sandbox, change, "");
    let passed = after("").exits(0).stdout;
    let lines: Vec<_> = passed.lines().filter(|line| !line.starts_with("tree ")).collect();
    insta::assert_snapshot!(lines.join("\n"));

    after("edit 's/: 1[.]25/: 0.25/' $work").exits(2).says("does not match its declared hash");
    after("echo evil > fix.txt").exits(3).says("not counted: it was made on another tree");
    after("echo evil > build/out.txt").exits(3).says("\"build/out.txt\" does not match its digest");
    after("touch new; git add .; git commit -qm More").exits(3).says("no work receipt was made on");
    let revoke = r#"edit 's/^key_id = "agent"/&\
revoked = true/' ../policy.toml"#;
    after(revoke).exits(3).says("key \"agent\" is revoked");
    let again = format!("rm ../check.json; {CHECK} --actor service:ci");
    after(&format!("{again} --key ../ci.key --key-id ci -- true")).exits(3).says("another command");
    let below = "mkdir sub; cp -r build sub; rm ../check.json; (cd sub
        awr run --in-place --reviews ../$work --output ../../check.json --actor service:ci \
            --key ../../ci.key --key-id ci -- test -s build/out.txt)";
    after(below).exits(3).says("ran in a subfolder");
    let own = format!("{again} --key ../agent.key --key-id agent -- test -s build/out.txt");
    after(&own).exits(3).says("key \"agent\" does not speak for service:ci");
    let both = r#"edit 's/"agent:coder"/&, "service:ci"/' ../policy.toml"#;
    after(&format!("{both}; {own}")).exits(3).says("a self-check");

    let mut work = sandbox.receipt("clone/.awr/receipts/work.json");
    work["integrity"].as_object_mut().unwrap().remove("signatures");
    sandbox.write("stripped.json", work.to_string());
    let strip = "cp $S/stripped.json $work";
    after(strip).exits(3).says("it is not signed");
    let seal = "awr sign -i $work --key ../agent.key --key-id agent --attests ingested";
    after(&format!("{strip}; {seal}")).exits(3).says("attests \"ingested\"");

    // Beside work that passes.
    after("sed 's/: 1[.]25/: 0.25/' $work > .awr/receipts/b.json")
        .exits(2)
        .says("a receipt was altered");
    after("echo '{' > .awr/receipts/b.json").exits(1).says("b.json: INVALID");
}

#[test]
fn json_has_every_rule_on_every_receipt() {
    let json = gate_after(&checked_work(), "rm build/out.txt", "--json").exits(3).json();
    assert_eq!((&json["passed"], &json["exit_code"]), (&false.into(), &3.into()));
    let (work, checker) = (&json["receipts"][0], &json["receipts"][1]);
    assert_eq!([&work["role"], &work["verdict"]], ["work", "unmet"]);
    assert_eq!([&checker["role"], &checker["verdict"]], ["checker", "met"]);
    let rules = work["rules"].as_array().unwrap();
    let unmet: Vec<_> =
        rules.iter().filter(|it| it["met"] == false).map(|it| &it["reason"]).collect();
    assert_eq!((rules.len(), checker["rules"].as_array().unwrap().len()), (12, 7));
    assert_eq!(unmet, ["\"build/out.txt\" does not exist"]);
}

const START: &str = "git init -q repo; cd repo; awr keygen --out agent.key
    awr policy init --key agent.key --output policy.toml";

#[test]
fn a_key_made_in_a_repository_is_not_committed() {
    let script = "git init -q repo; cd repo; mkdir sub; touch sub/other; awr keygen --out 'sub/[a] *.pem' >&2
        git add .; git ls-files";
    assert_eq!(Sandbox::new().sh(script).exits(0).stdout, "sub/other\n");
}

#[test]
fn a_named_artifact_that_is_missing_fails_the_files_rule() {
    let script = "sed 's/^# *files = /files = /' policy.toml > ../policy.toml
        awr run --key agent.key --artifact made --artifact missing -- touch made
        awr gate --policy ../policy.toml .awr/receipts";
    Sandbox::new()
        .sh(&format!("{START}; {script}"))
        .exits(3)
        .says("\"missing\" has no SHA-256 digest");
}

#[test]
fn four_commands_work_in_a_row_inside_a_repository() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("{START}; awr run --key agent.key -- touch done")).exits(0);
    sandbox.sh("cd repo; awr gate --policy policy.toml .awr/receipts").exits(0).says("PASSED");
    sandbox.sh("mkdir repo/sub; cd repo/sub; awr gate --policy ../policy.toml ../.awr").exits(0);
    sandbox.sh("cd repo; awr gate --policy policy.toml sub").exits(3).says("there are no receipts");
    sandbox.sh("cd repo; awr gate --policy policy.toml gone").exits(1);
    sandbox.sh("awr gate --policy repo/policy.toml repo/.awr").exits(64).says("not part of a Git");
    let again = "cd repo; awr policy init agent.key --output policy.toml";
    sandbox.sh(again).exits(64).says("already exists");
}

#[test]
fn the_starter_quotes_any_id_and_its_comments_are_a_policy() {
    let script = r#"git init -q repo; awr keygen --out key; id=$(printf 'a"\\\n\033{é}')
        awr policy init key --key-id "$id" > policy.toml
        sed -E 's/^# ([a-z_]+ =|\[\[)/\1/' policy.toml > all.toml
        cd repo; awr run --key ../key --key-id "$id" -- true
        awr gate --policy ../policy.toml .awr; awr gate --policy ../all.toml .awr"#;
    Sandbox::new().sh(script).exits(3).says("PASSED").says("is revoked").says("`cargo test`");
}

#[test]
fn a_faulty_policy_is_shown_at_its_line_and_a_secret_is_not() {
    let sandbox = Sandbox::new();
    sandbox.write("policy.toml", "\u{FEFF}[require]\r\n\r\nsignature = 2\r\n");
    sandbox.sh("awr gate --policy policy.toml .").exits(64).says("policy.toml:3:1").says("unknown");
    let ran = sandbox.sh("awr keygen --out key; awr gate --policy key .").exits(64);
    assert!(!ran.says("holds a private key").stderr.contains("BEGIN"));
}

#[test]
fn a_path_that_leaves_the_root_is_not_read() {
    let sandbox = Sandbox::new();
    let setup = "echo 'files = \"match\"' >> policy.toml; echo a > ../outside; echo a > inside
        ln -s ../outside out; ln -s inside in; ln -s .. up; mkfifo fifo
        awr run --artifact inside --output ../r.json -- true";
    sandbox.sh(&format!("{START}; {setup}")).exits(0);
    let mut receipt = sandbox.receipt("r.json");
    receipt.as_object_mut().unwrap().remove("integrity");
    let id = sandbox.sh("awr key repo/agent.key --format thumbprint").stdout;
    receipt["actor"]["id"] = id.trim().into();
    let mut gate = |path: &str| {
        receipt["artifacts"][0]["ref"]["id"] = path.into();
        sandbox.write("r.json", receipt.to_string());
        sandbox.sh("cd repo; awr sign ../r.json --key agent.key | awr gate --policy policy.toml -")
    };
    for path in ["../outside", sandbox.path("outside").to_str().unwrap(), "out", "up/outside"] {
        gate(path).exits(3).says("leaves the root");
    }
    gate("fifo").exits(3).says("not a regular file");
    gate("./in").exits(0);
}
