//! The overview's sums, and where its links lead.

use serde_json::json;

use super::team::{set_policy, signed, work};
use super::{assert_has, link, part, text, total};
use crate::harness::{Client, Database, altered};

on_both!(
    the_sums_count_each_sound_piece_of_work_once,
    every_mark_leads_to_as_many_receipts_as_it_shows,
    a_covered_cost_is_not_unknown,
    any_span_of_time_fits_a_chart,
);

const OVERVIEW: &str = "/work-ledger/overview";

fn fill(database: &Database, client: &Client) {
    set_policy(database, "owner = \"human:owner\"");
    let mut yen = work("yen", "busy", 9, "blocked", 0.0);
    yen["cost"] = json!({"currency": "JPY", "total": 1200});
    for receipt in [
        work("big", "rare", 1, "failed", 7777.0),
        signed(&work("big", "rare", 5, "succeeded", 4800.0), "agents"),
        altered(work("big", "rare", 5, "succeeded", 7777.0)),
        altered(work("forged", "busy", 5, "failed", 7777.0)),
        signed(&work("a", "busy", 5, "failed", 0.1), "stranger"),
        work("b", "busy", 7, "succeeded", 0.2),
        yen,
    ] {
        client.import(receipt).is(201);
    }
}

fn the_sums_count_each_sound_piece_of_work_once(database: &Database) {
    let (server, client) = database.serve();
    assert_has(&client.get(OVERVIEW).is(200).text, &["0 receipts so far", "awr push"]);
    fill(database, &client);
    let page = client.get(OVERVIEW).is(200).text;
    let figures =
        ["Receipts41 superseded revision", "4,800.30 USD+ 1,200 JPY", "50%2 of 4", "25%1 of 4"];
    assert_has(part(&page, "id=\"figures\"", "id=\"spend\""), &figures);
    assert!(!text(&page).contains("7,777"));

    let attention = part(&page, "id=\"attention\"", "</section>");
    assert!(
        text(attention).contains("Needs attention2Altered or badly signedTask forged.Task big.")
    );
    assert_has(
        attention,
        &["1Signed by a key that is not trustedTask a.", "1Work that was blocked"],
    );
    assert!(page.find("id=\"attention\"") < page.find("id=\"figures\""));
    let first_actor = part(part(&page, "id=\"by-actor\"", "</section>"), "<tbody>", "</tr>");
    assert_has(first_actor, &["agent:rare4,800.00 USD"]);
    assert_has(
        part(&page, "id=\"by-person\"", "</section>"),
        &["human:owner4,800.00 USD", "not stated"],
    );
    assert_has(part(&page, "id=\"costliest\"", "</section>"), &["4,800.00 USDTask big."]);

    let narrowed = client.get(&link(&page, "id=\"by-person\"")).is(200).text;
    assert_has(part(&narrowed, "id=\"figures\"", "id=\"spend\""), &["Receipts1", "4,800.00 USD"]);
    let stranger = server.client().key(&database.key("other"));
    assert_has(&stranger.get(OVERVIEW).is(200).text, &["0 receipts so far"]);
    server.client().get(OVERVIEW).is(401);
}

fn every_mark_leads_to_as_many_receipts_as_it_shows(database: &Database) {
    let (_server, client) = database.serve();
    fill(database, &client);
    for (filter, marks) in [("", 9), ("?q=since:2027-01-05T11:00:00Z+until:2027-01-05", 5)] {
        let page = client.get(&format!("{OVERVIEW}{filter}")).is(200).text;
        let charts = part(&page, "id=\"outcomes\"", "id=\"by-actor\"");
        let links: Vec<_> = charts.split("<a ").filter(|link| link.contains("<title>")).collect();
        assert!(links.len() == marks, "{charts}");
        for mark in links {
            let shown = part(part(mark, "<title>", "</title>"), ": ", " ");
            let found = total(&client, &link(mark, ""));
            assert!(found.starts_with(&format!("{shown} receipt")), "{mark}: {found}");
        }
        for concern in part(&page, "id=\"attention\"", "</section>").split("<li>").skip(1) {
            let shown = part(concern, "\">", "</span>");
            assert!(
                total(&client, &link(concern, "")).starts_with(&format!("{shown} receipt")),
                "{concern}"
            );
        }
    }
}

fn a_covered_cost_is_not_unknown(database: &Database) {
    let (_server, client) = database.serve();
    let mut session = work("session", "fixer", 6, "succeeded", 3.0);
    let covered = json!({"system": "awr", "type": "receipt", "id": "turn"});
    session["lineage"]["references"] = json!([{"relationship": "covers_cost", "ref": covered}]);
    client.import(session).is(201);
    for (id, actor) in [("turn", "fixer"), ("turn", "other"), ("alone", "fixer")] {
        let mut turn = work(id, actor, 5, "succeeded", 0.0);
        turn["cost"]["currency"] = json!("XXX");
        client.import(turn).is(201);
    }
    assert_has(
        &client.get(OVERVIEW).is(200).text,
        &["3.00 USD", "No cost is known for 2 receipts"],
    );
    assert_eq!(client.get("/work-ledger/receipts.csv").text.matches(",covered,").count(), 1);
}

fn any_span_of_time_fits_a_chart(database: &Database) {
    let (_server, client) = database.serve();
    for (time, unit) in [
        ("2027-01-05T12:00:00Z", "hour"),
        ("2027-02-05T12:00:00Z", "day"),
        ("2026-02-05T12:00:00Z", "week"),
        ("0000-01-01T00:00:00+23:59", "5,200 weeks"),
        ("9999-12-31T23:59:59-23:59", "5,200 weeks"),
    ] {
        let mut receipt = work(time, "fixer", 1, "succeeded", 1.0);
        receipt["timestamps"] =
            json!({"started_at": time, "completed_at": time, "issued_at": time});
        client.import(receipt).is(201);
        assert_has(&client.get(OVERVIEW).is(200).text, &[&format!("per {unit},")]);
    }
    assert_has(&client.get(OVERVIEW).text, &["5.00 USD spent", "5 succeeded"]);
}
