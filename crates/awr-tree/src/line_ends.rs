//! Git's conversion of line ends, on a stream of pieces.

/// Which files Git converts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Conversion {
    Never,
    /// `text=auto`, or `core.autocrlf`: only what looks like text.
    Auto,
    /// `text`: whatever the bytes are.
    Always,
}

/// Counts what tells Git that a file is binary.
#[derive(Default, Clone)]
pub(crate) struct Statistics {
    returns: u64,
    crlfs: u64,
    has_zero: bool,
    printable: u64,
    unprintable: u64,
    last: u8,
}

impl Statistics {
    pub(crate) fn update(&mut self, piece: &[u8]) {
        for &byte in piece {
            match byte {
                b'\r' => self.returns += 1,
                b'\n' => self.crlfs += u64::from(self.last == b'\r'),
                0 => self.has_zero = true,
                // Backspace, tab, form feed and escape.
                0x08 | b'\t' | 0x0C | 0x1B => self.printable += 1,
                ..0x20 | 0x7F => self.unprintable += 1,
                _ => self.printable += 1,
            }
            self.last = byte;
        }
    }

    pub(crate) fn has_crlf(&self) -> bool {
        self.crlfs > 0
    }

    pub(crate) fn is_binary(&self) -> bool {
        // Git forgives the Ctrl-Z with which DOS ended a file.
        let unprintable = self.unprintable - u64::from(self.last == 0x1A);
        self.has_zero || self.returns > self.crlfs || self.printable / 128 < unprintable
    }
}

/// Turns each CRLF into LF, as `git add` does. A lone CR stays.
#[derive(Default)]
pub(crate) struct ToLf {
    holds_return: bool,
}

impl ToLf {
    pub(crate) fn convert(&mut self, piece: &[u8]) -> Vec<u8> {
        let mut converted = Vec::with_capacity(piece.len() + 1);
        for &byte in piece {
            if self.holds_return && byte != b'\n' {
                converted.push(b'\r');
            }
            self.holds_return = byte == b'\r';
            if !self.holds_return {
                converted.push(byte);
            }
        }
        converted
    }

    /// What follows the last piece.
    pub(crate) fn finish(self) -> &'static [u8] {
        if self.holds_return { b"\r" } else { b"" }
    }
}

/// Turns each lone LF into CRLF, as a checkout may.
#[derive(Default)]
pub(crate) struct ToCrlf {
    last: u8,
}

impl ToCrlf {
    pub(crate) fn convert(&mut self, piece: &[u8]) -> Vec<u8> {
        let mut converted = Vec::with_capacity(piece.len());
        for &byte in piece {
            if byte == b'\n' && self.last != b'\r' {
                converted.push(b'\r');
            }
            converted.push(byte);
            self.last = byte;
        }
        converted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_end_may_be_cut_between_pieces() {
        let text = b"a\r\nb\rc\r\r\nd\n\r";
        for size in 1..=text.len() {
            let (mut to_lf, mut to_crlf) = (ToLf::default(), ToCrlf::default());
            let (mut lf, mut crlf) = (Vec::new(), Vec::new());
            for piece in text.chunks(size) {
                lf.extend(to_lf.convert(piece));
                crlf.extend(to_crlf.convert(piece));
            }
            lf.extend(to_lf.finish());
            assert_eq!(lf, b"a\nb\rc\r\nd\n\r");
            assert_eq!(crlf, b"a\r\nb\rc\r\r\nd\r\n\r");
        }
    }
}
