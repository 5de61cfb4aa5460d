//! A workspace's trust policy.
//!
//! No verdict is stored. A receipt that is shown is verified from its bytes, under the policy of
//! that moment. Filters and sums, which pass over too many receipts for that, apply the same
//! policy to the record of [who signed](signing).

mod signing;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use awr_model::Verifier;
use awr_policy::{Policy, Signer, Signers};
pub(crate) use signing::{Judged, Signing};

use crate::db::{Connection, sql};
use crate::error::Cause;
use crate::mutex::locked;
use crate::search::Terms;
use crate::{Error, Ledger, Workspace};

/// The most verdicts on signings that are remembered.
const MAX_REMEMBERED: usize = 10_000;

/// One version of a workspace's trust policy, or its lack of one.
pub struct Trust {
    /// It grows with every change. No workspace starts with a policy, so 0 is none.
    pub(crate) version: i64,
    pub(crate) signers: Option<Signers>,
    verifier: Verifier,
    /// The place of each key id among the signers.
    places: HashMap<String, usize>,
    /// By the signing's id. They last as long as this version does.
    verdicts: Mutex<HashMap<String, Judged>>,
}

impl Trust {
    pub(crate) fn new(version: i64, policy: Option<&[u8]>) -> Result<Self, Error> {
        let mut trust = Self::none();
        trust.version = version;
        if let Some(policy) = policy {
            let text = awr_model::decode(policy).map_err(|it| Error::Policy(Cause::new(it)))?;
            let policy = Policy::parse(&text).map_err(|error| unreadable(&text, &error))?;
            let signers = policy.signers().clone();
            for (place, signer) in signers.list().iter().enumerate() {
                trust.places.insert(signer.key_id.clone(), place);
            }
            trust.verifier = signers.verifier();
            trust.signers = Some(signers);
        }
        Ok(trust)
    }

    pub(crate) fn none() -> Self {
        let (places, verdicts) = Default::default();
        Self { version: 0, signers: None, verifier: Verifier::new(), places, verdicts }
    }

    /// A verifier with the policy's keys and trust. Without a policy it checks no signature.
    pub fn verifier(&self) -> &Verifier {
        &self.verifier
    }

    /// Whether the workspace has a policy.
    pub fn has_policy(&self) -> bool {
        self.signers.is_some()
    }

    pub(crate) fn listed(&self) -> &[Signer] {
        self.signers.as_ref().map_or(&[], Signers::list)
    }

    pub(crate) fn signer(&self, key_id: &str) -> Option<&Signer> {
        self.listed().get(*self.places.get(key_id)?)
    }

    /// The person who answers for the key with this id, as `human:ID`.
    pub(crate) fn owner(&self, key_id: &str) -> Option<String> {
        Some(self.signers.as_ref()?.owner(key_id)?.to_string())
    }

    /// What each of the signings with these `ids` comes to.
    pub(crate) async fn judge(
        &self,
        connection: &mut Connection,
        workspace: &Workspace,
        ids: &[&str],
    ) -> Result<HashMap<String, Judged>, Error> {
        let (mut judged, mut unknown) = (HashMap::new(), Vec::new());
        {
            let remembered = locked(&self.verdicts);
            for &id in ids {
                if judged.contains_key(id) {
                    continue;
                }
                if let Some(verdict) = remembered.get(id) {
                    judged.insert(id.to_owned(), verdict.clone());
                } else {
                    unknown.push(id);
                }
            }
        }
        let select = sql("SELECT id, record FROM signings WHERE workspace = ? AND id");
        let rows: Vec<(String, String)> =
            connection.all_in(select.bind(workspace.number), &unknown).await?;
        for (id, record) in rows {
            let verdict = Signing::judge(&record, self)?;
            let mut remembered = locked(&self.verdicts);
            if remembered.len() == MAX_REMEMBERED {
                remembered.clear();
            }
            remembered.insert(id.clone(), verdict.clone());
            judged.insert(id, verdict);
        }
        Ok(judged)
    }
}

/// Names the line and does not quote it, since a private key may have been pasted there.
fn unreadable(text: &str, error: &awr_policy::Error) -> Error {
    let before = error.span().and_then(|span| text.get(..span.start));
    Error::Policy(Cause::new(match before {
        Some(before) => format!("line {}: {error}", before.matches('\n').count() + 1),
        None => error.to_string(),
    }))
}

/// The latest policy that this process has read of each workspace.
#[derive(Clone, Default)]
pub(crate) struct Policies(Arc<Mutex<HashMap<i64, Arc<Trust>>>>);

impl Policies {
    pub(crate) fn last_read(&self, workspace: &Workspace) -> Option<Arc<Trust>> {
        locked(&self.0).get(&workspace.number).cloned()
    }

    /// The policy of `workspace`, whose version has just been read as `version`.
    pub(crate) async fn at(
        &self,
        connection: &mut Connection,
        workspace: &Workspace,
        version: i64,
    ) -> Result<Arc<Trust>, Error> {
        if let Some(trust) = self.last_read(workspace).filter(|it| it.version == version) {
            return Ok(trust);
        }
        let select = sql("SELECT policy_version, policy FROM workspaces WHERE number = ?");
        let (version, policy): (i64, Option<Vec<u8>>) =
            connection.one(select.bind(workspace.number)).await?;
        let trust = Arc::new(Trust::new(version, policy.as_deref())?);
        locked(&self.0).insert(workspace.number, trust.clone());
        Ok(trust)
    }

    pub(crate) async fn now(
        &self,
        connection: &mut Connection,
        workspace: &Workspace,
    ) -> Result<Arc<Trust>, Error> {
        let version = workspace.usage(connection).await?.policy_version;
        self.at(connection, workspace, version).await
    }
}

impl Ledger {
    /// The workspace's trust policy as it is now.
    ///
    /// # Errors
    /// The database failed.
    pub async fn trust(&self, workspace: &Workspace) -> Result<Arc<Trust>, Error> {
        self.policies.now(&mut self.database.read().await?, workspace).await
    }

    /// The text of the workspace's policy, if it has one.
    ///
    /// # Errors
    /// The database failed.
    pub async fn policy(&self, workspace: &Workspace) -> Result<Option<Vec<u8>>, Error> {
        let select = sql("SELECT policy FROM workspaces WHERE number = ?").bind(workspace.number);
        let (policy,) = self.database.read().await?.one(select).await?;
        Ok(policy)
    }

    /// Gives the workspace the signers of `policy`, the text of a policy file, or takes them away.
    /// Every receipt that is read from now on is judged by it.
    ///
    /// Call [`reindex`](Self::reindex) next. Until that ends, filters and sums take a stored
    /// signature as untrusted if its key or its key's window is new.
    ///
    /// # Errors
    /// The [policy](Error::Policy) cannot be read.
    pub async fn set_policy(
        &self,
        workspace: &Workspace,
        policy: Option<&[u8]>,
    ) -> Result<(), Error> {
        let new = Trust::new(0, policy)?;
        let mut transaction = self.database.write().await?;
        let version = workspace.lock(&mut transaction).await?.policy_version;
        let old = match self.policies.at(&mut transaction, workspace, version).await {
            Err(Error::Policy(_)) => self.no_policy.clone(),
            old => old?,
        };
        for signer in new.listed() {
            let earlier = old.signer(&signer.key_id).map(signing::conditions);
            if earlier != Some(signing::conditions(signer)) {
                let queue = sql("INSERT INTO reindexing VALUES (?, ?, 0)
                    ON CONFLICT (workspace, term) DO UPDATE SET done = 0");
                let term = Terms::filter_term(workspace, "signer", &signer.key_id);
                transaction.run(queue.bind(workspace.number).bind(term)).await?;
            }
        }
        let update = sql("UPDATE workspaces SET policy = ?, policy_version = ? WHERE number = ?");
        let update = update.bind(policy.map(<[u8]>::to_vec)).bind(version + 1);
        transaction.run(update.bind(workspace.number)).await?;
        transaction.commit().await
    }
}
