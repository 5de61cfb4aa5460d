//! Export, import and seals.

use std::fs;

use awr_model::sig::Attests;
use awr_model::{ContentState, CryptoState, KeySet, Verifier};
use serde_json::Value;

use crate::harness::{Database, altered, fixture, receipt};

on_both!(
    seals_verify_across_a_rotation,
    a_workspace_survives_the_round_trip,
    import_reports_bad_lines,
    an_export_stops_at_a_gap,
);

fn seals_verify_across_a_rotation(database: &Database) {
    let (_server, client) = database.serve();
    client.import(fixture("signed.json")).is(201);
    database.run("sealing-key rotate");
    client.import(receipt("unhashed", "After")).is(201);
    client.import(altered(receipt("altered", "After"))).is(201);

    let keys = KeySet::from_jwks(&client.get("/.well-known/jwks.json").is(200).text).unwrap();
    let verifier = Verifier::new().keys(keys);
    let export = database.run("export --seals");
    let found: Vec<_> = export.lines().map(|line| verifier.verify(line.as_bytes())).collect();
    let seals = [0, 1].map(|index| {
        let integrity = found[index].integrity().unwrap();
        let seal = integrity.signatures.last().unwrap();
        assert!(
            found[index].valid().is_some() && integrity.content.state == ContentState::Verified
        );
        assert_eq!(
            (seal.cryptographic_state, seal.attests),
            (CryptoState::Verified, Some(Attests::Ingested))
        );
        &seal.key_id
    });
    assert_ne!(seals[0], seals[1]);
    assert!(found[0].integrity().unwrap().signatures.len() > 1);
    assert!(found[2].integrity().unwrap().signatures.is_empty());
}

fn a_workspace_survives_the_round_trip(database: &Database) {
    let (_server, client) = database.serve();
    let signed: Value = serde_json::from_str(&fixture("signed.json")).unwrap();
    client.import(fixture("signed.json").replace('\n', "\r\n")).is(201);
    // The latest revision repeats the first.
    for (key, summary) in [("1", "A"), ("2", "B"), ("3", "A")] {
        client.with("idempotency-key", key).import(receipt("r1", summary)).is(201);
    }
    (0..70).for_each(|n| drop(client.import(receipt(&n.to_string(), "Filler")).is(201)));
    let export = database.run("export --custody custody.jsonl");
    assert!(database.fail("export --custody custody.jsonl").contains("will not overwrite"));
    assert_eq!(export.lines().count(), 74);
    assert_eq!(serde_json::from_str::<Value>(export.lines().next().unwrap()).unwrap(), signed);
    fs::write(database.file("all.jsonl"), &export).unwrap();

    for (workspace, custody) in
        [("default", ""), ("copy", ""), ("moved", " --custody custody.jsonl")]
    {
        for _ in 0..2 {
            database.run(&format!("import all.jsonl --workspace {workspace}{custody}"));
            assert_eq!(database.run(&format!("export --workspace {workspace}")), export);
        }
    }
    let moved = client.key(&database.key("moved"));
    let [before, after] = [&client, &moved].map(|it| it.read("r1").json["data"].take());
    assert_eq!(
        (&before["receipt_id"], &before["imported_at"]),
        (&after["receipt_id"], &after["imported_at"])
    );
    moved.with("idempotency-key", "2").import(receipt("r1", "B")).is(200);

    fs::write(database.file("cut.jsonl"), export.lines().next().unwrap()).unwrap();
    let cut = database.fail("import cut.jsonl --workspace moved --custody custody.jsonl");
    assert!(cut.contains("cut off"), "{cut}");
    fs::write(database.file("other.jsonl"), receipt("r2", "Other").to_string()).unwrap();
    assert!(
        database.fail("import other.jsonl --custody custody.jsonl").contains("not this receipt's")
    );
}

fn import_reports_bad_lines(database: &Database) {
    let lines = format!(
        "\u{FEFF}{}\r\n\r\n{{}}\r\nnot json\r\n{}\r\n",
        receipt("a", "A"),
        receipt("b", "B")
    );
    let utf16: Vec<_> = lines.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(database.file("mixed.jsonl"), utf16).unwrap();
    let report = database.fail("import mixed.jsonl");
    for part in
        ["line 3: /schema_version", "line 4: not JSON", "2 imported, 0 already there, 2 refused"]
    {
        assert!(report.contains(part), "{report}");
    }
    assert_eq!(database.run("export").lines().count(), 2);
}

fn an_export_stops_at_a_gap(database: &Database) {
    fs::create_dir(database.file("all")).unwrap();
    assert!(database.fail("import all").contains("no receipts"));
    for name in ["a", "b", "c"] {
        fs::write(database.file(&format!("all/{name}.json")), receipt(name, "A").to_string())
            .unwrap();
    }
    database.run("import all all/a.json");
    assert_eq!(database.run("export").lines().count(), 4);

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut export = database.program(crate::harness::Server::BINARY);
    assert!(!export.arg("export").stdout(writer).output().unwrap().status.success());

    database.execute("DELETE FROM receipts WHERE place = (SELECT MIN(place) + 1 FROM receipts)");
    assert!(database.fail("export").contains("receipt number 2 of the workspace is missing"));
    assert_eq!(String::from_utf8(database.attempt("export").stdout).unwrap().lines().count(), 1);
}
