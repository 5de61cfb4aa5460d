//! The published vectors and fixtures.

use std::fs;
use std::process::Command;

use anyhow::{Result, bail};
use awr_model::{ContentState, CryptoState, PublicKey, Validation, Verifier};

use crate::{read_json, shared};

#[test]
#[ignore = "needs the shared folder"]
fn every_vector_passes() -> Result<()> {
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = xtask.args(["conformance", "--suite"]).arg(shared("upstream")).output()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat())?;
    assert!(output.status.success(), "{text}");
    Ok(())
}

#[test]
#[ignore = "needs the shared folder"]
fn every_fixture_gets_its_verdict() -> Result<()> {
    let vectors = read_json("upstream/conformance/agent-work-receipt-v0.3-vectors.json")?;
    let key = vectors["signature_vectors"]["public_key"]["value"].as_str().unwrap_or_default();
    let verifier = Verifier::new().keys(PublicKey::parse(key)?);
    let (mut valid, mut refused, mut signatures, mut reviews) = (0, Vec::new(), 0, 0);
    for entry in fs::read_dir(shared("upstream/fixtures"))? {
        let entry = entry?;
        let (name, bytes) = (entry.file_name().display().to_string(), fs::read(entry.path())?);
        let found = verifier.verify(&bytes);
        match (found.validation(), found.integrity()) {
            (Validation::Valid(_), Some(integrity)) => {
                let content = integrity.content.state;
                assert!(
                    matches!(content, ContentState::Verified | ContentState::NotPresent),
                    "{name}"
                );
                for signature in &integrity.signatures {
                    assert_eq!(signature.cryptographic_state, CryptoState::Verified, "{name}");
                    signatures += 1;
                }
                if let Some(review) = found.review() {
                    assert_eq!(review, &Ok(()), "{name}");
                    reviews += 1;
                }
                valid += 1;
            }
            (Validation::Invalid(issues), _) => {
                refused.extend(issues.listed().iter().map(|i| format!("{name} {}", i.code)));
            }
            (other, _) => bail!("{name}: {other:?}"),
        }
    }
    refused.sort();
    refused.dedup();
    let invalid = [
        "invalid-missing-authority.json schema.required",
        "invalid-unresolved-evidence.json semantic.unknown_evidence_id",
    ];
    assert_eq!(refused, invalid);
    assert_eq!((valid, signatures, reviews), (7, 2, 1));
    Ok(())
}
