//! The list, a receipt's page and the download.

use serde_json::json;

use super::team::{check, set_policy, signed, work};
use super::{LIST, assert_has, link, part, text, total};
use crate::harness::Database;

on_both!(
    each_row_has_its_verdict_and_signer_as_of_now,
    only_trusted_checks_show_on_the_work,
    a_filter_finds_current_revisions_unless_asked,
    paging_keeps_the_filter_and_a_receipt_leads_back,
    an_edited_body_is_never_shown_as_sound,
    the_download_has_every_match_as_text,
);

fn each_row_has_its_verdict_and_signer_as_of_now(database: &Database) {
    let (_server, client) = database.serve();
    client.import(signed(&work("r1", "fixer", 5, "succeeded", 5.004), "agents")).is(201);
    let row = || part(&client.get(LIST).is(200).text, "<tbody>", "</tbody>").to_owned();
    assert_has(&client.get(LIST).text, &["has no signers yet"]);
    assert_has(
        &row(),
        &["signature not checked", "claims to be by human:lead", "2027-01-05 12:00:00"],
    );

    set_policy(database, "owner = \"human:owner\"");
    assert_has(&row(), &["trusted signerby human:lead, key agents", "for human:owner"]);
    let page = || client.get(&format!("{LIST}/r1")).is(200).text;
    assert_has(
        &page(),
        &["signed by a trusted key", "Signed as human:lead", "2027-01-31 08:00:00 UTC"],
    );

    set_policy(database, "revoked = true");
    assert_has(&row(), &["untrusted signer", "key agents, which is revoked"]);
    assert_has(&page(), &["its signer is not trusted", "Key agents is revoked."]);
}

fn only_trusted_checks_show_on_the_work(database: &Database) {
    let (_server, client) = database.serve();
    set_policy(database, "");
    let work = signed(&work("r1", "fixer", 5, "succeeded", 1.0), "agents");
    client.import(&work).is(201);
    client.import(signed(&check("real", &work, "failed"), "ci")).is(201);
    client.import(signed(&check("forged", &work, "succeeded"), "stranger")).is(201);

    let page = client.get(&format!("{LIST}/r1")).is(200).text;
    assert_has(part(&page, "id=\"judgments\"", "</section>"), &["check failed", "service:ci"]);
    assert_has(&client.get(&link(&page, "id=\"judgments\"")).is(200).text, &["Task real."]);
    let list = client.get(&format!("{LIST}?actor=fixer")).is(200).text;
    assert_has(&list, &["check failed by service:ci"]);
    assert!(!page.contains("check passed") && !list.contains("check passed"));
}

fn a_filter_finds_current_revisions_unless_asked(database: &Database) {
    let (_server, client) = database.serve();
    client.import(work("r1", "fixer", 5, "failed", 1.0)).is(201);
    client.import(work("r1", "fixer", 6, "succeeded", 1.0)).is(201);
    assert_eq!(total(&client, LIST), "1 receipt");
    assert!(total(&client, &format!("{LIST}?outcome=failed")).starts_with("0 receipts match"));
    let asked = client.get(&format!("{LIST}?outcome=failed&revisions=all")).is(200).text;
    assert_has(part(&asked, "<tbody>", "</tbody>"), &["superseded", "failed"]);
    assert_has(&client.get(&link(&asked, "<tbody>")).text, &["not the current revision"]);

    // Anyone can strip a signature, edit the rest and date it later.
    client.import(signed(&work("r2", "other", 5, "failed", 1.0), "agents")).is(201);
    client.import(work("r2", "other", 9, "succeeded", 1.0)).is(201);
    let list = client.get(&format!("{LIST}?actor=other")).is(200).text;
    assert!(!text(part(&list, "<tbody>", "</tbody>")).contains("succeeded"));

    let wrong = client.get(&format!("{LIST}?q=colour:red")).is(400).text;
    assert!(wrong.contains("value=\"colour:red\"") && wrong.contains("the filters are"));
}

fn paging_keeps_the_filter_and_a_receipt_leads_back(database: &Database) {
    let (_server, client) = database.serve();
    for index in 0..10 {
        let actor = if index % 2 == 0 { "night \"owl\" & co" } else { "other" };
        client.import(work(&format!("r{index}"), actor, 5, "succeeded", 1.0)).is(201);
    }
    let get = |url: &str| client.get(url).is(200).text;
    let second_row = part(&get(LIST), "Task r8.", "</tr>").to_owned();
    let first = get(&(link(&second_row, "class=\"who\"") + "&limit=2"));
    assert_has(&first, &["1–2 of 5 receipts", "Task r8.", "Task r6."]);
    assert!(!first.contains("id=\"newer\""));
    let last = get(&link(&get(&link(&first, "id=\"older\"")), "id=\"older\""));
    assert_has(&last, &["5–5 of 5 receipts", "Task r0."]);
    assert!(!last.contains("id=\"older\""));

    let middle = get(&link(&last, "id=\"newer\""));
    assert_has(&middle, &["3–4 of 5 receipts", "Task r4.", "Task r2."]);
    assert_eq!(get(&link(&get(&link(&middle, "<tbody>")), "id=\"back\"")), middle);
    assert_has(&get(&link(&middle, "id=\"newer\"")), &["1–2 of 5 receipts", "Task r8."]);
}

fn an_edited_body_is_never_shown_as_sound(database: &Database) {
    let (_server, client) = database.serve();
    set_policy(database, "");
    let honest = signed(&work("r1", "fixer", 5, "failed", 1.0), "agents");
    let mut edited = honest.clone();
    edited["outcome"]["status"] = json!("succeeded");
    let id = client.import(honest).is(201).str("/receipt_id").to_owned();
    client.import(edited).is(201);
    let page = || client.get(&format!("{LIST}/{id}")).is(200).text;
    assert_has(&page(), &["Sealed."]);

    database.execute(
        "UPDATE receipt_contents SET body = (SELECT body FROM receipt_contents ORDER BY place DESC LIMIT 1)",
    );
    let list = client.get(LIST).is(200).text;
    let rows = part(&list, "<tbody>", "</tbody>");
    assert_has(rows, &["altered", "edited in the database"]);
    assert_has(
        &page(),
        &["edited in the database", "Altered: do not rely", "The seal does not verify"],
    );
    assert!(!rows.contains("trusted signer") && !page().contains("Sealed."));
}

fn the_download_has_every_match_as_text(database: &Database) {
    let (server, client) = database.serve();
    set_policy(database, "revoked = true");
    let mut lines = String::new();
    for index in 0..300 {
        lines += &format!("{}\n", work(&format!("r{index}"), "fixer", 5, "succeeded", 0.25));
    }
    client.post("/api/v1/work-ledger/push", lines).is(200);
    client.import(work("elsewhere", "other", 5, "succeeded", 9.0)).is(201);
    let mut hostile = work("r300", "fixer", 6, "failed", 2.0);
    hostile["intent"]["summary"] = json!("=1+1,\nnext");
    client.import(signed(&hostile, "agents")).is(201);

    let url = link(&client.get(&format!("{LIST}?actor=fixer")).text, "id=\"download\"");
    let answer = client.get(&url).is(200);
    assert!(answer.header("content-disposition").starts_with("attachment"));
    let rows: Vec<_> = answer.text.lines().collect();
    assert_eq!(rows.len(), 302);
    assert!(rows[0].contains("completed_at,verdict,"));
    let start = "2027-01-06T12:00:00Z,untrusted,step,agent:fixer,,large,failed,2,USD,known,";
    assert!(
        rows[1].starts_with(&format!(r#"{start}"'=1+1,\nnext",r300,Key agents is revoked."#)),
        "{}",
        rows[1]
    );
    assert_has(&client.get(rows[301].rsplit(',').next().unwrap()).text, &["Task r0."]);
    assert!(!server.client().get(&url).is(401).text.contains("Task r"));
}
