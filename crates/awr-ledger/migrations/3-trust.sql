-- Keys from before roles keep every right.
ALTER TABLE api_keys ADD COLUMN label TEXT;
ALTER TABLE api_keys ADD COLUMN role NAME NOT NULL DEFAULT 'write';
ALTER TABLE api_keys ADD COLUMN expires_at BIGINT;

-- `works` counts pieces of work, however many revisions each has.
ALTER TABLE workspaces ADD COLUMN works BIGINT NOT NULL DEFAULT 0;
ALTER TABLE workspaces ADD COLUMN policy BYTES;
ALTER TABLE workspaces ADD COLUMN policy_version BIGINT NOT NULL DEFAULT 0;

-- All that follows is worked out from the receipts' bodies. None of it is a verdict.

-- Hashes land anywhere in an index, so each import rewrites one page of it. With 64 bits of a hash
-- there are few pages, and a lookup then compares the whole value.
ALTER TABLE receipts ADD COLUMN key_hash BIGINT;
-- Null if the idempotency key is the digest, which key_hash then finds.
ALTER TABLE receipts ADD COLUMN digest_hash BIGINT;
ALTER TABLE receipts ADD COLUMN id_hash BIGINT;
-- Revisions of one piece of work share id_hash and work_hash, which also covers the actor.
ALTER TABLE receipts ADD COLUMN work_hash BIGINT;
ALTER TABLE receipts ADD COLUMN signing NAME;
ALTER TABLE receipts ADD COLUMN issued_at NAME;
-- The bits of a double that is not negative, which sort as it does.
ALTER TABLE receipts ADD COLUMN cost BIGINT;
-- 0 sole, 1 contested, 2 outranked: see index/rivals.rs.
ALTER TABLE receipts ADD COLUMN rivalry BIGINT;

DROP INDEX receipts_by_key;
DROP INDEX receipts_by_external_id;
DROP INDEX receipts_by_completion;
CREATE INDEX receipts_by_key_hash ON receipts (key_hash);
CREATE INDEX receipts_by_digest_hash ON receipts (digest_hash) WHERE digest_hash IS NOT NULL;
CREATE INDEX receipts_by_id_hash ON receipts (id_hash, rivalry);

-- Who signed. Many receipts share a row.
CREATE TABLE signings (
    workspace BIGINT NOT NULL,
    id NAME NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (workspace, id)
);

-- The check or decision at `place` names the work, tree or change with the hash `target`.
CREATE TABLE links (
    target BIGINT NOT NULL,
    place BIGINT NOT NULL,
    PRIMARY KEY (target, place)
);

-- Receipts after the position `done` that must be indexed again: those with `term`, or all if it
-- is empty.
CREATE TABLE reindexing (
    workspace BIGINT NOT NULL,
    term NAME NOT NULL,
    done BIGINT NOT NULL,
    PRIMARY KEY (workspace, term)
);
INSERT INTO reindexing SELECT number, '', 0 FROM workspaces WHERE receipts > 0;

-- Its successor has another name, so that an older server that still runs can import nothing.
DROP TABLE receipt_terms;
