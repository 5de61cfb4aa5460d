//! Values, arrays and objects.

use super::Parser;
use super::fault::{Fault, Parsed};
use crate::tape::{Entry, Node, Span, Tag, narrow};
use crate::{ErrorKind, Syntax, order};

/// The name of the member being parsed, and the count of departures before it.
#[derive(Clone, Copy, Default)]
struct Member {
    name: Span,
    escaped: bool,
    departures: usize,
}

impl Parser<'_> {
    pub(super) fn document(&mut self) -> Parsed<()> {
        let (start, _) = self.token(if self.text.starts_with('\u{FEFF}') { 3 } else { 0 });
        if start == self.bytes.len() {
            return Err(Fault::syntax(Syntax::Empty, start));
        }
        let end = self.value(start, Member::default(), 0)?;
        let (end, _) = self.token(end);
        if end < self.bytes.len() { Err(self.trailing(end)) } else { Ok(()) }
    }

    /// Parses the value at `start`, inside `depth` containers, and returns where it ends.
    #[inline(always)]
    fn value(&mut self, start: usize, member: Member, depth: usize) -> Parsed<usize> {
        let id = self.tape.nodes.len();
        if id >= self.limits.max_values {
            return Err(self.too_many(start));
        }
        let departures = self.departures;
        let mut node = Node {
            tag: Tag::Null,
            verbatim: false,
            verbatim_member: false,
            name_escaped: member.escaped,
            name: member.name,
            source: Span::default(),
            data: Span::default(),
            after: narrow(id + 1),
        };
        let end;
        (node.tag, node.data, end) = match self.byte(start) {
            b'"' => self.string(start)?,
            opening @ (b'{' | b'[') => {
                if depth >= self.limits.max_depth {
                    return Err(Fault::new(ErrorKind::TooDeep(self.limits.max_depth), start));
                }
                self.tape.nodes.push(node);
                let end = match opening {
                    b'{' => self.object(start, depth + 1)?,
                    _ => self.array(start, depth + 1)?,
                };
                let after = narrow(self.tape.nodes.len());
                let node = &mut self.tape.nodes[id];
                node.source = Span::new(start, end);
                node.after = after;
                node.verbatim = self.departures == departures;
                node.verbatim_member = self.departures == member.departures;
                return Ok(end);
            }
            b'-' | b'0'..=b'9' => self.number(start)?,
            _ => self.literal(start)?,
        };
        node.source = Span::new(start, end);
        node.verbatim = self.departures == departures;
        node.verbatim_member = self.departures == member.departures;
        self.tape.nodes.push(node);
        Ok(end)
    }

    #[inline]
    fn literal(&self, start: usize) -> Parsed<(Tag, Span, usize)> {
        let (tag, length) = match &self.bytes[start..] {
            [b't', b'r', b'u', b'e', ..] => (Tag::True, 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (Tag::False, 5),
            [b'n', b'u', b'l', b'l', ..] => (Tag::Null, 4),
            _ => return Err(self.not_a_value(start)),
        };
        Ok((tag, Span::default(), start + length))
    }

    /// Parses the array whose node was just pushed.
    fn array(&mut self, start: usize, depth: usize) -> Parsed<usize> {
        let id = self.tape.nodes.len() - 1;
        let mut count = 0;
        let (mut at, mut byte) = self.token(start + 1);
        while byte != b']' {
            let end = self.value(at, Member::default(), depth).map_err(|f| f.in_item(count))?;
            count += 1;
            (at, byte) = self.separator(end, b']')?;
        }
        let node = &mut self.tape.nodes[id];
        (node.tag, node.data) = (Tag::Array, Span::new(0, count));
        Ok(at + 1)
    }

    /// Parses the object whose node was just pushed.
    fn object(&mut self, start: usize, depth: usize) -> Parsed<usize> {
        let (id, first) = (self.tape.nodes.len() - 1, self.open.len());
        let end = self.members(start, depth).map_err(|fault| self.earliest(fault, first))?;
        if self.sort(first) {
            return Err(self.earliest(Fault::syntax(Syntax::UnexpectedEnd, end), first));
        }
        let sorted = self.tape.sorted.len();
        self.tape.sorted.extend_from_slice(&self.open[first..]);
        self.open.truncate(first);
        let node = &mut self.tape.nodes[id];
        (node.tag, node.data) = (Tag::Object, Span::new(sorted, self.tape.sorted.len()));
        Ok(end)
    }

    #[inline(always)]
    fn members(&mut self, start: usize, depth: usize) -> Parsed<usize> {
        let (mut at, mut byte) = self.token(start + 1);
        while byte != b'}' {
            if byte != b'"' {
                return Err(self.unexpected(at, "a member name in double quotes"));
            }
            let departures = self.departures;
            let (tag, data, end) = self.string(at)?;
            let escaped = tag == Tag::Escaped;
            let member = Member { name: Span::new(at + 1, end - 1), escaped, departures };
            if escaped {
                self.tape.escaped_names.push((member.name.start, data));
            }
            let (colon, found) = self.token(end);
            if found != b':' {
                return Err(self.unexpected(colon, "`:`"));
            }
            let entry = Entry { prefix: self.prefix(member), node: narrow(self.tape.nodes.len()) };
            self.open.push(entry);
            let (value, _) = self.token(colon + 1);
            let end =
                self.value(value, member, depth).map_err(|f| f.in_member(self.name(member)))?;
            (at, byte) = self.separator(end, b'}')?;
        }
        Ok(at + 1)
    }

    /// Passes the comma after a value. Returns the next token, which is `closing` only at the end.
    #[inline(always)]
    fn separator(&mut self, end: usize, closing: u8) -> Parsed<(usize, u8)> {
        match self.token(end) {
            (comma, b',') => match self.token(comma + 1) {
                (_, byte) if byte == closing => Err(Fault::syntax(Syntax::TrailingComma, comma)),
                next => Ok(next),
            },
            (at, byte) if byte == closing => Ok((at, byte)),
            (at, _) if closing == b'}' => Err(self.unexpected(at, "`,` or `}`")),
            (at, _) => Err(self.unexpected(at, "`,` or `]`")),
        }
    }

    fn name(&self, member: Member) -> &str {
        match member.escaped {
            true => self.tape.escaped_name(member.name),
            false => &self.text[member.name.range()],
        }
    }

    /// [`order::prefix`] of the member's name, in one load when it starts in plain ASCII.
    #[inline(always)]
    fn prefix(&self, member: Member) -> u64 {
        let name = member.name.range();
        if let Some(word) = self.bytes[name.start..].first_chunk() {
            let beyond = u64::MAX.unbounded_shr(8 * narrow(name.len().min(8)));
            let prefix = u64::from_be_bytes(*word) & !beyond;
            if !member.escaped && prefix & 0x8080_8080_8080_8080 == 0 {
                return prefix;
            }
        }
        order::prefix(self.name(member).as_bytes())
    }

    /// Sorts the open members from `first` on, and says whether a name is repeated.
    #[inline(always)]
    fn sort(&mut self, first: usize) -> bool {
        let entries = &mut self.open[first..];
        if entries.is_sorted_by(|a, b| a.prefix < b.prefix) {
            return false;
        }
        self.departures += 1;
        if entries.len() <= order::FEW {
            for next in 1..entries.len() {
                let (entry, mut at) = (entries[next], next);
                while at > 0 && entries[at - 1].prefix > entry.prefix {
                    entries[at] = entries[at - 1];
                    at -= 1;
                }
                entries[at] = entry;
            }
            if entries.is_sorted_by(|a, b| a.prefix < b.prefix) {
                return false;
            }
        } else {
            entries.sort_unstable_by_key(|entry| entry.prefix);
        }
        let name = |entry: &Entry| self.tape.name(self.text, entry.node);
        entries.chunk_by_mut(|a, b| a.prefix == b.prefix).any(|tied| order::sort_tied(tied, name))
    }
}
