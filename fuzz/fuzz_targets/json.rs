//! The parser and the canonical form, against independent crates and for idempotence.
#![no_main]

use awr_model::jcs::{self, Document, ErrorKind, Limits};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let unmarked = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    match (jcs::canonicalize(bytes), serde_json::from_slice::<Value>(unmarked)) {
        (Ok(ours), Ok(value)) => {
            assert_eq!(ours, serde_json_canonicalizer::to_vec(&value).unwrap());
            assert_eq!(ours, jcs::canonicalize(&ours).unwrap());
            assert_eq!(ours, jcs::to_vec(&value).unwrap());
            let document = Document::from_utf8(bytes, Limits::default()).unwrap();
            check_lookups(document.root(), document.root());
            check_edit(&document, value);
        }
        // serde_json stops one level sooner.
        (Ok(_), Err(theirs)) => {
            assert!(theirs.to_string().starts_with("recursion limit"), "{theirs}")
        }
        // serde_json keeps the last of a repeated name.
        (Err(ours), Ok(_)) => {
            assert!(matches!(ours.kind(), ErrorKind::DuplicateMember(_)), "{ours}")
        }
        (Err(ours), Err(_)) => assert!(!ours.to_string().contains(char::is_control)),
    }
});

fn check_lookups(value: jcs::Value<'_>, root: jcs::Value<'_>) {
    assert_eq!(root.pointer(value.path().as_str()).map(jcs::Value::id), Some(value.id()));
    value.as_array().iter().flat_map(|it| it.iter()).for_each(|item| check_lookups(item, root));
    value.as_object().iter().flat_map(|it| it.iter()).for_each(|(_, one)| check_lookups(one, root));
}

fn check_edit(document: &Document<'_>, mut expected: Value) {
    let Some(object) = document.root().as_object() else { return };
    let new = Document::parse(r#"{"b":[true,{}]}"#).unwrap();
    expected["a"] = new.text().parse().unwrap();
    assert_eq!(
        jcs::canonicalize(object.with_member("a", new.root())).unwrap(),
        jcs::to_vec(&expected).unwrap()
    );
}
