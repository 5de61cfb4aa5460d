//! gzip and zstd inputs, and the files of a folder that are not read.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use std::io::Write;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use support::{AWR_VERIFY, Sandbox, fixture};

type Compress = fn(&[u8]) -> Vec<u8>;

const FORMATS: [(&str, Compress); 2] = [("gz", gzip), ("zst", zstd)];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

fn line() -> String {
    fixture("signed.json").replace('\n', "") + "\n"
}

fn altered() -> String {
    line().replace("\"succeeded\"", "\"failed\"")
}

#[test]
fn an_altered_receipt_is_found_in_the_last_of_joined_files() {
    for (extension, compress) in FORMATS {
        let sandbox = Sandbox::new();
        let joined = [compress(line().as_bytes()), compress(altered().as_bytes())].concat();
        sandbox.write(&format!("in/old.jsonl.{extension}"), &joined);
        sandbox.write(&format!("in/one.json.{extension}"), compress(line().as_bytes()));
        sandbox.verify(&["in"]).exits(2).says("3 receipts").says(&format!("{extension}:2"));
        sandbox.verify(&[&format!("in/one.json.{extension}")]).exits(0);
        sandbox.pipe(AWR_VERIFY, &["-", "--batch"], &joined).exits(2).says("2 receipts");
    }
}

#[test]
fn a_cut_or_damaged_file_never_passes() {
    for (extension, compress) in FORMATS {
        let (sandbox, whole) = (Sandbox::new(), compress(line().repeat(3).as_bytes()));
        let mut broken = Vec::new();
        for length in [0, 1, 3, 5, whole.len() / 2, whole.len() - 4, whole.len() - 1] {
            broken.push(whole[..length].to_vec());
        }
        // Each format ends with a check on all that it holds.
        let mut wrong_check = whole.clone();
        *wrong_check.last_mut().unwrap() ^= 1;
        broken.extend([wrong_check, [&whole, altered().as_bytes()].concat()]);
        sandbox.write("in/good.json", line());
        for bytes in broken {
            sandbox.write(&format!("in/old.jsonl.{extension}"), &bytes);
            sandbox.verify(&["in"]).exits(1).says(&format!("old.jsonl.{extension}"));
        }
    }
}

#[test]
fn what_expands_past_the_limit_is_refused_and_the_rest_is_read() {
    let bomb = gzip(&[b'x'; 1 << 20]).repeat(33);
    let sandbox = Sandbox::new();
    sandbox.write("one.json.gz", &bomb).verify(&["one.json.gz"]).exits(1).says("too large");
    sandbox.write("many.jsonl.gz", [bomb, gzip(format!("\n{}", line()).as_bytes())].concat());
    let results = sandbox.verify(&["many.jsonl.gz", "--json"]).says("too large").json_lines();
    assert_eq!(Vec::from_iter(results.iter().map(|it| it["exit_code"].as_i64().unwrap())), [1, 0]);
}

#[test]
fn a_zstd_window_of_gigabytes_is_refused_by_name() {
    let header = [0x28, 0xB5, 0x2F, 0xFD, 0, 21 << 3];
    Sandbox::new().pipe(AWR_VERIFY, &["-", "--batch"], header).exits(1).says("over 128 MiB");
}

#[test]
fn a_name_and_its_content_stay_in_step() {
    let (sandbox, bytes) = (Sandbox::new(), gzip(fixture("minimal.json").as_bytes()));
    sandbox.write("r.json", &bytes).verify(&["r.json"]).exits(1).says("it is compressed");
    sandbox.write("r.json.gz", &bytes).awr(&["hash", "r.json.gz", "--in-place"]).exits(64);
    assert_eq!(std::fs::read(sandbox.path("r.json.gz")).unwrap(), bytes);
}

#[test]
fn spans_may_be_compressed() {
    let (sandbox, spans) = (Sandbox::new(), fixture("spans.jsonl"));
    let expected = sandbox.write("plain", &spans).awr(&["trace", "root", "plain"]).exits(0).stdout;
    for (_, compress) in FORMATS {
        sandbox.write("spans", compress(spans.as_bytes()));
        assert_eq!(sandbox.awr(&["trace", "root", "spans"]).stdout, expected);
    }
}

#[test]
fn files_of_other_extensions_are_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.jsonl.xz", "").write("in/sub/b.tar.gz", "");
    sandbox.verify(&["in"]).exits(1).says("no receipts found, only 2 files");
    sandbox.write("in/good.json", line());
    let counted = "2 files of other extensions, such as in/a.jsonl.xz";
    assert!(sandbox.verify(&["in"]).exits(0).stdout.contains(counted));
    assert!(sandbox.verify(&["in", "--json"]).exits(0).stderr.contains(counted));
    assert!(sandbox.awr(&["report", "in"]).exits(0).stderr.contains(counted));
}
