//! The receipt's schema, written once for every version.

use serde_json::{Value, json};

use super::parts::*;

const ENCODINGS: &str = "hex base64 base64url";
const HASH_VALUE: &str = "a SHA-256 digest in the stated encoding: 64 hex digits (the default), padded base64 or unpadded base64url";

#[rustfmt::skip]
pub(super) fn schema(minor: u8) -> Value {
    let root = record("One piece of agent work: what was asked, allowed, done, checked and spent.", [
        ("schema_version!", exactly(&format!("agent-work-receipt/v0.{minor}"))),
        ("receipt_id!", id()),
        ("intent!", def("intent")),
        ("actor!", def("actor")),
        ("authority!", def("authority")),
        ("actions!", list(10000, def("action")).not_empty()),
        ("artifacts!", list(10000, def("artifact"))),
        ("evidence!", list(10000, def("evidence")).not_empty()),
        ("outcome!", def("outcome")),
        ("verification!", def("verification")),
        ("cost!", def("cost")),
        ("lineage!", def("lineage")),
        ("human_interventions!", list(10000, def("intervention"))),
        ("timestamps!", def("timestamps")),
        ("integrity", def("integrity")),
        ("extensions", def("free_object").about("Runtime-specific data, each under its own namespace.")),
        ("provenance@2", list(1000, def("provenance"))),
        ("trajectory@2", list(1000, def("step"))),
    ]);
    let free = json!({ "minimum": -MAX_SAFE, "maximum": MAX_SAFE });
    let definitions = [basics(free), scalars(), parties(), asked(), done(), result(), origin()];
    let title = format!("Agent Work Receipt v0.{minor}");
    document(&format!("receipt:v0.{minor}"), &title, minor, root, definitions.concat())
}

/// A pattern's description completes "must be", which is how messages quote it.
#[rustfmt::skip]
fn scalars() -> Definitions {
    vec![
        ("number", number(-MAX_SAFE, MAX_SAFE).about("A number that a double holds safely.")),
        ("amount", number(0, MAX_SAFE).about("A number that is not negative.")),
        ("count", number(0, MAX_SAFE).and(json!({ "type": "integer" })).about("A whole number that is not negative.")),
        ("currency", matching("^[A-Z][A-Z0-9_-]+$")
            .and(json!({ "minLength": 3, "maxLength": 12 }))
            .about("a currency code in capitals, such as USD (or XXX when unknown)")
            .example("XXX")),
        ("pointer", matching("^(/([^~/]|~[01])*)*$")
            .and(json!({ "maxLength": 512 }))
            .about("a JSON pointer such as /cost/total, with ~ written ~0")
            .example("/outcome/status")),
        ("observation", number(-MAX_SAFE, MAX_SAFE)
            .and(text(20000))
            .and(json!({ "type": ["number", "string"], "pattern": "\\S" }))
            .about("What was observed, as a number or in words.")),
        ("claim_level", word("asserted executed observed checked accepted outcome_observed")
            .about("How far the claim goes. Each level needs the support of all before it.")),
        ("coverage", word("enforced observed_only outside_coverage")
            .about("Who recorded it: a control that could have blocked it, another system, or only the actor.")
            .example("outside_coverage")),
    ]
}

/// Who and what a receipt names.
#[rustfmt::skip]
fn parties() -> Definitions {
    vec![
        ("digest", record("A digest of something outside the receipt. Validation does not check it.", [
            ("algorithm!", label()),
            ("value!", text(8192)),
            ("encoding", word(ENCODINGS)),
        ])),
        ("reference", record("Names a thing in another system, without needing that system.", [
            ("system!", label()),
            ("type!", label()),
            ("id!", id()),
            ("uri", text(8192).and(json!({ "format": "uri-reference" }))),
            ("version", label()),
            ("digest", def("digest")),
            ("metadata", def("free_object")),
        ])),
        ("runtime", record("The program in which an actor ran.", [
            ("name!", label()),
            ("version", label()),
        ])),
        ("model", record("The model behind an actor.", [
            ("provider!", label()),
            ("name!", label()),
            ("version", label()),
            ("family@3", label()),
        ])),
        ("actor", record("Someone or something that acts. Two actors are the same when type and id are.", [
            ("type!", word("agent service human team system other")),
            ("id!", id()),
            ("display_name", label()),
            ("runtime", def("runtime")),
            ("model", def("model")),
            ("external_refs", list(1000, def("reference"))),
            ("metadata", def("free_object")),
        ])),
    ]
}

/// What was asked and allowed.
#[rustfmt::skip]
fn asked() -> Definitions {
    vec![
        ("intent", record("What was asked.", [
            ("summary!", prose()),
            ("objective", prose()),
            ("acceptance_criteria", list(1000, prose())),
            ("constraints", list(1000, prose())),
            ("request_ref", def("reference")),
            ("metadata", def("free_object")),
            ("criteria@2", list(1000, def("criterion"))),
            ("expected_outcomes@2", list(100, def("expected_outcome"))),
            ("consequential@3", flag().about("When false, the actor may check its own work.")),
        ])),
        ("criterion", record("One condition of success, which results and checks cite by id.", [
            ("id!", id()),
            ("text!", prose()),
            ("kind", label()),
            ("required", flag().about("True unless stated.")),
            ("source", word("requested inferred policy agent_proposed")),
        ])),
        ("expected_outcome", record("A range in which a result was expected to fall.", [
            ("id!", id()),
            ("description!", prose()),
            ("metric", label()),
            ("unit", label()),
            ("min", def("number")),
            ("max", def("number")),
            ("target", def("number")),
        ])),
        ("authority", record("What the actor was allowed to do, and by whom.", [
            ("mode!", word("explicit delegated inherited policy none unknown").example("unknown")),
            ("status!", word("granted restricted denied expired unknown").example("unknown")),
            ("scope!", def("scope")),
            ("delegated_by", def("actor")),
            ("authorization_ref", def("reference")),
            ("approvals", list(1000, def("approval"))),
            ("constraints", list(1000, prose())),
            ("valid_from", time()),
            ("valid_until", time()),
            ("metadata", def("free_object")),
        ])),
        ("scope", record("The reach of an authority.", [
            ("actions!", list(1000, label())),
            ("resources!", list(1000, def("reference"))),
            ("systems", list(1000, label())),
            ("spend_limit", def("money")),
        ])),
        ("money", record("An amount in one currency.", [
            ("currency!", def("currency")),
            ("amount!", def("amount")),
        ])),
        ("approval", record("One approver's decision.", [
            ("status!", word("requested granted denied revoked expired")),
            ("approver!", def("actor")),
            ("scope", prose()),
            ("occurred_at!", time()),
            ("ref", def("reference")),
        ])),
    ]
}

/// What was done and spent.
#[rustfmt::skip]
fn done() -> Definitions {
    vec![
        ("action", record("One thing that the actor did or meant to do.", [
            ("id!", id()),
            ("type!", label()),
            ("summary!", prose()),
            ("status!", word("planned running completed failed skipped blocked")),
            ("system", label()),
            ("tool_ref", def("reference")),
            ("target_refs", list(1000, def("reference"))),
            ("input_refs", list(1000, def("reference"))),
            ("output_refs", list(1000, def("reference"))),
            ("started_at", time()),
            ("completed_at", time().about("Needed once the action is neither planned nor running.")),
            ("error", prose()),
            ("metadata", def("free_object")),
            ("coverage@3", def("coverage")),
        ])),
        ("artifact", record("Something that the work used or made.", [
            ("id!", id()),
            ("kind!", label()),
            ("name!", label()),
            ("ref!", def("reference")),
            ("role", word("input intermediate output log report other")),
            ("media_type", label()),
            ("digest", def("digest")),
            ("size_bytes", def("count")),
            ("created_at", time()),
            ("metadata", def("free_object")),
        ])),
        ("evidence", record("An observation that other records cite by id.", [
            ("id!", id()),
            ("kind!", label()),
            ("summary!", prose()),
            ("ref", def("reference")),
            ("digest", def("digest")),
            ("observed_at!", time()),
            ("excerpt", prose()),
            ("supports", list(1000, label())),
            ("metadata", def("free_object")),
        ])),
        ("intervention", record("A point at which a person stepped in.", [
            ("id!", id()),
            ("kind!", word("approval correction input execution escalation override review other")),
            ("actor!", def("actor")),
            ("summary!", prose()),
            ("occurred_at!", time()),
            ("duration_minutes", def("amount")),
            ("evidence_ids", ids()),
            ("refs", list(1000, def("reference"))),
            ("metadata", def("free_object")),
        ])),
        ("step", record("A turn that the work took.", [
            ("id!", id()),
            ("kind!", word("change_of_course retry escalation handoff compaction pause resume")),
            ("summary!", prose()),
            ("trigger", word("error denial human self policy timeout other")),
            ("occurred_at", time()),
            ("action_ids", ids()),
            ("evidence_ids", ids()),
            ("confidence", def("confidence")),
        ])),
        ("cost", record("What the work spent. Validation does not add it up.", [
            ("currency!", def("currency")),
            ("total!", def("amount")),
            ("components", list(1000, def("cost_component"))),
            ("usage", list(1000, def("usage"))),
            ("human_minutes", def("amount")),
            ("estimated", flag()),
            ("metadata", def("free_object")),
        ])),
        ("cost_component", record("One part of the total.", [
            ("category!", label()),
            ("amount!", def("amount")),
            ("description", prose()),
        ])),
        ("usage", record("A metered quantity, such as tokens.", [
            ("name!", label()),
            ("quantity!", def("amount")),
            ("unit!", label()),
            ("cost", def("amount")),
        ])),
        ("timestamps", record("When the work ran, and when the receipt was written.", [
            ("started_at!", time()),
            ("completed_at!", time()),
            ("issued_at!", time()),
            ("observed_at", time()),
            ("duration_ms", def("count")),
        ])),
    ]
}

/// How it ended and was checked.
#[rustfmt::skip]
fn result() -> Definitions {
    vec![
        ("outcome", record("How the work ended.", [
            ("status!", word("succeeded partially_succeeded failed blocked cancelled unknown").example("unknown")),
            ("summary!", prose()),
            ("observed_effects", list(1000, prose())),
            ("metrics", list(1000, def("metric"))),
            ("acceptance", def("acceptance")),
            ("metadata", def("free_object")),
            ("criteria_results@2", list(1000, def("criterion_result"))),
            ("expected_results@2", list(100, def("expected_result"))),
            ("claim_level@3", def("claim_level")),
            ("effects@3", list(1000, def("effect"))),
        ])),
        ("metric", record("A measured result.", [
            ("name!", label()),
            ("value!", def("number")),
            ("unit!", label()),
            ("baseline", def("number")),
            ("target", def("number")),
            ("observed_at", time()),
            ("evidence_ids", ids()),
        ])),
        ("acceptance", record("Whether someone took the work as done.", [
            ("status!", word("pending accepted rejected changes_requested")),
            ("actor", def("actor")),
            ("occurred_at", time()),
            ("evidence_ids", ids()),
            ("notes", prose()),
        ])),
        ("criterion_result", record("Whether one criterion was met.", [
            ("criterion_id!", id()),
            ("status!", word("met unmet unknown waived").example("unknown")),
            ("evidence_ids!", ids()),
            ("confidence", def("confidence")),
            ("decided_by", def("actor")),
            ("notes", prose()),
        ])),
        ("expected_result", record("How one expected outcome turned out.", [
            ("expected_id!", id()),
            ("status!", word("within outside unknown").example("unknown")),
            ("observed", def("observation")),
            ("evidence_ids!", ids()),
            ("confidence", def("confidence")),
        ])),
        ("effect", record("A change that the work made in the world.", [
            ("id!", id()),
            ("summary!", prose()),
            ("coverage!", def("coverage")),
            ("target_ref", def("reference")),
            ("action_ids", ids()),
            ("evidence_ids!", ids()),
            ("observed_at", time()),
        ])),
        ("verification", record("How the work was checked.", [
            ("status!", word("unverified passed failed partial inconclusive")),
            ("method!", prose()),
            ("verifier", def("actor")),
            ("checks!", list(10000, def("check"))),
            ("evidence_ids!", list(10000, id())),
            ("verified_at", time()),
            ("notes", prose()),
            ("metadata", def("free_object")),
        ])),
        ("check", record("One test of the work.", [
            ("id!", id()),
            ("name!", label()),
            ("status!", word("passed failed skipped inconclusive").example("inconclusive")),
            ("method", prose()),
            ("evidence_ids!", ids()),
            ("details", prose()),
            ("criterion_ids@2", ids()),
            ("verifier@3", def("check_verifier")),
        ])),
        ("check_verifier", record("Who ran one check, and where its evidence came from.", [
            ("actor!", def("actor")),
            ("model_family", label()),
            ("evidence_source!", word("system_of_record independent_execution actor_supplied human_judgment other").example("other")),
        ])),
    ]
}

/// Where the receipt came from.
#[rustfmt::skip]
fn origin() -> Definitions {
    vec![
        ("lineage", record("Where the work came from, and what it is tied to.", [
            ("run_ref", def("reference")),
            ("parent_receipt_refs!", list(1000, def("reference"))),
            ("references!", list(10000, def("edge"))),
            ("trace_id", id()),
            ("span_id", id()),
            ("metadata", def("free_object")),
            ("workstream_ref@2", def("reference")),
            ("trace_commitments@3", list(100, def("trace_commitment"))),
        ])),
        ("edge", record("A named tie to something else.", [
            ("relationship!", label()),
            ("ref!", def("reference")),
            ("confidence@2", def("confidence")),
        ])),
        ("trace_commitment", record("The Merkle root of a trace's spans.", [
            ("trace_id!", id()),
            ("algorithm!", exactly("sha256")),
            ("root!", matching("^[0-9a-f]{64}$").about("64 lower-case hex digits")),
            ("construction", exactly("awr-trace-merkle/v1")),
            ("leaf_count", def("count")),
            ("trace_ref", def("reference")),
            ("committed_at", time()),
        ])),
        ("provenance", record("How the producer came by one value of the receipt.", [
            ("path!", def("pointer")),
            ("basis!", word("observed declared inferred human").example("declared")),
            ("confidence", def("confidence")),
            ("method", label()),
            ("by", def("actor")),
            ("at", time()),
        ])),
        ("integrity", record("The content hash and its signatures. The hash leaves this member out.", [
            ("content_hash!", def("content_hash")),
            ("signatures", list(100, def("signature")).not_empty()),
        ])),
        ("content_hash", record("SHA-256 of the RFC 8785 form of the receipt without integrity.", [
            ("algorithm!", among("sha-256 sha256")),
            ("value!", text(128).about(HASH_VALUE)),
            ("encoding", word(ENCODINGS)),
        ]).and(fits_encoding("^[0-9A-Fa-f]{64}$"))),
        ("signature", record("An Ed25519 signature over the declared hash and this record's other members.", [
            ("algorithm!", exactly("ed25519")),
            ("encoding!", exactly("base64url")),
            ("value!", matching("^[A-Za-z0-9_-]{85}[AQgw]$").about("64 bytes as 86 base64url characters, unpadded")),
            ("key_id!", id()),
            ("signer", def("actor")),
            ("signed_at", time()),
            ("attests", word("ingested observed")),
        ])),
    ]
}
