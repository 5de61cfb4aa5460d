-- Released migrations never change: their checksums are stored.
--
-- KEY64, NAME and BYTES stand for each database's own spelling of a 64-bit primary key, text that
-- sorts bytewise, and a byte string. Times are Unix milliseconds. Users' text is kept as bytes or
-- inside JSON text, because PostgreSQL refuses a raw NUL.

-- Its row is the lock that every write to the workspace takes.
CREATE TABLE workspaces (
    number KEY64,
    id NAME NOT NULL UNIQUE,
    name NAME NOT NULL UNIQUE,
    quota BIGINT,
    receipts BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE api_keys (
    id NAME PRIMARY KEY,
    workspace BIGINT NOT NULL REFERENCES workspaces,
    hash BYTES NOT NULL UNIQUE,
    hint NAME NOT NULL,
    scopes NAME NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE sessions (
    hash BYTES PRIMARY KEY,
    api_key NAME NOT NULL REFERENCES api_keys,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

-- The key with the highest number seals. The others have lost their seed.
CREATE TABLE sealing_keys (
    number KEY64,
    public BYTES NOT NULL,
    seed BYTES,
    created_at BIGINT NOT NULL
);

-- One row an import; it is also the import's execution receipt.
-- place = workspace * 2^40 + position, so a workspace is one range, in order of import.
CREATE TABLE receipts (
    place KEY64,
    workspace BIGINT NOT NULL,
    id NAME NOT NULL,
    idempotency_key NAME NOT NULL,
    -- SHA-256 of the whole receipt's canonical form.
    digest BYTES NOT NULL,
    -- SHA-256 of the workspace's UUID followed by the producer's receipt_id.
    external_digest BYTES NOT NULL,
    intact BIGINT NOT NULL,
    completed_at BIGINT NOT NULL,
    imported_at BIGINT NOT NULL
);
-- Lookups write `workspace + 0 = ?`, so that a planner with stale statistics cannot prefer the last
-- of these and walk the whole workspace.
CREATE UNIQUE INDEX receipts_by_id ON receipts (id, workspace);
CREATE UNIQUE INDEX receipts_by_key ON receipts (idempotency_key, workspace);
CREATE INDEX receipts_by_external_id ON receipts (external_digest, intact, place);
CREATE INDEX receipts_by_completion ON receipts (workspace, completed_at, place);

-- The bulky part, kept apart so that searches pass over small rows.
CREATE TABLE receipt_contents (
    place KEY64,
    abstract TEXT NOT NULL,
    seal TEXT,
    body BYTES NOT NULL
);

CREATE TABLE tasks (
    workspace BIGINT NOT NULL REFERENCES workspaces,
    id NAME NOT NULL,
    status NAME NOT NULL,
    version BIGINT NOT NULL,
    task TEXT NOT NULL,
    PRIMARY KEY (workspace, id)
);
CREATE INDEX tasks_by_status ON tasks (workspace, status, id);

-- One row an accepted work command: its event, its execution receipt, and the task as it left it.
CREATE TABLE commands (
    workspace BIGINT NOT NULL REFERENCES workspaces,
    idempotency_key NAME NOT NULL,
    digest BYTES NOT NULL,
    task_id NAME NOT NULL,
    version BIGINT NOT NULL,
    event TEXT NOT NULL,
    accepted TEXT NOT NULL,
    PRIMARY KEY (idempotency_key, workspace),
    UNIQUE (task_id, version)
);

CREATE TABLE run_receipts (
    workspace BIGINT NOT NULL REFERENCES workspaces,
    run_id NAME NOT NULL,
    id NAME NOT NULL,
    receipt TEXT NOT NULL,
    body BYTES NOT NULL,
    recorded_at BIGINT NOT NULL,
    PRIMARY KEY (run_id, workspace)
);
CREATE UNIQUE INDEX run_receipts_by_time ON run_receipts (workspace, recorded_at, id);
