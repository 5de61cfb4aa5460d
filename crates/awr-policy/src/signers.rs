//! Which key may vouch for which actor.

use std::collections::HashMap;
use std::sync::Arc;

use awr_model::receipt::ActorId;
use awr_model::sig::{Attests, HookError, KeyResolver, Trust, TrustPolicy};
use awr_model::{CryptoState, PublicKey, SignatureReport, Timestamp, Value};
use serde::Deserialize;
use toml::Spanned;

use crate::Error;
use crate::scalars::{Instant, Key};

/// One `[[signer]]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[signer]] table")]
pub(crate) struct Entry {
    key_id: Spanned<String>,
    key: Key,
    speaks_for: Vec<ActorId>,
    not_before: Option<Instant>,
    not_after: Option<Spanned<Instant>>,
    #[serde(default)]
    revoked: bool,
}

/// A policy's keys. It serves as a [`KeyResolver`] and as a [`TrustPolicy`]; clones are cheap.
///
/// A signature is trusted when it verifies under the key listed for its `key_id`, that key speaks
/// for the receipt's actor, is not revoked and was within its window, and the signature does not
/// attest mere custody (`ingested`).
#[derive(Debug, Clone)]
pub struct Signers(Arc<Table>);

#[derive(Debug, Default)]
struct Table {
    by_id: HashMap<String, Signer>,
    keys: Vec<Holder>,
}

#[derive(Debug)]
struct Signer {
    key: KeyNumber,
    speaks_for: Vec<ActorId>,
    not_before: Option<Timestamp>,
    not_after: Option<Timestamp>,
}

/// What is true of a key under any of its ids.
#[derive(Debug)]
struct Holder {
    key: PublicKey,
    speaks_for: Vec<ActorId>,
    revoked: bool,
}

/// Names a key, whatever its ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KeyNumber(usize);

/// Why a signature does not count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    Unlisted,
    Unverified,
    Revoked,
    Ingested,
    OtherActor,
    Undated,
    OutsideWindow,
}

impl Signers {
    pub(crate) fn new(entries: Vec<Entry>) -> Result<Self, Error> {
        if entries.is_empty() {
            return Err(Error::new("it has no [[signer]]; `awr policy init` writes one", None));
        }
        let (mut table, mut numbers) = (Table::default(), HashMap::new());
        for Entry { key_id, key: Key(key), speaks_for, not_before, not_after, revoked } in entries {
            let number = *numbers.entry(*key.as_bytes()).or_insert_with(|| {
                table.keys.push(Holder { key, speaks_for: Vec::new(), revoked: false });
                table.keys.len() - 1
            });
            table.keys[number].speaks_for.extend_from_slice(&speaks_for);
            table.keys[number].revoked |= revoked;
            let not_before = not_before.map(|start| start.0);
            if let Some(end) = not_after.as_ref().filter(|end| Some(end.get_ref().0) < not_before) {
                return Err(Error::new("not_after is before not_before", Some(end.span())));
            }
            let not_after = not_after.map(|end| end.get_ref().0);
            let signer = Signer { key: KeyNumber(number), speaks_for, not_before, not_after };
            let place = key_id.span();
            if table.by_id.insert(key_id.into_inner(), signer).is_some() {
                return Err(Error::new("an earlier signer has this key_id", Some(place)));
            }
        }
        Ok(Self(Arc::new(table)))
    }

    /// The key by which `signature` vouches for a receipt of `actor`.
    pub(crate) fn vouches(
        &self,
        actor: &ActorId,
        signature: Value<'_>,
        report: &SignatureReport,
    ) -> Result<KeyNumber, Doubt> {
        let signer = self.0.by_id.get(&report.key_id).ok_or(Doubt::Unlisted)?;
        let holder = &self.0.keys[signer.key.0];
        // The caller may have resolved this id to some other key.
        let verified = report.cryptographic_state == CryptoState::Verified
            && report.key.as_ref() == Some(&holder.key);
        let doubts = [
            (!verified, Doubt::Unverified),
            (holder.revoked, Doubt::Revoked),
            (report.attests == Some(Attests::Ingested), Doubt::Ingested),
            (!signer.speaks_for.contains(actor), Doubt::OtherActor),
        ];
        match doubts.into_iter().find(|(holds, _)| *holds) {
            Some((_, doubt)) => Err(doubt),
            None => signer.covers(signature).map(|()| signer.key),
        }
    }

    /// Whether the key speaks for `actor` under any id, at any time.
    pub(crate) fn ever_speaks_for(&self, key: KeyNumber, actor: &ActorId) -> bool {
        self.0.keys[key.0].speaks_for.contains(actor)
    }
}

impl Signer {
    fn covers(&self, signature: Value<'_>) -> Result<(), Doubt> {
        if self.not_before.is_none() && self.not_after.is_none() {
            return Ok(());
        }
        let at = signature.str("signed_at").and_then(Timestamp::parse).ok_or(Doubt::Undated)?;
        let within = self.not_before.is_none_or(|start| start <= at)
            && self.not_after.is_none_or(|end| at <= end);
        within.then_some(()).ok_or(Doubt::OutsideWindow)
    }
}

impl KeyResolver for Signers {
    fn resolve(&self, key_id: &str) -> Result<Option<PublicKey>, HookError> {
        Ok(self.0.by_id.get(key_id).map(|signer| self.0.keys[signer.key.0].key.clone()))
    }
}

impl TrustPolicy for Signers {
    fn evaluate(
        &self,
        receipt: Value<'_>,
        signature: Value<'_>,
        report: &SignatureReport,
    ) -> Result<Trust, HookError> {
        Ok(
            match receipt
                .get("actor")
                .and_then(ActorId::of)
                .map(|actor| self.vouches(&actor, signature, report))
            {
                Some(Ok(_)) => Trust::Trusted,
                Some(Err(Doubt::Unlisted)) => Trust::Unknown,
                Some(Err(Doubt::Revoked)) => {
                    Trust::UntrustedBecause(awr_model::sig::Distrust::Revoked)
                }
                Some(Err(_)) | None => Trust::Untrusted,
            },
        )
    }
}
