//! Text to tape, in one pass.

mod fault;
mod number;
mod string;
mod structure;

pub(crate) use string::plain_run;

use crate::tape::{Entry, MAX_BYTES, Tape};
use crate::{Error, ErrorKind, Limits};

/// A typical document has a value for every 30 bytes or so; this usually avoids regrowth.
const BYTES_PER_VALUE: usize = 20;
/// A long text may be one long string, so no more than this is reserved on a guess.
const MOST_RESERVED: usize = 1 << 16;

struct Parser<'a> {
    text: &'a str,
    bytes: &'a [u8],
    limits: Limits,
    tape: Tape,
    /// The members so far of every object that is still open.
    open: Vec<Entry>,
    /// Counts the places where the text departs from its canonical form. A value during which
    /// it stands still can be copied as it is.
    departures: usize,
    /// Set for the second pass over a text with a lone surrogate.
    skip_surrogates: bool,
}

pub(crate) fn parse(text: &str, limits: Limits) -> Result<Tape, Error> {
    if text.len() >= MAX_BYTES {
        return Err(Error::new(ErrorKind::TooLong));
    }
    Parser::new(text, limits, false).run().map_err(|first| {
        if !matches!(first.kind(), ErrorKind::LoneSurrogate) {
            return first;
        }
        // Text that is not JSON at all is reported as that, wherever the fault lies.
        let later = Parser::new(text, limits, true).run().err();
        later
            .filter(|e| matches!(e.kind(), ErrorKind::Syntax(_) | ErrorKind::DuplicateMember(_)))
            .unwrap_or(first)
    })
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, limits: Limits, skip_surrogates: bool) -> Self {
        let values = (text.len() / BYTES_PER_VALUE + 4).min(MOST_RESERVED);
        Self {
            text,
            bytes: text.as_bytes(),
            limits: Limits { max_depth: limits.max_depth.min(Limits::DEEPEST), ..limits },
            tape: Tape {
                nodes: Vec::with_capacity(values),
                sorted: Vec::with_capacity(values),
                ..Tape::default()
            },
            open: Vec::with_capacity(48),
            departures: 0,
            skip_surrogates,
        }
    }

    fn run(mut self) -> Result<Tape, Error> {
        match self.document() {
            Ok(()) => Ok(self.tape),
            Err(fault) => Err(fault.into_error(self.bytes)),
        }
    }

    /// The byte at `at`, or 0 past the end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    /// The first place from `at` that is not white space, and the byte there.
    #[inline(always)]
    fn token(&mut self, mut at: usize) -> (usize, u8) {
        let mut byte = self.byte(at);
        if byte > b' ' {
            return (at, byte);
        }
        self.departures += 1;
        while matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
            at += 1;
            // Indentation is skipped up to sixteen spaces at a time.
            if let Some(chunk) = self.bytes[at..].first_chunk() {
                let others = u128::from_le_bytes(*chunk) ^ u128::from_le_bytes([b' '; 16]);
                at += others.trailing_zeros() as usize / 8;
            }
            byte = self.byte(at);
        }
        (at, byte)
    }
}
