//! A stream as UTF-8, whatever its byte-order mark says.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

/// Stands for invalid UTF-16. It is never UTF-8, so the one record that holds it is refused.
pub(super) const MALFORMED: u8 = 0xFF;
const LONGEST_MARK: u64 = 3;
const LEAST_ROOM: usize = 8;

/// Reads UTF-8, or UTF-16 with a byte-order mark, as UTF-8 without a mark. Invalid text is not
/// replaced: it comes out as invalid UTF-8. Each read needs room for eight bytes or more.
pub struct Transcoder<R> {
    /// The bytes read while looking for a mark, then the rest.
    source: BufReader<Chain<Cursor<Vec<u8>>, R>>,
    started: bool,
    ended: bool,
    utf16: Option<Decoder>,
}

impl<R: Read> Transcoder<R> {
    /// A reader of `source`.
    pub fn new(source: R) -> Self {
        let source = BufReader::new(Cursor::new(Vec::new()).chain(source));
        Self { source, started: false, ended: false, utf16: None }
    }

    pub(super) fn is_utf16(&self) -> bool {
        self.utf16.is_some()
    }

    fn start(&mut self) -> io::Result<()> {
        let (head, rest) = self.source.get_mut().get_mut();
        rest.take(LONGEST_MARK).read_to_end(head.get_mut())?;
        let (encoding, mark) = Encoding::for_bom(head.get_ref()).unwrap_or((UTF_8, 0));
        head.set_position(mark as u64);
        self.utf16 = (encoding != UTF_8).then(|| encoding.new_decoder_without_bom_handling());
        Ok(())
    }
}

impl<R: Read> Read for Transcoder<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if !std::mem::replace(&mut self.started, true) {
            self.start()?;
        }
        let Some(decoder) = &mut self.utf16 else { return self.source.read(out) };
        if out.len() < LEAST_ROOM {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "no room for a character"));
        }
        let (room, mut length) = (out.len() - 1, 0);
        while length == 0 && !self.ended {
            let input = self.source.fill_buf()?;
            self.ended = input.is_empty();
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(input, &mut out[..room], self.ended);
            self.source.consume(read);
            out[written] = MALFORMED;
            length = written + usize::from(matches!(result, DecoderResult::Malformed(..)));
        }
        Ok(length)
    }
}
