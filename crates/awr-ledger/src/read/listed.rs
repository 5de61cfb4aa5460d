//! What is found on verifying a stored receipt.

use awr_model::receipt::ActorId;
use awr_model::sig::Distrust;
use awr_model::{Digest, SignatureReport, Standing, TrustState, Validated, Value};
use serde::Serialize;

use super::judgments::{Judgment, Links};
use super::rows::Row;
use crate::index::rivals::Work;
use crate::{Abstract, Time, Trust, record};

/// A receipt in a list. It comes from the stored bytes and the workspace's policy, as both are at
/// the time of reading.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Listed {
    /// The ledger's UUID.
    pub id: String,
    /// When it was imported.
    pub imported_at: Time,
    /// The index of its entry in the log, as its row has it. [`Ledger::logged`](crate::Ledger::logged)
    /// gives the proof.
    pub log_index: Option<u64>,
    /// Its main members.
    pub summary: Abstract,
    /// The one verdict on it.
    pub verdict: Standing,
    /// How its declared hash compares with its content, such as `verified` or `mismatch`.
    pub content_hash_state: &'static str,
    /// Each of its signatures.
    pub signers: Vec<Signer>,
    /// Whether it is the revision of its work that counts.
    pub current: bool,
    /// Whether it has the content that was imported. If not, the database was edited or damaged.
    pub as_imported: bool,
    /// The trusted checks and decisions that name it, latest first.
    pub judgments: Vec<Judgment>,
    pub(crate) computed_hash: Option<Digest>,
    pub(super) work: Work,
    pub(super) links: Option<Links>,
}

/// Who signed a receipt. Only a `trusted` signature shows that `signer` and `signed_at` are true.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Signer {
    /// The key that the signature names.
    pub key_id: String,
    /// The actor that it names as its signer, as `TYPE:ID`.
    pub signer: Option<String>,
    /// The time that it states.
    pub signed_at: Option<String>,
    /// What it vouches for, if it says.
    pub attests: Option<&'static str>,
    /// Whether the key signed, such as `verified` or `not_checked`.
    pub signature: &'static str,
    /// Whether the policy accepts it, such as `trusted` or `not_evaluated`.
    pub trust: &'static str,
    /// Why the policy does not, such as `revoked`.
    pub distrust: Option<&'static str>,
    /// The same reason, which displays in words.
    #[serde(skip)]
    pub reason: Option<Distrust>,
    /// If it is trusted, the person who answers for the key, as `human:ID`.
    pub owner: Option<String>,
}

impl Listed {
    pub(super) fn judge(row: &Row, body: &[u8], trust: &Trust) -> Self {
        let verification = trust.verifier().verify(body);
        let receipt = verification.validated();
        let mut listed = Self {
            id: row.custody.receipt_id.clone(),
            imported_at: row.custody.imported_at,
            log_index: row.log_index,
            summary: match receipt {
                Some(receipt) => Abstract::of(receipt),
                None => record::read(&row.summary).unwrap_or_default(),
            },
            verdict: verification.standing(),
            content_hash_state: match verification.integrity() {
                Some(integrity) => integrity.content.state.as_str(),
                None => awr_model::ContentState::Malformed.as_str(),
            },
            signers: Vec::new(),
            current: row.current,
            as_imported: false,
            judgments: Vec::new(),
            computed_hash: verification.integrity().map(|it| it.content.computed),
            work: row.work,
            links: None,
        };
        if let Some(receipt) = receipt {
            listed.as_imported = has_digest(receipt, &row.custody.digest);
            for (signature, report) in receipt.signatures() {
                listed.signers.push(Signer::of(signature, report, trust));
            }
            listed.links = trust.signers.as_ref().map(|signers| Links::of(receipt, signers));
        }
        listed
    }
}

fn has_digest(receipt: Validated<'_>, digest: &str) -> bool {
    receipt.root().canonical().is_ok_and(|form| Digest::of(form).to_string() == digest)
}

impl Signer {
    fn of(signature: Value<'_>, report: &SignatureReport, trust: &Trust) -> Self {
        let is_trusted = report.trust_state == TrustState::Trusted;
        Self {
            key_id: report.key_id.clone(),
            signer: signature.get("signer").and_then(ActorId::of).map(|it| it.to_string()),
            signed_at: signature.str("signed_at").map(String::from),
            attests: report.attests.map(|attests| attests.as_str()),
            signature: report.cryptographic_state.as_str(),
            trust: report.trust_state.as_str(),
            reason: report.distrust(),
            distrust: report.distrust().map(|reason| reason.as_str()),
            owner: if is_trusted { trust.owner(&report.key_id) } else { None },
        }
    }
}
