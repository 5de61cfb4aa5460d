//! Public keys by id.

use std::collections::HashMap;

use crate::{HookError, KeyError, KeyResolver, PublicKey, jwk};

/// Public keys by id, with an optional key for every other id.
#[derive(Debug, Clone, Default)]
pub struct KeySet {
    by_id: HashMap<String, PublicKey>,
    fallback: Option<PublicKey>,
}

impl KeySet {
    /// A set with no keys.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a JWKS. Keys of other types, keys without a `kid`, and keys whose `use`, `alg` or
    /// `key_ops` rules out verifying are skipped.
    ///
    /// # Errors
    /// The text is no JWKS, one `kid` has two different keys, or an Ed25519 key is malformed.
    pub fn from_jwks(text: &str) -> Result<Self, KeyError> {
        jwk::key_set(text)
    }

    /// Adds a key. Adding the same one again changes nothing.
    ///
    /// # Errors
    /// The id already has a different key.
    pub fn insert(&mut self, id: &str, key: PublicKey) -> Result<(), KeyError> {
        let held = self.by_id.entry(id.into()).or_insert_with(|| key.clone());
        if *held == key { Ok(()) } else { Err(KeyError::Conflict(id.into())) }
    }

    /// Serves `key` for every id that has none of its own.
    #[must_use]
    pub fn with_fallback(self, key: PublicKey) -> Self {
        Self { fallback: Some(key), ..self }
    }

    /// The key that serves `id`.
    pub fn get(&self, id: &str) -> Option<&PublicKey> {
        self.by_id.get(id).or(self.fallback.as_ref())
    }
}

impl KeyResolver for KeySet {
    fn resolve(&self, key_id: &str) -> Result<Option<PublicKey>, HookError> {
        Ok(self.get(key_id).cloned())
    }
}
