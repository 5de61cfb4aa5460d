//! A pool of connections to either database.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{Executor as _, PgPool, SqlitePool};

use super::connection::Pooled;
use super::dialect::Dialect;
use crate::Error;

/// How long a request waits for a connection before it is told to try again.
pub(super) const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

impl Pool {
    pub(super) fn sqlite(options: SqliteConnectOptions, size: u32) -> Self {
        let pool = SqlitePoolOptions::new()
            .max_connections(size)
            .acquire_timeout(TIMEOUT)
            .test_before_acquire(false)
            .after_connect(|connection, _| {
                Box::pin(async { connection.execute(Dialect::Sqlite.settings()).await.map(drop) })
            });
        Self::Sqlite(pool.connect_lazy_with(options))
    }

    pub(super) fn postgres(options: &PgConnectOptions, size: u32) -> Self {
        let pool = PgPoolOptions::new()
            .max_connections(size)
            .acquire_timeout(TIMEOUT)
            .after_connect(|connection, _| {
                Box::pin(async { connection.execute(Dialect::Postgres.settings()).await.map(drop) })
            });
        Self::Postgres(pool.connect_lazy_with(options.clone()))
    }

    pub(super) async fn acquire(&self) -> Result<Pooled, Error> {
        let pooled = match self {
            Self::Sqlite(pool) => pool.acquire().await.map(Pooled::Sqlite),
            Self::Postgres(pool) => pool.acquire().await.map(Pooled::Postgres),
        };
        pooled.map_err(Error::driver)
    }

    pub(super) async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }
}
