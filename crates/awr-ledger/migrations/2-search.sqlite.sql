-- The ledger makes the terms; the index only splits them at spaces. The rowid is the place.
CREATE VIRTUAL TABLE receipt_terms USING fts5 (
    terms, content = '', columnsize = 0, detail = none, tokenize = 'ascii'
);
