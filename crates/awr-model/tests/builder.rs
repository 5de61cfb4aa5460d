//! What the builder writes is valid, truthful and whole.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::time::{Duration, UNIX_EPOCH};

use awr_model::digest::Trace;
use awr_model::receipt::*;
use awr_model::sig::Header;
use awr_model::{
    BuildError, Builder, ClaimLevel, ContentState, CryptoState, Evaluation, Finished, SigningKey,
    Verdict, Verifier, Version,
};

const START: &str = "2027-01-31T09:30:00Z";
const NOW: &str = "2027-01-31T09:45:00Z";

fn least() -> Builder {
    let action = Action::new("a", "file.edit", "Edited", ActionStatus::Completed).completed_at(NOW);
    Builder::new("r", Actor::new(ActorType::Agent, "worker"), "Fix it", START)
        .action(action)
        .evidence(Evidence::new("e", "diff", "One line", NOW))
}

/// With each of the builder's own methods.
fn most() -> Builder {
    let (ci, person) =
        (Actor::new(ActorType::Service, "ci"), Actor::new(ActorType::Human, "owner"));
    let file = Reference::new("workspace", "file", "a.txt");
    let effect = Effect::new("f", "Merged", Coverage::Enforced).evidence_ids(["e"]);
    let outcome = Outcome::new(OutcomeStatus::Succeeded, "Fixed").effects([effect]);
    let checks = [Check::new("c", "Tests", CheckStatus::Passed).evidence_ids(["e"])];
    let verification = Verification::new(VerificationStatus::Passed, "Tests").checks(checks);
    let scope = Scope::new().actions(["file.edit"]).spend_limit(Money::new("USD", 5));
    let commitment = TraceCommitment::of("t", &Trace::new().finish());
    least()
        .authority(Authority::new(AuthorityMode::Explicit, AuthorityStatus::Granted, scope))
        .artifact(Artifact::new("o", "file", "a.txt", file).digest(awr_model::Digest::of("")))
        .outcome(outcome.claim_level(ClaimLevel::Checked))
        .verification(verification.verifier(ci).verified_at(NOW))
        .cost(Cost::new("USD", 0.000_021_000_000_000_000_002))
        .lineage(Lineage::new().trace_commitments([commitment]))
        .intervention(Intervention::new("i", InterventionKind::Review, person, "Read it", NOW))
        .provenance(Provenance::new("/cost/total", Basis::Observed))
        .step(Step::new("s", StepKind::Retry, "Tried again").trigger(Trigger::Own))
        .extension("com.example/v1", Json::of(&[1, 2]).unwrap())
        .completed_at("2027-01-31T09:40:00Z")
        .observed_at(NOW)
        .duration_ms(600_000)
}

fn judged(spec: &str, verdict: Verdict, judge: &str) -> Evaluation {
    let rationale = Evidence::new(format!("why-{spec}"), "evaluation_rationale", "Because", NOW);
    let (judge, digest) = (Actor::new(ActorType::Service, judge), awr_model::Digest::of(spec));
    Evaluation::new(
        Reference::new("evals", "behavior_spec", spec),
        "r1",
        digest,
        verdict,
        judge,
        rationale,
    )
}

fn read(finished: &Finished) -> Receipt {
    Verifier::new().verify(finished.as_ref()).receipt().unwrap()
}

fn refused_at(builder: Builder) -> Vec<String> {
    match builder.finish(NOW) {
        Err(BuildError::Invalid(issues)) => {
            issues.listed().iter().map(|i| i.path.clone()).collect()
        }
        other => panic!("expected issues, got {other:?}"),
    }
}

#[test]
fn the_defaults_claim_nothing() {
    let receipt = read(&least().finish(NOW).unwrap());
    assert_eq!(receipt.authority.mode, AuthorityMode::Unknown);
    assert_eq!(receipt.authority.status, AuthorityStatus::Unknown);
    assert_eq!(
        (receipt.outcome.status, receipt.outcome.claim_level),
        (OutcomeStatus::Unknown, None)
    );
    assert_eq!(receipt.verification.status, VerificationStatus::Unverified);
    assert_eq!(receipt.cost, Cost::new("XXX", 0));
    assert_eq!(receipt.timestamps, Timestamps::new(START, NOW, NOW));
}

#[test]
fn all_that_was_given_is_written_hashed_and_signed() {
    let key = SigningKey::from_seed(&[1; 32]);
    let finished = most().finish(NOW).unwrap();
    let signed = finished.clone().sign(&key, &Header::new("k")).unwrap();
    let found = Verifier::new().keys(key.public_key()).verify(signed.as_ref());
    let integrity = found.integrity().unwrap();
    assert_eq!(integrity.content.state, ContentState::Verified);
    assert_eq!(integrity.content.computed, finished.content_hash());
    assert_eq!(integrity.signatures[0].cryptographic_state, CryptoState::Verified);
    let mut receipt = read(&signed);
    receipt.integrity = None;
    assert_eq!(receipt, most().draft(NOW));
    assert!(finished.sign(&key, &Header::new(" ")).is_err());
}

#[test]
fn an_earlier_version_names_what_it_cannot_hold() {
    let v3 = ["/lineage/trace_commitments", "/outcome/claim_level", "/outcome/effects"];
    assert_eq!(refused_at(most().schema_version(Version::V0_2)), v3);
    let v2 = ["/provenance", "/trajectory"];
    assert_eq!(refused_at(most().schema_version(Version::V0_1)), [&v3[..], &v2].concat());
}

#[test]
fn finishing_runs_every_rule() {
    let boast = Outcome::new(OutcomeStatus::Succeeded, "Done").claim_level(ClaimLevel::Observed);
    assert_eq!(refused_at(least().outcome(boast)), ["/outcome/effects"]);
    let never = UNIX_EPOCH + Duration::from_secs(1 << 39);
    assert_eq!(refused_at(least().observed_at(never)), ["/timestamps/observed_at"]);
    assert_eq!(refused_at(least().duration_ms(u64::MAX)), ["/timestamps/duration_ms"]);
}

#[test]
fn a_number_that_is_not_finite_is_an_error_at_its_place() {
    let error = |builder: Builder| builder.finish(NOW).unwrap_err().to_string();
    let advice = "the number is not finite; write it as a string";
    assert_eq!(
        error(least().cost(Cost::new("USD", f64::NAN))),
        format!("{advice} (at /cost/total)")
    );
    assert_eq!(
        error(least().extension("x", f64::INFINITY)),
        format!("{advice} (at /extensions/x)")
    );
    assert!(Json::of(&[f64::NAN]).is_err());
}

#[test]
fn a_changed_receipt_does_not_lose_its_signatures_unasked() {
    let key = SigningKey::from_seed(&[1; 32]);
    let mut receipt = read(&least().finish(NOW).unwrap().sign(&key, &Header::new("k")).unwrap());
    assert_eq!(read(&receipt.finish().unwrap()), receipt);
    receipt.cost.total = 1.0;
    assert!(matches!(receipt.finish(), Err(BuildError::Integrity(_))));
    receipt.integrity = None;
    assert_eq!(read(&receipt.finish().unwrap()).integrity.unwrap().signatures, None);
}

#[test]
fn verdicts_become_checks_in_any_version() {
    let na = |reason: &str| Verdict::Na(reason.into());
    for (verdict, check, overall, details) in [
        (Verdict::True, "passed", "passed", "verdict=true"),
        (Verdict::False, "failed", "failed", "verdict=false"),
        (na("not_applicable"), "skipped", "partial", "verdict=NA reason=not_applicable"),
        (na("no_trace"), "inconclusive", "partial", "verdict=NA reason=no_trace"),
    ] {
        let builder = least().schema_version(Version::V0_1).evaluation(judged("a", verdict, "j"));
        let receipt =
            read(&builder.evaluation(judged("b", Verdict::True, "j")).finish(NOW).unwrap());
        let (verification, first) = (&receipt.verification, &receipt.verification.checks[0]);
        assert_eq!((first.status.as_str(), verification.status.as_str()), (check, overall));
        assert_eq!((&*first.id, first.details.as_deref()), ("behavior.a", Some(details)));
        assert_eq!(first.evidence_ids, ["why-a"]);
        assert_eq!(verification.verifier.as_ref().unwrap().id, "j");
        let spec = Reference::new("evals", "behavior_spec", "a").version("r1");
        let pinned = Edge::new("evaluated_against", spec.digest(awr_model::Digest::of("a")));
        assert_eq!(receipt.lineage.references[0], pinned);
    }
}

#[test]
fn a_judge_answers_only_for_its_own_checks() {
    let beside_ci = read(&most().evaluation(judged("a", Verdict::True, "j")).finish(NOW).unwrap());
    assert_eq!(beside_ci.verification.verifier.unwrap().id, "ci");
    assert_eq!(beside_ci.verification.checks[1].verifier.as_ref().unwrap().actor.id, "j");
    let contradicted = most().evaluation(judged("a", Verdict::False, "j"));
    assert_eq!(refused_at(contradicted), ["/verification/status"]);
    let two = least().evaluation(judged("a", Verdict::True, "j"));
    let two = two.evaluation(judged("b", Verdict::True, "k")).schema_version(Version::V0_2);
    assert_eq!(refused_at(two), ["/verification/checks/1/verifier"]);
}

#[test]
#[ignore = "needs the shared folder"]
fn built_receipts_pass_the_published_schemas() {
    let key = SigningKey::from_seed(&[1; 32]);
    for (minor, version, builder) in
        [(1, Version::V0_1, least()), (2, Version::V0_2, least()), (3, Version::V0_3, most())]
    {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/upstream/schema");
        let schema = std::fs::read(format!("{folder}/agent-work-receipt.v0.{minor}.schema.json"));
        let schema = serde_json::from_slice(&schema.unwrap()).unwrap();
        let schema = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
        let builder = builder.schema_version(version).evaluation(judged("a", Verdict::True, "j"));
        let finished = builder.finish(UNIX_EPOCH + Duration::from_secs(1 << 31)).unwrap();
        let signed = finished.sign(&key, &Header::new("k")).unwrap();
        schema.validate(&serde_json::from_str(signed.as_str()).unwrap()).unwrap();
    }
}
