//! Walks a stream, and hands out its spans.

use std::io::Read;
use std::ops::Range;

use awr_jcs::{Document, Kind, Limits, Pointer, Value};
use awr_sig::HookError;

use super::error::{Error, ErrorKind};
use super::forms::{self, Level, Member};
use super::ids::span_id;
use super::scanner::Scanner;

/// Enough of an object to see the names that it starts with.
const OPENING_BYTES: usize = 256;
/// The most arrays and envelopes around a span. Known forms have seven or fewer.
const MAX_NESTING: usize = 16;

/// One span of a stream.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Span<'a> {
    /// The span as it is hashed. In OTLP, an integer beyond 2^53 has become a string of its digits.
    pub value: Value<'a>,
    /// Its OTLP `resource`, if that came before it, as exporters write it. It is not committed to.
    pub resource: Option<Value<'a>>,
}

/// Calls `each` on every span of `source`, holding one at a time. The stream is JSON arrays, JSON
/// Lines or OTLP/JSON, in UTF-8 or in UTF-16 with a byte-order mark. It does its own buffering.
///
/// # Errors
/// The stream is in none of these forms, or `each` failed. Earlier spans were already handed out.
pub fn read(
    source: impl Read,
    mut each: impl FnMut(Span<'_>) -> Result<(), HookError>,
) -> Result<(), Error> {
    let scanner = Scanner::new(source);
    let mut reader = Reader { scanner, each: &mut each, resource: None, nesting: 0 };
    if reader.scanner.peek()?.is_none() {
        return Err(ErrorKind::Empty.into());
    }
    while reader.scanner.peek()?.is_some() {
        reader.value()?;
    }
    Ok(())
}

struct Reader<'a, R> {
    scanner: Scanner<R>,
    each: &'a mut dyn FnMut(Span<'_>) -> Result<(), HookError>,
    /// That of the envelope which is being read.
    resource: Option<Document<'static>>,
    nesting: usize,
}

impl<R: Read> Reader<'_, R> {
    /// Reads a value outside every envelope: an array, an envelope or a span.
    fn value(&mut self) -> Result<(), Error> {
        // Zipkin answers with an array of traces, each an array of spans.
        if self.scanner.peek()? == Some(b'[') {
            return self.list(Self::value);
        }
        if forms::starts_as_export(self.scanner.ahead(OPENING_BYTES)?) {
            return self.envelope(Level::Export);
        }
        let length = self.scanner.measure()?;
        let document = self.scanner.parse(length)?;
        let value = document.root();
        // The contract lets any JSON be a span, and an array leaves no doubt that it is meant as one.
        if value.kind() != Kind::Object && self.nesting == 0 {
            return Err(self.scanner.error(ErrorKind::NotASpan("a bare value")));
        }
        if let Some(level) = forms::level_of(value).map_err(|kind| self.scanner.error(kind))? {
            drop(document);
            return self.envelope(level);
        }
        (self.each)(Span { value, resource: None })
            .map_err(|error| self.scanner.error(ErrorKind::Refused(error)))?;
        self.scanner.advance(length);
        Ok(())
    }

    /// Reads each item of an array with `item`.
    fn list(&mut self, item: impl Fn(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        self.enter()?;
        let mut more = self.scanner.open_array()?;
        while more {
            item(self)?;
            more = self.scanner.has_more(b']')?;
        }
        self.nesting -= 1;
        Ok(())
    }

    fn envelope(&mut self, level: Level) -> Result<(), Error> {
        self.enter()?;
        let mut has_list = false;
        let mut more = self.scanner.open_object()?;
        while more {
            let name = self.scanner.name()?;
            let member = level.member(&name);
            // Readers that keep the first and readers that keep the last would see different spans.
            if matches!(member, Member::Envelopes(_) | Member::Spans | Member::Wrapper) {
                if has_list {
                    return Err(self.scanner.error(ErrorKind::DuplicateMember(name)));
                }
                has_list = true;
            }
            self.member(&name, member)?;
            more = self.scanner.has_more(b'}')?;
        }
        if level == Level::Resource || self.nesting == 1 {
            self.resource = None;
        }
        self.nesting -= 1;
        Ok(())
    }

    fn member(&mut self, name: &str, member: Member) -> Result<(), Error> {
        // Protocol Buffers' JSON may write an empty list as null.
        if self.scanner.peek()? == Some(b'n') {
            return self.skip();
        }
        match member {
            Member::Envelopes(level) => self.list(|reader| reader.envelope(level)),
            Member::Spans => self.list(Self::otlp_span),
            Member::Wrapper => self.envelope(Level::Export),
            Member::OtherSignal => self.list(Self::skip),
            Member::Description if name == "resource" => self.keep_resource(),
            Member::Description => self.skip(),
            Member::Unknown => self.skip_unknown(name),
        }
    }

    fn otlp_span(&mut self) -> Result<(), Error> {
        let length = self.scanner.measure()?;
        let mut span = self.scanner.parse(length)?;
        if span.root().kind() != Kind::Object {
            return Err(self.scanner.error(ErrorKind::Expected("an object for each span")));
        }
        let own_id = span_id(span.root()).unwrap_or_default();
        forms::refuse_children(span.root(), &own_id).map_err(|kind| self.scanner.error(kind))?;
        if span.root().rounded_integer().is_some() {
            span = with_large_integers_quoted(&span)?;
        }
        let resource = self.resource.as_ref().map(Document::root);
        (self.each)(Span { value: span.root(), resource })
            .map_err(|error| self.scanner.error(ErrorKind::Refused(error)))?;
        self.scanner.advance(length);
        Ok(())
    }

    fn keep_resource(&mut self) -> Result<(), Error> {
        let length = self.scanner.measure()?;
        self.resource = Some(self.scanner.parse(length)?.into_owned());
        self.scanner.advance(length);
        Ok(())
    }

    /// Passes over a member that OTLP does not have, unless spans would be lost with it.
    fn skip_unknown(&mut self, name: &str) -> Result<(), Error> {
        let length = self.scanner.measure()?;
        let member = self.scanner.parse(length)?;
        if let Some(list) = forms::list_of_spans(name, member.root()) {
            let mut pointer = Pointer::root();
            pointer.push(name);
            let pointer = String::from(pointer) + list.path().as_str();
            return Err(self.scanner.error(ErrorKind::HoldsSpans(pointer)));
        }
        self.scanner.advance(length);
        Ok(())
    }

    /// Passes over a value, which must still be JSON.
    fn skip(&mut self) -> Result<(), Error> {
        let length = self.scanner.measure()?;
        self.scanner.parse(length)?;
        self.scanner.advance(length);
        Ok(())
    }

    fn enter(&mut self) -> Result<(), Error> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.scanner.error(ErrorKind::Expected("a span, and not more nesting")));
        }
        Ok(())
    }
}

/// In OTLP a 64-bit integer means the same as a number and as a string, and only the string can
/// be hashed exactly.
fn with_large_integers_quoted(span: &Document<'_>) -> Result<Document<'static>, Error> {
    let mut integers = Vec::new();
    find_large_integers(span.root(), &mut integers);
    let text = span.text();
    let mut quoted = String::with_capacity(text.len() + 2 * integers.len());
    let mut copied = 0;
    for integer in integers {
        quoted.extend([&text[copied..integer.start], "\"", &text[integer.clone()], "\""]);
        copied = integer.end;
    }
    quoted.push_str(&text[copied..]);
    Ok(Document::parse_with(quoted, Limits::UNTRUSTED)?)
}

fn find_large_integers(value: Value<'_>, found: &mut Vec<Range<usize>>) {
    if let Some(object) = value.as_object() {
        for (_, member) in object.iter() {
            find_large_integers(member, found);
        }
    } else if let Some(array) = value.as_array() {
        for item in array.iter() {
            find_large_integers(item, found);
        }
    } else if value.rounded_integer().is_some() {
        found.push(value.span());
    }
}
