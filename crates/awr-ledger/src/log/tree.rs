//! Reading the stored tree: its hashes and its entries.

use std::collections::HashMap;

use awr_log::SignedCheckpoint;
use awr_log::merkle::{Edge, Plan, Subtree};
use awr_log::tile::{Level, Tile, bundle};
use awr_model::Digest;

use super::{Log, index_in};
use crate::db::{Connection, sql};
use crate::{Error, Ledger};

/// A signed tree, with the hashes that some proofs at its size need.
#[derive(Debug)]
pub(crate) struct Tree {
    pub(super) log_id: String,
    pub(super) checkpoint: SignedCheckpoint,
    pub(super) nodes: Nodes,
}

/// The roots of some complete subtrees.
pub(super) type Nodes = HashMap<Subtree, Digest>;

impl Log {
    /// The roots of those of `subtrees` that are stored.
    pub(super) async fn nodes(
        &self,
        connection: &mut Connection,
        subtrees: &[Subtree],
    ) -> Result<Nodes, Error> {
        let slots: Vec<i64> = subtrees.iter().map(|it| self.slot(it.last_leaf())).collect();
        let select = sql("SELECT slot, nodes FROM log_entries WHERE slot");
        let mut nodes = Nodes::new();
        for (slot, roots) in connection.all_in::<(i64, Vec<u8>)>(select, &slots).await? {
            for (height, root) in (0..u64::BITS).zip(roots.as_chunks().0) {
                nodes.insert(Subtree { height, index: index_in(slot) >> height }, Digest(*root));
            }
        }
        Ok(nodes)
    }

    /// The root of the first `size` entries, if they are stored.
    pub(super) async fn root_at(
        &self,
        connection: &mut Connection,
        size: u64,
    ) -> Result<Option<Digest>, Error> {
        let nodes = self.nodes(connection, &Subtree::covering(size)).await?;
        Ok(Edge::from_stored(size, |it| nodes.get(&it).copied()).map(|edge| edge.root()))
    }
}

impl Ledger {
    /// The body of a tile or an entry bundle, of any width that the log's newest checkpoint covers.
    ///
    /// # Errors
    /// The log [has no such tile](Error::NotFound).
    pub async fn tile(&self, log: &Log, tile: Tile) -> Result<Vec<u8>, Error> {
        const MISSING: Error = Error::NotFound("tile");
        if !tile.is_within(log.size()) {
            return Err(MISSING);
        }
        let mut connection = self.database.read().await?;
        if tile.level() == Level::Entries {
            let items = tile.items();
            let select =
                sql("SELECT entry FROM log_entries WHERE slot >= ? AND slot < ? ORDER BY slot");
            let select = select.bind(log.slot(items.start)).bind(log.slot(items.end));
            let rows: Vec<(Vec<u8>,)> = connection.all(select).await?;
            if rows.len() != items.count() {
                return Err(MISSING);
            }
            return bundle(rows.into_iter().map(|(entry,)| entry)).map_err(Error::storage);
        }
        let subtrees: Vec<Subtree> = tile.subtrees().collect();
        let nodes = log.nodes(&mut connection, &subtrees).await?;
        let mut body = Vec::new();
        for subtree in &subtrees {
            body.extend(nodes.get(subtree).ok_or(MISSING)?.0);
        }
        Ok(body)
    }

    /// The proof that the tree of `log`'s checkpoint extends its first `old_size` entries.
    ///
    /// # Errors
    /// The log is smaller than that, or its stored hashes are incomplete.
    pub async fn consistency_proof(&self, log: &Log, old_size: u64) -> Result<Vec<Digest>, Error> {
        let plan = Plan::consistency(old_size, log.size()).ok_or(Error::NotFound("tree"))?;
        let nodes = log.nodes(&mut self.database.read().await?, &plan.subtrees()).await?;
        let proof = plan.proof(|subtree| nodes.get(&subtree).copied());
        proof.ok_or_else(|| Error::storage("a part of the log is missing"))
    }
}
