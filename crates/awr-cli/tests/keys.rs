//! `awr keygen`, `awr key`, and where secrets may and may not go.

mod support;

use support::{AWR, Ran, Sandbox, fixture};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("r.json", fixture("minimal.json")).write("k.pem", fixture("keys/test.key.pem"));
    sandbox
}

#[test]
fn keygen_makes_a_new_key_and_never_replaces_one() {
    let sandbox = Sandbox::new();
    let made = sandbox.awr(&["keygen", "--out", "a.pem"]).exits(0);
    let secret = sandbox.read("a.pem");
    assert_eq!(sandbox.awr(&["key", "a.pem"]).stdout, made.stdout);
    let thumbprint = sandbox.awr(&["key", "a.pem", "--format", "thumbprint"]).stdout;
    assert_eq!(made.json()["keys"][0]["kid"], thumbprint.trim());

    let again = sandbox.awr(&["keygen", "--out", "a.pem"]).exits(64).says("already exists");
    assert_eq!((sandbox.read("a.pem"), &*again.stdout), (secret.clone(), ""));
    let other = sandbox.awr(&["keygen", "--out", "b.pem", "--key-id", "-ci"]).exits(0);
    assert_eq!(other.json()["keys"][0]["kid"], "-ci");
    assert_ne!(sandbox.read("b.pem"), secret);
    sandbox.awr(&["keygen", "--out", "-"]).exits(64).says("never printed");
    assert_eq!(std::fs::read_dir(sandbox.path(".")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_a_new_key() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    sandbox.run("sh", &["-c", r#"umask 0; "$0" keygen --out a.pem"#, AWR]).exits(0);
    assert_eq!(sandbox.path("a.pem").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    symlink("elsewhere", sandbox.path("link")).unwrap();
    sandbox.awr(&["keygen", "--out", "link"]).exits(64);
    assert!(!sandbox.path("elsewhere").exists());
}

#[test]
fn every_printed_form_verifies_and_converts_back() {
    let sandbox = sandbox();
    sandbox.awr(&["sign", "r.json", "--key", "k.pem", "--in-place"]).exits(0);
    for format in ["jwks", "jwk", "pem", "base64url", "hex", "openssh"] {
        let text = sandbox.awr(&["key", "k.pem", "--format", format]).exits(0).stdout;
        sandbox.write("public", &text);
        sandbox.verify(&["r.json", "--strict", "--key", "public"]).exits(0);
        sandbox.verify(&["r.json", "--strict", "--key", &text]).exits(0);
        let pem = sandbox.awr(&["key", "public", "--format", "pem"]).stdout;
        assert_eq!(pem, fixture("keys/test.pub.pem"));
    }
}

#[test]
fn a_key_comes_from_the_environment_or_a_windows_file() {
    let (sandbox, pem) = (sandbox(), fixture("keys/test.key.pem"));
    let sign = ["sign", "r.json", "--signed-at", "2027-01-01T00:00:00Z"];
    let expected = sandbox.awr(&[&sign[..], &["--key", "k.pem"]].concat()).exits(0).stdout;
    let mut command = sandbox.command(AWR);
    command.args(sign).args(["--key-env", "SECRET"]).env("SECRET", pem.replace('\n', "\\n"));
    assert_eq!(Ran::from(command.output().unwrap()).stdout, expected);

    let wide = format!("\u{FEFF}{}", pem.replace('\n', "\r\n"));
    sandbox.write("k.pem", Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(sandbox.awr(&[&sign[..], &["--key", "k.pem"]].concat()).stdout, expected);
}

#[test]
fn a_pasted_secret_is_not_repeated() {
    let (sandbox, pem) = (sandbox(), fixture("keys/test.key.pem"));
    let body = pem.lines().nth_back(1).unwrap();
    for pasted in [&pem, body, &pem.repeat(4), &format!(r#"{{"d": "{body}", "kid": "a.b"}}"#)] {
        for ran in [
            sandbox.awr(&["sign", "r.json", "--key", pasted]),
            sandbox.awr(&["sign", "r.json", "--key-env", pasted]),
            sandbox.awr(&["key", pasted]),
            sandbox.verify(&["r.json", "--key", pasted]),
        ] {
            let shown = ran.exits(64).to_string();
            assert!(!shown.contains(&body[24..40]), "{shown}");
        }
    }
}

#[test]
fn a_key_in_a_receipts_place_is_not_quoted() {
    let sandbox = sandbox();
    sandbox.write("jwk", r#"{"kty": "OKP", "d": "SECRET"}"#);
    for ran in [sandbox.awr(&["sign", "jwk", "--key", "k.pem"]), sandbox.verify(&["jwk"])] {
        assert!(!ran.exits(1).says("a private key").to_string().contains("SECRET"));
    }
}

#[test]
fn an_unusable_key_is_named() {
    let sandbox = sandbox();
    sandbox.write("public", fixture("keys/test.pub.pem")).write("empty", "");
    sandbox.write("huge", "A".repeat(1 << 17));
    for (option, value, message) in [
        ("--key", "absent.pem", "absent.pem: no such file"),
        ("--key", "public", "this is a public key"),
        ("--key", "empty", "it is empty"),
        ("--key", "huge", "too large"),
        ("--key", "r.json", "not a private key"),
        ("--key-env", "AWR_UNSET", "AWR_UNSET: it is not set"),
        ("--attests", "observed", "no signing key"),
    ] {
        sandbox.awr(&["sign", "r.json", option, value]).exits(64).says(message);
    }
}

#[test]
fn no_output_replaces_a_private_key() {
    let sandbox = sandbox();
    sandbox.write("jwk", r#"{"keys": [{"kty": "OKP", "d": "secret"}]}"#);
    sandbox.write("spans", r#"[{"span_id": "a"}]"#);
    let pem = fixture("keys/test.key.pem");
    sandbox.write("account", serde_json::json!({"private_key": pem}).to_string());
    sandbox.write("latin-1", [b"cl\xE9\n", pem.as_bytes()].concat());
    for key in ["k.pem", "jwk", "account", "latin-1"] {
        let before = std::fs::read(sandbox.path(key)).unwrap();
        for command in [
            &["sign", "r.json", "--key", "k.pem"][..],
            &["hash", "r.json"],
            &["canon", "r.json"],
            &["trace", "prove", "spans", "--span-id", "a"],
        ] {
            sandbox.awr(&[command, &["--output", key]].concat()).exits(64).says("a private key");
        }
        assert_eq!(std::fs::read(sandbox.path(key)).unwrap(), before);
    }
}

#[test]
fn a_private_jwk_signs_and_is_published_under_its_own_id() {
    let sandbox = sandbox();
    let key = awr_model::SigningKey::from_seed(&[0; 32]).public_key();
    let jwk = key.to_jwk("ci").replacen('{', &format!(r#"{{"d":"{}","#, "A".repeat(43)), 1);
    sandbox.write("jwk", &jwk).write("keys.json", key.to_jwks("ci"));
    sandbox.awr(&["sign", "r.json", "--key", "jwk", "--in-place"]).exits(0);
    sandbox.verify(&["r.json", "--keys", "keys.json", "--strict"]).exits(0);
    assert_eq!(sandbox.awr(&["key", "jwk"]).stdout.trim(), sandbox.read("keys.json"));
    sandbox.awr(&["new", "--intent", &jwk]).exits(64).says("an argument holds a private key");
}
