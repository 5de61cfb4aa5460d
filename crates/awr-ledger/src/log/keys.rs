//! The logs' signing keys, and keeping them from whoever has only the database.
//!
//! With a [`LogSecret`], a seed is stored XORed with a hash of that secret and the log's id. So the
//! secret can come later than the log, and the key that auditors have pinned stays the same.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use awr_log::LogSigner;
use awr_model::Digest;
use zeroize::Zeroizing;

use super::Log;
use crate::db::{Connection, sql};
use crate::mutex::locked;
use crate::{Error, Ledger};

const MIN_SECRET_BYTES: usize = 32;

pub(super) type Seed = Zeroizing<[u8; 32]>;

/// A secret that is kept outside the database. `Debug` shows none of it.
#[derive(Clone)]
pub struct LogSecret(Seed);

impl LogSecret {
    /// From random text, such as 64 hex digits. White space around it does not count.
    ///
    /// # Errors
    /// It is too short to be a secret.
    pub fn new(text: &str) -> Result<Self, Error> {
        if text.trim().len() < MIN_SECRET_BYTES {
            let rule = format!("a log secret has at least {MIN_SECRET_BYTES} random characters");
            return Err(Error::Invalid(rule));
        }
        Ok(Self(Zeroizing::new(Digest::of(text.trim()).0)))
    }

    /// Masks a seed, or unmasks a masked one.
    fn mask(&self, log_id: &str, seed: &Seed) -> Seed {
        let input = Zeroizing::new([b"awr-log-seed/v1\n", &self.0[..], log_id.as_bytes()].concat());
        let mut masked = Zeroizing::new(Digest::of(&*input).0);
        for (byte, own) in masked.iter_mut().zip(seed.iter()) {
            *byte ^= own;
        }
        masked
    }
}

impl fmt::Debug for LogSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LogSecret")
    }
}

pub(super) struct Keys {
    secret: Option<LogSecret>,
    /// By the log's id.
    signers: Mutex<HashMap<String, Arc<LogSigner>>>,
}

impl Keys {
    pub(super) fn new(secret: Option<LogSecret>) -> Self {
        Self { secret, signers: Mutex::default() }
    }

    pub(super) fn has_secret(&self) -> bool {
        self.secret.is_some()
    }

    /// What the database keeps of a new log's seed.
    pub(super) fn to_store(&self, log_id: &str, seed: &Seed) -> Vec<u8> {
        match &self.secret {
            Some(secret) => secret.mask(log_id, seed).to_vec(),
            None => seed.to_vec(),
        }
    }

    /// `None` if the log needs a secret that this process does not have.
    pub(super) async fn signer(
        &self,
        connection: &mut Connection,
        log: &Log,
    ) -> Result<Option<Arc<LogSigner>>, Error> {
        if let Some(signer) = locked(&self.signers).get(&log.id) {
            return Ok(Some(signer.clone()));
        }
        let select = sql("SELECT seed, masked FROM logs WHERE number = ?").bind(log.number);
        let (stored, masked): (Vec<u8>, i64) = connection.one(select).await?;
        let seed = match (&self.secret, masked) {
            (_, 0) => as_seed(stored)?,
            (Some(secret), _) => secret.mask(&log.id, &as_seed(stored)?),
            (None, _) => return Ok(None),
        };
        let signer = LogSigner::from_seed(log.key.origin(), &seed).map_err(Error::storage)?;
        if *signer.key() != log.key {
            return Ok(None);
        }
        let signer = Arc::new(signer);
        locked(&self.signers).insert(log.id.clone(), signer.clone());
        Ok(Some(signer))
    }

    /// Refuses to go on with another secret than the ledger's, or with none if it has one. A new
    /// seed would else be stored in the open, or under a secret that no server has.
    pub(super) async fn check_secret(&self, connection: &mut Connection) -> Result<(), Error> {
        let newest = sql("masked = 1 AND seed IS NOT NULL ORDER BY number DESC LIMIT 1");
        match Log::all(connection, newest).await?.pop() {
            Some(log) if self.signer(connection, &log).await?.is_none() => Err(Error::LogSecret),
            _ => Ok(()),
        }
    }
}

fn as_seed(stored: Vec<u8>) -> Result<Seed, Error> {
    Ok(Zeroizing::new(Zeroizing::new(stored)[..].try_into().map_err(Error::storage)?))
}

impl Ledger {
    /// If this process has a secret, masks every seed that is still stored in the open.
    pub(crate) async fn mask_log_seeds(&self) -> Result<(), Error> {
        let Some(secret) = &self.logs.keys.secret else { return Ok(()) };
        let select = sql("SELECT number, id, seed FROM logs WHERE masked = 0 AND seed IS NOT NULL");
        let open: Vec<(i64, String, Vec<u8>)> = self.database.read().await?.all(select).await?;
        if open.is_empty() {
            return Ok(());
        }
        let mut transaction = self.database.write().await?;
        transaction.run(transaction.dialect.lock_administration()).await?;
        self.logs.keys.check_secret(&mut transaction).await?;
        for (number, id, seed) in open {
            let update = sql("UPDATE logs SET seed = ?, masked = 1
                WHERE number = ? AND masked = 0 AND seed IS NOT NULL");
            let masked = secret.mask(&id, &as_seed(seed)?).to_vec();
            transaction.run(update.bind(masked).bind(number)).await?;
        }
        transaction.commit().await?;
        self.database.scrub().await
    }
}
