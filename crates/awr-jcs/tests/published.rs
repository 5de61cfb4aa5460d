//! The public test data of RFC 8785.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/public/rfc8785").join(name)
}

#[test]
#[ignore = "needs the shared folder"]
fn each_input_gives_its_output() {
    let inputs: Vec<_> = fs::read_dir(data("input")).unwrap().map(Result::unwrap).collect();
    assert!(!inputs.is_empty());
    for input in inputs {
        let expected = fs::read(data("output").join(input.file_name())).unwrap();
        assert_eq!(
            awr_jcs::canonicalize(fs::read(input.path()).unwrap()).unwrap(),
            expected,
            "{input:?}"
        );
    }
}

#[test]
#[ignore = "needs the shared folder"]
fn the_first_million_numbers_have_the_published_hash() {
    let fixed = fs::read_to_string(data("es6-fixed-values.txt")).unwrap();
    let fixed = fixed
        .split_whitespace()
        .map(|hex| u64::from_str_radix(hex.trim_start_matches("0x"), 16).unwrap());
    let chain = std::iter::successors(Some([0; 32]), |block| Some(Sha256::digest(block).into()))
        .skip(1)
        .flat_map(|block: [u8; 32]| {
            block.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect::<Vec<_>>()
        })
        .filter(|bits| f64::from_bits(*bits).is_finite() && f64::from_bits(*bits) != 0.0);
    let mut lines = Sha256::new();
    for bits in fixed.chain((0..2000).map(|step| (1 << 52) + step)).chain(chain).take(1_000_000) {
        // Through the parser, so that reading and writing are both held to it.
        let canonical = awr_jcs::canonicalize(format!("{:e}", f64::from_bits(bits))).unwrap();
        assert_eq!(awr_jcs::canonicalize(&canonical).unwrap(), canonical);
        lines.update([format!("{bits:x},").as_bytes(), &canonical, b"\n"].concat());
    }
    let hash: String = lines.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(hash, "49415fee2c56c77864931bd3624faad425c3c577d6d74e89a83bc725506dad16");
}
