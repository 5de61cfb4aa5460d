//! Finding what a workspace holds already, by idempotency key or by content.

use std::collections::HashMap;

use awr_model::Digest;

use crate::db::{Connection, sql};
use crate::index::key_hash;
use crate::{Error, Ledger, Party, Workspace};

/// An idempotency key, a digest and a ledger id.
type Row = (String, Vec<u8>, String);

async fn rows(
    connection: &mut Connection,
    workspace: &Workspace,
    column: &'static str,
    texts: &[&str],
) -> Result<Vec<Row>, Error> {
    let hashes: Vec<i64> = texts.iter().map(|text| key_hash(workspace, text)).collect();
    let select =
        sql("SELECT idempotency_key, digest, id FROM receipts WHERE workspace + 0 = ? AND ");
    connection.all_in(select.bind(workspace.number).push(column), &hashes).await
}

fn digest(stored: Vec<u8>) -> Digest {
    Digest(stored.try_into().unwrap_or_default())
}

/// The digest and the id stored under each of `keys` that is in use.
pub(super) async fn under_keys(
    connection: &mut Connection,
    workspace: &Workspace,
    keys: &[&str],
) -> Result<HashMap<String, (Digest, String)>, Error> {
    let rows = rows(connection, workspace, "key_hash", keys).await?;
    Ok(rows.into_iter().map(|(key, stored, id)| (key, (digest(stored), id))).collect())
}

/// The digest and the id of each receipt that has one of `digests`, and another key than that.
pub(super) async fn under_other_keys(
    connection: &mut Connection,
    workspace: &Workspace,
    digests: &[Digest],
) -> Result<Vec<(Digest, String)>, Error> {
    let texts: Vec<String> = digests.iter().map(Digest::to_string).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let rows = rows(connection, workspace, "digest_hash", &texts).await?;
    Ok(rows.into_iter().map(|(_, stored, id)| (digest(stored), id)).collect())
}

impl Ledger {
    /// The ledger's ids of the receipts with each of these [digests](crate::Entry::digest), under
    /// any key. One that the workspace lacks is left out.
    ///
    /// # Errors
    /// The database failed.
    pub async fn copies(
        &self,
        workspace: &Workspace,
        digests: Vec<Digest>,
    ) -> Result<HashMap<Digest, Vec<String>>, Error> {
        let (database, owner) = (self.database.clone(), workspace.clone());
        let find = async move {
            let mut connection = database.read().await?;
            let mut copies: HashMap<Digest, Vec<String>> = HashMap::new();
            for (digest, id) in under_other_keys(&mut connection, &owner, &digests).await? {
                copies.entry(digest).or_default().push(id);
            }
            let keys: Vec<String> = digests.iter().map(Digest::to_string).collect();
            let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
            for (key, (digest, id)) in under_keys(&mut connection, &owner, &keys).await? {
                if key == digest.to_string() {
                    copies.entry(digest).or_default().push(id);
                }
            }
            Ok(copies)
        };
        self.lanes().run(Party::of(workspace), 0, find).await
    }
}
