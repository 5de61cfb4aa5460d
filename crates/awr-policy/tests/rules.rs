//! The gate's rules, one change at a time from a receipt that meets them.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use awr_model::marks;
use awr_model::receipt::*;
use awr_model::sig::{Attests, Header};
use awr_model::{Builder, ClaimLevel, Digest, Finished, SigningKey, TrustState, Verifier};
use awr_policy::{Gate, Policy, Ruling, Workspace};

const START: &str = "2027-01-02T10:00:00Z";
const END: &str = "2027-01-02T11:00:00Z";
const CHECK: &str = "[[require.check]]\ncommand = ['cargo', 'test']\nby = ['service:ci']";

/// Each id, the seed of its key, and what else the policy says of it.
const SIGNERS: [(&str, u8, &str); 13] = [
    ("agent", 1, "speaks_for = ['agent:a']"),
    ("agent-again", 1, "speaks_for = ['agent:a']"),
    ("agent-as-ci", 1, "speaks_for = ['service:ci']"),
    ("second", 2, "speaks_for = ['agent:a']"),
    ("ci", 3, "speaks_for = ['service:ci', 'service:lint']"),
    ("lead", 8, "speaks_for = ['human:lead']"),
    ("shared", 10, "speaks_for = ['human:lead', 'agent:other']"),
    ("fleet", 11, "speaks_for = ['agent:*']"),
    ("leaked", 4, "speaks_for = []\nrevoked = true"),
    ("leaked-again", 4, "speaks_for = ['agent:a']"),
    ("old", 5, "speaks_for = ['agent:a']\nnot_after = 2027-01-02T10:59:59Z"),
    ("new", 6, "speaks_for = ['agent:a']\nnot_before = 2027-01-02T11:00:00Z"),
    ("next", 7, "speaks_for = ['agent:a']\nnot_before = 2027-01-02T11:00:01Z"),
];

struct Files;

impl Workspace for Files {
    fn tree(&self) -> Option<Digest> {
        Some(Digest::of("tree"))
    }

    fn file(&self, path: &str) -> Result<Digest, String> {
        (path == "a.txt").then(|| Digest::of("a")).ok_or("does not exist".into())
    }
}

fn policy(require: &str) -> Policy {
    let signers = SIGNERS.map(|(id, seed, rest)| {
        let key = SigningKey::from_seed(&[seed; 32]).public_key();
        format!("[[signer]]\nkey_id = '{id}'\nkey = '{key}'\n{rest}\n")
    });
    Policy::parse(&format!("{}[require]\n{require}", signers.concat())).unwrap()
}

fn on(tree: &str, kind: ActorType, id: &str) -> Builder {
    Builder::new("r", Actor::new(kind, id), "Work", START)
        .action(Action::new("a", "edit", "Edit", ActionStatus::Completed).completed_at(END))
        .evidence(Evidence::new("tree", marks::TREE, "Tree", END).digest(Digest::of(tree)))
        .outcome(succeeded())
}

fn work() -> Builder {
    on("tree", ActorType::Agent, "a")
}

fn succeeded() -> Outcome {
    Outcome::new(OutcomeStatus::Succeeded, "Done")
}

fn checker(work: &Finished, tree: &str, id: &str, command: &[&str]) -> Builder {
    let edge = Edge::new(
        marks::REVIEWS,
        Reference::new("awr", "receipt", "r").digest(work.content_hash()),
    );
    let arguments =
        Evidence::new("args", marks::ARGUMENTS, "Args", END).digest(marks::arguments(command));
    on(tree, ActorType::Service, id).evidence(arguments).lineage(Lineage::new().references([edge]))
}

fn signed(receipt: Builder, ids: &[&str]) -> Finished {
    ids.iter().fold(receipt.finish(END).unwrap(), |receipt, id| {
        let seed = SIGNERS.iter().find(|it| it.0 == *id).map_or(99, |it| it.1);
        let header = Header { signed_at: Some(END), ..Header::new(id) };
        receipt.sign(&SigningKey::from_seed(&[seed; 32]), &header).unwrap()
    })
}

/// The ruling, and the gate's reason with every unmet rule.
fn decide(require: &str, receipts: &[&Finished]) -> (Ruling, String) {
    let policy = policy(require);
    let (gate, verifier) = (Gate::new(&policy, &Files), policy.verifier());
    let decision =
        gate.decide(receipts.iter().map(|it| gate.assess(&verifier.verify(it.as_ref()))).collect());
    let unmet = decision.receipts().flat_map(|it| it.findings()).filter(|it| !it.met);
    let reasons: String = unmet.map(|it| format!("\n{}: {}", it.rule, it.reason)).collect();
    (decision.ruling(), decision.reason().to_owned() + &reasons)
}

#[track_caller]
fn passes(require: &str, receipts: &[&Finished]) {
    let (ruling, reasons) = decide(require, receipts);
    assert_eq!(ruling, Ruling::Passed, "{reasons}");
}

#[track_caller]
fn fails(require: &str, receipts: &[&Finished], reason: &str) {
    let (ruling, reasons) = decide(require, receipts);
    assert!(ruling == Ruling::Unmet && reasons.contains(reason), "{ruling:?}: {reasons}");
}

/// Judges work that the agent signed. An empty `reason` expects a pass.
#[track_caller]
fn judge(require: &str, work: Builder, reason: &str) {
    let receipts = [&signed(work, &["agent"])];
    if reason.is_empty() { passes(require, &receipts) } else { fails(require, &receipts, reason) }
}

#[test]
fn only_a_trusted_signature_counts() {
    passes("", &[&signed(work(), &["agent"])]);
    passes("", &[&signed(work(), &["stranger", "new"])]);
    for (id, reason) in [
        ("stranger", "is not in the policy"),
        ("ci", "does not speak for agent:a"),
        ("leaked-again", "is revoked"),
        ("old", "outside its window"),
        ("next", "outside its window"),
    ] {
        fails("", &[&signed(work(), &[id])], reason);
    }
    let with =
        |seed, header| signed(work(), &[]).sign(&SigningKey::from_seed(&[seed; 32]), &header);
    fails("", &[&with(6, Header::new("new")).unwrap()], "no signed_at");
    let seal = Header { attests: Some(Attests::Ingested), ..Header::new("agent") };
    fails("", &[&with(1, seal).unwrap()], "ingested");
    assert_eq!(decide("", &[&with(9, Header::new("agent")).unwrap()]).0, Ruling::Altered);
}

#[test]
fn trust_needs_the_policys_own_key() {
    let (policy, impostor) = (policy(""), SigningKey::from_seed(&[9; 32]));
    let states = |verifier: Verifier, receipt: &Finished| -> Vec<_> {
        let found = verifier.verify(receipt.as_ref());
        found.integrity().unwrap().signatures.iter().map(|it| it.trust_state).collect()
    };
    let honest = signed(work(), &["agent", "ci", "stranger"]);
    let expected = [TrustState::Trusted, TrustState::Untrusted, TrustState::Unknown];
    assert_eq!(states(policy.verifier(), &honest), expected);
    let forged = signed(work(), &[]).sign(&impostor, &Header::new("agent")).unwrap();
    let misled = Verifier::new().keys(impostor.public_key()).trust(policy.signers().clone());
    assert_eq!(states(misled, &forged), [TrustState::Untrusted]);
}

#[test]
fn a_threshold_counts_keys_and_not_ids() {
    passes("signatures = 2", &[&signed(work(), &["agent", "second"])]);
    fails("signatures = 2", &[&signed(work(), &["agent", "agent-again"])], "1 of 2 trusted keys");
}

#[test]
fn authority_must_cover_the_work() {
    let with = |status| Authority::new(AuthorityMode::Delegated, status, Scope::new());
    let granted = || with(AuthorityStatus::Granted);
    judge("", work().authority(with(AuthorityStatus::Denied)), "authority is denied");
    judge("", work().authority(with(AuthorityStatus::Expired)), "authority is expired");
    let window = granted().valid_from(START).valid_until(END);
    judge("", work().authority(window.clone()), "");
    judge("", work().authority(granted().valid_from("2027-01-02T10:00:01Z")), "began before");
    judge(
        "",
        work().authority(granted().valid_until("2027-01-02T11:30:00+01:00")),
        "went on after",
    );
    let late =
        Action::new("b", "edit", "Edit", ActionStatus::Running).started_at("2027-01-03T00:00:00Z");
    judge("", work().authority(window).action(late), "went on after");

    let mut limited = granted();
    limited.scope.spend_limit = Some(Money::new("USD", 5));
    let limited = || work().authority(limited.clone());
    judge("", limited().cost(Cost::new("USD", 5)), "");
    judge("", limited().cost(Cost::new("USD", 200)), "200 USD, over 5");
    judge("", limited().cost(Cost::new("EUR", 1)), "is in EUR");
    judge("", limited(), "cost is unknown");
}

fn verified(status: VerificationStatus, check: CheckStatus) -> Verification {
    let check = Check::new("c", "Tests", check).evidence_ids(["tree"]);
    let verifier = Actor::new(ActorType::Service, "ci");
    Verification::new(status, "Tests").checks([check]).verifier(verifier).verified_at(END)
}

#[test]
fn a_failure_or_a_rejection_fails() {
    for status in [VerificationStatus::Failed, VerificationStatus::Partial] {
        judge("", work().verification(verified(status, CheckStatus::Failed)), "\"Tests\" failed");
    }
    let answer = |status| work().outcome(succeeded().acceptance(Acceptance::new(status)));
    judge("", answer(AcceptanceStatus::Pending), "");
    judge("", answer(AcceptanceStatus::Rejected), "rejected");
    judge("", answer(AcceptanceStatus::ChangesRequested), "changes were requested");
    let blocked = || work().outcome(Outcome::new(OutcomeStatus::Blocked, "No"));
    judge("", blocked(), "blocked, not succeeded");
    judge("outcome = ['blocked']", blocked(), "");
}

#[test]
fn a_cost_must_be_known_and_within_its_limit() {
    let limit = "max_cost = { USD = 5, EUR = 4.5 }";
    judge(limit, work().cost(Cost::new("EUR", 4.5)), "");
    judge(limit, work().cost(Cost::new("EUR", 4.51)), "over 4.5");
    judge(limit, work().cost(Cost::new("GBP", 0)), "is in GBP");
    judge(limit, work(), "unknown");
}

#[test]
fn every_file_must_match() {
    let file = |path| Artifact::new(path, "file", path, Reference::new("git", marks::FILE, path));
    let (rule, good) =
        ("files = 'match'", || work().artifact(file("a.txt").digest(Digest::of("a"))));
    judge(rule, good(), "");
    judge(rule, work(), "no file artifacts");
    judge(rule, good().artifact(file("b.txt")), "no SHA-256 digest");
    judge(rule, good().artifact(file("b.txt").digest(Digest::of("b"))), "does not exist");
    judge(rule, work().artifact(file("a.txt").digest(Digest::of("b"))), "does not match");
}

#[test]
fn one_receipt_passes_a_tree_and_all_must_pass_an_audit() {
    let (good, unsigned) = (signed(work(), &["agent"]), signed(work(), &[]));
    let old = signed(on("old", ActorType::Agent, "a"), &["agent"]);
    let check = signed(checker(&good, "tree", "ci", &["true"]), &["ci"]);
    passes("", &[&old, &unsigned, &good]);
    fails("", &[&old, &check], "no work receipt was made on this tree");
    passes("tree = 'any'", &[&old, &good]);
    fails("tree = 'any'", &[&good, &unsigned], "it is not signed");
    fails("tree = 'any'", &[&check], "only checkers");
    fails("tree = 'any'", &[], "no receipts");
    let two_trees =
        work().evidence(Evidence::new("t", marks::TREE, "T", END).digest(Digest::of("b")));
    judge("", two_trees, "names no working tree");
}

#[test]
fn a_check_must_be_of_this_work_and_independent() {
    let (done, test) = (signed(work(), &["agent"]), ["cargo", "test"]);
    let other = signed(work().cost(Cost::new("USD", 1)), &["agent"]);
    let sound = || checker(&done, "tree", "ci", &test);
    let failed = sound().outcome(Outcome::new(OutcomeStatus::Failed, "No"));
    let good = signed(sound(), &["ci"]);
    for (check, key, reason) in [
        (checker(&other, "tree", "ci", &test), "ci", "no checker's receipt reviews"),
        (checker(&done, "tree", "ci", &["cargo test"]), "ci", "another command"),
        (checker(&done, "old", "ci", &test), "ci", "same tree"),
        (checker(&done, "tree", "lint", &test), "ci", "someone else"),
        (sound(), "agent", "does not speak for service:ci"),
        (sound(), "agent-as-ci", "self-check"),
        (failed, "ci", "receipt fails outcome"),
    ] {
        let (check, lenient) =
            (signed(check, &[key]), format!("outcome = ['succeeded', 'failed']\n{CHECK}"));
        fails(&lenient, &[&done, &check], reason);
        passes(&lenient, &[&check, &good, &done]);
    }
    fails(&format!("{CHECK}\n{}", CHECK.replace("test", "fmt")), &[&done, &good], "`cargo fmt`");
}

#[test]
fn a_typed_verifier_does_not_make_work_checked() {
    judge("claim_level = 'executed'", work(), "");
    let modest = work().outcome(succeeded().claim_level(ClaimLevel::Asserted));
    judge("claim_level = 'executed'", modest, "asserted, below executed");

    let effect = Effect::new("e", "Changed", Coverage::ObservedOnly).evidence_ids(["tree"]);
    let claimed = work()
        .outcome(succeeded().effects([effect]).claim_level(ClaimLevel::Checked))
        .verification(verified(VerificationStatus::Passed, CheckStatus::Passed));
    let claimed = signed(claimed, &["agent"]);
    let check = signed(checker(&claimed, "tree", "ci", &["cargo", "test"]), &["ci"]);
    let rule = format!("claim_level = 'checked'\n{CHECK}");
    fails("claim_level = 'checked'", &[&claimed, &check], "no [[require.check]]");
    fails(&rule, &[&claimed], "only typed text");
    passes(&rule, &[&claimed, &check]);
}

#[test]
fn a_final_star_speaks_for_every_actor_that_starts_so() {
    passes("", &[&signed(work(), &["fleet"])]);
    let service = on("tree", ActorType::Service, "a");
    fails("", &[&signed(service, &["fleet"])], "does not speak for service:a");
}

#[test]
fn an_acceptance_needs_that_persons_own_signature() {
    let lead = Actor::new(ActorType::Human, "lead");
    let acceptance = Acceptance::new(AcceptanceStatus::Accepted).actor(lead).occurred_at(END);
    let effect = Effect::new("e", "Changed", Coverage::ObservedOnly).evidence_ids(["tree"]);
    let accepted = work()
        .outcome(succeeded().effects([effect]).acceptance(acceptance))
        .verification(verified(VerificationStatus::Passed, CheckStatus::Passed));
    let rule = format!("claim_level = 'accepted'\n{CHECK}");
    for (keys, is_met) in [
        (&["agent", "lead"][..], true),
        (&["agent"], false),
        (&["agent", "ci"], false),
        (&["agent", "shared"], false),
        (&["agent", "stranger"], false),
    ] {
        let work = signed(accepted.clone(), keys);
        let check = signed(checker(&work, "tree", "ci", &["cargo", "test"]), &["ci"]);
        if is_met {
            passes(&rule, &[&work, &check]);
        } else {
            fails(&rule, &[&work, &check], "human:lead has not signed it");
        }
    }
}

#[test]
fn no_edge_takes_a_receipt_out_of_an_audit() {
    let audit = "tree = 'any'\nmax_cost = { USD = 5 }";
    let good = signed(work().cost(Cost::new("USD", 1)), &["agent"]);
    let denied = Authority::new(AuthorityMode::Explicit, AuthorityStatus::Denied, Scope::new());
    for relationship in [marks::REVIEWS, marks::CONTINUES] {
        let edge = Edge::new(relationship, Reference::new("forge", "pull_request", "7"));
        let beside = || work().lineage(Lineage::new().references([edge.clone()]));
        let failed = beside().outcome(Outcome::new(OutcomeStatus::Failed, "No"));
        passes(audit, &[&good, &signed(failed, &["agent"])]);
        for (receipt, keys, reason) in [
            (beside(), &[][..], "it is not signed"),
            (beside(), &["stranger"], "is not in the policy"),
            (beside().cost(Cost::new("USD", 900)), &["agent"], "900 USD, over 5"),
            (beside().cost(Cost::new("EUR", 1)), &["agent"], "is in EUR"),
            (beside().authority(denied.clone()), &["agent"], "authority is denied"),
        ] {
            fails(audit, &[&good, &signed(receipt, keys)], reason);
        }
    }
}

#[test]
fn only_allowed_actions_may_run() {
    let push = |status| Action::new("b", "git.push", "Push", status).completed_at(END);
    let rule = "actions = ['edit', 'file.*']";
    judge(rule, work().action(push(ActionStatus::Blocked)), "");
    judge(rule, work().action(push(ActionStatus::Failed)), "\"git.push\" is not allowed");
    judge("actions = ['edit', 'git.*']", work().action(push(ActionStatus::Completed)), "");
}

#[test]
fn a_rule_that_needs_a_base_is_never_passed_unchecked() {
    judge("protected = ['secrets']", work(), "only `awr gate --base` can check");
    judge("[require.approval]", work(), "only `awr gate --base` can check");
    judge("[require.approval]\ncount = 0", work(), "");
}

#[test]
fn a_check_of_the_tree_needs_no_receipt_to_review() {
    let done = signed(work(), &["agent"]);
    let check = |tree| {
        let of_the_tree = checker(&done, tree, "ci", &["cargo", "test"]).lineage(Lineage::new());
        signed(of_the_tree, &["ci"])
    };
    passes(CHECK, &[&done, &check("tree")]);
    fails(CHECK, &[&done, &check("old")], "no checker's receipt");
    fails("", &[&check("tree")], "no work receipt");
}
