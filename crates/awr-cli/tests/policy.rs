//! `awr policy add` and `awr policy revoke`.

mod support;

use support::Sandbox;

/// A sandbox with the keys `one.key` and `two.key`, and a receipt by each as `service:ci`.
fn with_keys() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["one", "two"] {
        let (key, receipt) = (format!("{name}.key"), format!("{name}.json"));
        sandbox.awr(&["keygen", "--out", &key]).exits(0);
        let run = ["run", "--key", &key, "--actor", "service:ci", "-o", &receipt];
        sandbox.awr(&[&run[..], &["--", "git", "--version"]].concat()).exits(0);
    }
    sandbox
}

fn key_as(sandbox: &Sandbox, file: &str, format: &str) -> String {
    sandbox.awr(&["key", file, "--format", format]).exits(0).stdout.trim().into()
}

fn is_trusted(sandbox: &Sandbox, receipt: &str) -> bool {
    let ran = sandbox.verify(&["--strict", "--trust", ".awr/policy.toml", receipt]);
    assert!(matches!(ran.code, 0 | 3), "{ran}");
    ran.code == 0
}

/// A policy that trusts `one.key`, as a person might have typed it.
fn typed_policy(sandbox: &Sandbox) -> String {
    let (id, key) = (key_as(sandbox, "one.key", "thumbprint"), key_as(sandbox, "one.key", "hex"));
    format!(
        "# Ours.\n[[signer]]  # first\nkey_id = '{id}'\nkey   = '{key}'\n\
         speaks_for = [\n  'service:ci', # the runner\n]\nrevoked = false # so far\n\
         # not_after = 2028-01-01T00:00:00Z\n\n[require]\nsignatures = 1\n# The end."
    )
}

#[test]
fn an_added_key_is_trusted_until_it_is_revoked() {
    let sandbox = with_keys();
    sandbox.awr(&["policy", "add", "one.key", "--speaks-for", "service:*"]).exits(0).says("added");
    assert!(is_trusted(&sandbox, "one.json") && !is_trusted(&sandbox, "two.json"));

    let pasted = key_as(&sandbox, "two.key", "base64url");
    sandbox.awr(&["policy", "add", "--key", &pasted, "--speaks-for", "service:ci"]).exits(0);
    assert!(is_trusted(&sandbox, "two.json"));
    assert!(!sandbox.read(".awr/policy.toml").contains("PRIVATE"));

    sandbox.awr(&["policy", "revoke", &key_as(&sandbox, "one.key", "thumbprint")]).exits(0);
    assert!(!is_trusted(&sandbox, "one.json") && is_trusted(&sandbox, "two.json"));
    sandbox.awr(&["policy", "revoke", "two.key"]).exits(0).says("is now revoked");
    assert!(!is_trusted(&sandbox, "two.json"));
    sandbox.awr(&["policy", "revoke", "two.key"]).exits(0).says("was already revoked");
}

#[test]
fn edits_keep_every_comment_and_line_end() {
    for line_end in ["\n", "\r\n"] {
        let sandbox = with_keys();
        let typed = typed_policy(&sandbox).replace('\n', line_end);
        sandbox.write(".awr/policy.toml", &typed);
        sandbox.awr(&["policy", "add", "two.key", "--speaks-for", "service:ci"]).exits(0);
        let added = sandbox.read(".awr/policy.toml");
        assert!(added.starts_with(&typed), "{added}");
        assert_eq!(added.matches('\n').count(), added.matches(line_end).count());
        assert!(is_trusted(&sandbox, "two.json"));

        sandbox.awr(&["policy", "revoke", "one.key"]).exits(0);
        assert_eq!(sandbox.read(".awr/policy.toml"), added.replace("= false", "= true"));
    }
}

#[test]
fn signers_written_inline_can_be_edited() {
    let sandbox = with_keys();
    let key = key_as(&sandbox, "one.key", "hex");
    let policy = format!("signer = [{{ key_id = 'a', key = '{key}', speaks_for = ['agent:a'] }}]");
    sandbox.write(".awr/policy.toml", policy);
    sandbox.awr(&["policy", "add", "two.key", "--speaks-for", "service:ci"]).exits(0);
    assert!(is_trusted(&sandbox, "two.json"));
    sandbox.awr(&["policy", "revoke", "service:ci"]).exits(0);
    assert!(!is_trusted(&sandbox, "two.json"));
}

#[test]
fn revoking_a_person_takes_their_agents_keys_too() {
    let sandbox = with_keys();
    sandbox.awr(&["keygen", "--out", "own.key"]).exits(0);
    sandbox.awr(&["policy", "add", "own.key", "--speaks-for", "human:leaver"]).exits(0);
    for (key, owner) in [("one.key", "human:leaver"), ("two.key", "human:stayer")] {
        sandbox
            .awr(&["policy", "add", key, "--speaks-for", "service:ci", "--owner", owner])
            .exits(0);
    }
    sandbox.awr(&["policy", "revoke", "human:leaver"]).exits(0);
    assert_eq!(sandbox.read(".awr/policy.toml").matches("\nrevoked = true").count(), 2);
    assert!(!is_trusted(&sandbox, "one.json") && is_trusted(&sandbox, "two.json"));
}

#[test]
fn a_refused_edit_leaves_the_file_alone() {
    let sandbox = with_keys();
    let typed = typed_policy(&sandbox);
    sandbox.write("policy.toml", &typed);
    let edit = |words: &str| {
        let line = format!("policy {words} --policy policy.toml");
        let ran = sandbox.awr(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(sandbox.read("policy.toml"), typed);
        ran
    };
    edit("add one.key --speaks-for service:ci").exits(0).says("already lists");
    edit("add one.key --speaks-for agent:x").exits(64).says("already has another signer");
    let backwards = "--not-before 2028-01-01T00:00:00Z --not-after 2027-01-01T00:00:00Z";
    edit(&format!("add two.key --speaks-for agent:x {backwards}")).exits(64).says("is before");
    edit("add two.key --speaks-for agent:x --not-after 2027-01-01").exits(64).says("no instant");
    edit("add missing.key --speaks-for agent:x").exits(64).says("no such file");
    edit("revoke nobody").exits(64).says("has no signer").says("(service:ci)");

    sandbox.awr(&["policy", "revoke", "one.key", "--policy", "policy.toml"]).exits(0);
    let again = ["policy", "add", "one.key", "--key-id", "new", "--speaks-for", "agent:x"];
    sandbox.awr(&[&again[..], &["--policy", "policy.toml"]].concat()).exits(64).says("revoked");
    sandbox.write("policy.toml", "[[signer]]\nkeyid = 1\n");
    sandbox.awr(&["policy", "revoke", "x", "--policy", "policy.toml"]).exits(64).says("keyid");
}
