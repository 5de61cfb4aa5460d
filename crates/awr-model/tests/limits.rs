//! Large receipts get the same answers as small ones.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use awr_model::receipt::ActorId;
use awr_model::schema::Scope;
use awr_model::{Issues, Validation, Verifier};
use serde_json::{Value, json};

fn minimal() -> Value {
    serde_json::from_str(include_str!("../../../fixtures/minimal.json")).unwrap()
}

fn issues(receipt: &Value) -> Issues {
    let text = receipt.to_string();
    match Verifier::new().scope(Scope::All).verify(text.as_bytes()).validation() {
        Validation::Invalid(issues) => issues.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_issue_of_a_deep_and_wide_value_is_counted() {
    let members: serde_json::Map<_, _> =
        (0..2500).map(|n| (format!("m{n}"), json!(1e99))).collect();
    let mut deep = json!([vec![1e99; 2500], members]);
    for _ in 0..55 {
        deep = json!([deep]);
    }
    let mut receipt = minimal();
    receipt["extensions"] = json!({"com.example/v1": deep});
    assert_eq!(issues(&receipt).count(), 5000);
}

/// The search for all issues takes a thousand values at a time, so the padding moves the end of
/// its first round across each value of the records.
#[test]
fn the_issues_do_not_depend_on_where_a_record_stands() {
    let mut receipt = minimal();
    let hash = json!({"algorithm": "sha-256", "value": "A".repeat(43), "encoding": "base64url"});
    receipt["integrity"] = json!({"content_hash": hash, "stray": 1});
    receipt["outcome"] = json!({"status": "fine"});
    let expected = issues(&receipt);
    assert_eq!(expected.count(), 3, "{expected}");
    let rest = receipt.to_string();
    for padding in 900..1000 {
        let text =
            format!(r#"{{"extensions": {{"a.b/v1": {}}}, {}"#, json!(vec![0; padding]), &rest[1..]);
        let found = Verifier::new().scope(Scope::All).verify(text.as_bytes());
        assert!(
            matches!(found.validation(), Validation::Invalid(issues) if *issues == expected),
            "{padding}"
        );
    }
}

#[test]
fn provenance_finds_each_item_of_long_lists_and_no_more() {
    let mut receipt = minimal();
    receipt["extensions"] = json!({"x": [vec![json!({"a": 0}); 40], vec![json!({"b": 0}); 50]]});
    let entry = |tail| json!({"path": format!("/extensions/x/{tail}"), "basis": "observed"});
    let paths = ["0/39/a", "1/49/b", "0/40", "1/39/a", "0/039", "0/17/a"];
    receipt["schema_version"] = "agent-work-receipt/v0.3".into();
    receipt["provenance"] = paths.map(entry).into();
    let found: Vec<_> = issues(&receipt).listed().iter().map(|it| it.path.clone()).collect();
    assert_eq!(found, ["/provenance/2/path", "/provenance/3/path", "/provenance/4/path"]);
}

#[test]
fn a_verifiable_credential_is_called_another_format() {
    for credential in [
        json!({"@context": [], "type": ["VerifiableCredential", "AgentWorkReceipt"], "proof": {}}),
        json!({"credentialSubject": {}}),
    ] {
        let issues = issues(&credential);
        let [issue] = issues.listed() else { panic!("{issues}") };
        assert_eq!((&*issue.path, issue.code), ("/schema_version", "schema.required"));
        assert!(issue.fix().contains("another format"));
    }
}

#[test]
fn an_actor_id_displays_whole_and_prints_safely() {
    let text = format!("agent:\u{1b}{}", "x".repeat(500));
    let actor: ActorId = text.parse().unwrap();
    assert_eq!(actor.to_string(), text);
    assert!(actor.printable().len() < 120 && !actor.printable().contains('\u{1b}'));
}
