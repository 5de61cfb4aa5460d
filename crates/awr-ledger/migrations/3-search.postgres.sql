-- The ledger makes the terms; the index only splits them at spaces. Their order serves phrases.
CREATE TABLE search_terms (
    place BIGINT PRIMARY KEY,
    terms TEXT[] COLLATE "C" NOT NULL
);
-- Every search reads the whole pending list, so it is kept short.
CREATE INDEX search_terms_index ON search_terms USING gin (terms)
    WITH (gin_pending_list_limit = 512);
