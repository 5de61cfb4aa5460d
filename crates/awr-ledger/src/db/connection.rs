//! One connection, perhaps in a transaction.

use std::sync::Arc;

use sqlx::any::AnyRow;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, Executor as _, FromRow};

use super::{Arg, DatabaseFile, Dialect, Sql, sql};
use crate::Error;

/// The most rows in one `INSERT`. Each count is a prepared statement of its own, so it is small.
const ROWS_AT_ONCE: usize = 16;

/// A tuple that a row can be read as.
pub(crate) trait Row: for<'r> FromRow<'r, AnyRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, AnyRow> + Send + Unpin> Row for T {}

/// It runs `BEGIN` and `COMMIT` itself. After a full disk SQLite has already rolled back, which
/// leaves a connection unusable for the transactions of sqlx.
pub(crate) struct Connection {
    pub(crate) dialect: Dialect,
    /// Taken only when this is dropped.
    pooled: Option<PoolConnection<Any>>,
    file: Option<Arc<DatabaseFile>>,
    in_transaction: bool,
}

impl Connection {
    pub(super) fn new(
        pooled: PoolConnection<Any>,
        dialect: Dialect,
        file: Option<Arc<DatabaseFile>>,
    ) -> Self {
        Self { dialect, pooled: Some(pooled), file, in_transaction: false }
    }

    fn raw(&mut self) -> Result<&mut AnyConnection, Error> {
        Ok(self.pooled.as_deref_mut().ok_or(sqlx::Error::PoolClosed)?)
    }

    pub(super) async fn begin(mut self) -> Result<Self, Error> {
        self.in_transaction = true;
        let begin = self.dialect.begin();
        self.raw()?.execute(begin).await?;
        Ok(self)
    }

    /// Returns once the transaction is on disk.
    pub(crate) async fn commit(mut self) -> Result<(), Error> {
        self.raw()?.execute("COMMIT").await?;
        self.in_transaction = false;
        self.file.as_deref().map_or(Ok(()), DatabaseFile::check)
    }

    /// Returns how many rows changed.
    pub(crate) async fn run(&mut self, statement: Sql) -> Result<u64, Error> {
        let (text, args) = statement.finish(self.dialect)?;
        Ok(sqlx::query_with(text, args).execute(self.raw()?).await?.rows_affected())
    }

    pub(crate) async fn all<T: Row>(&mut self, statement: Sql) -> Result<Vec<T>, Error> {
        let (text, args) = statement.finish(self.dialect)?;
        Ok(sqlx::query_as_with(text, args).fetch_all(self.raw()?).await?)
    }

    /// The row of a statement that selects at most one.
    pub(crate) async fn optional<T: Row>(&mut self, statement: Sql) -> Result<Option<T>, Error> {
        Ok(self.all(statement).await?.pop())
    }

    pub(crate) async fn one<T: Row>(&mut self, statement: Sql) -> Result<T, Error> {
        Ok(self.optional(statement).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// Inserts `rows`, each in the form `shape`, into `table`.
    pub(crate) async fn insert<const N: usize>(
        &mut self,
        (table, shape): (&'static str, &'static str),
        rows: Vec<[Arg; N]>,
    ) -> Result<(), Error> {
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let some = rows.by_ref().take(ROWS_AT_ONCE);
            self.run(sql("INSERT INTO ").push(table).push(" VALUES ").list(shape, some)).await?;
        }
        Ok(())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(mut pooled) = self.pooled.take().filter(|_| self.in_transaction) {
            tokio::spawn(async move {
                if pooled.execute("ROLLBACK").await.is_err() {
                    pooled.close_on_drop();
                }
            });
        }
    }
}
