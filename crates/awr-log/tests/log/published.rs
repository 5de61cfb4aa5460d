//! The worked example of the shared fact sheet, which other implementations wrote or accepted.

use awr_log::merkle::{self, Edge, Plan};
use awr_log::tile::bundle;
use awr_log::{LogSigner, Policy, Proof, WitnessSigner, witness};
use awr_model::Digest;
use awr_model::digest::Encoding;

fn sheet() -> String {
    std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/log/formats.md"))
        .unwrap()
}

/// The word after `label`.
fn value<'a>(sheet: &'a str, label: &str) -> &'a str {
    sheet.split_once(label).unwrap().1.split_whitespace().next().unwrap()
}

fn base64(hash: Digest) -> String {
    hash.encode(Encoding::Base64)
}

#[test]
#[ignore = "needs the shared folder"]
fn the_worked_example_is_reproduced() {
    let whole = sheet();
    let sheet = whole.split_once("### Worked example").unwrap().1;
    let log = LogSigner::from_seed("example.com/log", &[1; 32]).unwrap();
    let cosigner = WitnessSigner::from_seed("example.com/witness", &[2; 32]).unwrap();
    assert_eq!(log.key().to_string(), value(sheet, "log vkey"));
    assert_eq!(cosigner.key().to_string(), value(sheet, "witness vkey"));

    let entries = ["a", "b", "c", "d", "e"];
    let leaves = entries.map(|entry| merkle::leaf(entry.as_bytes()));
    assert_eq!(leaves[0].to_string(), value(sheet, "leaf of \"a\""));
    assert_eq!(base64(merkle::root(&[])), value(sheet, "root at 0"));
    assert_eq!(base64(merkle::root(&leaves[..3])), value(sheet, "root at 3"));
    let hex: String = bundle(entries).unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(hex, value(sheet, "tile/entries/000.p/5"));
    let tile = leaves.map(|leaf| leaf.0).concat();
    assert_eq!(Digest::of(tile).to_string(), value(sheet, "H of tile/0/000.p/5"));

    let plain = log.sign(5, merkle::root(&leaves));
    let mut checkpoint = plain.clone();
    checkpoint.add_cosignature(&cosigner.cosign(&plain, 1_700_000_000), cosigner.key()).unwrap();
    let path = Plan::inclusion(2, 5).unwrap().proof_among(&leaves).unwrap();
    let file = sheet.split("```text\n").nth(2).unwrap().split_once("```").unwrap().0;
    assert_eq!(Proof { extra: None, index: 2, path, checkpoint }.to_string(), file);

    let policy = format!("log {}\nwitness w {}\nquorum w\n", log.key(), cosigner.key());
    let accepted = Proof::parse(file).unwrap().verify_entry(b"c", &Policy::parse(&policy).unwrap());
    assert_eq!(accepted.unwrap().cosignatures[0].time, 1_700_000_000);

    let first = value(sheet, "`old 3`,").trim_matches(['`', ',']);
    let others: Vec<_> = file.lines().skip(2).take(3).collect();
    let proof = Plan::consistency(3, 5).unwrap().proof_among(&leaves).unwrap();
    let expected = format!("old 3\n{first}\n{}\n\n{plain}", others.join("\n"));
    assert_eq!(witness::request(3, &proof, &plain), expected);
}

#[test]
#[ignore = "needs the shared folder"]
fn the_roots_are_tesseras() {
    let sheet = sheet();
    let table =
        sheet.split_once("Tessera's roots are:\n```text").unwrap().1.split_once("```").unwrap().0;
    let words: Vec<_> = table.split_whitespace().collect();
    assert_eq!(words.len(), 8);
    let mut edge = Edge::new();
    for pair in words.chunks(2) {
        for index in edge.size()..pair[0].parse().unwrap() {
            edge.append(merkle::leaf(index.to_string().as_bytes()));
        }
        assert_eq!(base64(edge.root()), pair[1]);
    }
}
