//! Steps through a stream of JSON, holding one value at a time.

use std::fmt::Display;
use std::io::{BufReader, Read};

use awr_model::archive::{Boundary, Transcoder};
use awr_model::jcs::{self, Limits, Printable};
use awr_model::{Document, MAX_BYTES, TextError};

/// Large enough to make reads cheap, and small enough to stay in the processor's cache.
const READ_BYTES: u64 = 64 << 10;

/// What is wrong with the stream, and on which line.
pub(super) type Fault = String;

pub(super) struct Scanner {
    source: BufReader<Transcoder<Box<dyn Read + Send>>>,
    buffer: Vec<u8>,
    /// The first byte of the buffer that is not used up.
    at: usize,
    /// The line on which the buffer starts.
    line: usize,
}

impl Scanner {
    pub(super) fn new(source: Box<dyn Read + Send>) -> Self {
        Self { source: BufReader::new(Transcoder::new(source)), buffer: Vec::new(), at: 0, line: 1 }
    }

    /// Drops what is used up and reads on. Returns whether there was more.
    fn fill(&mut self) -> Result<bool, Fault> {
        self.line = self.line_at(0);
        self.buffer.drain(..std::mem::take(&mut self.at));
        let read = self.source.by_ref().take(READ_BYTES).read_to_end(&mut self.buffer);
        Ok(read.map_err(|error| TextError::Io(error).to_string())? > 0)
    }

    fn line_at(&self, ahead: usize) -> usize {
        self.line + self.buffer[..self.at + ahead].iter().filter(|&&byte| byte == b'\n').count()
    }

    /// A fault at the next value.
    pub(super) fn fault(&self, why: impl Display) -> Fault {
        format!("line {}: {why}", self.line_at(0))
    }

    /// The next byte that is not white space; `None` at the end of the stream.
    pub(super) fn peek(&mut self) -> Result<Option<u8>, Fault> {
        loop {
            match self.buffer.get(self.at).copied() {
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                None if self.fill()? => {}
                next => return Ok(next),
            }
        }
    }

    /// The next bytes: `length` of them or more, unless the stream ends first.
    pub(super) fn ahead(&mut self, length: usize) -> Result<&[u8], Fault> {
        while self.buffer.len() - self.at < length && self.fill()? {}
        Ok(&self.buffer[self.at..])
    }

    /// Steps over `byte`, if it is next.
    pub(super) fn eat(&mut self, byte: u8) -> Result<bool, Fault> {
        let found = self.peek()? == Some(byte);
        self.at += usize::from(found);
        Ok(found)
    }

    pub(super) fn expect(&mut self, byte: u8, wanted: &str) -> Result<(), Fault> {
        match (self.eat(byte)?, self.buffer.get(self.at)) {
            (true, _) => Ok(()),
            (_, Some(_)) => Err(self.fault(format_args!("expected {wanted}"))),
            (_, None) => Err(self.fault(jcs::Syntax::UnexpectedEnd)),
        }
    }

    /// Calls `each` at every item of an array, or at every member of an object.
    pub(super) fn inside(
        &mut self,
        [opening, closing]: [u8; 2],
        mut each: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.expect(opening, if opening == b'[' { "an array" } else { "an object" })?;
        if self.eat(closing)? {
            return Ok(());
        }
        loop {
            each(self)?;
            if self.eat(closing)? {
                return Ok(());
            }
            self.expect(b',', "a comma or a closing bracket")?;
            if self.peek()? == Some(closing) {
                return Err(self.fault(jcs::Syntax::TrailingComma));
            }
        }
    }

    /// Parses the next value strictly, and steps over it if `take` makes something of it.
    pub(super) fn value<T>(
        &mut self,
        take: impl FnOnce(&Document<'_>) -> Result<Option<T>, String>,
    ) -> Result<Option<T>, Fault> {
        if self.peek()?.is_none() {
            return Err(self.fault(jcs::Syntax::UnexpectedEnd));
        }
        let length = self.measure()?;
        let document = Document::from_utf8(&self.buffer[self.at..][..length], Limits::default())
            .map_err(|error| {
                let line = self.line_at(error.position().map_or(0, |at| at.offset.min(length)));
                let pointer = Printable::new(error.pointer()).clip(200);
                let place = (!error.pointer().is_empty()).then(|| format!(" (at {pointer})"));
                format!("line {line}: {}{}", error.kind(), place.unwrap_or_default())
            })?;
        let taken = take(&document).map_err(|why| self.fault(why))?;
        self.at += if taken.is_some() { length } else { 0 };
        Ok(taken)
    }

    /// Buffers the next value and returns its length, by its brackets and quotes alone.
    fn measure(&mut self) -> Result<usize, Fault> {
        let is_container = matches!(self.buffer[self.at], b'{' | b'[');
        let (mut boundary, mut length) = (Boundary::default(), usize::from(is_container));
        loop {
            let piece = &self.buffer[self.at + length..];
            let end = if is_container {
                boundary.closing(piece).map(|at| at + 1)
            } else {
                boundary.find(piece)
            };
            length += end.unwrap_or(piece.len());
            if end.is_some() {
                return Ok(length.max(1));
            }
            if length > MAX_BYTES {
                let most = MAX_BYTES >> 20;
                return Err(self.fault(format_args!("a span is unclosed, or over {most} MiB")));
            }
            if !self.fill()? {
                return Ok(self.buffer.len());
            }
        }
    }
}
