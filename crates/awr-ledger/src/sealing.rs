//! The keys with which the ledger vouches for custody.

use std::sync::{Arc, Mutex};

use awr_model::sig::{Attests, Checker, Header, signature};
use awr_model::{CryptoState, Digest, Document, PublicKey, SigningKey};
use zeroize::Zeroizing;

use crate::db::{Connection, sql};
use crate::mutex::locked;
use crate::{Error, Ledger, Stored, Time, secret};

/// The public half of a sealing key.
#[derive(Debug, Clone)]
pub struct SealingKey {
    /// The `key_id` in its seals: its RFC 7638 thumbprint.
    pub id: String,
    /// The key.
    pub public: PublicKey,
    /// When it was made.
    pub created_at: Time,
    /// Whether a later key has taken its place.
    pub retired: bool,
}

/// A sealing key with its secret.
pub(crate) struct Sealer {
    key: SigningKey,
    id: String,
}

/// A seal, and the key that made it.
#[derive(Debug)]
pub(crate) struct Seal {
    key_id: String,
    /// The signature, as JSON.
    pub(crate) text: String,
}

/// The sealing key that this process read last.
#[derive(Clone, Default)]
pub(crate) struct Sealers(Arc<Mutex<Option<Arc<Sealer>>>>);

impl Sealers {
    pub(crate) fn last_read(&self) -> Option<Arc<Sealer>> {
        locked(&self.0).clone()
    }

    /// The current key, as `transaction` sees it.
    pub(crate) async fn current(&self, transaction: &mut Connection) -> Result<Arc<Sealer>, Error> {
        let select = sql("SELECT seed FROM sealing_keys ORDER BY number DESC LIMIT 1");
        let (seed,): (Vec<u8>,) = transaction.one(select).await?;
        let key =
            SigningKey::from_seed(Zeroizing::new(seed)[..].try_into().map_err(Error::storage)?);
        let sealer = Arc::new(Sealer { id: key.public_key().thumbprint(), key });
        *locked(&self.0) = Some(sealer.clone());
        Ok(sealer)
    }
}

impl Sealer {
    pub(crate) fn seal(&self, hash: &Digest, signed_at: &str) -> Result<Seal, Error> {
        let (signed_at, attests) = (Some(signed_at), Some(Attests::Ingested));
        let header = Header { signed_at, attests, ..Header::new(&self.id) };
        let text = signature(hash, &self.key, &header).map_err(Error::storage)?.text().to_owned();
        Ok(Seal { key_id: self.id.clone(), text })
    }

    pub(crate) fn made(&self, seal: &Seal) -> bool {
        seal.key_id == self.id
    }
}

/// A seal is a signature that is kept apart, so it is checked in a receipt of just that and a hash.
fn verified_seal(seal: &str, hash: Digest, keys: Vec<SealingKey>) -> Option<(SealingKey, String)> {
    let seal = Document::parse(seal).ok()?;
    let key = keys.into_iter().find(|key| seal.root().str("key_id") == Some(&key.id))?;
    let hash = format!(r#"{{"algorithm":"{}","value":"{hash}"}}"#, Digest::ALGORITHM);
    let holder =
        format!(r#"{{"integrity":{{"content_hash":{hash},"signatures":[{}]}}}}"#, seal.text());
    let holder = Document::parse(holder).ok()?;
    let integrity = Checker::new().keys(key.public.clone()).check(holder.root()).ok()?;
    let holds = integrity.signatures.first()?.cryptographic_state == CryptoState::Verified;
    holds.then_some((key, seal.root().str("signed_at")?.to_owned()))
}

impl Ledger {
    /// Every sealing key, oldest first.
    ///
    /// # Errors
    /// The database failed.
    pub async fn sealing_keys(&self) -> Result<Vec<SealingKey>, Error> {
        let select = sql("SELECT public, created_at FROM sealing_keys ORDER BY number");
        let rows: Vec<(Vec<u8>, i64)> = self.database.read().await?.all(select).await?;
        let read = |(index, (public, created_at)): (usize, &(Vec<u8>, i64))| {
            let public = public[..].try_into().map_err(Error::storage)?;
            let public = PublicKey::from_bytes(public).map_err(Error::storage)?;
            let (created_at, retired) = (Time(*created_at), index + 1 < rows.len());
            Ok(SealingKey { id: public.thumbprint(), public, created_at, retired })
        };
        rows.iter().enumerate().map(read).collect()
    }

    /// Makes a new sealing key, and erases the secret of the one before.
    /// Running servers use it from their next commit.
    ///
    /// # Errors
    /// The database failed, or a reader keeps the old secret from being erased.
    pub async fn rotate_sealing_key(&self) -> Result<(), Error> {
        let seed = secret::random()?;
        let public = SigningKey::from_seed(&seed).public_key();
        let insert =
            sql("INSERT INTO sealing_keys SELECT MAX(number) + 1, ?, ?, ? FROM sealing_keys");
        self.change([
            self.database.dialect.lock_administration(),
            sql("UPDATE sealing_keys SET seed = NULL"),
            insert.bind(public.as_bytes().to_vec()).bind(seed.to_vec()).bind(Time::now().0),
        ])
        .await?;
        if self.database.flush_log().await? {
            return Ok(());
        }
        Err(Error::Invalid(
            "the new key is in use, but the old secret is still in the database's file, because \
             another program is reading it; rotate again once that has ended"
                .into(),
        ))
    }

    /// The key and the `signed_at` of a receipt's seal, if it verifies over the stored content.
    ///
    /// # Errors
    /// The database failed.
    pub async fn check_seal(&self, stored: &Stored) -> Result<Option<(SealingKey, String)>, Error> {
        let (Some(seal), Some(content)) = (&stored.seal, stored.listed.computed_hash) else {
            return Ok(None);
        };
        let keys = self.sealing_keys().await?;
        Ok(verified_seal(seal, content, keys))
    }

    pub(crate) async fn ensure_sealing_key(&self) -> Result<(), Error> {
        if !self.sealing_keys().await?.is_empty() {
            return Ok(());
        }
        let seed = secret::random()?;
        let insert = sql("INSERT INTO sealing_keys VALUES (1, ?, ?, ?) ON CONFLICT DO NOTHING")
            .bind(SigningKey::from_seed(&seed).public_key().as_bytes().to_vec())
            .bind(seed.to_vec())
            .bind(Time::now().0);
        self.change([insert]).await.map(drop)
    }
}
