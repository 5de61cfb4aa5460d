//! Strings and their escapes.

use super::Parser;
use super::fault::{Fault, Parsed};
use crate::tape::{Span, Tag};
use crate::{ErrorKind, Syntax};

/// The first quote, backslash or control character from `at`, or the end.
#[inline(always)]
pub(crate) fn plain_run(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    while let Some(chunk) = bytes[at..].first_chunk() {
        // Eight bytes at once. Flipping one bit puts the quote just above the controls; a
        // subtraction then borrows into the top bit of each byte that is sought.
        let word = u64::from_le_bytes(*chunk);
        let quote_or_control = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
        let found = (quote_or_control | backslash) & !word & (ONES * 0x80);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()
}

impl Parser<'_> {
    /// Parses the string whose quote is at `start`. Returns where its text is, and where it ends.
    #[inline(always)]
    pub(super) fn string(&mut self, start: usize) -> Parsed<(Tag, Span, usize)> {
        let at = plain_run(self.bytes, start + 1);
        if self.byte(at) == b'"' {
            return Ok((Tag::Plain, Span::new(start + 1, at), at + 1));
        }
        let first = self.tape.unescaped.len();
        let end = self.unescape(start + 1, at)?;
        Ok((Tag::Escaped, Span::new(first, self.tape.unescaped.len()), end))
    }

    /// Goes on from the plain run `from..at` to the end of the string.
    #[inline(never)]
    fn unescape(&mut self, mut from: usize, mut at: usize) -> Parsed<usize> {
        if self.tape.unescaped.capacity() == 0 {
            self.tape.unescaped.reserve((self.bytes.len() - from).min(1 << 16));
        }
        loop {
            self.tape.unescaped.push_str(&self.text[from..at]);
            while self.byte(at) == b'\\' {
                at = self.escape(at)?;
            }
            match self.bytes.get(at) {
                Some(b'"') => return Ok(at + 1),
                Some(..b' ') => return Err(Fault::syntax(Syntax::ControlCharacter, at)),
                Some(_) => (from, at) = (at, plain_run(self.bytes, at)),
                None => return Err(Fault::syntax(Syntax::UnexpectedEnd, at)),
            }
        }
    }

    /// Decodes the escape whose backslash is at `at`, and returns where it ends.
    #[inline(always)]
    fn escape(&mut self, at: usize) -> Parsed<usize> {
        let character = match self.bytes.get(at + 1) {
            Some(b'u') => return self.unicode_escape(at),
            Some(b'"') => '"',
            Some(b'\\') => '\\',
            Some(b'n') => '\n',
            Some(b't') => '\t',
            Some(b'r') => '\r',
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{C}',
            Some(b'/') => {
                self.departures += 1;
                '/'
            }
            Some(_) => return Err(Fault::syntax(Syntax::Escape, at)),
            None => return Err(Fault::syntax(Syntax::UnexpectedEnd, at + 1)),
        };
        self.tape.unescaped.push(character);
        Ok(at + 2)
    }

    #[inline(always)]
    fn unicode_escape(&mut self, at: usize) -> Parsed<usize> {
        self.departures += 1;
        let unit = self.unit(at).ok_or_else(|| Fault::syntax(Syntax::Escape, at))?;
        if let Some(character) = char::from_u32(unit) {
            self.tape.unescaped.push(character);
            return Ok(at + 6);
        }
        if let (..0xDC00, Some(low @ 0xDC00..0xE000)) = (unit, self.unit(at + 6)) {
            let pair = 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
            self.tape.unescaped.extend(char::from_u32(pair));
            return Ok(at + 12);
        }
        if !self.skip_surrogates {
            return Err(Fault::new(ErrorKind::LoneSurrogate, at));
        }
        // Names with different lone surrogates must stay different.
        self.tape.unescaped.push_str(&format!("\u{FFFD}\\u{unit:04x}"));
        Ok(at + 6)
    }

    /// The UTF-16 unit of the `\uXXXX` at `at`.
    #[inline(always)]
    fn unit(&self, at: usize) -> Option<u32> {
        let [b'\\', b'u', digits @ ..] = self.bytes.get(at..)?.first_chunk::<6>()? else {
            return None;
        };
        let unit = digits.iter().fold(0, |unit, &digit| unit << 4 | HEX[usize::from(digit)]);
        (unit <= 0xFFFF).then_some(unit)
    }
}

/// Each byte's value as a hex digit. Other bytes have bits that no shift brings under 0x10000.
static HEX: [u32; 256] = {
    let (mut table, mut byte) = ([0x10000; 256], 0_u8);
    while byte < 128 {
        if let Some(digit) = (byte as char).to_digit(16) {
            table[byte as usize] = digit;
        }
        byte += 1;
    }
    table
};
