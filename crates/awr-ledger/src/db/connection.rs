//! One connection, perhaps in a transaction.

use std::sync::Arc;

use sqlx::pool::PoolConnection;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Connection as _, Executor as _, FromRow, Postgres, Sqlite};

use super::dialect::Dialect;
use super::file::DatabaseFile;
use super::sql::{Arg, Sql, sql};
use crate::Error;

/// Rows are inserted this many at once, and the rest in sixteens or fewer. Each count is a prepared
/// statement of its own, so there are few counts.
const BULK_ROWS: usize = 128;
const FEW_ROWS: usize = 16;
/// The most values in one `IN`.
const VALUES_AT_ONCE: usize = 256;

/// A tuple that a row can be read as.
pub(crate) trait Row:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{
}
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> Row for T {}

pub(super) enum Pooled {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>),
}

impl Pooled {
    async fn execute(&mut self, text: &'static str) -> Result<(), Error> {
        let result = match self {
            Self::Sqlite(connection) => connection.execute(text).await.map(drop),
            Self::Postgres(connection) => connection.execute(text).await.map(drop),
        };
        result.map_err(Error::driver)
    }

    async fn roll_back(mut self) {
        if self.execute("ROLLBACK").await.is_err() {
            match &mut self {
                Self::Sqlite(connection) => connection.close_on_drop(),
                Self::Postgres(connection) => connection.close_on_drop(),
            }
        }
    }
}

/// It runs `BEGIN` and `COMMIT` itself. After a full disk SQLite has already rolled back, which
/// leaves a connection unusable for the transactions of sqlx.
pub(crate) struct Connection {
    pub(crate) dialect: Dialect,
    /// Taken only when this is dropped.
    pooled: Option<Pooled>,
    file: Option<Arc<DatabaseFile>>,
    in_transaction: bool,
}

impl Connection {
    pub(super) fn new(pooled: Pooled, dialect: Dialect, file: Option<Arc<DatabaseFile>>) -> Self {
        Self { dialect, pooled: Some(pooled), file, in_transaction: false }
    }

    fn pooled(&mut self) -> Result<&mut Pooled, Error> {
        self.pooled.as_mut().ok_or_else(|| Error::storage("the connection is closed"))
    }

    pub(super) async fn begin(mut self) -> Result<Self, Error> {
        self.in_transaction = true;
        let begin = self.dialect.begin();
        self.pooled()?.execute(begin).await?;
        Ok(self)
    }

    /// Returns once the transaction is on disk.
    pub(crate) async fn commit(mut self) -> Result<(), Error> {
        self.pooled()?.execute("COMMIT").await?;
        self.in_transaction = false;
        self.file.as_deref().map_or(Ok(()), DatabaseFile::check)
    }

    /// Lets go of the buffers that a large row has grown, which a connection would keep for good.
    pub(crate) fn shrink_buffers(&mut self) {
        if let Some(Pooled::Postgres(connection)) = &mut self.pooled {
            connection.shrink_buffers();
        }
    }

    /// Returns how many rows changed.
    pub(crate) async fn run(&mut self, statement: Sql) -> Result<u64, Error> {
        match self.pooled()? {
            Pooled::Sqlite(connection) => {
                let (text, args) = statement.for_sqlite()?;
                let done = sqlx::query_with(text, args).execute(&mut **connection).await;
                Ok(done.map_err(Error::driver)?.rows_affected())
            }
            Pooled::Postgres(connection) => {
                let (text, args) = statement.for_postgres()?;
                let done = sqlx::query_with(text, args).execute(&mut **connection).await;
                Ok(done.map_err(Error::driver)?.rows_affected())
            }
        }
    }

    pub(crate) async fn all<T: Row>(&mut self, statement: Sql) -> Result<Vec<T>, Error> {
        let rows = match self.pooled()? {
            Pooled::Sqlite(connection) => {
                let (text, args) = statement.for_sqlite()?;
                sqlx::query_as_with(text, args).fetch_all(&mut **connection).await
            }
            Pooled::Postgres(connection) => {
                let (text, args) = statement.for_postgres()?;
                sqlx::query_as_with(text, args).fetch_all(&mut **connection).await
            }
        };
        rows.map_err(Error::driver)
    }

    /// The rows of a statement that ends with a column, for which that column is one of `values`.
    pub(crate) async fn all_in<T: Row>(
        &mut self,
        statement: Sql,
        values: &[impl Into<Arg> + Copy + Ord + Sync],
    ) -> Result<Vec<T>, Error> {
        let mut values = values.to_vec();
        values.sort_unstable();
        values.dedup();
        let statements: Vec<Sql> =
            values.chunks(VALUES_AT_ONCE).map(|some| statement.clone().one_of(some)).collect();
        drop(values);
        let mut rows = Vec::new();
        for statement in statements {
            rows.extend(self.all(statement).await?);
        }
        Ok(rows)
    }

    /// The row of a statement that selects at most one.
    pub(crate) async fn optional<T: Row>(&mut self, statement: Sql) -> Result<Option<T>, Error> {
        Ok(self.all(statement).await?.pop())
    }

    pub(crate) async fn one<T: Row>(&mut self, statement: Sql) -> Result<T, Error> {
        self.optional(statement).await?.ok_or_else(|| Error::storage("a row is missing"))
    }

    /// Inserts `rows` into `table`. `ending` follows the values.
    pub(crate) async fn insert<const N: usize>(
        &mut self,
        table: &'static str,
        rows: Vec<[Arg; N]>,
        ending: &'static str,
    ) -> Result<(), Error> {
        self.run_on_rows(sql("INSERT INTO ").push(table).push(" VALUES "), rows, ending).await
    }

    /// Runs the statement that has `start`, some of `rows` and `ending`, until all rows are used.
    pub(crate) async fn run_on_rows<const N: usize>(
        &mut self,
        start: Sql,
        rows: Vec<[Arg; N]>,
        ending: &'static str,
    ) -> Result<(), Error> {
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let count = if rows.len() >= BULK_ROWS { BULK_ROWS } else { FEW_ROWS };
            let mut statement = start.clone();
            for (index, row) in rows.by_ref().take(count).enumerate() {
                statement = statement.push(if index == 0 { "" } else { "," }).tuple(row);
            }
            self.run(statement.push(ending)).await?;
        }
        Ok(())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(pooled) = self.pooled.take()
            && self.in_transaction
        {
            tokio::spawn(pooled.roll_back());
        }
    }
}
