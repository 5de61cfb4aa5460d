//! The archive reader: how the bytes arrive must not matter, and a good array splits as serde_json's.
#![no_main]

use std::io::{self, Read};

use awr_model::archive::{Framing, Place, Reader};
use serde_json::Value;

struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let most = out.len().min(self.1);
        self.0.read(&mut out[..most])
    }
}

fn records(bytes: &[u8], step: usize) -> Vec<(Place, Result<Vec<u8>, String>)> {
    let (mut reader, mut buffer) =
        (Reader::new(Trickle(bytes, step), Framing::LinesOrArray), Vec::new());
    let next = || {
        let record = reader.read_into(&mut buffer)?;
        Some((
            record.place,
            record.range.map(|range| buffer[range].to_vec()).map_err(|e| e.to_string()),
        ))
    };
    std::iter::from_fn(next).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let whole = records(bytes, usize::MAX);
    assert_eq!(whole, records(bytes, 1 + bytes.len() % 5));
    if let Ok(items) = serde_json::from_slice::<Vec<Value>>(bytes) {
        let split =
            whole.into_iter().map(|(_, text)| serde_json::from_slice(&text.unwrap()).unwrap());
        assert_eq!(split.collect::<Vec<Value>>(), items);
    }
});
