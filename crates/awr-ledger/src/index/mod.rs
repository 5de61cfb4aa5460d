//! All that is worked out from a receipt's body in order to find it again.

pub(crate) mod links;
mod rebuild;
pub(crate) mod rivals;

use std::collections::{BTreeMap, HashSet};

use awr_model::{Digest, Validated};

use crate::db::{Arg, Connection, sql};
use crate::search::{Terms, cost_bits};
use crate::summary::text;
use crate::trust::Signing;
use crate::{Abstract, Error, Trust, Workspace, record};

/// Sums need only enough of a request to recognise it.
const INTENT_CHARACTERS: usize = 200;

/// The first 64 bits of a digest, by which an index finds it.
pub(crate) fn short_hash(digest: &[u8]) -> i64 {
    i64::from_le_bytes(digest.first_chunk().copied().unwrap_or_default())
}

/// What an idempotency key is indexed by.
pub(crate) fn key_hash(workspace: &Workspace, key: &str) -> i64 {
    short_hash(&Digest::of([&workspace.id, key].concat()).0)
}

/// The values of the columns `key_hash` and `digest_hash`.
pub(crate) fn key_columns(workspace: &Workspace, key: &str, digest: Digest) -> [Arg; 2] {
    let digest = digest.to_string();
    let digest_hash = (digest != key).then(|| key_hash(workspace, &digest));
    [key_hash(workspace, key).into(), digest_hash.into()]
}

/// One receipt's entries in the indexes.
#[derive(Debug)]
pub(crate) struct Indexed {
    /// The version of the policy whose keys checked it; `None` if it has no signature to check.
    pub(crate) policy_version: Option<i64>,
    pub(crate) work: rivals::Work,
    pub(crate) signing: Signing,
    pub(crate) issued_at: String,
    pub(crate) completed_at: i64,
    pub(crate) cost: i64,
    /// Its [`Abstract`], as JSON.
    pub(crate) summary: String,
    terms: String,
    links: Vec<Digest>,
}

impl Indexed {
    /// `receipt` must come from the verifier of `trust`, or its signatures count as unchecked.
    pub(crate) fn of(
        workspace: &Workspace,
        receipt: Validated<'_>,
        trust: &Trust,
    ) -> Result<Self, Error> {
        let (summary, signing) = (Abstract::of(receipt), Signing::of(receipt, trust)?);
        let mut terms = Terms::of_abstract(workspace, &summary, &signing);
        terms.add_receipt(receipt);
        // Anyone can write a check. Only one that the policy's keys signed can ever count.
        let links = if signing.is_verified { links::named_by(receipt) } else { Vec::new() };
        Ok(Self {
            policy_version: receipt.signatures().next().map(|_| trust.version),
            issued_at: text(receipt.root(), "/timestamps/issued_at").into(),
            links,
            ..Self::new(workspace, summary, signing, terms)?
        })
    }

    /// For a stored body. `summary` stands in for one that is no valid receipt any more.
    pub(crate) fn of_stored(
        workspace: &Workspace,
        body: &[u8],
        summary: &str,
        trust: &Trust,
    ) -> Result<Self, Error> {
        if let Some(receipt) = trust.verifier().verify(body).validated() {
            return Self::of(workspace, receipt, trust);
        }
        let (summary, signing) = (record::read(summary).unwrap_or_default(), Signing::damaged()?);
        let terms = Terms::of_abstract(workspace, &summary, &signing);
        Self::new(workspace, summary, signing, terms)
    }

    fn new(
        workspace: &Workspace,
        mut summary: Abstract,
        signing: Signing,
        terms: Terms,
    ) -> Result<Self, Error> {
        if let Some((end, _)) = summary.intent.char_indices().nth(INTENT_CHARACTERS) {
            summary.intent.truncate(end);
        }
        Ok(Self {
            policy_version: None,
            work: rivals::Work::new(workspace, &summary.actor_name(), &summary.external_id),
            signing,
            issued_at: String::new(),
            completed_at: summary.completed_at.0,
            cost: cost_bits(summary.cost),
            summary: record::write(&summary)?,
            terms: terms.joined(),
            links: Vec::new(),
        })
    }

    /// About the memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        self.summary.len() + self.terms.len() + self.signing.record.len()
    }
}

/// Writes the signings, links and terms of the receipts at these places.
pub(crate) async fn write(
    transaction: &mut Connection,
    workspace: &Workspace,
    receipts: Vec<(i64, Indexed)>,
) -> Result<(), Error> {
    let (mut seen, mut signings, mut links) = (HashSet::new(), Vec::new(), Vec::new());
    let mut terms = BTreeMap::new();
    for (place, mut receipt) in receipts {
        let Signing { id, record, .. } = receipt.signing;
        if seen.insert(id.clone()) {
            signings.push([workspace.number.into(), id.into(), record.into()]);
        }
        for target in receipt.links {
            links.push([links::hash(workspace, target).into(), place.into()]);
        }
        receipt.terms.push_str(&Terms::of_place(transaction.dialect, workspace, place));
        terms.insert(place, receipt.terms);
    }
    transaction.insert("signings", signings, " ON CONFLICT DO NOTHING").await?;
    transaction.insert("links", links, " ON CONFLICT DO NOTHING").await?;
    let set_terms = sql(transaction.dialect.set_terms());
    transaction.run(set_terms.bind(record::write(&terms)?)).await.map(drop)
}
