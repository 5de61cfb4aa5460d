//! Which key may vouch for which actor.

use std::collections::HashMap;
use std::sync::Arc;

use awr_model::receipt::{ActorId, ActorType};
use awr_model::sig::{Attests, Distrust, HookError, KeyResolver, Trust, TrustPolicy};
use awr_model::{CryptoState, PublicKey, SignatureReport, Timestamp, Validated, Value, Verifier};

use crate::{ActorPattern, Error};

/// One key, under one id, and whose receipts it may vouch for: a policy's `[[signer]]`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signer {
    /// The id that its signatures carry.
    pub key_id: String,
    /// The public key.
    pub key: PublicKey,
    /// The actors whose receipts it may vouch for.
    pub speaks_for: Vec<ActorPattern>,
    /// The person who answers for it. They count as having delegated all the work that it signs.
    pub owner: Option<ActorId>,
    /// The earliest `signed_at` that counts.
    pub not_before: Option<Timestamp>,
    /// The latest `signed_at` that counts.
    pub not_after: Option<Timestamp>,
    /// Whether every signature of this key, under any id, is void.
    pub revoked: bool,
}

impl Signer {
    /// A key that is not revoked, and has no owner or window.
    pub fn new(key_id: impl Into<String>, key: PublicKey, speaks_for: Vec<ActorPattern>) -> Self {
        let key_id = key_id.into();
        Self {
            key_id,
            key,
            speaks_for,
            owner: None,
            not_before: None,
            not_after: None,
            revoked: false,
        }
    }

    /// Whether this is one of `actor`'s own keys, or a key that this person owns.
    pub fn belongs_to(&self, actor: &ActorId) -> bool {
        self.owner.as_ref() == Some(actor)
            || self.speaks_for.iter().any(|it| it.as_actor() == Some(actor))
    }

    /// Whether the signature's own time lies in the key's window, if it has one.
    ///
    /// # Errors
    /// Why it does not.
    pub fn check_window(&self, signature: Value<'_>) -> Result<(), Distrust> {
        if self.not_before.is_none() && self.not_after.is_none() {
            return Ok(());
        }
        let Some(signed_at) = signature.str("signed_at").and_then(Timestamp::parse) else {
            return Err(Distrust::Undated);
        };
        let too_early = self.not_before.is_some_and(|start| signed_at < start);
        let too_late = self.not_after.is_some_and(|end| signed_at > end);
        if too_early || too_late { Err(Distrust::OutsideWindow) } else { Ok(()) }
    }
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
    signers: Vec<Signer>,
    /// For each key id, its place in `signers` and its key.
    by_id: HashMap<String, (usize, KeyNumber)>,
    keys: Vec<Key>,
}

/// What is true of one key under any of its ids, at any time.
#[derive(Debug)]
pub(crate) struct Key {
    public: PublicKey,
    speaks_for: Vec<ActorPattern>,
    pub(crate) owners: Vec<ActorId>,
    revoked: bool,
}

impl Key {
    pub(crate) fn may_speak_for(&self, actor: &ActorId) -> bool {
        self.speaks_for.iter().any(|pattern| pattern.matches(actor))
    }

    /// Whether `actor` may sign with it, or answers for it.
    pub(crate) fn is_in_reach_of(&self, actor: &ActorId) -> bool {
        self.may_speak_for(actor) || self.owners.contains(actor)
    }

    /// An agent can use such a key, so nothing that it signs is a person's own word.
    pub(crate) fn is_an_agents(&self) -> bool {
        self.speaks_for.iter().any(|pattern| pattern.includes(ActorType::Agent))
    }
}

/// Names a key, whatever its ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct KeyNumber(usize);

impl Signers {
    /// These signers. One key may be listed under several ids.
    ///
    /// # Errors
    /// Two of them have one `key_id`, or a window ends before it starts.
    pub fn new(signers: impl IntoIterator<Item = Signer>) -> Result<Self, Error> {
        let mut table = Table::default();
        let mut numbers = HashMap::new();
        for (index, signer) in signers.into_iter().enumerate() {
            if signer.not_after.is_some() && signer.not_after < signer.not_before {
                return Err(Error::reversed_window(index));
            }
            let number = *numbers.entry(*signer.key.as_bytes()).or_insert(table.keys.len());
            if number == table.keys.len() {
                let public = signer.key.clone();
                table.keys.push(Key { public, speaks_for: vec![], owners: vec![], revoked: false });
            }
            let key = &mut table.keys[number];
            key.speaks_for.extend_from_slice(&signer.speaks_for);
            key.owners.extend(signer.owner.clone());
            key.revoked |= signer.revoked;
            if table.by_id.insert(signer.key_id.clone(), (index, KeyNumber(number))).is_some() {
                return Err(Error::repeated_key_id(index));
            }
            table.signers.push(signer);
        }
        Ok(Self(Arc::new(table)))
    }

    /// Each signer, in the order given.
    pub fn list(&self) -> &[Signer] {
        &self.0.signers
    }

    /// A verifier that takes its keys from here, and fills in each signature's trust state.
    pub fn verifier(&self) -> Verifier {
        Verifier::new().keys(self.clone()).trust(self.clone())
    }

    /// The person who answers for the key with this id, if the policy names one.
    pub fn owner(&self, key_id: &str) -> Option<&ActorId> {
        let (_, number) = self.0.by_id.get(key_id)?;
        self.key(*number).owners.first()
    }

    /// Whether `key` may sign for an agent, under any id. Such a key never claims or approves.
    pub fn speaks_for_an_agent(&self, key: &PublicKey) -> bool {
        self.0.keys.iter().any(|known| known.public == *key && known.is_an_agents())
    }

    /// Whether one of `keys` is one that no agent can use.
    pub(crate) fn any_is_no_agents(&self, keys: &[KeyNumber]) -> bool {
        keys.iter().any(|key| !self.key(*key).is_an_agents())
    }

    /// Whether the keys that can approve are not all one person's.
    pub(crate) fn has_several_people(&self) -> bool {
        let mut people = Vec::new();
        for key in self.0.keys.iter().filter(|key| !key.revoked && !key.is_an_agents()) {
            people.extend(key.speaks_for.iter().filter(|it| it.includes(ActorType::Human)));
        }
        people.iter().any(|person| *person != people[0] || person.only().is_none())
    }

    pub(crate) fn key(&self, number: KeyNumber) -> &Key {
        &self.0.keys[number.0]
    }

    /// A receipt can leave out who delegated it, so the owners of its `keys` count too.
    pub(crate) fn delegators(&self, receipt: Value<'_>, keys: &[KeyNumber]) -> Vec<ActorId> {
        let mut all = Vec::new();
        for key in keys {
            all.extend_from_slice(&self.key(*key).owners);
        }
        all.extend(receipt.pointer("/authority/delegated_by").and_then(ActorId::of));
        all
    }

    /// The distinct keys that vouch for `actor` on this receipt.
    pub(crate) fn vouching_keys(&self, receipt: Validated<'_>, actor: &ActorId) -> Vec<KeyNumber> {
        let mut keys = Vec::new();
        for (signature, report) in receipt.signatures() {
            if let Ok(key) = self.vouches(actor, signature, report)
                && !keys.contains(&key)
            {
                keys.push(key);
            }
        }
        keys
    }

    /// The key by which `signature` vouches for `actor`, or why it does not.
    pub(crate) fn vouches(
        &self,
        actor: &ActorId,
        signature: Value<'_>,
        report: &SignatureReport,
    ) -> Result<KeyNumber, Distrust> {
        let Some(&(index, number)) = self.0.by_id.get(&report.key_id) else {
            return Err(Distrust::Unlisted);
        };
        let (signer, key) = (&self.0.signers[index], self.key(number));
        // The caller may have resolved this id to some other key.
        if report.cryptographic_state != CryptoState::Verified
            || report.key.as_ref() != Some(&key.public)
        {
            return Err(Distrust::Unverified);
        }
        if key.revoked {
            return Err(Distrust::Revoked);
        }
        if report.attests == Some(Attests::Ingested) {
            return Err(Distrust::CustodyOnly);
        }
        if !signer.speaks_for.iter().any(|pattern| pattern.matches(actor)) {
            return Err(Distrust::OtherActor);
        }
        signer.check_window(signature)?;
        Ok(number)
    }
}

impl KeyResolver for Signers {
    fn resolve(&self, key_id: &str) -> Result<Option<PublicKey>, HookError> {
        Ok(self.0.by_id.get(key_id).map(|(_, number)| self.key(*number).public.clone()))
    }
}

impl TrustPolicy for Signers {
    fn evaluate(
        &self,
        receipt: Value<'_>,
        signature: Value<'_>,
        report: &SignatureReport,
    ) -> Result<Trust, HookError> {
        let Some(actor) = receipt.get("actor").and_then(ActorId::of) else {
            return Ok(Trust::UntrustedBecause(Distrust::OtherActor));
        };
        Ok(match self.vouches(&actor, signature, report) {
            Ok(_) => Trust::Trusted,
            Err(Distrust::Unlisted) => Trust::Unknown,
            Err(reason) => Trust::UntrustedBecause(reason),
        })
    }
}
