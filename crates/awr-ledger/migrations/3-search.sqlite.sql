-- The ledger makes the terms; the index only splits them at spaces. The rowid is the place.
CREATE VIRTUAL TABLE search_terms USING fts5 (
    terms, content = '', contentless_delete = 1, tokenize = 'ascii'
);
