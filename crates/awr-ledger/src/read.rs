//! Reading receipts back.

use awr_model::Digest;

use crate::db::{Connection, Sql, sql};
use crate::secret::as_id;
use crate::{Abstract, Custody, Error, IdempotencyKey, Ledger, Time, Workspace};

const STORED: &str =
    "SELECT r.id, r.idempotency_key, r.imported_at, r.digest, c.abstract, c.seal, c.body
    FROM receipts r JOIN receipt_contents c ON c.place = r.place WHERE ";
/// The places of one producer id, the one that reads give first.
const REVISIONS: &str =
    "SELECT place FROM receipts WHERE external_digest = ? ORDER BY intact DESC, place DESC LIMIT ";
/// Each may be large, so few are held at once.
const STORED_AT_ONCE: i64 = 64;
const DIGESTS_AT_ONCE: i64 = 10_000;

/// A receipt, and what the ledger keeps beside it.
#[derive(Debug, Clone)]
pub struct Stored {
    /// Its id, key and time of import.
    pub custody: Custody,
    /// Its main members.
    pub summary: Abstract,
    /// The ledger's signature over its computed hash, as JSON. An altered receipt has none.
    pub seal: Option<String>,
    /// The receipt, byte for byte as it was submitted.
    pub receipt: String,
}

/// A receipt in a list.
#[derive(Debug, Clone)]
pub struct Listed {
    /// The ledger's UUID.
    pub id: String,
    /// When it was imported.
    pub imported_at: Time,
    /// Its main members.
    pub summary: Abstract,
}

impl Ledger {
    /// The receipt with this UUID or, failing that, the latest revision with this producer id. An
    /// altered revision is given only if there is no intact one.
    ///
    /// # Errors
    /// There is none.
    pub async fn receipt(&self, workspace: &Workspace, id: &str) -> Result<Stored, Error> {
        let mut connection = self.database.read().await?;
        if let Some(id) = as_id(id) {
            let select = sql(STORED).push("r.workspace + 0 = ? AND r.id = ?");
            let found = stored(&mut connection, select.bind(workspace.number).bind(id)).await?;
            if let Some(receipt) = found.into_iter().next() {
                return Ok(receipt);
            }
        }
        let select = sql(STORED).push("r.place = (").push(REVISIONS).push("1)");
        let select = select.bind(workspace.external_digest(id));
        stored(&mut connection, select).await?.pop().ok_or(Error::NotFound("receipt"))
    }

    /// Up to `limit` revisions of a producer id: the intact ones and then the altered, latest first.
    ///
    /// # Errors
    /// The database failed.
    pub async fn revisions(
        &self,
        workspace: &Workspace,
        external_id: &str,
        limit: u16,
    ) -> Result<Vec<Listed>, Error> {
        let mut connection = self.database.read().await?;
        let select = sql(REVISIONS).push("?").bind(workspace.external_digest(external_id));
        let places: Vec<(i64,)> = connection.all(select.bind(i64::from(limit))).await?;
        let places: Vec<_> = places.into_iter().map(|(place,)| place).collect();
        listed(&mut connection, &places).await
    }

    /// The next few receipts in order of import, after the first `skip`; none at the end.
    ///
    /// # Errors
    /// The database failed.
    pub async fn receipts_after(
        &self,
        workspace: &Workspace,
        skip: i64,
    ) -> Result<Vec<Stored>, Error> {
        let select = sql(STORED).push("r.place > ? AND r.place <= ? ORDER BY r.place");
        let select =
            select.bind(workspace.place(skip)).bind(workspace.place(skip + STORED_AT_ONCE));
        stored(&mut self.database.read().await?, select).await
    }

    /// Gives `each` the [digest](crate::Entry::digest) of every receipt.
    ///
    /// # Errors
    /// The database failed.
    pub async fn digests(
        &self,
        workspace: &Workspace,
        mut each: impl FnMut(Digest),
    ) -> Result<(), Error> {
        let mut connection = self.database.read().await?;
        for skip in (0..).map(|page| page * DIGESTS_AT_ONCE) {
            let select = sql("SELECT digest FROM receipts WHERE place > ? AND place <= ?")
                .bind(workspace.place(skip))
                .bind(workspace.place(skip + DIGESTS_AT_ONCE));
            let rows: Vec<([u8; 32],)> = connection.all(select).await?;
            if rows.is_empty() {
                break;
            }
            rows.into_iter().for_each(|(digest,)| each(Digest(digest)));
        }
        Ok(())
    }
}

async fn stored(connection: &mut Connection, select: Sql) -> Result<Vec<Stored>, Error> {
    let read =
        |(receipt_id, key, time, digest, summary, seal, body): (_, _, _, _, String, _, _)| {
            let custody = Custody {
                receipt_id,
                idempotency_key: IdempotencyKey(key),
                imported_at: Time(time),
                digest: Digest(digest).to_string(),
            };
            let receipt = String::from_utf8(body).map_err(Error::storage)?;
            Ok(Stored { custody, summary: serde_json::from_str(&summary)?, seal, receipt })
        };
    connection.all(select).await?.into_iter().map(read).collect()
}

/// The receipts at `places`, in that order.
pub(crate) async fn listed(
    connection: &mut Connection,
    places: &[i64],
) -> Result<Vec<Listed>, Error> {
    if places.is_empty() {
        return Ok(Vec::new());
    }
    let select = sql("SELECT r.place, r.id, r.imported_at, c.abstract
        FROM receipts r JOIN receipt_contents c ON c.place = r.place WHERE r.place IN (");
    let select = select.one_of(places).push(")");
    let mut rows: Vec<(i64, String, i64, String)> = connection.all(select).await?;
    rows.sort_by_cached_key(|row| places.iter().position(|place| *place == row.0));
    let read = |(_, id, time, summary): (_, _, _, String)| {
        Ok(Listed { id, imported_at: Time(time), summary: serde_json::from_str(&summary)? })
    };
    rows.into_iter().map(read).collect()
}
