//! Browser sessions, seen from the wire.

use crate::harness::{Database, receipt};

on_both!(a_session_is_guarded_and_ends);

const ME: &str = "/api/v1/me";

fn a_session_is_guarded_and_ends(database: &Database) {
    let (server, _) = database.serve();
    let (anyone, key) = (server.client(), database.key("default"));
    anyone.post("/sign-in", "key=oxk_wrong").is(401);
    let form = format!("key={key}&next=//elsewhere.example");
    let answer = anyone.with("x-forwarded-proto", "https").post("/sign-in", &form).is(303);
    assert!(answer.header("set-cookie").ends_with("; HttpOnly; SameSite=Lax; Secure"));
    assert_eq!(answer.header("location"), "/work-ledger/receipts");
    assert!(anyone.get("/").header("content-security-policy").starts_with("default-src 'none';"));

    let browser = anyone.signed_in(&key);
    for (name, value) in
        [("origin", "http://127.0.0.1:1"), ("origin", "null"), ("sec-fetch-site", "same-site")]
    {
        browser.with(name, value).import(receipt("r1", "Forged")).fails(403, "forbidden");
        browser.with(name, value).post("/sign-out", "").is(403);
        anyone.with(name, value).post("/sign-in", &form).is(403);
    }
    browser
        .with("origin", &format!("http://{}", server.address))
        .import(receipt("r1", "Own"))
        .is(201);

    browser.post("/sign-out", "").is(303);
    browser.get(ME).is(401);
    let browser = anyone.signed_in(&key);
    database.execute("UPDATE sessions SET expires_at = 0");
    browser.get(ME).is(401);
    let browser = anyone.signed_in(&key);
    database.run(&format!("key revoke {}", browser.get(ME).str("/data/principal/user_id")));
    browser.get(ME).is(401);
    anyone.key(&key).get(ME).is(401);
}
