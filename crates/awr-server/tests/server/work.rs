//! Work commands and run receipts.

use serde_json::{Value, json};

use crate::harness::{Database, race};

on_both!(
    a_task_is_made_and_completed_once,
    tasks_are_listed,
    tasks_are_filtered,
    a_run_keeps_its_first_receipt
);

const WORK: &str = "/api/v1/work";

fn new_task(title: &str) -> Value {
    json!({
        "title": title, "description": null, "priority": "high", "due_date": null,
        "metadata": {"nul": "\0"}, "estimated_cost_cents": null, "causation_id": null,
        "correlation_id": null, "initiative_id": "opaque",
    })
}

fn a_task_is_made_and_completed_once(database: &Database) {
    let (_server, client) = database.serve();
    let keyed = |key: &str| client.with("idempotency-key", key);
    client.post(WORK, new_task("Ship")).fails(400, "invalid_request");
    keyed("make").post(WORK, new_task(" ")).fails(400, "invalid_request");
    let made = keyed("make").post(WORK, new_task("Ship")).is(201);
    assert_eq!(made.json["data"]["task"]["metadata"], json!({"nul": "\0"}));
    let mut replay = keyed("make").post(WORK, new_task("Ship")).is(200).json;
    assert_eq!(std::mem::replace(&mut replay["data"]["duplicate"], false.into()), true);
    assert_eq!(replay, made.json);
    keyed("make").post(WORK, new_task("Sink")).fails(409, "idempotency_key_conflict");

    let task = format!("{WORK}/{}", made.str("/data/taskId"));
    let complete = format!("{task}/complete");
    let mut command = client.get(&task).is(200).json["data"]["concurrency"].take();
    assert_eq!(command["expected_updated_at"], made.json["data"]["task"]["updated_at"]);
    (command["cost_cents"], command["summary"]) = (250.into(), "Shipped".into());
    let stranger = keyed("done").key(&database.key("other"));
    stranger.get(&task).fails(404, "not_found");
    stranger.post(&complete, &command).fails(404, "not_found");

    let answers = race(8, |n| keyed(&format!("done-{n}")).post(&complete, &command));
    let winner = answers.iter().position(|answer| answer.status == 200).unwrap();
    assert_eq!(answers.iter().filter(|it| it.json["error"]["code"] == "stale_version").count(), 7);
    let done =
        keyed(&format!("done-{winner}")).post(&complete, &command).is(200).json["data"].take();
    assert_eq!((&done["duplicate"], &done["aggregateVersion"]), (&true.into(), &2.into()));
    assert_eq!(
        (&done["task"]["status"], &done["receipt"]["cost_usd"]),
        (&"done".into(), &2.5.into())
    );
    let state = client.get(&task).json["data"].take();
    assert_eq!(state["receipts"], json!([made.json["data"]["receipt"], done["receipt"]]));
    keyed("again").post(&complete, &state["concurrency"]).fails(409, "already_completed");
    assert_eq!(client.get(&format!("{WORK}?status=done")).json["data"], json!([done["task"]]));
}

fn tasks_are_listed(database: &Database) {
    let (_server, client) = database.serve();
    for title in ["a", "b", "c"] {
        client.post(WORK, json!({"title": title, "command_id": title})).is(201);
    }
    let first = client.get(&format!("{WORK}?status=todo&limit=2&cursor=")).is(200);
    assert_eq!((first.str("/data/0/title"), first.str("/data/1/title")), ("c", "b"));
    let last = client.get(&format!("{WORK}?cursor={}", first.str("/meta/nextCursor"))).is(200);
    assert_eq!((last.str("/data/0/title"), &last.json["meta"]["nextCursor"]), ("a", &Value::Null));
    client.get(&format!("{WORK}?status=lost")).fails(400, "invalid_request");
    client.get(&format!("{WORK}/%00")).fails(404, "not_found");
    assert_eq!(client.key(&database.key("other")).get(WORK).json["data"], json!([]));
}

fn tasks_are_filtered(database: &Database) {
    let (_server, client) = database.serve();
    for (title, initiative, priority) in
        [("a", "one", "low"), ("b", "two", "low"), ("c", "one", "high")]
    {
        let task = json!({"title": title, "command_id": title, "initiative_id": initiative, "priority": priority});
        client.post(WORK, task).is(201);
    }
    let titles = |query: &str| {
        let tasks = client.get(&format!("{WORK}?{query}")).is(200).json["data"].take();
        tasks.as_array().unwrap().iter().map(|it| it["title"].as_str().unwrap()).collect::<String>()
    };
    assert_eq!(titles("initiative_id=one"), "ca");
    assert_eq!(titles("initiative_id=one&priority=low"), "a");
    assert_eq!(titles("milestone_id=one"), "");
    assert_eq!(titles("updated_since=2020-01-01T00:00:00Z"), "cba");
    assert_eq!(titles("updated_since=2999-01-01T00:00:00Z"), "");
    client.get(&format!("{WORK}?updated_since=lately")).fails(400, "invalid_request");
    assert!(client.get(&format!("{WORK}?owner=me")).is(400).text.contains("initiative_id"));
}

fn a_run_keeps_its_first_receipt(database: &Database) {
    let (_server, plain) = database.serve();
    let key = database.run("key create --scope gateway:drive");
    let (driver, browser) = (plain.key(key.trim()), plain.signed_in(key.trim()));
    let run = |id: &str| format!("/api/v1/runs/{id}/receipt");
    let first =
        json!({"provider": "a", "tokens_used": 7, "started_at": "0000-01-01T00:00:00+23:59"});
    let second = json!({"protocol_version": 2, "execution_result": {}, "outcome_kind": "shipped",
        "provider_attribution": {"provider": "b", "tokens_used": 9, "cost_estimate_cents": "3"}});
    let third = json!({"kind": "task.failed", "run_id": "3", "reason": "\0", "recoverable": false, "failed_at": "then"});
    plain.post(&run("1"), &first).fails(403, "forbidden");
    plain.signed_in(&database.key("default")).post(&run("1"), &first).fails(403, "forbidden");
    driver.post(&run("1"), "{}").fails(400, "invalid_request");
    driver.post(&run("1"), &third).fails(400, "invalid_request");

    let answers = race(16, |_| driver.post(&run("1"), &first));
    assert_eq!(answers.iter().filter(|it| it.json["deduplicated"] == false).count(), 1);
    let retry = driver.post(&run("1"), &second).is(200).json;
    assert_eq!(
        (&retry["deduplicated"], &retry["receipt"]),
        (&true.into(), &answers[0].json["receipt"])
    );
    assert_eq!(driver.post(&run("1"), "{}").is(200).json["deduplicated"], true);
    browser.post(&run("2"), &second).is(201);
    driver.post(&run("3"), &third).is(201);

    let list = "/api/v1/execution/receipts?days=30";
    driver.get(list).fails(403, "forbidden");
    let rows = browser.get(list).is(200).json["receipts"].take();
    let column =
        |name| Value::from_iter(rows.as_array().unwrap().iter().map(|row| row[name].clone()));
    assert_eq!(column("tokens_used"), json!([null, 9, 7]));
    assert_eq!(column("completed_at"), json!(["then", null, null]));
    assert_eq!(plain.signed_in(&database.key("other")).get(list).json["receipts"], json!([]));

    database.execute("UPDATE run_receipts SET recorded_at = 0 WHERE run_id = '1'");
    race(8, |n| (0..25).for_each(|m| drop(driver.post(&run(&format!("{n}-{m}")), &first).is(201))));
    assert_eq!(browser.get(list).json["receipts"].as_array().unwrap().len(), 202);
}
