//! Removing a receipt's content, and logging that it was removed.

use std::collections::HashSet;

use awr_log::Entry;
use awr_model::Digest;
use awr_model::jcs::Printable;

use crate::db::{Connection, Sql, sql};
use crate::index::rivals::{self, Work};
use crate::index::short_hash;
use crate::log::{Appender, index_in};
use crate::secret::{as_id, random};
use crate::{Error, Ledger, Log, Time, Workspace};

const MAX_REASON_CHARACTERS: usize = 500;
/// The most ids that an error lists.
const MAX_NAMED: usize = 20;

/// All that is left of an erased receipt.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Erasure {
    /// The ledger's UUID for the receipt.
    pub receipt_id: String,
    /// The index of the erasure's own entry.
    pub index: u64,
    /// The operator's reason.
    pub reason: String,
    /// With the reason, it rebuilds the entry.
    pub salt: [u8; 32],
    /// When the receipt was erased.
    pub erased_at: Time,
}

/// What [`Ledger::erase`] did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Erased {
    /// One for each time that the same content was imported.
    pub erasures: Vec<Erasure>,
    /// The ids of the other revisions of the same work, which are still there.
    pub other_revisions: Vec<String>,
}

/// The columns that an erasure needs.
struct Row {
    place: i64,
    id: String,
    digest: Vec<u8>,
    work: Work,
    slot: Option<i64>,
}

impl Ledger {
    /// Erases the receipt with this UUID, or the only one with this producer's id: its body and all
    /// that was worked out from it, in every copy. The log gains an entry for each copy.
    ///
    /// Call [`scrub`](Self::scrub) next, since SQLite's files still hold the old bytes.
    ///
    /// # Errors
    /// There is no such receipt or it is [erased](Error::Erased) already, several have that id, the
    /// reason is empty or long, or the log takes no entry.
    pub async fn erase(
        &self,
        workspace: &Workspace,
        id: &str,
        reason: &str,
    ) -> Result<Erased, Error> {
        check_reason(reason)?;
        let mut transaction = self.database.write().await?;
        workspace.lock(&mut transaction).await?;
        let target = find(&mut transaction, workspace, id).await?;
        let mut appender = match self.logs.open(&mut transaction, workspace).await? {
            Ok(appender) => appender,
            Err(refusal) => return transaction.commit().await.and(Err(refusal)),
        };

        let Work { id_hash, work_hash } = target.work;
        let of_work = sql("id_hash = ? AND work_hash = ?").bind(id_hash).bind(work_hash);
        let mut erased = Erased { erasures: Vec::new(), other_revisions: Vec::new() };
        for row in rows(&mut transaction, workspace, of_work).await? {
            if row.digest == target.digest {
                erased.erasures.push(remove(&mut transaction, &mut appender, row, reason).await?);
            } else {
                erased.other_revisions.push(row.id);
            }
        }
        rivals::settle_again(&mut transaction, workspace, target.work).await?;
        remove_unused_signings(&mut transaction, workspace).await?;
        let count =
            sql("UPDATE workspaces SET erased = erased + ?, works = works - ? WHERE number = ?")
                .bind(i64::try_from(erased.erasures.len()).map_err(Error::storage)?)
                .bind(i64::from(erased.other_revisions.is_empty()));
        transaction.run(count.bind(workspace.number)).await?;
        let tree = appender.sign(&mut transaction).await?;
        self.logs.commit(transaction, &[tree]).await?;
        Ok(erased)
    }

    /// Writes a SQLite file anew, so that it keeps nothing that was deleted. Imports wait for that.
    /// PostgreSQL's files are its operator's to vacuum.
    ///
    /// # Errors
    /// The disk has no room for a copy, or another program keeps reading the old pages.
    pub async fn scrub(&self) -> Result<(), Error> {
        self.database.scrub().await
    }

    /// The erasure whose entry is at `index` of `log`.
    ///
    /// # Errors
    /// There is none.
    pub async fn erasure(&self, log: &Log, index: u64) -> Result<Erasure, Error> {
        let condition = sql("slot = ?").bind(log.slot(index));
        let mut found = erasures(&mut self.database.read().await?, condition).await?;
        found.pop().ok_or(Error::NotFound("erasure"))
    }

    /// The latest `limit` erasures that `log` has, latest first.
    ///
    /// # Errors
    /// The database failed.
    pub async fn erasures(&self, log: &Log, limit: u16) -> Result<Vec<Erasure>, Error> {
        let condition = sql("slot >= ? AND slot < ? ORDER BY slot DESC LIMIT ?");
        let condition =
            condition.bind(log.slot(0)).bind(log.slot(log.size())).bind(i64::from(limit));
        erasures(&mut self.database.read().await?, condition).await
    }
}

fn check_reason(reason: &str) -> Result<(), Error> {
    let is_sound = !reason.trim().is_empty()
        && reason.chars().count() <= MAX_REASON_CHARACTERS
        && !reason.chars().any(Printable::escapes);
    let rule = format!("a reason is one line of 1 to {MAX_REASON_CHARACTERS} printable characters");
    if is_sound { Ok(()) } else { Err(Error::Invalid(rule)) }
}

async fn erasures(connection: &mut Connection, condition: Sql) -> Result<Vec<Erasure>, Error> {
    let select = sql("SELECT id, slot, salt, reason, erased_at FROM erasures WHERE ");
    let rows: Vec<(String, i64, Vec<u8>, String, i64)> =
        connection.all(select.append(condition)).await?;
    let mut found = Vec::new();
    for (receipt_id, slot, salt, reason, time) in rows {
        let (index, salt) = (index_in(slot), salt.try_into().unwrap_or_default());
        found.push(Erasure { receipt_id, index, reason, salt, erased_at: Time(time) });
    }
    Ok(found)
}

/// Fails if `id` is the UUID of an erased receipt. Ask before it is taken for a producer's id:
/// anyone can give a receipt that id, which must not stand in for the erased one.
pub(crate) async fn refuse_erased(
    connection: &mut Connection,
    workspace: &Workspace,
    id: &str,
) -> Result<(), Error> {
    let Some(id) = as_id(id) else { return Ok(()) };
    let condition = sql("id = ? AND place + 0 BETWEEN ? AND ? ORDER BY slot + 0").bind(id);
    let condition = condition.bind(workspace.place(0)).bind(workspace.place(i64::MAX));
    match erasures(connection, condition).await?.pop() {
        Some(erasure) => Err(Error::Erased(Box::new(erasure))),
        None => Ok(()),
    }
}

async fn rows(
    transaction: &mut Connection,
    workspace: &Workspace,
    condition: Sql,
) -> Result<Vec<Row>, Error> {
    type Columns = (i64, String, Vec<u8>, i64, i64, Option<i64>);
    let select = sql("SELECT place, id, digest, id_hash, work_hash, slot FROM receipts
        WHERE workspace + 0 = ? AND ");
    let select = select.bind(workspace.number).append(condition).push(" ORDER BY place + 0");
    let mut rows = Vec::new();
    for (place, id, digest, id_hash, work_hash, slot) in transaction.all::<Columns>(select).await? {
        rows.push(Row { place, id, digest, work: Work { id_hash, work_hash }, slot });
    }
    Ok(rows)
}

/// An erasure cannot be undone, so an id that could mean two things means neither.
async fn find(transaction: &mut Connection, workspace: &Workspace, id: &str) -> Result<Row, Error> {
    let mut found = rows(transaction, workspace, sql("id = ?").bind(as_id(id))).await?;
    if found.is_empty() {
        refuse_erased(transaction, workspace, id).await?;
        let digest = workspace.external_digest(id);
        let condition = sql("id_hash = ? AND external_digest = ?").bind(short_hash(&digest));
        found = rows(transaction, workspace, condition.bind(digest)).await?;
    }
    if found.iter().any(|row| row.digest != found[0].digest) {
        let ids: Vec<&str> = found.iter().take(MAX_NAMED).map(|row| row.id.as_str()).collect();
        return Err(Error::Invalid(format!(
            "{} receipts have this id; name those to erase by the ledger's ids, such as {}",
            found.len(),
            ids.join(" ")
        )));
    }
    found.pop().ok_or(Error::NotFound("receipt"))
}

async fn remove(
    transaction: &mut Connection,
    appender: &mut Appender,
    row: Row,
    reason: &str,
) -> Result<Erasure, Error> {
    let erased_index = row.slot.and_then(|slot| appender.log.index(slot));
    let erased_index = erased_index.ok_or_else(|| {
        Error::Invalid("the log has no entry for it, so the database was edited by hand".into())
    })?;
    let (salt, erased_at) = (*random()?, Time::now());
    let entry = Entry::erasure(erased_index, erased_at.0.cast_unsigned(), &salt, reason);
    let index = appender.push(&entry, None);
    for delete in [
        "DELETE FROM receipts WHERE place = ?",
        "DELETE FROM receipt_contents WHERE place = ?",
        "DELETE FROM links WHERE place = ?",
        transaction.dialect.delete_terms(),
    ] {
        transaction.run(sql(delete).bind(row.place)).await?;
    }
    let insert = sql("INSERT INTO erasures VALUES (?, ?, ?, ?, ?, ?)")
        .bind(row.place)
        .bind(&*row.id)
        .bind(appender.log.slot(index))
        .bind(salt.to_vec())
        .bind(reason)
        .bind(erased_at.0);
    transaction.run(insert).await?;
    Ok(Erasure { receipt_id: row.id, index, reason: reason.into(), salt, erased_at })
}

/// Repeats the workspace's erasures in a successor log, which must not hide them. A random entry
/// stands for each receipt, since nothing is left to make one of.
pub(crate) async fn log_again(
    transaction: &mut Connection,
    workspace: &Workspace,
    appender: &mut Appender,
) -> Result<(), Error> {
    let select = sql("SELECT place, reason, erased_at FROM erasures
        WHERE place BETWEEN ? AND ? ORDER BY place");
    let select = select.bind(workspace.place(0)).bind(workspace.place(i64::MAX));
    for (place, reason, time) in transaction.all::<(i64, String, i64)>(select).await? {
        let (erased, salt) = (appender.push(&Entry::Receipt(Digest(*random()?)), None), random()?);
        let index =
            appender.push(&Entry::erasure(erased, time.cast_unsigned(), &salt, &reason), None);
        let update = sql("UPDATE erasures SET slot = ?, salt = ? WHERE place = ?");
        transaction
            .run(update.bind(appender.log.slot(index)).bind(salt.to_vec()).bind(place))
            .await?;
    }
    Ok(())
}

/// A record of who signed names the actor. Those of earlier policies are left over too.
async fn remove_unused_signings(
    transaction: &mut Connection,
    workspace: &Workspace,
) -> Result<(), Error> {
    let select = sql("SELECT DISTINCT signing FROM receipts WHERE place BETWEEN ? AND ?");
    let select = select.bind(workspace.place(0)).bind(workspace.place(i64::MAX));
    let used: HashSet<(String,)> = transaction.all(select).await?.into_iter().collect();
    let select = sql("SELECT id FROM signings WHERE workspace = ?").bind(workspace.number);
    for signing in transaction.all::<(String,)>(select).await? {
        if !used.contains(&signing) {
            let delete = sql("DELETE FROM signings WHERE workspace = ? AND id = ?");
            transaction.run(delete.bind(workspace.number).bind(signing.0)).await?;
        }
    }
    Ok(())
}
