//! One transaction's worth of imports.

use std::collections::HashMap;

use super::{Entry, Imported, Outcomes};
use crate::db::{Arg, Connection, Database, sql};
use crate::sealing::Sealer;
use crate::secret::new_id;
use crate::{Error, Time, Workspace};

/// The most keys looked up by one statement.
const KEYS_AT_ONCE: usize = 64;

/// Stores each workspace's entries. The outcomes, in the same order, are on disk.
pub(super) async fn all(
    database: &Database,
    work: Vec<(Workspace, Vec<Entry>)>,
) -> Result<Outcomes, Error> {
    let mut transaction = database.write().await?;
    let sealer = Sealer::current(&mut transaction).await?;
    let mut outcomes = Vec::new();
    for (workspace, entries) in work {
        outcomes.extend(store(&mut transaction, &sealer, &workspace, entries).await?);
    }
    transaction.commit().await.map(|()| outcomes)
}

async fn store(
    transaction: &mut Connection,
    sealer: &Sealer,
    workspace: &Workspace,
    entries: Vec<Entry>,
) -> Result<Outcomes, Error> {
    // Keys are looked up after the lock, in a statement of their own, so no winner is missed.
    let mut usage = workspace.lock(transaction).await?;
    let mut taken = taken_keys(transaction, workspace, &entries).await?;
    let now = Time::now();
    let signed_at = now.to_string();
    let (mut outcomes, mut rows) = (Vec::new(), Rows::default());
    for mut entry in entries {
        outcomes.push(match (taken.get(&entry.key.0), usage.quota) {
            (Some((id, digest)), _) if *digest == entry.digest.0 => {
                Ok(Imported { id: id.clone(), imported_at: None })
            }
            (Some(_), _) => Err(Error::KeyConflict),
            (None, Some(quota)) if usage.receipts >= quota => Err(Error::OverQuota(quota)),
            (None, _) => {
                usage.receipts += 1;
                let (id, time) = entry.earlier.take().unwrap_or_else(|| (new_id(), now));
                let seal = entry.intact.map(|hash| sealer.seal(&hash, &signed_at)).transpose()?;
                taken.insert(entry.key.0.clone(), (id.clone(), entry.digest.0.to_vec()));
                rows.add(workspace, usage.receipts, (&id, time), seal, entry);
                Ok(Imported { id, imported_at: Some(time) })
            }
        });
    }
    if !rows.receipts.is_empty() {
        let count = sql("UPDATE workspaces SET receipts = ? WHERE number = ?");
        transaction.run(count.bind(usage.receipts).bind(workspace.number)).await?;
        transaction.insert(("receipts", "(?, ?, ?, ?, ?, ?, ?, ?, ?)"), rows.receipts).await?;
        transaction.insert(("receipt_contents", "(?, ?, ?, ?)"), rows.contents).await?;
        transaction.insert(transaction.dialect.terms_row(), rows.terms).await?;
    }
    Ok(outcomes)
}

/// The id and digest stored under each of the entries' keys that is in use.
async fn taken_keys(
    transaction: &mut Connection,
    workspace: &Workspace,
    entries: &[Entry],
) -> Result<HashMap<String, (String, Vec<u8>)>, Error> {
    let mut taken = HashMap::new();
    for some in entries.chunks(KEYS_AT_ONCE) {
        let keys: Vec<_> = some.iter().map(|entry| entry.key.0.as_str()).collect();
        let select =
            sql("SELECT idempotency_key, id, digest FROM receipts WHERE workspace + 0 = ?");
        let select = select.bind(workspace.number).push(" AND idempotency_key IN (");
        let rows = transaction.all(select.one_of(&keys).push(")")).await?;
        taken.extend(rows.into_iter().map(|(key, id, digest)| (key, (id, digest))));
    }
    Ok(taken)
}

#[derive(Default)]
struct Rows {
    receipts: Vec<[Arg; 9]>,
    contents: Vec<[Arg; 4]>,
    terms: Vec<[Arg; 2]>,
}

impl Rows {
    fn add(
        &mut self,
        workspace: &Workspace,
        position: i64,
        (id, imported_at): (&str, Time),
        seal: Option<String>,
        entry: Entry,
    ) {
        let place = workspace.place(position);
        self.receipts.push([
            place.into(),
            workspace.number.into(),
            id.into(),
            entry.key.0.into(),
            entry.digest.0.to_vec().into(),
            entry.external_digest.into(),
            i64::from(entry.intact.is_some()).into(),
            entry.completed_at.0.into(),
            imported_at.0.into(),
        ]);
        self.contents.push([place.into(), entry.summary.into(), seal.into(), entry.body.into()]);
        self.terms.push([place.into(), entry.terms.into()]);
    }
}
