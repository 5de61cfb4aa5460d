//! Signing keys, and policies that list them.

use awr_model::sig::{Attests, Header, sign};
use awr_model::{Document, SigningKey};
use serde_json::Value;

use super::Database;

/// A key id, and the byte that its key is made from.
#[derive(Clone, Copy)]
pub(crate) struct Key(pub(crate) &'static str, pub(crate) u8);

impl Key {
    fn secret(self) -> SigningKey {
        SigningKey::from_seed(&[self.1; 32])
    }

    pub(crate) fn sign(self, receipt: &Value) -> Value {
        self.sign_as(receipt, "2026-09-01T10:00:00Z", None)
    }

    pub(crate) fn sign_as(self, receipt: &Value, time: &str, attests: Option<Attests>) -> Value {
        let header = Header { signed_at: Some(time), attests, ..Header::new(self.0) };
        let document = Document::parse(receipt.to_string()).unwrap();
        serde_json::from_str(&sign(&document, &self.secret(), &header).unwrap()).unwrap()
    }

    /// Its table in a policy, with `more` lines.
    pub(crate) fn listed(self, speaks_for: &str, more: &str) -> String {
        let (id, key) = (self.0, self.secret().public_key().to_hex());
        format!(
            "[[signer]]\nkey_id = {id:?}\nkey = {key:?}\nspeaks_for = [{speaks_for:?}]\n{more}\n"
        )
    }
}

impl Database {
    /// Gives the default workspace this policy, which is also left in `policy.toml`.
    pub(crate) fn trust(&self, policy: &str) {
        std::fs::write(self.file("policy.toml"), policy).unwrap();
        self.run("trust set policy.toml");
    }
}
