//! The published test key, in the forms that `fixtures/keys/` holds.

use awr_model::digest::Encoding;
use awr_model::{Digest, SigningKey};
use base64ct::{Base64, Encoding as _};
use serde_json::json;

const WARNING: &str = "A published test key. Anyone can sign with it, so trust it for nothing.";

/// What precedes the 32 key bytes in RFC 8410's DER structures.
const PUBLIC_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
const PRIVATE_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

pub(super) struct TestKey {
    seed: [u8; 32],
}

impl TestKey {
    pub(super) fn new() -> Self {
        Self { seed: Digest::of("awr published test key").0 }
    }

    pub(super) fn signing_key(&self) -> SigningKey {
        SigningKey::from_seed(&self.seed)
    }

    /// The RFC 7638 thumbprint.
    pub(super) fn id(&self) -> String {
        let x = self.signing_key().public_key();
        Digest::of(format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{x}"}}"#))
            .encode(Encoding::Base64Url)
    }

    pub(super) fn jwks(&self) -> String {
        let x = self.signing_key().public_key().to_string();
        let jwk = json!({ "kty": "OKP", "crv": "Ed25519", "x": x, "kid": self.id(), "use": "sig" });
        format!("{:#}\n", json!({ "comment": WARNING, "keys": [jwk] }))
    }

    pub(super) fn public_pem(&self) -> String {
        pem("PUBLIC KEY", &[PUBLIC_PREFIX, self.signing_key().public_key().as_bytes()].concat())
    }

    /// RFC 7468 §2 lets text stand before the block.
    pub(super) fn private_pem(&self) -> String {
        format!("{WARNING}\n{}", pem("PRIVATE KEY", &[PRIVATE_PREFIX, &self.seed].concat()))
    }
}

/// Either key fits PEM's 64 columns.
fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", Base64::encode_string(der))
}
