//! One transaction's worth of imports.

use std::collections::HashMap;
use std::sync::Arc;

use awr_model::Digest;

use super::{Entry, Imported, Outcomes, held};
use crate::db::{Arg, Connection, Database, sql};
use crate::index::{self, Indexed, key_columns, rivals};
use crate::log::{Logs, Tree, opening};
use crate::sealing::{Sealer, Sealers};
use crate::secret::{new_id, salts};
use crate::trust::Policies;
use crate::{Error, Logged, Time, Workspace};

/// What the writing task works with.
pub(crate) struct Writer {
    pub(crate) database: Database,
    pub(crate) policies: Policies,
    pub(crate) sealers: Sealers,
    pub(crate) logs: Logs,
}

/// An entry that is to be stored.
struct Admitted {
    entry: Entry,
    place: i64,
    id: String,
    imported_at: Time,
    /// Its place among the outcomes.
    outcome_index: usize,
}

/// Stores each workspace's entries. The outcomes, in the same order, are on disk.
pub(super) async fn all(
    writer: &Writer,
    work: Vec<(Workspace, Vec<Entry>)>,
) -> Result<Outcomes, Error> {
    let mut transaction = writer.database.write().await?;
    let sealer = writer.sealers.current(&mut transaction).await?;
    let (mut outcomes, mut trees) = (Vec::new(), Vec::new());
    for (workspace, entries) in work {
        let (own, tree) = store(&mut transaction, &sealer, writer, &workspace, entries).await?;
        outcomes.extend(own);
        trees.extend(tree);
    }
    writer.logs.commit(transaction, &trees).await.map(|()| outcomes)
}

/// With the outcomes comes the log's new tree, if it grew.
async fn store(
    transaction: &mut Connection,
    sealer: &Sealer,
    writer: &Writer,
    workspace: &Workspace,
    entries: Vec<Entry>,
) -> Result<(Outcomes, Option<Arc<Tree>>), Error> {
    // Keys are looked up after the lock, in a statement of their own, so no winner is missed.
    let mut usage = workspace.lock(transaction).await?;
    let keys: Vec<&str> = entries.iter().map(|entry| entry.key.0.as_str()).collect();
    let mut by_key = held::under_keys(transaction, workspace, &keys).await?;
    let digests: Vec<Digest> = entries.iter().filter(|it| it.once).map(Entry::digest).collect();
    let mut by_content: HashMap<Digest, String> =
        held::under_other_keys(transaction, workspace, &digests).await?.into_iter().collect();

    let now = Time::now();
    let (mut outcomes, mut admitted) = (Vec::new(), Vec::new());
    for mut entry in entries {
        let outcome_index = outcomes.len();
        let copy = by_content.get(&entry.digest).filter(|_| entry.once);
        outcomes.push(match (by_key.get(&entry.key.0), copy, usage.quota) {
            (Some((digest, id)), ..) if *digest == entry.digest => Ok(Imported::earlier(id)),
            (_, Some(id), _) => Ok(Imported::earlier(id)),
            (Some(_), ..) => Err(Error::KeyConflict),
            (.., Some(quota)) if usage.receipts >= quota => Err(Error::OverQuota(quota)),
            _ => {
                usage.receipts += 1;
                usage.positions += 1;
                let (id, imported_at) = entry.earlier.take().unwrap_or_else(|| (new_id(), now));
                by_key.insert(entry.key.0.clone(), (entry.digest, id.clone()));
                by_content.insert(entry.digest, id.clone());
                let place = workspace.place(usage.positions);
                admitted.push(Admitted {
                    entry,
                    place,
                    id: id.clone(),
                    imported_at,
                    outcome_index,
                });
                Ok(Imported { id, imported_at: Some(imported_at), logged: None })
            }
        });
    }
    if admitted.is_empty() {
        return Ok((outcomes, None));
    }
    let mut appender = match writer.logs.open(transaction, workspace).await? {
        Ok(appender) => appender,
        // A replay may be of an entry that was only just admitted, so it is refused too.
        Err(refusal) => return Ok((vec![Err(refusal); outcomes.len()], None)),
    };

    // The policy may have changed since an entry's signatures were checked.
    for Admitted { entry, .. } in &mut admitted {
        if entry.index.policy_version.is_some_and(|version| version != usage.policy_version) {
            let trust = writer.policies.at(transaction, workspace, usage.policy_version).await?;
            entry.index = Indexed::of_stored(workspace, &entry.body, &entry.index.summary, &trust)?;
        }
    }

    let (mut logged, mut log_columns) = (Vec::new(), Vec::new());
    for (receipt, salt) in admitted.iter().zip(salts(admitted.len())?) {
        let opening = opening(&salt, &receipt.id, receipt.imported_at.0);
        let opening = opening.ok_or_else(|| Error::storage("an id is not a UUID"))?;
        let entry = awr_log::Entry::receipt(receipt.entry.digest, &opening);
        let index = appender.push(&entry, Some(workspace.position(receipt.place)));
        logged.push((receipt.outcome_index, index, opening));
        log_columns.push([appender.log.slot(index).into(), salt.to_vec().into()]);
    }
    insert(transaction, sealer, workspace, admitted.into_iter().zip(log_columns), now).await?;
    let tree = appender.sign(transaction).await?;
    for (outcome_index, index, opening) in logged {
        if let Ok(imported) = &mut outcomes[outcome_index] {
            imported.logged = Some(Logged { tree: tree.clone(), index, opening });
        }
    }
    Ok((outcomes, Some(tree)))
}

/// Each receipt comes with its slot in the log, and its salt.
async fn insert(
    transaction: &mut Connection,
    sealer: &Sealer,
    workspace: &Workspace,
    admitted: impl Iterator<Item = (Admitted, [Arg; 2])>,
    now: Time,
) -> Result<(), Error> {
    let signed_at = now.to_string();
    let (mut receipts, mut contents, mut indexed) = (Vec::new(), Vec::new(), Vec::new());
    for (Admitted { entry, place, id, imported_at, .. }, [slot, salt]) in admitted {
        let seal = match (entry.seal, entry.intact) {
            (Some(seal), _) if sealer.made(&seal) => Some(seal.text),
            (_, Some(hash)) => Some(sealer.seal(&hash, &signed_at)?.text),
            (_, None) => None,
        };
        let [key_hash, digest_hash] = key_columns(workspace, &entry.key.0, entry.digest);
        let mut index = entry.index;
        receipts.push([
            place.into(),
            workspace.number.into(),
            id.into(),
            entry.key.0.into(),
            entry.digest.0.to_vec().into(),
            entry.external_digest.into(),
            i64::from(entry.intact.is_some()).into(),
            index.completed_at.into(),
            imported_at.0.into(),
            key_hash,
            digest_hash,
            index.work.id_hash.into(),
            index.work.work_hash.into(),
            index.signing.id.as_str().into(),
            index.issued_at.as_str().into(),
            index.cost.into(),
            rivals::SOLE.into(),
            slot,
            salt,
        ]);
        let summary = std::mem::take(&mut index.summary);
        contents.push([place.into(), summary.into(), seal.into(), entry.body.into()]);
        indexed.push((place, index));
    }
    let settled = rivals::settle(transaction, workspace, &indexed).await?;
    for ([.., rivalry, _, _], (place, _)) in receipts.iter_mut().zip(&indexed) {
        *rivalry = settled.rivalries[place].into();
    }
    let count =
        sql("UPDATE workspaces SET receipts = receipts + ?, works = works + ? WHERE number = ?");
    let count = count.bind(i64::try_from(receipts.len()).map_err(Error::storage)?);
    transaction.run(count.bind(settled.new_works).bind(workspace.number)).await?;
    transaction.insert("receipts", receipts, "").await?;
    transaction.insert("receipt_contents", contents, "").await?;
    index::write(transaction, workspace, indexed).await
}
