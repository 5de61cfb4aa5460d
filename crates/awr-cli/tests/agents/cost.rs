//! A session's receipts add up to its cost, once.

use serde_json::json;

use crate::project::{Project, dollars, files_below, tokens};

const PRICES: &str = "currency = \"USD\"\n[model.test-model]\ninput = 100\noutput = 1000\n";

#[test]
fn the_last_turn_is_revised_to_state_the_cost_of_all() {
    let project = Project::new("claude");
    project.limit_cost(1);
    let mut session = project.session("s");
    session.start().ask("think").stop();
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    session.ask("write").write("a.txt", "a").stop().ask("explain").stop();
    project.gate().exits(3);
    session.end(0.75);

    assert_eq!((project.receipts().len(), project.held().len()), (3, 0));
    assert_eq!(dollars(&project.receipts()), "0.7500000");
    assert_eq!(project.receipts()[2]["cost"].get("estimated"), None);
    project.gate().exits(0);

    session.resume().ask("more").stop().end(1.25);
    assert_eq!(dollars(&project.receipts()), "1.2500000");
    assert_eq!(tokens(&project.receipts(), "output_tokens"), 400);
    project.gate().exits(3).says("1.25");
}

#[test]
fn a_receipt_that_git_tracks_is_never_edited() {
    let project = Project::new("claude");
    project.limit_cost(1);
    let mut session = project.session("s");
    session.start().ask("write").write("a.txt", "a").stop();
    project.commit();
    session.end(0.75);

    let status = project.git(&["status", "--porcelain"]);
    assert!(status.starts_with("?? .awr/receipts/") && status.lines().count() == 1, "{status}");
    assert_eq!(dollars(&project.receipts()), "0.7500000");
    project.gate().exits(0);
}

#[test]
fn an_edited_receipt_is_not_signed_again() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask("write").bash("touch a.txt; exit 3").stop();
    let path = files_below(&project.path(".awr/receipts")).remove(0);
    let edited = std::fs::read_to_string(&path).unwrap().replace("\"failed\"", "\"completed\"");
    std::fs::write(&path, &edited).unwrap();
    session.end(0.75);

    assert_eq!(std::fs::read_to_string(&path).unwrap(), edited);
    assert_ne!(project.gate().code, 0);
}

#[test]
fn closing_a_session_does_not_turn_a_cancelled_turn_into_a_success() {
    let project = Project::new("claude");
    let (mut first, mut second) = (project.session("first"), project.session("second"));
    first.start().ask("write").write("a.txt", "a").stop();
    second.start().ask("write").write("b.txt", "b").begin("Bash", json!({"command": "sleep 9"}));
    second.end(0.25);
    project.commit();
    project.gate().exits(3).says("cancelled");

    first.end(0.5);
    second.resume().end(0.375);
    assert_eq!(project.receipts().len(), 4);
    assert_eq!(dollars(&project.receipts()), "0.8750000");
    project.gate().exits(3).says("cancelled");
}

#[test]
fn prices_serve_only_where_the_agent_states_no_cost() {
    let project = Project::new("claude");
    project.put_on_base(".awr/prices.toml", PRICES);
    project.session("ends").start().ask("think").stop().end(0.01);
    assert_eq!(dollars(&project.held()), "0.0100000");

    project.session("killed").in_own_process().start().ask("think").stop().ask("more").kill();
    project.session("next").start();
    let last = project.held().pop().unwrap();
    assert_eq!((&last["cost"]["total"], &last["cost"]["estimated"]), (&json!(0.4), &json!(true)));
}

#[test]
fn a_missing_price_or_a_broken_price_file_gives_an_unknown_cost_and_shows() {
    for (prices, cause) in [
        (PRICES.replace("test-model", "other"), "no [model.\"test-model\"]"),
        (PRICES.replace("100\n", "-1\n"), "must be from 0"),
        (PRICES.replace("output", "outputs"), "line 4"),
    ] {
        let project = Project::new("claude");
        project.put_on_base(".awr/prices.toml", &prices);
        project.session("s").start().ask("think").stop().send("SessionEnd", json!({}));
        assert_eq!(dollars(&project.held()), "unknown");
        assert_eq!(tokens(&project.held(), "input_tokens"), 1000);
        project.status().says(cause);
    }
}

#[test]
fn what_a_session_spent_before_it_was_recorded_is_left_out() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    let message = json!({"id": "old", "model": "test-model", "usage": {"input_tokens": 9000}});
    session.log(json!({"type": "assistant", "message": message}));
    session.log(json!({"type": "cost-state", "totalCostUSD": 900}));
    session.resume().ask("think").stop().end(900.5);

    assert_eq!(dollars(&project.held()), "0.5000000");
    assert_eq!(tokens(&project.held(), "input_tokens"), 1000);
}
