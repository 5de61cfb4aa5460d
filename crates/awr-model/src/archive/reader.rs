//! Records from JSON Lines or a JSON array.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use super::boundary::Boundary;
use super::transcode::{MALFORMED, Transcoder};
use crate::{MAX_BYTES, TextError};

/// Large enough to make reads cheap, and small enough to stay in the processor's cache.
const BUFFER_BYTES: usize = 64 << 10;

/// How a stream holds its records.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// One a line; blank lines are skipped. An indented object, whose `{` stands alone on its line
    /// before a member, is one record too.
    Lines,
    /// The items of an array, if the stream starts with `[`; else as [`Framing::Lines`].
    LinesOrArray,
}

/// Where a record is in its stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// It starts on this line, counted from 1.
    Line(u64),
    /// It is this item of the array, counted from 0.
    Index(u64),
}

/// One record, or what stood in its place.
#[derive(Debug)]
pub struct Record {
    /// Where it is in the stream.
    pub place: Place,
    /// Where its UTF-8 bytes are in the caller's buffer, or why there are none.
    pub range: Result<Range<usize>, TextError>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// An array may start here.
    Start,
    Lines,
    Array {
        first: bool,
    },
    /// The stream ended inside the array, which is still to be reported.
    Unclosed,
    Done,
}

/// Reads records one by one. A bad record is reported and the rest go on; only a failed read ends
/// the stream early. No more than [`MAX_BYTES`] of a record is ever held.
pub struct Reader<R> {
    source: BufReader<Transcoder<R>>,
    state: State,
    line: u64,
    index: u64,
}

impl<R: Read> Reader<R> {
    /// A reader of `source`: UTF-8, or UTF-16 with a byte-order mark. It does its own buffering.
    pub fn new(source: R, framing: Framing) -> Self {
        let source = BufReader::with_capacity(BUFFER_BYTES, Transcoder::new(source));
        let state = if framing == Framing::Lines { State::Lines } else { State::Start };
        Self { source, state, line: 1, index: 0 }
    }

    /// Whether all that has arrived is used up, so that the next record may mean a wait.
    pub fn is_drained(&self) -> bool {
        self.source.buffer().is_empty()
    }

    /// Appends the next record to `buffer`; `None` at the end of the stream.
    pub fn read_into(&mut self, buffer: &mut Vec<u8>) -> Option<Record> {
        let start = buffer.len();
        let mut sink = Sink { buffer, start, overflowed: false };
        let (place, fault) = self.advance(&mut sink).unwrap_or_else(|error| {
            let place = self.place();
            self.state = State::Done;
            Some((place, Some(TextError::Io(error))))
        })?;
        let transcoded = self.source.get_ref().is_utf16();
        let range = match fault {
            Some(fault) => Err(fault),
            None if sink.overflowed => Err(TextError::TooLarge),
            None if transcoded && sink.held().contains(&MALFORMED) => Err(TextError::InvalidUtf16),
            None => Ok(start..buffer.len()),
        };
        buffer.truncate(range.as_ref().map_or(start, |range| range.end));
        Some(Record { place, range })
    }

    fn place(&self) -> Place {
        match self.state {
            State::Array { .. } | State::Unclosed => Place::Index(self.index),
            _ => Place::Line(self.line),
        }
    }

    fn advance(&mut self, sink: &mut Sink<'_>) -> io::Result<Option<(Place, Option<TextError>)>> {
        while self.state != State::Done {
            let next = self.skip_blanks(|_| {})?;
            let place = self.place();
            let fault = match (self.state, next) {
                (State::Start, Some(b'[')) => {
                    self.source.consume(1);
                    self.state = State::Array { first: true };
                    continue;
                }
                (State::Array { first: true }, Some(b']')) => {
                    self.source.consume(1);
                    self.state = State::Start;
                    continue;
                }
                (State::Array { .. }, Some(next)) => self.item(next, sink)?,
                (State::Array { .. } | State::Unclosed, _) => {
                    self.state = State::Done;
                    Some("it ends before its closing ], so it may have been cut off")
                }
                (_, Some(_)) => self.line(sink).map(|()| None)?,
                (_, None) => break,
            };
            return Ok(Some((place, fault.map(TextError::Array))));
        }
        self.state = State::Done;
        Ok(None)
    }

    /// Reads the item that starts with `first`, and the comma or bracket after it.
    fn item(&mut self, first: u8, sink: &mut Sink<'_>) -> io::Result<Option<&'static str>> {
        let mut boundary = Boundary::default();
        self.index += 1;
        loop {
            self.state = match self.copy_until(|piece| boundary.find(piece), |p| sink.push(p))? {
                Some(b',') => State::Array { first: false },
                Some(b']') => State::Start,
                // A stray brace or colon is the item's fault, for the parser to name.
                Some(_) => {
                    self.pass(sink);
                    continue;
                }
                None => {
                    self.state = State::Unclosed;
                    return Ok(None);
                }
            };
            self.source.consume(1);
            return Ok(match first {
                b']' => Some("a trailing comma; remove it"),
                b',' => Some("a comma with no item before it"),
                _ => None,
            });
        }
    }

    fn line(&mut self, sink: &mut Sink<'_>) -> io::Result<()> {
        self.state = State::Lines;
        if self.copy_to(|piece| memchr::memchr(b'\n', piece), |piece| sink.push(piece))?.is_none() {
            return Ok(());
        }
        self.source.consume(1);
        self.line += 1;
        if sink.held().trim_ascii_end() != b"{" {
            return Ok(());
        }
        sink.push(b"\n");
        if self.skip_blanks(|piece| sink.push(piece))? == Some(b'"') {
            let mut boundary = Boundary::default();
            if self.copy_until(|piece| boundary.closing(piece), |p| sink.push(p))?.is_some() {
                self.pass(sink);
            }
        }
        Ok(())
    }

    /// Moves the byte that a copy stopped at into the record.
    fn pass(&mut self, sink: &mut Sink<'_>) {
        sink.push(&self.source.buffer()[..1]);
        self.source.consume(1);
    }

    fn skip_blanks(&mut self, keep: impl FnMut(&[u8])) -> io::Result<Option<u8>> {
        let is_text = |byte: &u8| !matches!(byte, b' ' | b'\t' | b'\r' | b'\n');
        self.copy_until(|piece| piece.iter().position(is_text), keep)
    }

    /// As [`Self::copy_to`], counting the lines that it passes.
    fn copy_until(
        &mut self,
        find: impl FnMut(&[u8]) -> Option<usize>,
        mut keep: impl FnMut(&[u8]),
    ) -> io::Result<Option<u8>> {
        let mut lines = 0;
        let stop = self.copy_to(find, |piece| {
            lines += memchr::memchr_iter(b'\n', piece).count() as u64;
            keep(piece);
        });
        self.line += lines;
        stop
    }

    /// Gives `keep` everything before the byte that `find` picks. Returns that byte, unconsumed,
    /// or `None` at the end of the stream.
    fn copy_to(
        &mut self,
        mut find: impl FnMut(&[u8]) -> Option<usize>,
        mut keep: impl FnMut(&[u8]),
    ) -> io::Result<Option<u8>> {
        loop {
            let piece = match self.source.fill_buf() {
                Ok([]) => return Ok(None),
                Ok(piece) => piece,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            let length = find(piece).unwrap_or(piece.len());
            let stop = piece.get(length).copied();
            keep(&piece[..length]);
            self.source.consume(length);
            if stop.is_some() {
                return Ok(stop);
            }
        }
    }
}

/// The end of the caller's buffer, which takes one record up to the size limit.
struct Sink<'a> {
    buffer: &'a mut Vec<u8>,
    start: usize,
    overflowed: bool,
}

impl Sink<'_> {
    fn held(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    fn push(&mut self, piece: &[u8]) {
        let length = self.held().len() + piece.len();
        self.overflowed |= length > MAX_BYTES;
        if self.overflowed {
            return;
        }
        // A record this long may run to the limit. One reservation leaves no outgrown copies.
        if length > MAX_BYTES / 16 {
            self.buffer.reserve_exact(MAX_BYTES - self.held().len());
        }
        self.buffer.extend_from_slice(piece);
    }
}
