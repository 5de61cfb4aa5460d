//! `jcs CRATE LINES.jsonl`: each line from text to canonical bytes. Prints their total length.

use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader};

use anyhow::{Result, bail};
use serde_json::{Value, from_str};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let [_, name, path] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: jcs CRATE LINES.jsonl")
    };
    let canonical: fn(&str) -> Result<Vec<u8>> = match name.as_str() {
        "awr-jcs" => |text| Ok(awr_jcs::canonicalize(text)?),
        "json-canon" => |text| Ok(json_canon::to_vec(&from_str::<Value>(text)?)?),
        "serde_jcs" => |text| Ok(serde_jcs::to_vec(&from_str::<Value>(text)?)?),
        "serde_json_canonicalizer" => {
            |text| Ok(serde_json_canonicalizer::to_vec(&from_str::<Value>(text)?)?)
        }
        _ => bail!("unknown crate {name}"),
    };
    let mut lines = BufReader::with_capacity(1 << 16, File::open(path)?);
    let (mut line, mut total) = (String::new(), 0);
    while lines.read_line(&mut line)? > 0 {
        total += black_box(canonical(&line)?).len();
        line.clear();
    }
    println!("{total}");
    Ok(())
}
