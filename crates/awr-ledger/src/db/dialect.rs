//! The few things that the two databases spell differently.

use super::{Sql, sql};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    fn pick<T>(self, sqlite: T, postgres: T) -> T {
        if self == Self::Sqlite { sqlite } else { postgres }
    }

    /// SQLite has one writer at a time anyway.
    pub(super) fn writers(self) -> u32 {
        self.pick(1, 4)
    }

    /// Run on each new connection. Both make a commit wait for the disk, whatever the defaults.
    pub(super) fn settings(self) -> &'static str {
        self.pick(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST;
             PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864;
             PRAGMA wal_autocheckpoint = 16000",
            // The timeouts keep a stalled replica from holding a workspace's lock. A plan that was
            // cached while a table was small would go on scanning it whole.
            "SELECT set_config('synchronous_commit', 'on', false)
             WHERE current_setting('synchronous_commit') = 'off';
             SET statement_timeout = '20s'; SET idle_in_transaction_session_timeout = '10s';
             SET enable_seqscan = off; SET jit = off; SET max_parallel_workers_per_gather = 0",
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

    /// Selects the names of the tables.
    pub(super) fn tables(self) -> &'static str {
        self.pick(
            "SELECT name FROM sqlite_schema WHERE type = 'table'",
            "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
        )
    }

    /// The migrations in order, each with its description.
    pub(super) fn migrations(self) -> [(&'static str, String); 2] {
        let tables = include_str!("../../migrations/1-tables.sql")
            .replace(" KEY64", self.pick(" INTEGER PRIMARY KEY", " BIGINT PRIMARY KEY"))
            .replace(" NAME", self.pick(" TEXT", " TEXT COLLATE \"C\""))
            .replace(" BYTES", self.pick(" BLOB", " BYTEA"));
        let search = self.pick(
            include_str!("../../migrations/2-search.sqlite.sql"),
            include_str!("../../migrations/2-search.postgres.sql"),
        );
        [("tables", tables), ("search", search.to_owned())]
    }

    /// The table and the row for inserting a place and its terms.
    pub(crate) fn terms_row(self) -> (&'static str, &'static str) {
        self.pick(
            ("receipt_terms (rowid, terms)", "(?, ?)"),
            ("receipt_terms (place, terms)", "(?, string_to_array(?, ' '))"),
        )
    }

    /// Selects each `place` that has all the terms in its one parameter.
    pub(crate) fn places_with_terms(self) -> &'static str {
        self.pick(
            "SELECT rowid AS place FROM receipt_terms WHERE receipt_terms MATCH ?",
            "SELECT place FROM receipt_terms WHERE terms @> string_to_array(?, ' ')",
        )
    }
}
