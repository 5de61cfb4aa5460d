//! Workspaces and their quotas.

use awr_model::jcs::Printable;

use crate::db::{Connection, sql};
use crate::secret::{hashed, new_id};
use crate::{Error, Ledger, Time, log};

const MAX_NAME_CHARACTERS: usize = 64;
/// A receipt's place has its workspace's number above this many bits of position.
const POSITION_BITS: u32 = 40;

/// A workspace. Every read and write takes one, and reaches nothing outside it.
#[derive(Debug, Clone)]
pub struct Workspace {
    pub(crate) number: i64,
    /// Its UUID.
    pub id: String,
    /// The name that administrators know it by.
    pub name: String,
}

/// How full a workspace is.
#[derive(Debug, Clone, Copy)]
pub struct Usage {
    /// The receipts that it holds.
    pub receipts: i64,
    /// The most that it may hold.
    pub quota: Option<i64>,
    /// The position of its last import. Erased receipts keep theirs.
    pub(crate) positions: i64,
    /// Its pieces of work, however many revisions each has.
    pub(crate) works: i64,
    pub(crate) policy_version: i64,
}

const USAGE: &str =
    "SELECT receipts, erased, quota, works, policy_version FROM workspaces WHERE number = ?";

impl Usage {
    pub(crate) fn erased(self) -> i64 {
        self.positions - self.receipts
    }

    fn of(
        (positions, erased, quota, works, policy_version): (i64, i64, Option<i64>, i64, i64),
    ) -> Self {
        Self { receipts: positions - erased, quota, positions, works, policy_version }
    }
}

impl Workspace {
    /// The place of the receipt at `position`, which a client may have made up.
    pub(crate) fn place(&self, position: i64) -> i64 {
        (self.number << POSITION_BITS) + position.clamp(0, (1 << POSITION_BITS) - 1)
    }

    /// The position in the order of import, from 1, of the receipt at `place`.
    pub(crate) fn position(&self, place: i64) -> i64 {
        place - self.place(0)
    }

    /// What a producer's id is indexed by: short, and different in each workspace.
    pub(crate) fn external_digest(&self, external_id: &str) -> Vec<u8> {
        hashed([&self.id, external_id].concat())
    }

    /// Makes every other writer to this workspace, in any process, wait for `transaction`.
    pub(crate) async fn lock(&self, transaction: &mut Connection) -> Result<Usage, Error> {
        let select = sql(USAGE).push(transaction.dialect.for_update()).bind(self.number);
        transaction.one(select).await.map(Usage::of)
    }

    pub(crate) async fn usage(&self, connection: &mut Connection) -> Result<Usage, Error> {
        connection.one(sql(USAGE).bind(self.number)).await.map(Usage::of)
    }
}

impl Ledger {
    /// The workspace with this name.
    ///
    /// # Errors
    /// There is none.
    pub async fn workspace(&self, name: &str) -> Result<Workspace, Error> {
        find(&mut self.database.read().await?, name).await?.ok_or(Error::NotFound("workspace"))
    }

    /// The workspace with this name, and whether this call made it.
    ///
    /// # Errors
    /// The name is empty, long or unprintable.
    pub async fn ensure_workspace(&self, name: &str) -> Result<(Workspace, bool), Error> {
        let length = name.chars().count();
        if !(1..=MAX_NAME_CHARACTERS).contains(&length) || name.chars().any(Printable::escapes) {
            let rule =
                format!("a workspace's name is 1 to {MAX_NAME_CHARACTERS} printable characters");
            return Err(Error::Invalid(rule));
        }
        let mut transaction = self.database.write().await?;
        transaction.run(transaction.dialect.lock_administration()).await?;
        if let Some(workspace) = find(&mut transaction, name).await? {
            return Ok((workspace, false));
        }
        let next = sql("SELECT COALESCE(MAX(number), 0) + 1 FROM workspaces");
        let (number,) = transaction.one(next).await?;
        let id = new_id();
        let insert = sql("INSERT INTO workspaces (number, id, name, receipts, created_at)
            VALUES (?, ?, ?, 0, ?)");
        transaction.run(insert.bind(number).bind(&*id).bind(name).bind(Time::now().0)).await?;
        let workspace = Workspace { number, id, name: name.to_owned() };
        log::create(&mut transaction, &self.logs, &workspace).await?;
        transaction.commit().await?;
        Ok((workspace, true))
    }

    /// Every workspace, oldest first.
    ///
    /// # Errors
    /// The database failed.
    pub async fn workspaces(&self) -> Result<Vec<(Workspace, Usage)>, Error> {
        let select = sql("SELECT number, id, name, receipts, erased, quota, works, policy_version
            FROM workspaces ORDER BY number");
        let rows = self.database.read().await?.all(select).await?;
        let mut workspaces = Vec::new();
        for (number, id, name, receipts, erased, quota, works, policy_version) in rows {
            let usage = Usage::of((receipts, erased, quota, works, policy_version));
            workspaces.push((Workspace { number, id, name }, usage));
        }
        Ok(workspaces)
    }

    /// Sets the most receipts that `workspace` may hold, or lifts the limit.
    ///
    /// # Errors
    /// The database failed.
    pub async fn set_quota(&self, workspace: &Workspace, quota: Option<i64>) -> Result<(), Error> {
        let update = sql("UPDATE workspaces SET quota = ? WHERE number = ?");
        self.change([update.bind(quota).bind(workspace.number)]).await.map(drop)
    }
}

async fn find(connection: &mut Connection, name: &str) -> Result<Option<Workspace>, Error> {
    let select = sql("SELECT number, id, name FROM workspaces WHERE name = ?").bind(name);
    Ok(connection.optional(select).await?.map(|(number, id, name)| Workspace { number, id, name }))
}
