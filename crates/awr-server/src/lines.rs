//! Receipts as JSON Lines.

/// Appends `receipt` as one line. JSON has line breaks only between its tokens, so only those and
/// the indentation after them are dropped.
pub(crate) fn append_line(out: &mut Vec<u8>, receipt: &[u8]) {
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', receipt).chain([receipt.len()]) {
        out.extend_from_slice(receipt[start..end].trim_ascii_start());
        start = end + 1;
    }
    out.push(b'\n');
}
