//! The schema of the review extension.

use serde_json::{Value, json};

use super::parts::*;

#[rustfmt::skip]
pub(super) fn schema() -> Value {
    let root = record("Ties a receipt's criteria to their sources, and its work to episodes.", [
        ("version!", exactly("org.orgx.review/v1")),
        ("sources!", list(200, def("source"))),
        ("criteria!", list(1000, def("criterion"))),
        ("episodes!", list(5000, def("episode"))),
        ("layers!", def("layers")),
        ("inputs", list(200, def("input"))),
        ("conversation", list(5000, def("utterance"))),
        ("readings", list(10, def("reading"))),
        ("work", label()),
        ("metadata", def("free_object")),
        ("domain", among("code design content ops data research generic")),
        ("subject", def("subject")),
    ]);
    let definitions = [basics(json!({ "maxLength": 20000, "maxItems": 1000 })), records()];
    document("review:v1", "Agent Work Receipt review extension v1", 1, root, definitions.concat())
}

#[rustfmt::skip]
fn records() -> Definitions {
    vec![
        ("link", json!({ "type": "string", "maxLength": 2048, "format": "uri-reference" })),
        ("extent", among("full part missing").example("missing")),
        ("source_type", among("chat doc spec ticket design api pr artifact skill other")),
        ("source", record("Something that a requirement was taken from.", [
            ("id!", id()),
            ("type!", def("source_type")),
            ("title!", label()),
            ("where", label()),
            ("href", def("link")),
            ("note", prose()),
            ("digest", label()),
        ])),
        ("source_ref", record("The place in a source that a criterion rests on.", [
            ("source_id!", id()),
            ("at", label()),
            ("quote", prose()),
            ("href", def("link")),
        ])),
        ("criterion", record("The review of one of the receipt's criteria.", [
            ("criterion_id!", id()),
            ("group", label()),
            ("short", label()),
            ("source_refs!", list(20, def("source_ref"))),
            ("source_check!", among("unchecked confirmed wrong")),
            ("source_note", prose()),
            ("lenses!", def("lenses")),
            ("episode_ids", list(200, id())),
        ])),
        ("lenses", record("Four ways of looking at whether a criterion holds.", [
            ("judged!", def("lens")),
            ("measured!", def("lens")),
            ("observed!", def("lens")),
            ("outcome!", def("lens")),
        ])),
        ("lens", record("What one way of looking found.", [
            ("status!", among("pass partial fail none na").example("none")),
            ("note", prose()),
            ("evidence_ids", list(100, id())),
            ("href", def("link")),
        ])),
        ("episode", record("One stretch of the work.", [
            ("id!", id()),
            ("kind!", among("ask steer change retry experiment check commit")),
            ("at!", time()),
            ("title!", label()),
            ("why", prose()),
            ("criterion_ids", ids()),
            ("commit", def("commit")),
            ("action_ids", ids()),
            ("evidence_ids", ids()),
            ("trajectory_id", id()),
            ("thread", label()),
            ("confidence", def("confidence")),
        ])),
        ("commit", record("The commit that an episode made.", [
            ("sha!", matching("^[0-9a-f]{7,64}$").about("7 to 64 lower-case hex digits")),
            ("message", label()),
            ("href", def("link")),
        ])),
        ("layers", record("How much of each kind of material the review had.", [
            ("inputs!", def("layer")),
            ("sources!", def("layer")),
            ("transcript!", def("layer")),
            ("judged!", def("layer")),
            ("measured!", def("layer")),
            ("observed!", def("layer")),
            ("outcome!", def("layer")),
        ])),
        ("layer", record("How much of one kind of material there was.", [
            ("status!", def("extent")),
            ("note!", label()),
            ("how", prose()),
        ])),
        ("input", record("Something that was given to the actor.", [
            ("who!", label()),
            ("type!", def("source_type")),
            ("text!", prose()),
            ("at", time()),
            ("quality", def("extent")),
        ])),
        ("utterance", record("One turn of the conversation.", [
            ("who!", among("human agent system")),
            ("text!", prose()),
            ("at", time()),
            ("episode_id", id()),
        ])),
        ("reading", record("A headline figure.", [
            ("label!", label()),
            ("value!", label()),
        ])),
        ("subject", record("What is under review.", [
            ("type!", among("pull_request commit design document brief campaign dataset model deployment incident ticket artifact other")),
            ("title!", label()),
            ("href", def("link")),
            ("system", label()),
            ("id", label()),
        ])),
    ]
}
