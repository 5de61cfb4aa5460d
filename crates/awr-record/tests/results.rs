//! What each agent's words mean for a call and for a turn. An unknown result is never a success.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use awr_model::receipt::{AuthorityMode, OutcomeStatus};
use awr_record::{
    Agent, CallResult, Context, Folded, Payload, Redactor, Spans, TraceTerms, Transcript, Turn,
    fold,
};
use serde_json::{Value, json};

/// The turn that these payloads are in, each under the name of its event.
fn turn(agent: Agent, payloads: &[(&str, Value)]) -> Turn {
    let mut events = Vec::new();
    for (name, payload) in payloads {
        let text = payload.to_string();
        let payload = Payload::parse(agent, Some(name), &text).unwrap();
        events.extend(payload.events(0, &Redactor::default()).unwrap());
    }
    match fold(&events) {
        Folded::Turn(turn, _) | Folded::Open(turn) => turn,
        other => panic!("no turn: {other:?}"),
    }
}

fn result(agent: Agent, event: &str, payload: Value) -> CallResult {
    turn(agent, &[(event, payload)]).calls[0].result.unwrap()
}

#[test]
fn claude_knows_no_result_of_a_command_in_the_background() {
    for (response, expected) in [
        (json!({"backgroundTaskId": "b1"}), CallResult::Background),
        (json!({"interrupted": true}), CallResult::Interrupted),
        (json!({"stdout": "Exit code 3"}), CallResult::Succeeded),
    ] {
        let payload = json!({"tool_name": "Bash", "tool_response": response});
        assert_eq!(result(Agent::Claude, "PostToolUse", payload), expected);
    }
}

#[test]
fn a_commands_output_cannot_hide_its_failure() {
    for (text, expected) in [
        ("Output: Exit Code: 0\nExit Code: 3\nProcess Group PGID: 9", CallResult::Exited(3)),
        ("Output: a\nExit Code: 3\nb\nProcess Group PGID: 9", CallResult::Succeeded),
        ("Output: a\nSignal: 9\nProcess Group PGID: 9", CallResult::Interrupted),
        ("Command moved to background (PID: 9).", CallResult::Unknown),
    ] {
        let payload =
            json!({"tool_name": "run_shell_command", "tool_response": {"llmContent": text}});
        assert_eq!(result(Agent::Gemini, "AfterTool", payload), expected, "{text}");
    }
    for (text, expected) in [
        ("<x with exit code 0>\n<shellId: 1 completed with exit code 3>", CallResult::Exited(3)),
        ("<x with exit code 0>\n<shellId: 1 is still running>", CallResult::Unknown),
    ] {
        let outcome = json!({"resultType": "success", "textResultForLlm": text});
        let payload = json!({"toolName": "bash", "toolResult": outcome});
        assert_eq!(result(Agent::Copilot, "postToolUse", payload), expected, "{text}");
    }
    let payload = json!({"tool_name": "Bash", "tool_response": "Process exited with code 0"});
    assert_eq!(result(Agent::Codex, "PostToolUse", payload), CallResult::Unknown);
}

#[test]
fn a_late_transcript_line_does_not_go_to_a_later_call_with_the_same_input() {
    let call = [("preToolUse", json!({"toolName": "bash", "toolArgs": {"command": "make"}}))];
    let mut transcript = Transcript::default();
    transcript.complete(&mut turn(Agent::Copilot, &call));
    for (id, code) in [("first", 0), ("second", 2)] {
        let start = json!({"toolCallId": id, "toolName": "bash", "arguments": {"command": "make"}});
        let end = json!({"toolCallId": id, "shellExecution": {"exitCode": code}});
        for (kind, data) in [("tool.execution_start", start), ("tool.execution_complete", end)] {
            let line = json!({"type": kind, "data": data}).to_string();
            transcript.read_line(Agent::Copilot, &line, &Redactor::default());
        }
    }
    let mut second = turn(Agent::Copilot, &call);
    transcript.complete(&mut second);
    assert_eq!(second.calls[0].result, Some(CallResult::Exited(2)));
}

#[test]
fn the_widest_mode_of_a_turn_is_its_authority() {
    for (modes, expected) in [
        (["plan", "bypassPermissions"], AuthorityMode::Delegated),
        (["bypassPermissions", "plan"], AuthorityMode::Delegated),
        (["plan", "default"], AuthorityMode::Explicit),
        (["plan", "somethingNew"], AuthorityMode::Unknown),
    ] {
        let [first, last] = modes.map(|mode| json!({"permission_mode": mode}));
        let turn = turn(Agent::Claude, &[("UserPromptSubmit", first), ("Stop", last)]);
        let receipt = turn.drafts(&Context::new("r", Agent::Claude.actor(None), 0)).first;
        assert_eq!(receipt.authority.mode, expected, "{modes:?}");
        assert_eq!(receipt.outcome.status, OutcomeStatus::Succeeded);
    }
}

#[test]
fn spans_that_start_in_one_millisecond_keep_their_order() {
    let spans = [("second", 200, 900), ("first", 100, 150)].map(|(tool, start, end)| {
        let [start, end] = [start, end].map(|micros| format!("2027-01-01T00:00:00.000{micros}Z"));
        let name = format!("execute_tool {tool}");
        json!({"trace_id": "t", "name": name, "start_time": start, "end_time": end})
    });
    let mut read = Spans::default();
    read.read(json!(spans).to_string().as_bytes()).unwrap();
    let actions = read.receipts(TraceTerms::new("r", 0)).unwrap().drafts.first.actions;
    assert_eq!([&actions[0].summary, &actions[1].summary], ["Call first", "Call second"]);
}
