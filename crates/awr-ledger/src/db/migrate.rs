//! Bringing a database up to this release's version.

use std::time::Duration;

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AssertSqlSafe, Connection as _, Executor as _, SqlSafeStr as _};

use super::Dialect;
use crate::Error;

pub(super) async fn run(connection: &mut AnyConnection, dialect: Dialect) -> Result<(), Error> {
    let migrations: Vec<_> = (1..)
        .zip(dialect.migrations())
        .map(|(version, (name, text))| {
            let text = AssertSqlSafe(text).into_sql_str();
            Migration::new(version, name.into(), MigrationType::Simple, text, false)
        })
        .collect();
    let found = version(connection, dialect).await?;
    let latest = migrations.last().map_or(0, |migration| migration.version);
    if found > latest {
        return Err(Error::TooNew(found));
    }
    let migrator = Migrator::with_migrations(migrations);
    if dialect == Dialect::Postgres {
        holds_any_text(connection).await?;
        return migrator.run_direct(None, connection, false).await.map_err(Error::storage);
    }
    use_write_ahead_log(connection).await?;
    // The migrator locks only PostgreSQL against a second process that starts at the same time.
    let mut transaction = connection.begin_with(dialect.begin()).await?;
    migrator.run_direct(None, &mut *transaction, false).await.map_err(Error::storage)?;
    Ok(transaction.commit().await?)
}

/// The last migration applied. It only reads.
async fn version(connection: &mut AnyConnection, dialect: Dialect) -> Result<i64, Error> {
    let tables: Vec<String> =
        sqlx::query_scalar(dialect.tables()).fetch_all(&mut *connection).await?;
    if tables.iter().any(|table| table == "_sqlx_migrations") {
        let last = sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM _sqlx_migrations");
        Ok(last.fetch_one(connection).await?)
    } else if dialect == Dialect::Sqlite && !tables.is_empty() {
        Err(Error::storage("it is another program's database, and was left untouched"))
    } else {
        Ok(0)
    }
}

/// In another encoding, some valid receipts could not be stored.
async fn holds_any_text(connection: &mut AnyConnection) -> Result<(), Error> {
    let select = sqlx::query_scalar("SELECT current_setting('server_encoding')");
    let encoding: String = select.fetch_one(connection).await?;
    match &*encoding {
        "UTF8" | "SQL_ASCII" => Ok(()),
        _ => Err(Error::storage(format_args!("its encoding is {encoding}; make one with UTF8"))),
    }
}

/// SQLite does not wait for the lock that this takes.
async fn use_write_ahead_log(connection: &mut AnyConnection) -> Result<(), Error> {
    let mut tries = 0..50;
    while let Err(error) = connection.execute("PRAGMA journal_mode = WAL").await {
        let busy = error.as_database_error().and_then(|e| e.code()).is_some_and(|code| code == "5");
        if !busy || tries.next().is_none() {
            return Err(error.into());
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Ok(())
}
