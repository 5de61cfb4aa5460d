//! Keys, signatures and roots against OpenSSL, OpenSSH and the published vectors.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use awr_model::SigningKey;
use serde_json::Value;
use support::{AWR, Ran, Sandbox, fixture, workspace};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("r.json", fixture("minimal.json"));
    sandbox
}

fn shell(sandbox: &Sandbox, script: &str) -> Ran {
    sandbox.run("sh", &["-ec", script]).exits(0)
}

fn sign(sandbox: &Sandbox, key: &str) -> Ran {
    sandbox.awr(&["sign", "r.json", "--key", key, "--output", "signed.json"])
}

fn published(path: &str) -> Value {
    let text = std::fs::read(workspace("../shared/upstream").join(path)).unwrap();
    serde_json::from_slice(&text).unwrap()
}

#[test]
#[ignore = "needs OpenSSL"]
fn openssl_loads_our_key_and_verifies_our_signature() {
    let sandbox = sandbox();
    sandbox.awr(&["keygen", "--out", "k.pem"]).exits(0);
    let public = shell(&sandbox, "openssl pkey -in k.pem -pubout | tee public.pem").stdout;
    assert_eq!(sandbox.awr(&["key", "k.pem", "--format", "pem"]).stdout, public);

    sign(&sandbox, "k.pem").exits(0);
    let signed: Value = serde_json::from_str(&sandbox.read("signed.json")).unwrap();
    let mut protected = signed["integrity"]["signatures"][0].clone();
    let value = protected.as_object_mut().unwrap().remove("value").unwrap();
    let payload = serde_json::json!({
        "content_hash": {"algorithm": "sha-256", "value": signed["integrity"]["content_hash"]["value"]},
        "profile": "agent-work-receipt-signature/v0.1",
        "protected": protected,
    });
    sandbox.pipe(AWR, &["canon", "-", "--output", "payload"], payload.to_string()).exits(0);
    sandbox.write("value", format!("{}==", value.as_str().unwrap()));
    let script = "tr -- -_ +/ < value | openssl base64 -d -A > signature
        openssl pkeyutl -verify -rawin -pubin -inkey public.pem -in payload -sigfile signature";
    shell(&sandbox, script).says("Verified Successfully");
}

#[test]
#[ignore = "needs OpenSSL"]
fn openssl_keys_sign_or_are_refused_by_name() {
    let sandbox = sandbox();
    let script = "openssl genpkey -algorithm ed25519 -text -out k.pem
        openssl pkey -in k.pem -pubout -out public.pem
        openssl pkey -in k.pem -outform DER -out binary
        openssl pkey -in k.pem -aes256 -passout pass:test -out locked
        openssl genpkey -algorithm x25519 -out exchange
        openssl genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-256 -out curve";
    shell(&sandbox, script);
    sign(&sandbox, "k.pem").exits(0);
    sandbox.verify(&["signed.json", "--key", "public.pem", "--strict"]).exits(0);
    sign(&sandbox, "binary").exits(0);
    sandbox.verify(&["signed.json", "--key", "public.pem", "--strict"]).exits(0);
    sandbox.awr(&["canon", "r.json", "--output", "binary"]).exits(64).says("a private key");
    let other = "not an Ed25519 key";
    for (key, why) in [("locked", "encrypted"), ("exchange", other), ("curve", other)] {
        sign(&sandbox, key).exits(64).says(why);
        sandbox.awr(&["canon", "r.json", "--output", key]).exits(64).says("a private key");
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn openssh_keys_sign_or_are_refused_by_name() {
    let sandbox = sandbox();
    let script = "ssh-keygen -t ed25519 -N '' -C 'build machine' -f id
        ssh-keygen -t ed25519 -N passphrase -a 1 -f locked
        ssh-keygen -t ecdsa -N '' -f curve
        ssh-keygen -t rsa -b 1024 -N '' -f rsa";
    shell(&sandbox, script);
    sign(&sandbox, "id").exits(0);
    sandbox.verify(&["signed.json", "--key", "id.pub", "--strict"]).exits(0);
    let line = sandbox.awr(&["key", "id", "--format", "openssh"]).stdout;
    assert_eq!(line.replace('\n', " build machine\n"), sandbox.read("id.pub"));
    sign(&sandbox, "locked").exits(64).says("encrypted with a passphrase");
    sign(&sandbox, "id.pub").exits(64).says("this is a public key");
    for key in ["curve", "rsa", "curve.pub", "rsa.pub"] {
        sandbox.awr(&["key", key]).exits(64).says("not an Ed25519 key");
    }
}

#[test]
#[ignore = "needs the shared folder"]
fn signing_the_published_fixtures_again_gives_their_signatures() {
    // RFC 8032 §7.1, TEST 1.
    let seed = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
    let seed = awr_model::Digest::decode(seed, Default::default()).unwrap().0;
    let sandbox = Sandbox::new();
    sandbox.write("k.pem", &*SigningKey::from_seed(&seed).to_pem());
    for name in ["claude-code.json", "release-check.v0.3.json"] {
        let mut receipt = published(&format!("fixtures/{name}"));
        let integrity = receipt.as_object_mut().unwrap().remove("integrity").unwrap();
        let text = |at: &str| integrity["signatures"][0].pointer(at).unwrap().as_str().unwrap();
        let signer = format!("{}:{}", text("/signer/type"), text("/signer/id"));
        let header = ["--key-id", text("/key_id"), "--signed-at", text("/signed_at")];
        let args = [&["sign", "-", "--key", "k.pem", "--signer", &signer][..], &header].concat();
        assert_eq!(sandbox.pipe(AWR, &args, receipt.to_string()).json()["integrity"], integrity);
    }
}

#[test]
#[ignore = "needs the shared folder"]
fn the_published_spans_give_the_published_roots() {
    let (sandbox, vectors) =
        (Sandbox::new(), published("conformance/agent-work-receipt-v0.3-vectors.json"));
    let item = |spans: &Value| {
        sandbox.pipe(AWR, &["trace", "root", "-", "--json"], spans.to_string()).json()
    };
    let vectors = vectors["trace_commitment_vectors"].as_array().unwrap();
    assert!(!vectors.is_empty());
    for vector in vectors {
        let item = item(&vector["spans"]);
        assert_eq!(item["root"], vector["expected_root"]);
        assert_eq!(item["leaf_count"], vector["leaf_count"]);
    }
    let export = published("../public/otlp/trace.json");
    assert_eq!(item(&export), item(&export["resourceSpans"][0]["scopeSpans"][0]["spans"]));
}
