//! Every route against every role, another workspace's key, and an expired one.

use serde_json::{Value, json};

use crate::harness::{Database, RECEIPTS, receipt};

on_both!(every_route_keeps_to_the_roles);

const IMPORTS: [&str; 4] = ["importReceipt", "importBatch", "pushReceipts", "findMissingReceipts"];
/// A proof is a part of an import's answer, and of a reader's copy.
const FOR_ANY_ROLE: &str = "getProofs";
const PAGES: [&str; 5] = [
    "/work-ledger/receipts",
    "/work-ledger/receipts/private",
    "/work-ledger/receipts.csv",
    "/work-ledger/overview",
    "/work-ledger/log",
];

/// The method, path and name of each route that needs a key. A unit test holds the document to
/// the router, so none can be missed.
fn guarded_routes() -> Vec<(String, String, String)> {
    let document: Value = serde_json::from_str(include_str!("../../assets/openapi.json")).unwrap();
    let mut routes = PAGES.map(|path| ("GET".into(), path.into(), String::new())).to_vec();
    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            if operation["security"] != json!([]) {
                let name = operation["operationId"].as_str().unwrap().to_owned();
                routes.push((
                    method.to_uppercase(),
                    path.replace("{id}", "private").replace(['{', '}'], ""),
                    name,
                ));
            }
        }
    }
    routes
}

fn every_route_keeps_to_the_roles(database: &Database) {
    let (_server, owner) = database.serve();
    owner.import(receipt("private", "Secret plan")).is(201);
    let workspace = owner.get("/api/v1/me").str("/data/default_workspace_id").to_owned();
    let key = |options: &str| database.run(&format!("key create {options}")).trim().to_owned();
    let (reader, expiring) = (key("--role read"), key("--name old --expires 1d"));
    let (expired, expired_session) = (owner.key(&expiring), owner.signed_in(&expiring));
    expired.get(RECEIPTS).is(200);
    database.execute("UPDATE api_keys SET expires_at = 1 WHERE label = 'old'");
    assert!(database.run("key list").contains("expired"));
    let readers = [owner.key(&reader), owner.signed_in(&reader)];
    let writer = owner.signed_in(&key("--scope gateway:drive"));
    let uploader = owner.key(&key("--role upload"));
    let stranger = owner.key(&key("--workspace other --scope gateway:drive"));

    let routes = guarded_routes();
    assert!(routes.len() >= 25);
    for (method, path, name) in routes {
        let send = |client: &crate::harness::Client, query: &str| {
            client.send(&method, &format!("{path}{query}"), b"{}").unwrap()
        };
        let is_allowed = |client| !matches!(send(client, "").status, 401 | 403);
        assert!(is_allowed(&writer), "{method} {path}");
        let is_for_all = name == FOR_ANY_ROLE;
        assert_eq!(
            is_allowed(&uploader),
            is_for_all || IMPORTS.contains(&&*name),
            "{method} {path}"
        );
        assert_eq!(is_allowed(&readers[1]), is_for_all || method == "GET", "{method} {path}");
        let is_for_keys = method == "GET" && !path.ends_with("/execution/receipts");
        assert_eq!(is_allowed(&readers[0]), is_for_all || is_for_keys, "{method} {path}");
        for client in [&expired, &expired_session] {
            send(client, "").is(401);
        }
        assert!(!send(&stranger, "").text.contains("Secret plan"), "{method} {path}");
        send(&stranger, &format!("?workspace_id={workspace}")).is(403);
    }
    assert!(database.fail("key create --role read --scope gateway:drive").contains("role write"));
    assert!(database.fail("key create --expires 2020-01-01").contains("expired already"));
}
