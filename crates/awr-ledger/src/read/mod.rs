//! Reading receipts back.

mod archive;
mod judgments;
mod listed;
mod rows;

use std::cmp::Reverse;
use std::sync::Arc;

pub use archive::{Archived, Excerpt, Gaps};
use awr_model::receipt::ActorId;
use awr_model::revision::Rank;
pub use judgments::Judgment;
pub use listed::{Listed, Signer};

use crate::db::{Connection, sql};
use crate::index::rivals::{self, Work};
use crate::index::short_hash;
use crate::lanes::Reservation;
use crate::secret::as_id;
use crate::{Custody, Error, Ledger, Trust, Workspace, erase};

/// A receipt, and what the ledger keeps beside it.
#[derive(Debug, Clone)]
pub struct Stored {
    /// Its id, key and time of import.
    pub custody: Custody,
    /// Its main members, and what was found on verifying exactly the bytes in `receipt`.
    pub listed: Listed,
    /// The ledger's signature over its computed hash, as JSON. An altered receipt has none.
    pub seal: Option<String>,
    /// The receipt, byte for byte as it was submitted.
    pub receipt: String,
    _memory: Reservation,
}

impl Ledger {
    /// The receipt with this UUID or, failing that, the current revision with this producer id.
    ///
    /// Each actor has its own ids. Where several use this one, it means the work with the strongest
    /// proof, and among equals the one that the ledger had first. So a later import can take an id
    /// over only with a better signature.
    ///
    /// # Errors
    /// There is none, or it was [erased](Error::Erased).
    pub async fn receipt(&self, workspace: &Workspace, id: &str) -> Result<Stored, Error> {
        self.receipt_by(workspace, id, None).await
    }

    /// As [`receipt`](Self::receipt), taking a producer id to be that of `actor` if there is one.
    ///
    /// # Errors
    /// There is none.
    pub async fn receipt_by(
        &self,
        workspace: &Workspace,
        id: &str,
        actor: Option<&ActorId>,
    ) -> Result<Stored, Error> {
        let mut connection = self.database.read().await?;
        let trust = self.policies.now(&mut connection, workspace).await?;
        let mut place = None;
        if let Some(id) = as_id(id) {
            let select = sql("SELECT place FROM receipts WHERE workspace + 0 = ? AND id = ?");
            let found = connection.optional(select.bind(workspace.number).bind(id)).await?;
            place = found.map(|(place,)| place);
        }
        if place.is_none() {
            erase::refuse_erased(&mut connection, workspace, id).await?;
            place = current_place(&mut connection, workspace, &trust, id, actor).await?;
        }
        let place = place.ok_or(Error::NotFound("receipt"))?;
        let row = rows::read(&mut connection, workspace, &trust, &[place]).await?.pop();
        drop(connection);
        self.stored(workspace, &trust, row.ok_or(Error::NotFound("receipt"))?).await
    }

    async fn stored(
        &self,
        workspace: &Workspace,
        trust: &Arc<Trust>,
        row: rows::Row,
    ) -> Result<Stored, Error> {
        let (custody, seal) = (row.custody.clone(), row.seal.clone());
        let memory = match row.body {
            Some(_) => Reservation::default(),
            None => self.lanes().reserve(crate::Party::of(workspace), row.size).await?,
        };
        let (listed, body) = self.judge_row(workspace, trust, row).await?;
        let mut listed = [listed];
        self.add_judgments(workspace, trust, &mut listed).await?;
        let [listed] = listed;
        let receipt = String::from_utf8(body).map_err(Error::storage)?;
        Ok(Stored { custody, listed, seal, receipt, _memory: memory })
    }

    /// Up to `limit` revisions of the work that `stored` is one of: the current one, and then the
    /// others, latest import first.
    ///
    /// # Errors
    /// The database failed.
    pub async fn revisions(
        &self,
        workspace: &Workspace,
        stored: &Stored,
        limit: u16,
    ) -> Result<Vec<Listed>, Error> {
        let work = stored.listed.work;
        let mut connection = self.database.read().await?;
        let trust = self.policies.now(&mut connection, workspace).await?;
        let current = rivals::current(&mut connection, workspace, &trust, &[work.id_hash]).await?;
        let current = current.get(&work).map(|current| current.place);
        let select = sql("SELECT place FROM receipts
            WHERE workspace + 0 = ? AND id_hash = ? AND work_hash = ? ORDER BY place + 0 DESC LIMIT ?");
        let select = select.bind(workspace.number).bind(work.id_hash).bind(work.work_hash);
        let latest: Vec<(i64,)> = connection.all(select.bind(i64::from(limit))).await?;
        drop(connection);
        let others = latest.into_iter().map(|(place,)| place).filter(|it| Some(*it) != current);
        let places: Vec<i64> = current.into_iter().chain(others).take(limit.into()).collect();
        self.listed(workspace, &trust, &places).await
    }
}

/// The place of the revision that a producer's id stands for.
async fn current_place(
    connection: &mut Connection,
    workspace: &Workspace,
    trust: &Trust,
    id: &str,
    actor: Option<&ActorId>,
) -> Result<Option<i64>, Error> {
    let digest = workspace.external_digest(id);
    let id_hash = short_hash(&digest);
    let works = rivals::current(connection, workspace, trust, &[id_hash]).await?;
    if let Some(actor) = actor {
        return Ok(works.get(&Work::new(workspace, &actor.to_string(), id)).map(|it| it.place));
    }
    if works.len() < 2 {
        return Ok(works.values().next().map(|only| only.place));
    }
    let select = sql("SELECT work_hash, MIN(place) FROM receipts
        WHERE workspace + 0 = ? AND id_hash = ? AND external_digest = ? GROUP BY work_hash");
    let firsts: Vec<(i64, i64)> =
        connection.all(select.bind(workspace.number).bind(id_hash).bind(digest)).await?;
    let mut best = None;
    for (work_hash, first_place) in firsts {
        if let Some(current) = works.get(&Work { id_hash, work_hash }) {
            // With no time of issue, a rank is the strength of the proof alone.
            let order = (Rank::new(current.standing, None), Reverse(first_place));
            best = best.max(Some((order, current.place)));
        }
    }
    Ok(best.map(|(_, place)| place))
}
