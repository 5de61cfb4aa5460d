//! Naming what is wrong with a text. Nothing here runs for a good one.

use std::collections::HashSet;

use super::Parser;
use crate::{Error, ErrorKind, Pointer, Syntax};

pub(super) type Parsed<T> = Result<T, Box<Fault>>;

/// An error on its way out of the parser, which gains a pointer segment at each container.
pub(super) struct Fault {
    kind: ErrorKind,
    offset: usize,
    /// Innermost first.
    segments: Vec<String>,
}

impl Fault {
    #[cold]
    pub(super) fn new(kind: ErrorKind, offset: usize) -> Box<Self> {
        Box::new(Self { kind, offset, segments: Vec::new() })
    }

    #[cold]
    pub(super) fn syntax(syntax: Syntax, offset: usize) -> Box<Self> {
        Self::new(ErrorKind::Syntax(syntax), offset)
    }

    #[cold]
    pub(super) fn in_member(mut self: Box<Self>, name: &str) -> Box<Self> {
        self.segments.push(name.to_owned());
        self
    }

    #[cold]
    pub(super) fn in_item(self: Box<Self>, index: usize) -> Box<Self> {
        self.in_member(&index.to_string())
    }

    pub(super) fn into_error(self, text: &[u8]) -> Error {
        let mut pointer = Pointer::root();
        self.segments.iter().rev().for_each(|segment| pointer.push(segment));
        Error::new(self.kind).at(text, self.offset).under(pointer)
    }
}

impl Parser<'_> {
    /// Closes the object whose members start at `first`. Repeats are only looked for at the end
    /// of an object, so one may precede `fault`; then it is the fault.
    #[cold]
    pub(super) fn earliest(&mut self, fault: Box<Fault>, first: usize) -> Box<Fault> {
        let mut members: Vec<u32> = self.open.drain(first..).map(|entry| entry.node).collect();
        // A member whose value failed has no node.
        members.retain(|&node| (node as usize) < self.tape.nodes.len());
        members.sort_unstable();
        let mut seen = HashSet::new();
        let name = |node| self.tape.name(self.text, node);
        let Some(repeat) = members.into_iter().find(|&node| !seen.insert(name(node))) else {
            return fault;
        };
        let offset = self.tape.nodes[repeat as usize].name.start as usize - 1;
        Fault::new(ErrorKind::DuplicateMember(name(repeat).into()), offset).in_member(name(repeat))
    }

    #[cold]
    pub(super) fn too_many(&self, at: usize) -> Box<Fault> {
        if self.starts_value(at) {
            Fault::new(ErrorKind::TooManyValues(self.limits.max_values), at)
        } else {
            self.not_a_value(at)
        }
    }

    fn starts_value(&self, at: usize) -> bool {
        matches!(self.byte(at), b'"' | b'{' | b'[' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n')
    }

    #[cold]
    pub(super) fn not_a_value(&self, at: usize) -> Box<Fault> {
        let rest = &self.text[at..];
        let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
        // Agents often put a sentence before the fence.
        if let Some(fence) = rest.find("\n```").filter(|_| self.tape.nodes.is_empty()) {
            let fence = if rest.starts_with("```") { 0 } else { fence + 1 };
            Fault::syntax(Syntax::MarkdownFence, at + fence)
        } else if starts(&["NaN", "nan", "Infinity", "inf", "+", "."]) {
            self.bad_number(at)
        } else if starts(&["True", "False", "None", "undefined"]) {
            Fault::syntax(Syntax::ForeignLiteral, at)
        } else {
            self.unexpected(at, "a value")
        }
    }

    #[cold]
    pub(super) fn bad_number(&self, at: usize) -> Box<Fault> {
        let unsigned = self.text[at..].trim_start_matches(['-', '+']);
        let named = ["NaN", "nan", "Inf", "inf"].iter().any(|word| unsigned.starts_with(word));
        Fault::syntax(if named { Syntax::NotANumber } else { Syntax::Number }, at)
    }

    #[cold]
    pub(super) fn trailing(&self, at: usize) -> Box<Fault> {
        let syntax = match self.byte(at) {
            b',' if self.text[at + 1..].trim().is_empty() => Syntax::TrailingComma,
            _ => self.known_mistake(at).unwrap_or(Syntax::TrailingContent),
        };
        Fault::syntax(syntax, at)
    }

    #[cold]
    pub(super) fn unexpected(&self, at: usize, expected: &'static str) -> Box<Fault> {
        let syntax = match self.text[at..].chars().next() {
            None => Syntax::UnexpectedEnd,
            Some(found) => self.known_mistake(at).unwrap_or(Syntax::Unexpected { found, expected }),
        };
        Fault::syntax(syntax, at)
    }

    fn known_mistake(&self, at: usize) -> Option<Syntax> {
        const SIGNS: [(&[&str], Syntax); 4] = [
            (&["```", "~~~"], Syntax::MarkdownFence),
            (&["//", "/*", "#"], Syntax::Comment),
            (&["'", "“", "”", "‘", "’"], Syntax::WrongQuotes),
            (&["\0"], Syntax::Nul),
        ];
        let here = |sign: &&str| self.text[at..].starts_with(sign);
        SIGNS.iter().find(|(signs, _)| signs.iter().any(here)).map(|(_, syntax)| *syntax)
    }
}
