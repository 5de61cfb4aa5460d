//! RFC 8785 from the tape.

use std::io::Write;

use crate::tape::{Entry, Node, Tag};
use crate::{Document, Error, ErrorKind, Limits, Object, Value, quote};

/// Text up to this long is copied at this fixed size and cut back, which needs no call.
const SHORT_COPY: usize = 64;

/// The RFC 8785 form of a JSON text.
///
/// # Errors
/// The text is not strict JSON, nests more than 128 deep, or has a number too large for a double.
pub fn canonicalize(json: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
    Document::from_utf8(json.as_ref(), Limits::default())?.root().canonical()
}

/// Writes the RFC 8785 form of a JSON text. Nothing is written for a text that has none.
///
/// # Errors
/// As [`canonicalize`], or the writer fails.
pub fn canonicalize_to(writer: impl Write, json: impl AsRef<[u8]>) -> Result<(), Error> {
    write_all(writer, &canonicalize(json)?)
}

pub(crate) fn write_all(mut writer: impl Write, bytes: &[u8]) -> Result<(), Error> {
    writer.write_all(bytes).map_err(|error| Error::new(ErrorKind::Io(error)))
}

impl Value<'_> {
    /// The value's RFC 8785 form.
    ///
    /// # Errors
    /// It holds a number too large for a double.
    pub fn canonical(self) -> Result<Vec<u8>, Error> {
        let mut out = Vec::new();
        self.append_canonical(&mut out).map(|()| out)
    }

    /// Appends the value's RFC 8785 form to `out`.
    ///
    /// # Errors
    /// It holds a number too large for a double. Part of the value has then been appended.
    pub fn append_canonical(self, out: &mut Vec<u8>) -> Result<(), Error> {
        Writer::new(self, out).value(self.id)
    }
}

impl Object<'_> {
    /// The RFC 8785 form that the object would have without its member `name`.
    ///
    /// # Errors
    /// The other members hold a number too large for a double.
    pub fn canonical_without(self, name: &str) -> Result<Vec<u8>, Error> {
        let mut out = Vec::new();
        let left_out = self.get(name).map(|member| member.id);
        let kept = self.sorted().iter().filter(|entry| Some(entry.node) != left_out);
        Writer::new(self.0, &mut out).object(kept).map(|()| out)
    }
}

struct Writer<'a> {
    document: &'a Document<'a>,
    text: &'a [u8],
    nodes: &'a [Node],
    out: &'a mut Vec<u8>,
}

impl<'a> Writer<'a> {
    fn new(value: Value<'a>, out: &'a mut Vec<u8>) -> Self {
        out.reserve(value.span().len() + SHORT_COPY);
        let document = value.document;
        Self { document, text: document.text.as_bytes(), nodes: &document.tape.nodes, out }
    }

    #[inline(always)]
    fn copy(&mut self, start: u32, end: u32) {
        let (source, length) = (&self.text[start as usize..], (end - start) as usize);
        match source.first_chunk::<SHORT_COPY>() {
            Some(chunk) if length <= SHORT_COPY => {
                let end = self.out.len() + length;
                self.out.extend_from_slice(chunk);
                self.out.truncate(end);
            }
            _ => self.out.extend_from_slice(&source[..length]),
        }
    }

    #[inline(always)]
    fn value(&mut self, id: u32) -> Result<(), Error> {
        let node = &self.nodes[id as usize];
        if node.verbatim {
            self.copy(node.source.start, node.source.end);
            return Ok(());
        }
        self.rewrite(Value::new(self.document, id))
    }

    fn rewrite(&mut self, value: Value<'a>) -> Result<(), Error> {
        if let Some(object) = value.as_object() {
            return self.object(object.sorted().iter());
        } else if let Some(array) = value.as_array() {
            self.out.push(b'[');
            for item in array.iter() {
                self.value(item.id)?;
                self.out.push(b',');
            }
            self.close(b']');
        } else if let Some(text) = value.as_str() {
            quote(text, self.out);
        } else {
            // Literals are always verbatim.
            debug_assert_eq!(value.node().tag, Tag::Number);
            let number = value.node().number();
            if !number.is_finite() {
                let error = Error::new(ErrorKind::NonFiniteNumber);
                return Err(error.at(self.text, value.span().start).under(value.path()));
            }
            self.out.extend_from_slice(ryu_js::Buffer::new().format_finite(number).as_bytes());
        }
        Ok(())
    }

    #[inline(always)]
    fn object(&mut self, members: impl Iterator<Item = &'a Entry>) -> Result<(), Error> {
        self.out.push(b'{');
        for member in members {
            let node = &self.nodes[member.node as usize];
            if node.verbatim_member {
                self.copy(node.name.start - 1, node.source.end);
            } else {
                match node.name_escaped {
                    true => quote(self.document.tape.escaped_name(node.name), self.out),
                    false => self.copy(node.name.start - 1, node.name.end + 1),
                }
                self.out.push(b':');
                self.value(member.node)?;
            }
            self.out.push(b',');
        }
        self.close(b'}');
        Ok(())
    }

    /// Ends a container, in place of the comma after its last value.
    #[inline(always)]
    fn close(&mut self, closing: u8) {
        match self.out.last_mut() {
            Some(last @ b',') => *last = closing,
            _ => self.out.push(closing),
        }
    }
}
