//! Bringing a database up to this release's version.
//!
//! One that is up to date is only read, so its user needs no right to change tables.

use std::time::Duration;

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, Connection as _, Database, Executor, FromRow, IntoArguments};
use sqlx::{PgConnection, Postgres, SqlSafeStr as _, Sqlite, SqliteConnection, query_scalar};

use super::dialect::Dialect;
use crate::Error;

const HISTORY: &str = "_sqlx_migrations";
const LAST_VERSION: &str = "SELECT COALESCE(MAX(version), 0) FROM _sqlx_migrations";

pub(super) async fn sqlite(connection: &mut SqliteConnection) -> Result<(), Error> {
    let dialect = Dialect::Sqlite;
    let found = match contents::<Sqlite>(connection, dialect).await.map_err(Error::driver)? {
        Contents::Empty => 0,
        Contents::Version(version) => version,
        Contents::OtherTables => {
            return Err(Error::storage("it is another program's database, and was left untouched"));
        }
    };
    let migrator = migrator(dialect, found)?;
    use_write_ahead_log(connection).await?;
    let Some(migrator) = migrator else { return Ok(()) };
    // The migrator locks only PostgreSQL against a second process that starts at the same time.
    let mut transaction = connection.begin_with(dialect.begin()).await.map_err(Error::driver)?;
    migrator.run_direct(None, &mut *transaction, false).await.map_err(Error::storage)?;
    transaction.commit().await.map_err(Error::driver)
}

pub(super) async fn postgres(connection: &mut PgConnection) -> Result<(), Error> {
    let dialect = Dialect::Postgres;
    let found = match contents::<Postgres>(connection, dialect).await.map_err(Error::driver)? {
        Contents::Empty | Contents::OtherTables => 0,
        Contents::Version(version) => version,
    };
    let Some(migrator) = migrator(dialect, found)? else { return Ok(()) };
    holds_any_text(connection).await?;
    migrator.run_direct(None, connection, false).await.map_err(|error| {
        Error::storage(format!("its tables need an upgrade, which their owner must run: {error}"))
    })
}

enum Contents {
    Empty,
    /// Tables, and no history of migrations.
    OtherTables,
    Version(i64),
}

async fn contents<D>(connection: &mut D::Connection, dialect: Dialect) -> sqlx::Result<Contents>
where
    D: Database<Arguments: IntoArguments<D>>,
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
    for<'r> (String,): FromRow<'r, D::Row>,
    for<'r> (i64,): FromRow<'r, D::Row>,
{
    let tables: Vec<String> = query_scalar(dialect.tables()).fetch_all(&mut *connection).await?;
    if tables.iter().any(|table| table == HISTORY) {
        return Ok(Contents::Version(query_scalar(LAST_VERSION).fetch_one(connection).await?));
    }
    Ok(if tables.is_empty() { Contents::Empty } else { Contents::OtherTables })
}

/// What brings a database at version `found` up to date, unless it is.
fn migrator(dialect: Dialect, found: i64) -> Result<Option<Migrator>, Error> {
    let (mut migrations, mut latest) = (Vec::new(), 0);
    for (name, text) in dialect.migrations() {
        latest += 1;
        let text = AssertSqlSafe(text).into_sql_str();
        migrations.push(Migration::new(latest, name.into(), MigrationType::Simple, text, false));
    }
    if found > latest {
        return Err(Error::TooNew(found));
    }
    Ok((found < latest).then(|| Migrator::with_migrations(migrations)))
}

/// In another encoding, some valid receipts could not be stored.
async fn holds_any_text(connection: &mut PgConnection) -> Result<(), Error> {
    let select = query_scalar("SELECT current_setting('server_encoding')");
    let encoding: String = select.fetch_one(connection).await.map_err(Error::driver)?;
    match &*encoding {
        "UTF8" | "SQL_ASCII" => Ok(()),
        _ => Err(Error::storage(format!("its encoding is {encoding}; make one with UTF8"))),
    }
}

/// SQLite does not wait for the lock that this takes.
async fn use_write_ahead_log(connection: &mut SqliteConnection) -> Result<(), Error> {
    let mut tries = 0..50;
    while let Err(error) = connection.execute("PRAGMA journal_mode = WAL").await {
        let busy = error.as_database_error().and_then(|e| e.code()).is_some_and(|code| code == "5");
        if !busy || tries.next().is_none() {
            return Err(Error::driver(error));
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Ok(())
}
