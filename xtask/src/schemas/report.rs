//! The schema of the integrity report.

use serde_json::{Value, json};

use super::parts::*;

#[rustfmt::skip]
pub(super) fn schema() -> Value {
    let root = record("Content, signatures and trust, as three separate answers.", [
        ("report_version!", exactly("agent-work-receipt-integrity-report/v0.1")),
        ("canonicalization!", exactly("RFC 8785")),
        ("hash_scope!", exactly("receipt_without_integrity")),
        ("content_hash!", def("content")),
        ("signatures!", json!({ "type": "array", "items": def("signature") })),
    ]);
    let stated = || json!({ "type": "string", "minLength": 1 });
    let encoding = || among("hex base64 base64url");
    let declared_unless_absent = json!({
        "if": { "properties": { "state": exactly("not_present") } },
        "then": { "properties": { "declared": false } },
        "else": { "required": ["declared"] },
    });
    let definitions = vec![
        ("content", record("Whether the content has the declared hash.", [
            ("state!", among("not_present verified mismatch unsupported malformed")),
            ("computed!", def("computed")),
            ("declared", def("declared")),
        ]).and(declared_unless_absent)),
        ("computed", record("The hash of the content as it is now.", [
            ("algorithm!", exactly("sha-256")),
            ("encoding!", encoding()),
            ("value!", json!({ "type": "string" })),
        ]).and(fits_encoding("^[0-9a-f]{64}$"))),
        ("declared", record("The hash that the receipt states.", [
            ("algorithm!", stated()),
            ("value!", stated()),
            ("encoding", encoding()),
        ])),
        ("signature", record("Whether a key signed the declared hash, and whether it is trusted.", [
            ("index!", json!({ "type": "integer", "minimum": 0 })),
            ("profile!", exactly("agent-work-receipt-signature/v0.1")),
            ("algorithm!", stated()),
            ("encoding!", stated()),
            ("key_id", stated()),
            ("attests", among("ingested observed")),
            ("cryptographic_state!", among("not_checked verified invalid unsupported malformed error")),
            ("trust_state!", among("not_evaluated trusted untrusted unknown error")),
        ])),
    ];
    document("integrity-report:v0.1", "Agent Work Receipt integrity report v0.1", 1, root, definitions)
}
