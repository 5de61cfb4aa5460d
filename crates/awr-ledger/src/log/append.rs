//! Adding entries to a log, and signing the tree that has them.

use std::sync::Arc;

use awr_log::merkle::{Edge, Subtree};
use awr_log::{Entry, LogSigner};

use super::tree::Nodes;
use super::{Log, Logs, Tree, guard};
use crate::db::{Arg, Connection, sql};
use crate::{Error, Ledger, Workspace};

/// A log that is known to be at the last tree which its key signed.
pub(crate) struct Appender {
    pub(crate) log: Log,
    signer: Arc<LogSigner>,
    edge: Edge,
    /// The old edge and all that was added, which is what the proofs of the new entries need.
    nodes: Nodes,
    rows: Vec<[Arg; 4]>,
}

/// The inner error says why this log takes no entry. The transaction is then still sound, and must
/// be committed, since it may have halted the log.
type Opened = Result<Result<Appender, Error>, Error>;

impl Logs {
    /// The workspace must be locked.
    pub(crate) async fn open(&self, transaction: &mut Connection, workspace: &Workspace) -> Opened {
        match self.open_to_backfill(transaction, workspace).await? {
            Ok(appender) if appender.log.backfilled.is_some() => Ok(Err(Error::Busy)),
            opened => Ok(opened),
        }
    }

    pub(super) async fn open_to_backfill(
        &self,
        transaction: &mut Connection,
        workspace: &Workspace,
    ) -> Opened {
        let log = Log::current(transaction, workspace).await?;
        let halted = |evidence| Error::Halted { workspace: workspace.name.clone(), evidence };
        if let Some(evidence) = log.halted {
            return Ok(Err(halted(evidence)));
        }
        let signed = log.checkpoint.unverified();
        let edge = Edge::from_bytes(signed.size, &log.edge).filter(|it| it.root() == signed.root);
        let Some(edge) = edge else {
            return Ok(Err(halted("its stored tree does not give its signed root".into())));
        };
        let heads = match self.guard.heads(&log) {
            Ok(heads) => heads,
            Err(unreadable) => return Ok(Err(unreadable)),
        };
        let objection = match self.guard.ending(&log) {
            Some(file) => Some(format!("the file {} says that it has a successor", file.display())),
            None => guard::objection(transaction, &log, heads).await?,
        };
        if let Some(evidence) = objection {
            transaction.run(log.halt(&evidence)).await?;
            return Ok(Err(halted(evidence)));
        }
        let Some(signer) = self.keys.signer(transaction, &log).await? else {
            return Ok(Err(Error::LogSecret));
        };
        let mut nodes = Nodes::new();
        for subtree in Subtree::covering(edge.size()) {
            nodes.extend(edge.get(subtree).map(|root| (subtree, root)));
        }
        Ok(Ok(Appender { log, signer, edge, nodes, rows: Vec::new() }))
    }

    /// Commits a transaction that signed `trees`, and notes them outside the database.
    pub(crate) async fn commit(
        &self,
        transaction: Connection,
        trees: &[Arc<Tree>],
    ) -> Result<(), Error> {
        transaction.commit().await?;
        for tree in trees {
            // The receipts are stored, so their import must not fail now. An older note stays true.
            let _ = self.guard.note(&tree.log_id, tree.checkpoint.unverified());
        }
        Ok(())
    }
}

impl Appender {
    /// Returns the entry's index. `position` is that of the receipt, for a receipt's entry.
    pub(crate) fn push(&mut self, entry: &Entry, position: Option<i64>) -> u64 {
        let index = self.edge.size();
        let mut roots = Vec::new();
        for (subtree, root) in self.edge.append(entry.leaf()) {
            self.nodes.insert(subtree, root);
            roots.extend(root.0);
        }
        let slot = self.log.slot(index);
        self.rows.push([slot.into(), entry.encode().into(), roots.into(), position.into()]);
        index
    }

    /// Stores the entries and the new checkpoint. Nobody may see that before [`Logs::commit`].
    pub(crate) async fn sign(self, transaction: &mut Connection) -> Result<Arc<Tree>, Error> {
        let checkpoint = self.signer.sign(self.edge.size(), self.edge.root());
        transaction.insert("log_entries", self.rows, "").await?;
        let update = sql("UPDATE logs SET edge = ?, checkpoint = ? WHERE number = ?");
        let update = update.bind(self.edge.to_bytes()).bind(checkpoint.to_string());
        transaction.run(update.bind(self.log.number)).await?;
        Ok(Arc::new(Tree { log_id: self.log.id, checkpoint, nodes: self.nodes }))
    }
}

impl Ledger {
    /// Checks what an import would, and notes the log's checkpoint outside the database.
    ///
    /// # Errors
    /// The log is [halted](Error::Halted), [needs its secret](Error::LogSecret), or [cannot be
    /// noted](Error::Unnoted).
    pub async fn check_log(&self, workspace: &Workspace) -> Result<(), Error> {
        let mut transaction = self.database.write().await?;
        workspace.lock(&mut transaction).await?;
        let opened = self.logs.open_to_backfill(&mut transaction, workspace).await?;
        transaction.commit().await?;
        let log = opened?.log;
        self.logs.guard.note(&log.id, log.checkpoint.unverified())
    }
}
