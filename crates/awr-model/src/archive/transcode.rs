//! A stream as UTF-8, whatever its byte-order mark says.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use crate::text::{ReadUnit, without_mark};

/// Stands for invalid UTF-16. It is never UTF-8, so the one record that holds it is refused.
pub(super) const MALFORMED: u8 = 0xFF;
const LONGEST_MARK: u64 = 3;
const LEAST_ROOM: usize = 8;
const HIGH_SURROGATES: std::ops::Range<u16> = 0xD800..0xDC00;

/// Reads UTF-8, or UTF-16 with a byte-order mark, as UTF-8 without a mark. Invalid text is not
/// replaced: it comes out as invalid UTF-8. Each read needs room for eight bytes or more.
pub struct Transcoder<R> {
    /// The bytes read while looking for a mark, then the rest.
    source: BufReader<Chain<Cursor<Vec<u8>>, R>>,
    started: bool,
    utf16: Option<ReadUnit>,
    /// UTF-16 that was read, and is less than a character: half a unit, or half a pair.
    unfinished: Vec<u8>,
}

impl<R: Read> Transcoder<R> {
    /// A reader of `source`.
    pub fn new(source: R) -> Self {
        let source = BufReader::new(Cursor::new(Vec::new()).chain(source));
        Self { source, started: false, utf16: None, unfinished: Vec::new() }
    }

    pub(super) fn is_utf16(&self) -> bool {
        self.utf16.is_some()
    }

    fn start(&mut self) -> io::Result<()> {
        let (head, rest) = self.source.get_mut().get_mut();
        rest.take(LONGEST_MARK).read_to_end(head.get_mut())?;
        let (utf16, text) = without_mark(head.get_ref());
        let mark = head.get_ref().len() - text.len();
        head.set_position(mark as u64);
        self.utf16 = utf16;
        Ok(())
    }
}

impl<R: Read> Read for Transcoder<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if !std::mem::replace(&mut self.started, true) {
            self.start()?;
        }
        let Some(read_unit) = self.utf16 else { return self.source.read(out) };
        if out.len() < LEAST_ROOM {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "no room for a character"));
        }
        let mut length = 0;
        while length == 0 {
            let input = self.source.fill_buf()?;
            if input.is_empty() {
                out[0] = MALFORMED;
                return Ok(usize::from(!std::mem::take(&mut self.unfinished).is_empty()));
            }
            // Two bytes become at most three, and at most three are left over from before.
            let count = input.len().min(out.len() / 3 * 2 - 3);
            self.unfinished.extend(&input[..count]);
            self.source.consume(count);

            let mut pairs = self.unfinished.as_chunks().0;
            if let [whole @ .., last] = pairs
                && HIGH_SURROGATES.contains(&read_unit(*last))
            {
                pairs = whole;
            }
            for character in char::decode_utf16(pairs.iter().copied().map(read_unit)) {
                out[length] = MALFORMED;
                length += character.map_or(1, |it| it.encode_utf8(&mut out[length..]).len());
            }
            self.unfinished.drain(..pairs.len() * 2);
        }
        Ok(length)
    }
}
