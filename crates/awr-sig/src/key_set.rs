//! Public keys by id.

use std::collections::BTreeMap;

use crate::error::KeyError;
use crate::hooks::{HookError, KeyResolver};
use crate::jwk;
use crate::public_key::PublicKey;

/// Public keys by id, with an optional key for every other id.
#[derive(Debug, Clone, Default)]
pub struct KeySet {
    by_id: BTreeMap<String, PublicKey>,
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
        let document = jwk::parse(text)?;
        let mut set = Self::new();
        for item in jwk::keys(document.root()).ok_or(KeyError::NotAKeySet)?.iter() {
            let Some(id) = item.str("kid") else { continue };
            if jwk::unfit_to_verify(item).is_some() {
                continue;
            }
            match jwk::public_key(item).and_then(|bytes| PublicKey::from_bytes(&bytes)) {
                Ok(key) => set.insert(id, key)?,
                Err(error) => return Err(KeyError::InSet(id.into(), Box::new(error))),
            }
        }
        Ok(set)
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

    /// Each id with its key, in the order of the ids. The fallback has no id, and is not listed.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &PublicKey)> {
        self.by_id.iter().map(|(id, key)| (id.as_str(), key))
    }

    /// The keys of both sets.
    ///
    /// # Errors
    /// They have different keys for one id, or different fallbacks.
    pub fn join(mut self, other: Self) -> Result<Self, KeyError> {
        for (id, key) in other.by_id {
            self.insert(&id, key)?;
        }
        if let Some(theirs) = other.fallback
            && *self.fallback.get_or_insert(theirs.clone()) != theirs
        {
            return Err(KeyError::TwoFallbacks);
        }
        Ok(self)
    }
}

impl KeyResolver for KeySet {
    fn resolve(&self, key_id: &str) -> Result<Option<PublicKey>, HookError> {
        Ok(self.get(key_id).cloned())
    }
}
