//! What went wrong, and where.

use std::{fmt, io};

use crate::Printable;

/// Why a text or value has no canonical form, with a pointer and, for text, a position.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    pointer: String,
    position: Option<Position>,
}

/// The cause of an [`Error`].
#[derive(Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes are not UTF-8.
    InvalidUtf8,
    /// The text is not JSON.
    Syntax(Syntax),
    /// An object has this member name twice, compared after unescaping.
    DuplicateMember(String),
    /// A string has half a surrogate pair. For a member name, the pointer is its object's.
    LoneSurrogate,
    /// A number is `NaN`, infinite, or too large for a double.
    NonFiniteNumber,
    /// More containers are nested than this limit.
    TooDeep(usize),
    /// There are more values than this limit.
    TooManyValues(usize),
    /// The text is 4 GiB or longer.
    TooLong,
    /// A `Serialize` implementation failed, or gave a map key that cannot be a string.
    Serialize(String),
    /// The writer failed.
    Io(io::Error),
}

/// The ways in which a text is not JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// There is nothing but white space.
    Empty,
    /// The text stops inside a value.
    UnexpectedEnd,
    /// More follows the one value.
    TrailingContent,
    /// A Markdown code fence surrounds the JSON.
    MarkdownFence,
    /// A `//`, `/*` or `#` comment.
    Comment,
    /// A comma before `]` or `}`.
    TrailingComma,
    /// `NaN` or `Infinity`.
    NotANumber,
    /// `True`, `False`, `None` or `undefined`.
    ForeignLiteral,
    /// A string in single or typographic quotes.
    WrongQuotes,
    /// A NUL byte, which usually means UTF-16 without a byte-order mark.
    Nul,
    /// A number such as `01`, `+1`, `.5` or `1.`.
    Number,
    /// A backslash that starts no JSON escape.
    Escape,
    /// A raw line break or other control character in a string.
    ControlCharacter,
    /// Any other character out of place.
    Unexpected {
        /// What is there.
        found: char,
        /// What could have been.
        expected: &'static str,
    },
}

/// A place in a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    /// Bytes from the start.
    pub offset: usize,
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
}

impl Position {
    /// The start of any text.
    pub const START: Self = Self { offset: 0, line: 1, column: 1 };

    /// The line and column of byte `offset` in UTF-8 `text`.
    pub fn of(text: &[u8], offset: usize) -> Self {
        Self::START.advance(text, offset)
    }

    /// The position of a later `offset` in the same `text`, counted from here.
    #[must_use]
    pub fn advance(self, text: &[u8], offset: usize) -> Self {
        let passed = text.get(self.offset..offset).unwrap_or_default();
        let (column, line_start) = passed
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or((self.column, 0), |at| (1, at + 1));
        Self {
            offset,
            line: self.line + passed.iter().filter(|&&byte| byte == b'\n').count(),
            column: column
                + passed[line_start..].iter().filter(|&&byte| byte & 0xC0 != 0x80).count(),
        }
    }
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind) -> Self {
        Self(Box::new(Details { kind, pointer: String::new(), position: None }))
    }

    pub(crate) fn at(mut self, text: &[u8], offset: usize) -> Self {
        self.0.position = Some(Position::of(text, offset));
        self
    }

    pub(crate) fn under(mut self, pointer: impl Into<String>) -> Self {
        self.0.pointer = pointer.into();
        self
    }

    #[cfg(feature = "serde")]
    pub(crate) fn without_position(mut self) -> Self {
        self.0.position = None;
        self
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The RFC 6901 pointer of the value at fault; empty for the root.
    pub fn pointer(&self) -> &str {
        &self.0.pointer
    }

    /// The place in the text. A `Serialize` value has no text, and so no position.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind())?;
        let pointer = Printable::new(self.pointer()).clip(200);
        match (self.pointer().is_empty(), self.position()) {
            (true, None) => Ok(()),
            (false, None) => write!(f, " (at {pointer})"),
            (true, Some(at)) => write!(f, " (line {}, column {})", at.line, at.column),
            (false, Some(at)) => {
                write!(f, " (at {pointer}, line {}, column {})", at.line, at.column)
            }
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self.kind() {
            ErrorKind::Io(error) => Some(error),
            _ => None,
        }
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidUtf8 => f.write_str("invalid UTF-8; save the text as UTF-8"),
            Self::Syntax(syntax) => write!(f, "not JSON: {syntax}"),
            Self::DuplicateMember(name) => {
                write!(f, "duplicate member \"{}\"; keep only one", Printable::new(name).clip(80))
            }
            Self::LoneSurrogate => f.write_str("a \\u escape is a lone surrogate, half of a pair"),
            Self::NonFiniteNumber => f.write_str("the number is not finite; write it as a string"),
            Self::TooDeep(limit) => write!(f, "nesting is deeper than {limit} arrays and objects"),
            Self::TooManyValues(limit) => write!(f, "there are more than {limit} values"),
            Self::TooLong => f.write_str("the text is 4 GiB or longer"),
            Self::Serialize(message) => f.write_str(message),
            Self::Io(error) => write!(f, "cannot write: {error}"),
        }
    }
}

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "the text is empty",
            Self::UnexpectedEnd => "the text ends too early; it may have been cut off",
            Self::TrailingContent => "more text follows the first value",
            Self::MarkdownFence => "a Markdown code fence; keep only what is between the ``` lines",
            Self::Comment => "a comment; remove it",
            Self::TrailingComma => "a trailing comma; remove it",
            Self::NotANumber => "NaN or Infinity; write a finite number, or a string",
            Self::ForeignLiteral => "a Python or JavaScript literal; write true, false or null",
            Self::WrongQuotes => "single or curly quotes; use straight double quotes",
            Self::Nul => {
                "a NUL byte; if this is UTF-16 without a byte-order mark, save it as UTF-8"
            }
            Self::Number => {
                "a malformed number; write it like 0.5, -12 or 1e3, with no leading zero"
            }
            Self::Escape => "an unknown escape; write a backslash as \\\\",
            Self::ControlCharacter => {
                "a line break or control character in a string; escape it, or close the string"
            }
            Self::Unexpected { found, expected } if found.is_ascii_graphic() => {
                return write!(f, "expected {expected}, found `{found}`");
            }
            Self::Unexpected { found, expected } => {
                return write!(f, "expected {expected}, found U+{:04X}", u32::from(*found));
            }
        })
    }
}
