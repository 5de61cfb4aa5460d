//! `awr trace receipt`.

use serde_json::{Value, json};

use crate::project::{Project, actions, dollars, tokens};
use crate::support::fixture;

/// A span of trace `t`, from second `id` to second 60, with its attributes as a plain object.
fn span(id: u64, parent: u64, operation: &str, mut attributes: Value) -> Value {
    attributes["gen_ai.operation.name"] = json!(operation);
    json!({
        "trace_id": "t", "span_id": format!("s{id}"), "parent_id": format!("s{parent}"),
        "start_time": format!("2027-01-01T00:00:{id:02}Z"), "end_time": "2027-01-01T00:01:00Z",
        "attributes": attributes,
    })
}

#[test]
fn the_receipt_is_signed_and_commits_to_its_spans() {
    let project = Project::new("claude");
    project.write("spans.jsonl", fixture("spans.jsonl"));
    project.awr(&["trace", "receipt", "spans.jsonl", "-o", "r.json"]).exits(0);
    let receipt: Value = serde_json::from_str(&project.read("r.json")).unwrap();
    let done = "tool.call completed";
    assert_eq!(actions(&receipt), ["tool.call failed 1", done, "tool.call completed 0", done]);
    assert_eq!(receipt["authority"]["delegated_by"]["id"], "dev");

    let check = ["r.json", "--strict", "--trust", ".awr/policy.toml", "--spans", "spans.jsonl"];
    project.verify(&check).exits(0);
    project.write("spans.jsonl", fixture("spans.jsonl").replace("refund", "other"));
    project.verify(&check).exits(2);
    project.awr(&["trace", "receipt", "spans.jsonl", "-o", "r.json"]).exits(64).says("exists");
}

#[test]
fn nested_requests_count_once_and_nothing_private_is_kept() {
    let project = Project::new("claude");
    let usage = json!({
        "gen_ai.request.model": "m", "gen_ai.input.messages": "xyzzy",
        "gen_ai.usage.input_tokens": 1100, "gen_ai.usage.cache_read.input_tokens": 1000,
        "gen_ai.usage.output_tokens": 20,
    });
    let tool = json!({"gen_ai.tool.name": "look", "gen_ai.tool.call.arguments": "xyzzy"});
    let mut spans = [
        span(1, 0, "invoke_agent", json!({"gen_ai.agent.name": "planner"})),
        span(2, 1, "chat", usage.clone()),
        span(3, 2, "chat", usage.clone()),
        span(4, 1, "invoke_agent", json!({"gen_ai.agent.name": "helper"})),
        span(5, 4, "chat", usage),
        span(6, 4, "execute_tool", tool.clone()),
        span(7, 1, "execute_tool", tool),
    ];
    spans[5]["status"] = json!({"status_code": "ERROR", "description": "xyzzy"});
    spans[6]["end_time"] = Value::Null;
    project.write("spans.json", json!(spans).to_string());
    let prices = "currency = 'USD'\nmodel.m = {input = 1000, cache_read = 100, output = 5000}";
    project.write(".awr/prices.toml", prices);
    project.awr(&["trace", "receipt", "spans.json"]).exits(0);

    let receipts = project.receipts();
    let receipt = &receipts[0];
    assert_eq!(receipt["actor"]["id"], "planner");
    assert_eq!(
        actions(receipt),
        ["agent.delegate completed", "tool.call failed", "tool.call running"]
    );
    assert_eq!(receipt["actions"][1]["summary"], "Call look (subagent: helper)");
    assert_eq!(["input_tokens", "cache_read_tokens"].map(|it| tokens(&receipts, it)), [200, 2000]);
    assert_eq!((&*dollars(&receipts), &receipt["cost"]["estimated"]), ("0.6000000", &json!(true)));
    assert!(!receipt.to_string().contains("xyzzy"));
}

#[test]
fn spans_that_make_no_one_receipt_are_refused_with_the_cause() {
    let project = Project::new("claude");
    let one = span(1, 1, "execute_tool", json!({}));
    let mut other = one.clone();
    other["trace_id"] = json!("u");
    project.write("two.json", json!([one, other]).to_string());
    project.awr(&["trace", "receipt", "two.json"]).exits(64).says("2 traces");
    let chosen = project.awr(&["trace", "receipt", "two.json", "--trace-id", "u", "-o", "-"]);
    // With no agent's span, nothing says that the work went well.
    assert_eq!(chosen.exits(0).json()["outcome"]["status"], "unknown");

    project.write("plain.json", json!([span(1, 0, "query", json!({}))]).to_string());
    project.awr(&["trace", "receipt", "plain.json"]).exits(1).says("gen_ai.operation.name");
    assert_eq!(project.all_receipts().len(), 0);
}

#[test]
fn a_conversation_is_not_named_by_an_address() {
    let project = Project::new("claude");
    let agent = span(1, 0, "invoke_agent", json!({"gen_ai.conversation.id": "me@example.com:42"}));
    project.write("spans.jsonl", agent.to_string());
    project.awr(&["trace", "receipt", "spans.jsonl", "-o", "r.json"]).exits(0);
    let receipt = project.read("r.json");
    assert!(receipt.contains("run_ref") && !receipt.contains("me@example.com"), "{receipt}");
}
