//! Steps through a stream of JSON, holding one value at a time.

use std::io::{BufReader, Read};

use awr_jcs::{Document, Limits, Syntax};

use super::error::{Error, ErrorKind};
use crate::archive::{Boundary, Transcoder};
use crate::text::MAX_BYTES;

/// Large enough to make reads cheap, and small enough to stay in the processor's cache.
const READ_BYTES: u64 = 64 << 10;

pub(super) struct Scanner<R> {
    source: BufReader<Transcoder<R>>,
    buffer: Vec<u8>,
    /// The first byte of the buffer that is not used up.
    at: usize,
    /// The line on which the buffer starts.
    line: usize,
}

impl<R: Read> Scanner<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source: BufReader::new(Transcoder::new(source)), buffer: Vec::new(), at: 0, line: 1 }
    }

    /// An error at the next value.
    pub(super) fn error(&self, kind: ErrorKind) -> Error {
        Error::at(self.line_at(0), kind)
    }

    /// The next byte that is not white space; `None` at the end of the stream.
    pub(super) fn peek(&mut self) -> Result<Option<u8>, Error> {
        loop {
            match self.buffer.get(self.at).copied() {
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                None if self.fill()? => {}
                next => return Ok(next),
            }
        }
    }

    /// The next `length` bytes, or fewer if the stream ends first.
    pub(super) fn ahead(&mut self, length: usize) -> Result<&[u8], Error> {
        while self.buffer.len() - self.at < length && self.fill()? {}
        let rest = &self.buffer[self.at..];
        Ok(&rest[..length.min(rest.len())])
    }

    /// Steps over `byte`, which must be next.
    pub(super) fn expect(&mut self, byte: u8, wanted: &'static str) -> Result<(), Error> {
        match self.peek()? {
            Some(next) if next == byte => {
                self.at += 1;
                Ok(())
            }
            Some(_) => Err(self.error(ErrorKind::Expected(wanted))),
            None => Err(self.error(ErrorKind::Syntax(Syntax::UnexpectedEnd))),
        }
    }

    /// Steps into an array, and says whether it has an item.
    pub(super) fn open_array(&mut self) -> Result<bool, Error> {
        self.expect(b'[', "an array")?;
        Ok(!self.close(b']')?)
    }

    /// Steps into an object, and says whether it has a member.
    pub(super) fn open_object(&mut self) -> Result<bool, Error> {
        self.expect(b'{', "an object")?;
        Ok(!self.close(b'}')?)
    }

    /// After an item or a member, steps over the comma or the `closing` bracket, and says whether
    /// there is another.
    pub(super) fn has_more(&mut self, closing: u8) -> Result<bool, Error> {
        if self.close(closing)? {
            return Ok(false);
        }
        self.expect(b',', "a comma or a closing bracket")?;
        if self.peek()? == Some(closing) {
            return Err(self.error(ErrorKind::Syntax(Syntax::TrailingComma)));
        }
        Ok(true)
    }

    /// Steps over a member's name and its colon.
    pub(super) fn name(&mut self) -> Result<String, Error> {
        let length = self.measure()?;
        let Some(name) = self.parse(length)?.root().as_str().map(String::from) else {
            return Err(self.error(ErrorKind::Expected("a member name")));
        };
        self.advance(length);
        self.expect(b':', "a colon")?;
        Ok(name)
    }

    /// Buffers the next value and returns its length, by its brackets and quotes alone.
    pub(super) fn measure(&mut self) -> Result<usize, Error> {
        let Some(first) = self.peek()? else {
            return Err(self.error(ErrorKind::Syntax(Syntax::UnexpectedEnd)));
        };
        let is_container = matches!(first, b'{' | b'[');
        let (mut boundary, mut length) = (Boundary::default(), usize::from(is_container));
        loop {
            let piece = &self.buffer[self.at + length..];
            let end = if is_container {
                boundary.closing(piece).map(|at| at + 1)
            } else {
                boundary.find(piece)
            };
            length += end.unwrap_or(piece.len());
            if length > MAX_BYTES {
                return Err(self.error(ErrorKind::TooLarge));
            }
            if end.is_some() {
                return Ok(length.max(1));
            }
            if !self.fill()? {
                return Ok(self.buffer.len());
            }
        }
    }

    /// Parses the value that was just measured, and stays before it.
    pub(super) fn parse(&self, length: usize) -> Result<Document<'_>, Error> {
        Document::from_utf8(&self.buffer[self.at..][..length], Limits::UNTRUSTED).map_err(|error| {
            let offset = error.position().map_or(0, |at| at.offset.min(length));
            Error::at(self.line_at(offset), ErrorKind::Json(error))
        })
    }

    /// Steps over the value that was just measured.
    pub(super) fn advance(&mut self, length: usize) {
        self.at += length;
    }

    fn close(&mut self, closing: u8) -> Result<bool, Error> {
        let found = self.peek()? == Some(closing);
        self.at += usize::from(found);
        Ok(found)
    }

    /// Drops what is used up and reads on. Returns whether there was more.
    fn fill(&mut self) -> Result<bool, Error> {
        self.line = self.line_at(0);
        self.buffer.drain(..std::mem::take(&mut self.at));
        let read = self.source.by_ref().take(READ_BYTES).read_to_end(&mut self.buffer);
        Ok(read.map_err(ErrorKind::Io)? > 0)
    }

    fn line_at(&self, ahead: usize) -> usize {
        self.line + memchr::memchr_iter(b'\n', &self.buffer[..self.at + ahead]).count()
    }
}
