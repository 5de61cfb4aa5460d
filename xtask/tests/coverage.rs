//! Every issue code in the sources has a vector and a row in the manual, and every departure in
//! the manual has a vector.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

const STAGES: [&str; 4] = ["input.", "schema.", "semantic.", "review."];

fn workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The text of every file under `folder` with this extension.
fn text_under(folder: &str, extension: &str) -> Result<String> {
    let mut text = String::new();
    for entry in walkdir::WalkDir::new(workspace(folder)) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|found| found == extension) {
            text += &fs::read_to_string(path)?;
        }
    }
    Ok(text)
}

/// Each word that stands between `before` and `after`.
fn words<'a>(text: &'a str, before: &str, after: char) -> BTreeSet<&'a str> {
    let words = text.split(before).skip(1).filter_map(|rest| Some(rest.split_once(after)?.0));
    let in_word = |letter: char| letter.is_ascii_alphabetic() || "_.-".contains(letter);
    words.filter(|word| word.chars().all(in_word)).collect()
}

fn codes(mut words: BTreeSet<&str>) -> BTreeSet<&str> {
    words.retain(|word| {
        let rule = STAGES.iter().find_map(|stage| word.strip_prefix(stage));
        rule.is_some_and(|rule| !rule.is_empty() && !rule.contains('.') && rule != "json")
    });
    words
}

#[test]
fn every_issue_code_has_a_vector_and_a_row() -> Result<()> {
    let crates = ["awr-schema", "awr-semantic", "awr-model"];
    let sources = crates.map(|name| text_under(&format!("crates/{name}/src"), "rs"));
    let sources: String = sources.into_iter().collect::<Result<_>>()?;
    let reported =
        codes(sources.split('"').filter(|text| !text.contains([' ', '(', '\n'])).collect());
    assert!(reported.contains("schema.type"), "the search for codes is broken");

    let vectors = text_under("conformance", "json")?;
    assert_eq!(codes(words(&vectors, r#""code": ""#, '"')), reported, "vectors against sources");
    let manual = fs::read_to_string(workspace("docs/contract.md"))?;
    assert_eq!(codes(words(&manual, "\n| `", '`')), reported, "the manual against sources");
    Ok(())
}

#[test]
fn every_departure_has_a_vector() -> Result<()> {
    let manual = fs::read_to_string(workspace("docs/contract.md"))?;
    let (_, table) = manual.split_once("## Departures").expect("the manual lists departures");
    let vectors = text_under("conformance", "json")?;
    let covered = words(&vectors, r#""departure": ""#, '"');
    assert!(!covered.is_empty());
    assert_eq!(covered, words(table, "\n| `", '`'));
    Ok(())
}
