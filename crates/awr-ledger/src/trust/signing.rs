//! The record of who signed a receipt: all that a policy needs to judge it, and no more.
//!
//! Receipts with the same record get the same verdict under any policy, so they share one row, and
//! a workspace has few. A signature that was not checked leaves only that fact, since anyone can
//! make up key ids without end.

use awr_model::sig::{ALGORITHM, Attests, Checker, ENCODING};
use awr_model::{
    ContentState, CryptoState, Digest, Document, SignatureReport, Standing, TrustState, Validated,
    Value,
};
use awr_policy::Signer;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Trust;
use crate::{Error, record};

/// A record, ready to store.
#[derive(Debug, Clone)]
pub(crate) struct Signing {
    pub(crate) id: String,
    pub(crate) record: String,
    /// Whether a key of the policy really signed it.
    pub(crate) is_verified: bool,
}

/// What a record comes to under one policy.
#[derive(Debug, Clone)]
pub(crate) struct Judged {
    pub(crate) standing: Standing,
    /// Who answers for the first trusted key that has an owner.
    pub(crate) owner: Option<String>,
}

impl Judged {
    /// For a receipt whose record is missing.
    pub(crate) const UNKNOWN: Self = Self { standing: Standing::Invalid, owner: None };
}

#[derive(Serialize, Deserialize)]
struct Record {
    content: Content,
    /// The actor's type and id, if a signature verified.
    actor: Option<(String, String)>,
    signatures: Vec<Signature>,
    /// A `signed_at` for each signature. They are those of one receipt, and not part of the id: any
    /// time on the same side of the same window is as good.
    times: Vec<Option<String>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Content {
    /// The stored body is no valid receipt any more.
    Damaged,
    Unhashed,
    Intact,
    Altered,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Signature {
    attests: Option<String>,
    finding: Finding,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Finding {
    NotChecked,
    /// No key could verify it.
    Malformed,
    Checked {
        key_id: String,
        conditions: Conditions,
        holds: bool,
        in_window: bool,
    },
}

/// The key that a signature was checked with, and the window that its time was compared with.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Conditions {
    key: String,
    window: [Option<i64>; 2],
}

pub(super) fn conditions(signer: &Signer) -> Conditions {
    let window = [signer.not_before, signer.not_after].map(|end| Some(end?.unix_millis()));
    Conditions { key: signer.key.to_hex(), window }
}

impl Signing {
    pub(crate) fn of(receipt: Validated<'_>, trust: &Trust) -> Result<Self, Error> {
        let mut found = Vec::new();
        for (signature, report) in receipt.signatures() {
            let attests = report.attests.map(|attests| attests.as_str().to_owned());
            let time = signature.str("signed_at").map(String::from);
            found.push((Signature { attests, finding: finding(signature, report, trust) }, time));
        }
        found.sort();
        found.dedup_by(|one, other| one.0 == other.0);
        let (signatures, times): (Vec<Signature>, _) = found.into_iter().unzip();

        let is_verified =
            signatures.iter().any(|it| matches!(it.finding, Finding::Checked { holds: true, .. }));
        let actor = receipt.actor();
        let actor = is_verified.then(|| (actor.kind.as_str().to_owned(), actor.id));
        let content = match receipt.integrity().content.state {
            ContentState::NotPresent => Content::Unhashed,
            ContentState::Verified => Content::Intact,
            _ => Content::Altered,
        };
        Self::new(&Record { content, actor, signatures, times })
    }

    pub(crate) fn damaged() -> Result<Self, Error> {
        let (signatures, times) = Default::default();
        Self::new(&Record { content: Content::Damaged, actor: None, signatures, times })
    }

    fn new(facts: &Record) -> Result<Self, Error> {
        let identity = record::write(&(facts.content, &facts.actor, &facts.signatures))?;
        let mut id = Digest::of(identity).to_string();
        id.truncate(32);
        Ok(Self { id, record: record::write(facts)?, is_verified: facts.actor.is_some() })
    }

    /// Puts a stored record to the same policy, and the same rule for a verdict, that a whole
    /// receipt meets. They are given an outline of the receipt, and the recorded findings.
    pub(super) fn judge(stored: &str, trust: &Trust) -> Result<Judged, Error> {
        let facts: Record = record::read(stored)?;
        let content = match facts.content {
            Content::Damaged => return Ok(Judged::UNKNOWN),
            Content::Unhashed => ContentState::NotPresent,
            Content::Intact => ContentState::Verified,
            Content::Altered => ContentState::Mismatch,
        };
        let outline = Document::parse(facts.outline(trust)).map_err(Error::storage)?;
        let mut integrity = Checker::new().check(outline.root()).map_err(Error::storage)?;
        integrity.content.state = content;
        for (report, signature) in integrity.signatures.iter_mut().zip(&facts.signatures) {
            signature.finding.recall(report, trust);
        }
        if let Some(signers) = &trust.signers {
            Checker::new().trust(signers.clone()).judge(outline.root(), &mut integrity);
        }
        let mut trusted = integrity.signatures.iter().filter(|it| {
            it.trust_state == TrustState::Trusted && it.attests != Some(Attests::Ingested)
        });
        let standing = Standing::of(&integrity);
        let owner = trusted.find_map(|report| trust.owner(&report.key_id));
        Ok(Judged { standing, owner: owner.filter(|_| standing == Standing::Trusted) })
    }
}

fn finding(signature: Value<'_>, report: &SignatureReport, trust: &Trust) -> Finding {
    let holds = match report.cryptographic_state {
        CryptoState::Verified => true,
        CryptoState::Invalid => false,
        CryptoState::Unsupported | CryptoState::Malformed => return Finding::Malformed,
        CryptoState::NotChecked | CryptoState::Error => return Finding::NotChecked,
    };
    match trust.signer(&report.key_id) {
        Some(signer) if report.key.as_ref() == Some(&signer.key) => Finding::Checked {
            key_id: report.key_id.clone(),
            conditions: conditions(signer),
            holds,
            in_window: signer.check_window(signature).is_ok(),
        },
        _ => Finding::NotChecked,
    }
}

impl Record {
    /// A receipt with nothing but an actor and signatures.
    fn outline(&self, trust: &Trust) -> String {
        let mut signatures = Vec::new();
        for (signature, time) in self.signatures.iter().zip(&self.times) {
            let mut item = json!({"algorithm": ALGORITHM, "encoding": ENCODING});
            item["attests"] = signature.attests.as_deref().into();
            if let Finding::Checked { key_id, conditions: then, .. } = &signature.finding {
                item["key_id"] = key_id.as_str().into();
                // Under another window one receipt's time says nothing of the others'.
                if trust.signer(key_id).is_some_and(|now| conditions(now) == *then) {
                    item["signed_at"] = time.as_deref().into();
                }
            }
            signatures.push(item);
        }
        let (kind, id) = self.actor.clone().unwrap_or_default();
        json!({"actor": {"type": kind, "id": id}, "integrity": {"signatures": signatures}})
            .to_string()
    }
}

impl Finding {
    /// A finding stands only while the policy has the key that it was made with.
    fn recall(&self, report: &mut SignatureReport, trust: &Trust) {
        report.cryptographic_state = CryptoState::NotChecked;
        if *self == Self::Malformed {
            report.cryptographic_state = CryptoState::Malformed;
        } else if let Self::Checked { key_id, conditions, holds, .. } = self
            && let Some(signer) = trust.signer(key_id)
            && signer.key.to_hex() == conditions.key
        {
            report.key = Some(signer.key.clone());
            report.cryptographic_state =
                if *holds { CryptoState::Verified } else { CryptoState::Invalid };
        }
    }
}
