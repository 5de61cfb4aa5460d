-- The ledger makes the terms; the index only splits them at spaces.
CREATE TABLE receipt_terms (
    place BIGINT NOT NULL,
    terms TEXT[] COLLATE "C" NOT NULL
);
-- Every search reads the whole pending list, so it is kept short.
CREATE INDEX receipt_terms_index ON receipt_terms USING gin (terms)
    WITH (gin_pending_list_limit = 512);
