-- A workspace's current log is its last. An earlier one is still served, and has lost its seed.
CREATE TABLE logs (
    number KEY64,
    workspace BIGINT NOT NULL REFERENCES workspaces,
    id NAME NOT NULL UNIQUE,
    vkey NAME NOT NULL,
    seed BYTES,
    -- 1 if the seed signs only together with a secret that is kept outside the database.
    masked BIGINT NOT NULL,
    -- The roots along the right edge of the tree that `checkpoint` signs.
    edge BYTES NOT NULL,
    checkpoint TEXT NOT NULL,
    -- The newest checkpoint that met the witnesses' quorum, with their cosignatures.
    witnessed TEXT,
    witnessed_size BIGINT NOT NULL,
    -- While the receipts from before the log are being added: the position of the last that is in.
    backfilled BIGINT,
    -- What showed that this is not the last tree that the key signed. Nothing more is signed.
    halted TEXT
);
CREATE INDEX logs_by_workspace ON logs (workspace, number);

-- slot = the log's number * 2^40 + the entry's index.
CREATE TABLE log_entries (
    slot KEY64,
    entry BYTES NOT NULL,
    -- The root of each complete subtree that ends with this entry, from its leaf hash upwards.
    nodes BYTES NOT NULL,
    -- That of its receipt in the order of import, if it is a receipt's entry.
    position BIGINT
);

-- Where a receipt's entry is, and the salt that opens it.
ALTER TABLE receipts ADD COLUMN slot BIGINT;
ALTER TABLE receipts ADD COLUMN salt BYTES;

-- All that is left of the receipt that was at `place`. `slot` and `salt` are the erasure's own.
CREATE TABLE erasures (
    place KEY64,
    id NAME NOT NULL,
    slot BIGINT NOT NULL UNIQUE,
    salt BYTES NOT NULL,
    reason TEXT NOT NULL,
    erased_at BIGINT NOT NULL
);
CREATE INDEX erasures_by_id ON erasures (id);

-- `receipts` goes on counting positions, of which so many are empty.
ALTER TABLE workspaces ADD COLUMN erased BIGINT NOT NULL DEFAULT 0;
