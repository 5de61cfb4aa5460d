//! Opening and closing a ledger.

use crate::db::{Database, Sql, sql};
use crate::import::Queue;
use crate::{Error, Location, Missing};

/// A ledger on SQLite or PostgreSQL. Clones share its connections, and any number of processes
/// may open the same database.
///
/// Any method that reaches the database may fail with [`Error::Storage`].
#[derive(Clone)]
pub struct Ledger {
    pub(crate) database: Database,
    pub(crate) queue: Queue,
}

impl Ledger {
    /// Opens a ledger inside a Tokio runtime. It migrates the tables, and makes the first sealing key.
    ///
    /// # Errors
    /// The database cannot be opened, or is [too new](Error::TooNew).
    pub async fn open(location: &Location, missing: Missing) -> Result<Self, Error> {
        let database = Database::open(location, missing).await?;
        let ledger = Self { queue: Queue::start(database.clone()), database };
        ledger.ensure_sealing_key().await?;
        Ok(ledger)
    }

    /// Checks that the tables can be read.
    ///
    /// # Errors
    /// They cannot.
    pub async fn ping(&self) -> Result<(), Error> {
        let count = sql("SELECT COUNT(*) FROM sealing_keys");
        self.database.read().await?.one::<(i64,)>(count).await.map(drop)
    }

    /// Commits `statements` together, and returns how many rows they changed.
    pub(crate) async fn change<const N: usize>(&self, statements: [Sql; N]) -> Result<u64, Error> {
        let (mut transaction, mut changed) = (self.database.write().await?, 0);
        for statement in statements {
            changed += transaction.run(statement).await?;
        }
        transaction.commit().await.map(|()| changed)
    }

    /// Waits for the connections in use, and closes all. SQLite is then one file again.
    pub async fn close(&self) {
        self.database.close().await;
    }
}
