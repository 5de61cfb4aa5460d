//! The few things that the two databases spell differently. Searches have their own, in `search/`.

use super::sql::{Sql, sql};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    fn pick<T>(self, sqlite: T, postgres: T) -> T {
        if self == Self::Sqlite { sqlite } else { postgres }
    }

    /// Run on each new connection. Both make a commit wait for the disk, whatever the defaults.
    pub(super) fn settings(self) -> &'static str {
        self.pick(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST;
             PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864;
             PRAGMA wal_autocheckpoint = 16000",
            // The timeouts keep a stalled replica from holding a workspace's lock. A plan that was
            // cached while a table was small would go on scanning it whole. The default compression
            // would take a third of an import's time.
            "SELECT set_config('synchronous_commit', 'on', false)
             WHERE current_setting('synchronous_commit') = 'off';
             SELECT set_config(name, 'lz4', false) FROM pg_settings
             WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals);
             SET statement_timeout = '20s'; SET idle_in_transaction_session_timeout = '10s';
             SET enable_seqscan = off; SET jit = off; SET max_parallel_workers_per_gather = 0;
             SET enable_mergejoin = off; SET enable_hashjoin = off",
        )
    }

    /// In both, a statement sees all that was committed before it began.
    pub(super) fn begin(self) -> &'static str {
        self.pick("BEGIN IMMEDIATE", "BEGIN ISOLATION LEVEL READ COMMITTED")
    }

    /// Keeps other transactions from adding workspaces or sealing keys.
    pub(crate) fn lock_administration(self) -> Sql {
        sql(self.pick("SELECT 1", "LOCK TABLE sealing_keys IN SHARE ROW EXCLUSIVE MODE"))
    }

    /// Ends a `SELECT` whose rows other transactions must wait for.
    pub(crate) fn for_update(self) -> &'static str {
        self.pick("", " FOR NO KEY UPDATE")
    }

    /// The type of a byte string. A cast to it reads a body that was edited as text in SQLite.
    pub(crate) fn bytes(self) -> &'static str {
        self.pick("BLOB", "BYTEA")
    }

    /// Selects the names of the tables.
    pub(super) fn tables(self) -> &'static str {
        self.pick(
            "SELECT name FROM sqlite_schema WHERE type = 'table'",
            "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
        )
    }

    /// The migrations in order, each with its description.
    pub(super) fn migrations(self) -> [(&'static str, String); 5] {
        let tables = self.with_types(include_str!("../../migrations/1-tables.sql"));
        let search = self.pick(
            include_str!("../../migrations/2-search.sqlite.sql"),
            include_str!("../../migrations/2-search.postgres.sql"),
        );
        let trust = self.with_types(include_str!("../../migrations/3-trust.sql"))
            + self.pick(
                include_str!("../../migrations/3-search.sqlite.sql"),
                include_str!("../../migrations/3-search.postgres.sql"),
            );
        let rows = self.pick("", include_str!("../../migrations/4-rows.postgres.sql"));
        [
            ("tables", tables),
            ("search", search.to_owned()),
            ("trust", trust),
            ("rows", rows.to_owned()),
            ("log", self.with_types(include_str!("../../migrations/5-log.sql"))),
        ]
    }

    fn with_types(self, migration: &str) -> String {
        migration
            .replace(" KEY64", self.pick(" INTEGER PRIMARY KEY", " BIGINT PRIMARY KEY"))
            .replace(" NAME", self.pick(" TEXT", " TEXT COLLATE \"C\""))
            .replace(" BYTES", self.pick(" BLOB", " BYTEA"))
    }

    /// Deletes the terms of one place.
    pub(crate) fn delete_terms(self) -> &'static str {
        self.pick(
            "DELETE FROM search_terms WHERE rowid = ?",
            "DELETE FROM search_terms WHERE place = ?",
        )
    }

    /// Sets the terms of each place, from a JSON object. SQLite writes a new segment of its index
    /// for each statement, so there is only one.
    pub(crate) fn set_terms(self) -> &'static str {
        self.pick(
            "INSERT OR REPLACE INTO search_terms (rowid, terms)
             SELECT CAST(key AS INTEGER), value FROM json_each(?)",
            "INSERT INTO search_terms
             SELECT key::bigint, string_to_array(value, ' ') FROM json_each_text(?::json)
             ON CONFLICT (place) DO UPDATE SET terms = excluded.terms",
        )
    }
}
