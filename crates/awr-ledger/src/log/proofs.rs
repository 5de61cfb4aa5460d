//! Proofs that receipts are in the log.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use awr_log::merkle::Plan;
use awr_log::{Opening, Proof};
use uuid::Uuid;

use super::{Log, Tree};
use crate::db::sql;
use crate::{Error, Ledger, Party, Workspace};

/// Which checkpoint a proof leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum At {
    /// The log's newest.
    Newest,
    /// The newest that witnesses cosigned.
    Witnessed,
}

/// A receipt's entry in a signed tree.
#[derive(Debug, Clone)]
pub struct Logged {
    pub(crate) tree: Arc<Tree>,
    pub(crate) index: u64,
    pub(crate) opening: Opening,
}

impl Logged {
    /// The offline proof. `None` if hashes were removed from the database.
    pub fn proof(&self) -> Option<Proof> {
        let Tree { checkpoint, nodes, .. } = &*self.tree;
        let plan = Plan::inclusion(self.index, checkpoint.unverified().size)?;
        Some(Proof {
            extra: Some(self.opening.to_bytes().to_vec()),
            index: self.index,
            path: plan.proof(|subtree| nodes.get(&subtree).copied())?,
            checkpoint: checkpoint.clone(),
        })
    }
}

/// From the columns of a receipt's row, unless they are damaged.
pub(crate) fn opening(salt: &[u8], id: &str, imported_at: i64) -> Option<Opening> {
    Some(Opening {
        salt: salt.try_into().ok()?,
        id: Uuid::try_parse(id).ok()?.into_bytes(),
        imported_at: imported_at.cast_unsigned(),
    })
}

impl Ledger {
    /// The entries of the receipts with these ledger ids, by id. One that the checkpoint does not
    /// cover is left out.
    ///
    /// # Errors
    /// The database failed.
    pub async fn logged(
        &self,
        workspace: &Workspace,
        ids: Vec<String>,
        at: At,
    ) -> Result<HashMap<String, Logged>, Error> {
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let is_quick = ids.len() == 1;
        let read = self.clone().read_logged(workspace.clone(), ids, at);
        if is_quick { read.await } else { self.lanes().run(Party::of(workspace), 0, read).await }
    }

    async fn read_logged(
        self,
        workspace: Workspace,
        ids: Vec<String>,
        at: At,
    ) -> Result<HashMap<String, Logged>, Error> {
        let mut connection = self.database.read().await?;
        let log = Log::current(&mut connection, &workspace).await?;
        let checkpoint = match (at, &log.witnessed) {
            (At::Newest, _) => log.checkpoint.clone(),
            (At::Witnessed, Some(witnessed)) => witnessed.clone(),
            (At::Witnessed, None) => return Ok(HashMap::new()),
        };
        let select = sql("SELECT id, imported_at, slot, salt FROM receipts
            WHERE workspace + 0 = ? AND slot IS NOT NULL AND salt IS NOT NULL AND id");
        let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
        let rows: Vec<(String, i64, i64, Vec<u8>)> =
            connection.all_in(select.bind(workspace.number), &ids).await?;

        let (mut entries, mut subtrees) = (Vec::new(), HashSet::new());
        for (id, imported_at, slot, salt) in rows {
            if let Some(index) = log.index(slot)
                && let Some(plan) = Plan::inclusion(index, checkpoint.unverified().size)
                && let Some(opening) = opening(&salt, &id, imported_at)
            {
                subtrees.extend(plan.subtrees());
                entries.push((id, index, opening));
            }
        }
        let nodes = log.nodes(&mut connection, &Vec::from_iter(subtrees)).await?;
        let tree = Arc::new(Tree { log_id: log.id, checkpoint, nodes });
        let mut logged = HashMap::new();
        for (id, index, opening) in entries {
            logged.insert(id, Logged { tree: tree.clone(), index, opening });
        }
        Ok(logged)
    }
}
