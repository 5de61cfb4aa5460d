//! Splitting a stream into receipts.

use std::io::{self, Read};

use awr_model::MAX_BYTES;
use awr_model::archive::{Framing, Place, Reader};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Gives at most `.1` bytes a read, as a slow pipe does.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let most = out.len().min(self.1);
        self.0.read(&mut out[..most])
    }
}

/// Each record as `place text`, or `place !error`.
fn records(source: impl Read, framing: Framing) -> Vec<String> {
    let (mut reader, mut bytes) = (Reader::new(source, framing), Vec::new());
    let next = || {
        let record = reader.read_into(&mut bytes)?;
        let text =
            record.range.map(|range| String::from_utf8_lossy(&bytes[range]).trim().to_owned());
        let text = text.unwrap_or_else(|error| format!("!{error}"));
        Some(match record.place {
            Place::Line(line) => format!(":{line} {text}"),
            Place::Index(index) => format!("[{index}] {text}"),
        })
    };
    std::iter::from_fn(next).collect()
}

#[track_caller]
fn check(bytes: impl AsRef<[u8]>, expected: &[&str]) {
    for step in [1, 2, 7, usize::MAX] {
        let found = records(Trickle(bytes.as_ref(), step), Framing::LinesOrArray);
        let agree = |(found, start): (&String, &&str)| {
            found == start || (start.contains('!') && found.starts_with(start))
        };
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(agree),
            "{found:?}"
        );
    }
}

#[test]
fn lines_keep_their_numbers() {
    check("\n{\"a\":1}\r\n \t\r\nbad\n[1]\n{}", &[":2 {\"a\":1}", ":4 bad", ":5 [1]", ":6 {}"]);
    check("", &[]);
    assert_eq!(records(&b"[{},{}]"[..], Framing::Lines), [":1 [{},{}]"]);
}

#[test]
fn an_indented_object_is_one_record_and_a_cut_line_is_not() {
    check(
        "{\n \"a\": [1,\n2],\n \"b\": \"}\"\n}\n{}",
        &[":1 {\n \"a\": [1,\n2],\n \"b\": \"}\"\n}", ":6 {}"],
    );
    check("{\n{\"a\":1}\n{\"a\":\n{}", &[":1 {", ":2 {\"a\":1}", ":3 {\"a\":", ":4 {}"]);
}

#[test]
fn items_end_outside_strings_and_brackets() {
    check(r#" [{"a":"],\"\\"}, [1,2] ,3]"#, &[r#"[0] {"a":"],\"\\"}"#, "[1] [1,2]", "[2] 3"]);
    check("[ ]\n", &[]);
    check("[1]\n[2]\nstray", &["[0] 1", "[1] 2", ":3 stray"]);
}

#[test]
fn a_broken_array_is_never_taken_as_whole() {
    check("[{},]", &["[0] {}", "[1] !not a JSON array: a trailing comma"]);
    check("[{},,{}}, 1]", &["[0] {}", "[1] !not a JSON array: a comma", "[2] {}}", "[3] 1"]);
    for cut in ["[{}", "[{},", "[{}, "] {
        check(cut, &["[0] {}", "[1] !not a JSON array: it ends before"]);
    }
}

#[test]
fn marks_are_followed_and_bad_utf16_spoils_one_record() {
    check("\u{FEFF}[\"é\"]", &["[0] \"é\""]);
    let units = || "\u{FEFF}\"😀\"\n".encode_utf16().chain([0xD800]).chain("\n2".encode_utf16());
    let expected = [":1 \"😀\"", ":2 !invalid UTF-16", ":3 2"];
    check(units().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), &expected);
    check(units().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), &expected);
}

#[test]
fn an_overlong_line_is_refused_without_being_held() {
    let line = |length: usize| io::repeat(b'x').take(length as u64).chain(&b"\n"[..]);
    let mut reader = Reader::new(line(3 * MAX_BYTES).chain(line(MAX_BYTES)), Framing::Lines);
    let mut bytes = Vec::new();
    assert!(
        reader.read_into(&mut bytes).unwrap().range.unwrap_err().to_string().contains("32 MiB")
    );
    assert_eq!(reader.read_into(&mut bytes).unwrap().range.unwrap(), 0..MAX_BYTES);
    assert!(bytes.capacity() <= MAX_BYTES);
}

#[test]
fn a_failed_read_is_the_last_record() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("unplugged"))
        }
    }
    assert_eq!(
        records(b"{}\n{".chain(Broken), Framing::Lines),
        [":1 {}", ":2 !cannot read: unplugged"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn an_array_splits_where_serde_json_wrote_its_items(
        items in prop::collection::vec(prop::collection::vec(r#"[\[\]{},"\\ a\n]{0,70}"#, 0..4), 0..6),
        step in 1_usize..200,
    ) {
        let text = serde_json::to_string(&items)?;
        let expected = items.iter().enumerate().map(|(index, item)| format!("[{index}] {}", serde_json::json!(item)));
        prop_assert_eq!(records(Trickle(text.as_bytes(), step), Framing::LinesOrArray), expected.collect::<Vec<_>>());
    }
}
