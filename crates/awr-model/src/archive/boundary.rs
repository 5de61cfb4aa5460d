//! Finds where one JSON value ends, without judging it.

/// Follows the brackets and strings of JSON text that arrives in pieces.
#[derive(Debug, Default)]
pub struct Boundary {
    depth: usize,
    in_string: bool,
    /// The last piece ended in a backslash, inside a string.
    escaping: bool,
}

impl Boundary {
    /// The place in `piece` of the bracket that closes the container in which the text started.
    pub fn closing(&mut self, piece: &[u8]) -> Option<usize> {
        let mut at = self.find(piece)?;
        while matches!(piece[at], b',' | b':') {
            at += 1 + self.find(&piece[at + 1..])?;
        }
        Some(at)
    }

    /// The place in `piece` of the first comma, colon or closing bracket that is outside every string,
    /// and every bracket opened since the start.
    pub fn find(&mut self, piece: &[u8]) -> Option<usize> {
        let mut at = usize::from(std::mem::take(&mut self.escaping));
        while at < piece.len() {
            if self.in_string {
                // No string holds a line end, so one missing quote spoils only its own line.
                at += memchr::memchr3(b'"', b'\\', b'\n', &piece[at..])?;
                self.in_string = piece[at] == b'\\';
                at += 1 + usize::from(self.in_string);
                continue;
            }
            match piece[at] {
                b'"' => self.in_string = true,
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' | b',' | b':' if self.depth == 0 => return Some(at),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
            at += 1;
        }
        self.escaping = at > piece.len();
        None
    }
}
