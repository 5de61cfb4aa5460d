-- A usual receipt then stays in its row once it is compressed, which saves writing a second table.
ALTER TABLE receipt_contents SET (toast_tuple_target = 4080);
