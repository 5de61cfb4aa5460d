//! Our parser and canonical form beside independent crates.
#![cfg(feature = "serde")]

use awr_jcs::{ErrorKind, canonicalize};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn number() -> impl Strategy<Value = String> {
    prop_oneof![
        "-?(0|[1-9][0-9]{0,17})(\\.0{0,7}[0-9]{1,12})?([eE][+-]?[0-9]{1,2})?",
        "-?(0|[1-9][0-9]{0,7})\\.[0-9]{1,8}",
        any::<u64>()
            .prop_map(f64::from_bits)
            .prop_filter("finite", |n| n.is_finite())
            .prop_map(|n| format!("{n:e}")),
    ]
}

/// A string literal. Names often share their first eight bytes, where the sort changes method.
fn string() -> impl Strategy<Value = String> {
    r#""(abcdefg)?([a-c]|[é\u{D7FF}\u{E000}\u{FB33}😀\u{7F}]|\\[ntrbf/\\"]|\\u00[0-7][0-9a-fA-F]|\\ud83d\\ude0[0-9]|[ -!#-Z]{20}){0,4}""#
}

fn text() -> impl Strategy<Value = String> {
    let gap = || prop_oneof![4 => Just(String::new()), 1 => "[ \t\r\n]{1,3}", 1 => "\n {14,35}"];
    let leaf = prop_oneof!["true|false|null", number(), string()];
    leaf.prop_recursive(4, 60, 30, move |inner| {
        let item = (gap(), inner, gap())
            .prop_map(|(before, value, after)| before + &value + &after)
            .boxed();
        let members =
            prop::collection::vec((string(), item.clone()), 0..30).prop_map(|mut members| {
                let mut seen = std::collections::HashSet::new();
                members.retain(|(name, _)| seen.insert(serde_json::from_str::<String>(name).ok()));
                members
                    .into_iter()
                    .map(|(name, value)| format!("{name}:{value}"))
                    .collect::<Vec<_>>()
            });
        prop_oneof![
            prop::collection::vec(item, 0..6).prop_map(|items| format!("[{}]", items.join(","))),
            members.prop_map(|members| format!("{{{}}}", members.join(","))),
        ]
    })
}

fn theirs(text: &[u8]) -> Option<Vec<u8>> {
    serde_json_canonicalizer::to_vec(&serde_json::from_slice::<serde_json::Value>(text).ok()?).ok()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(8785), ..Default::default() })]

    #[test]
    fn the_canonical_form_is_theirs(text in text()) {
        let ours = canonicalize(&text)?;
        prop_assert_eq!(Some(ours.clone()), theirs(text.as_bytes()));
        prop_assert_eq!(&ours, &canonicalize(&ours)?);
        prop_assert_eq!(&ours, &awr_jcs::to_vec(&serde_json::from_str::<serde_json::Value>(&text)?)?);
    }

    #[test]
    fn a_damaged_text_gets_their_verdict(text in text(), at: prop::sample::Index, byte in 0_u8..0x90, cut in 0_usize..3) {
        let mut bytes = text.into_bytes();
        let at = at.index(bytes.len());
        bytes.splice(at..bytes.len().min(at + cut), [byte]);
        match canonicalize(&bytes) {
            // serde_json keeps the last of a repeated name.
            Err(error) if matches!(error.kind(), ErrorKind::DuplicateMember(_)) => {}
            ours => prop_assert_eq!(ours.ok(), theirs(&bytes)),
        }
    }
}
