//! Searching.

use serde_json::{Value, json};

use crate::harness::{Client, Database, RECEIPTS, encoded, fixture, receipt};

on_both!(
    finds_by_words_and_filters,
    pages_through_every_match_once,
    keeps_the_order_of_a_phrase,
    filters_by_what_was_done
);

fn ids(page: &Value) -> Vec<String> {
    let results = page["data"]["results"].as_array().unwrap().iter();
    results.map(|result| result["external_receipt_id"].as_str().unwrap().to_owned()).collect()
}

fn search(client: &Client, query: &str) -> crate::harness::Answer {
    client.get(&format!("{RECEIPTS}?q={}", encoded(query)))
}

fn finds_by_words_and_filters(database: &Database) {
    let (_server, client) = database.serve();
    let mut second = receipt("b", "Rotate the ÜBER keys 修复登录 ΟΔΟΣ İstanbul");
    second["actor"]["id"] = "Night Shift".into();
    second["outcome"] =
        json!({"status": "failed", "summary": "No.", "acceptance": {"status": "accepted"}});
    second["timestamps"]["completed_at"] = "2026-09-03T23:30:00Z".into();
    second["timestamps"]["issued_at"] = "2026-09-04T00:00:00Z".into();
    client.import(receipt("a", "Rotate the logs")).is(201);
    client.import(second).is(201);
    for (query, expected) in [
        ("", "b a"),
        ("rotate", "b a"),
        ("ROTATE über", "b"),
        ("登录", "b"),
        ("u\u{308}ber οδος istanbul", "b"),
        ("typo", "a"),
        ("rotate absent", ""),
        ("logs OR keys", ""),
        ("%'*\"", ""),
        ("outcome:failed", "b"),
        ("outcome:\"succeeded\" verification:unverified", "a"),
        ("actor:\"night shift\" rotate", "b"),
        ("actor:night", ""),
        ("accepted:true", "b"),
        ("accepted:no", "a"),
        ("accepted:accepted", "b"),
        ("claim:executed", "b a"),
        ("since:2026-09-02", "b"),
        ("until:2026-09-03", "b a"),
        ("rotate until:2026-09-03T23:29:59Z", "a"),
        ("rotate since:2026-09-01 until:2026-09-02", "a"),
    ] {
        let found = search(&client, query).is(200).json;
        assert_eq!(ids(&found).join(" "), expected, "{query}");
        assert_eq!(found["data"]["total"], ids(&found).len(), "{query}");
    }
    let longest: String = ('一'..).take(1024).collect();
    assert_eq!(search(&client, &longest).is(200).json["data"]["total"], 0);
    let echoed = &search(&client, "a actor:\"x y\" https://b").json["data"]["query"];
    assert_eq!(*echoed, json!({"text": "a https://b", "filters": {"actor": "x y"}}));
    for query in [
        "since:yesterday",
        "outcome:",
        "outcome:failed outcome:blocked",
        "outcome:faild",
        "cost:lots",
    ] {
        search(&client, query).fails(400, "invalid_request");
    }

    let mut judged: Value = serde_json::from_str(&fixture("criteria.v0.2.json")).unwrap();
    let declared = judged["intent"]["criteria"].as_array().unwrap().len();
    judged["outcome"]["criteria_results"].as_array_mut().unwrap().truncate(1);
    judged["outcome"]["criteria_results"][0]["status"] = "met".into();
    judged.as_object_mut().unwrap().remove("provenance");
    client.import(judged).is(201);
    let criteria = &search(&client, "").json["data"]["results"][0]["criteria"];
    assert_eq!(*criteria, json!({"met": 1, "unmet": 0, "unknown": declared - 1}));
}

fn pages_through_every_match_once(database: &Database) {
    let (_server, client) = database.serve();
    for n in 0..30 {
        client.import(receipt(&n.to_string(), ["Even", "Odd"][n % 2])).is(201);
    }
    assert_eq!(ids(&search(&client, "").json).len(), 25);
    for (query, step) in [("", 1), ("odd", 2), ("since:2020-01-01", 1)] {
        let (mut seen, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(next) = cursor {
            let page =
                client.get(&format!("{RECEIPTS}?q={query}&limit=5&cursor={next}")).is(200).json;
            assert_eq!((ids(&page).len(), &page["data"]["total"]), (5, &(30 / step).into()));
            seen.extend(ids(&page));
            cursor = page["meta"]["nextCursor"].as_str().map(str::to_owned);
        }
        assert_eq!(seen, (0..30).rev().step_by(step).map(|n| n.to_string()).collect::<Vec<_>>());
    }
    for bad in ["limit=0", "limit=101", "cursor=x"] {
        client.get(&format!("{RECEIPTS}?{bad}")).fails(400, "invalid_request");
    }
}

fn keeps_the_order_of_a_phrase(database: &Database) {
    let (_server, client) = database.serve();
    client
        .import(receipt("a", "北京 host 192.168.4.7 Kafka를 पत्र in README.md, red green"))
        .is(201);
    client.import(receipt("b", "京北 host 192.168.7.4 इत्र पत, green red")).is(201);
    for (query, expected) in [
        ("北京", "a"),
        ("192.168.7.4", "b"),
        ("kafka", "a"),
        ("पत", "b"),
        ("readme", "a"),
        ("green red", "b a"),
        ("\"green red\"", "b"),
        // The end of the intent, and the start of the actor's id.
        ("\"green docs\"", ""),
    ] {
        assert_eq!(client.found(query), expected, "{query}");
    }
    let refusal = search(&client, "colour:red").fails(400, "invalid_request");
    assert!(refusal.str("/error/message").contains("outcome, verification"));
}

fn filters_by_what_was_done(database: &Database) {
    let (_server, client) = database.serve();
    let mut costly = receipt("b", "B");
    costly["cost"]["total"] = 100.5.into();
    costly["actor"]["model"] = json!({"provider": "example", "name": "Large-1"});
    costly["authority"]["delegated_by"] = json!({"type": "human", "id": "lead"});
    let file = json!({"system": "git", "type": "file", "id": "src/db/pool.rs"});
    costly["artifacts"] =
        json!([{"id": "f", "kind": "file", "name": "f", "role": "output", "ref": file}]);
    client.import(receipt("a", "A")).is(201);
    client.import(costly).is(201);
    for (query, expected) in [
        ("cost:>100", "b"),
        ("cost:>100.5", ""),
        ("cost:<=100.5", "b a"),
        ("cost:0.01..1", "a"),
        ("model:large-1", "b"),
        ("person:human:lead", "b"),
        ("path:src/db/", "b"),
        ("path:src/d", ""),
        ("actor:agent:docs-agent status:succeeded kind:step", "b a"),
    ] {
        assert_eq!(client.found(query), expected, "{query}");
    }
}
