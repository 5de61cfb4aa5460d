//! A serializer to plain JSON text, with serde_json's mapping of Rust values.

use serde_core::ser::{self, Error as _, Serialize};

use crate::{Document, Error, ErrorKind, Limits, quote};

/// With some features on, serde_json passes JSON text in a struct whose name starts so.
const RAW_JSON: &str = "$serde_json::private::";

type Done = Result<(), Error>;

#[derive(Default)]
pub(super) struct Plain {
    pub(super) text: Vec<u8>,
    depth: usize,
}

impl Plain {
    fn put(&mut self, text: &str) -> Done {
        self.text.extend_from_slice(text.as_bytes());
        Ok(())
    }

    fn float(&mut self, number: impl ryu_js::Float, finite: bool) -> Done {
        if !finite {
            return Err(Error::new(ErrorKind::NonFiniteNumber));
        }
        self.put(ryu_js::Buffer::new().format_finite(number))
    }

    /// Integers keep their digits, which a map key needs; a value is rounded when it is parsed.
    fn integer(&mut self, integer: impl std::fmt::Display) -> Done {
        use std::io::Write;
        write!(self.text, "{integer}").map_err(Error::custom)
    }

    fn open(&mut self, opening: u8) -> Done {
        self.text.push(opening);
        self.depth += 1;
        let limit = Limits::default().max_depth;
        if self.depth > limit { Err(Error::new(ErrorKind::TooDeep(limit))) } else { Ok(()) }
    }

    fn compound(&mut self, opening: u8, closing: &'static str) -> Result<Compound<'_>, Error> {
        self.open(opening)?;
        Ok(Compound { plain: self, closing, started: false })
    }

    /// Opens `{"variant":`.
    fn variant(&mut self, variant: &str) -> Done {
        self.open(b'{')?;
        quote(variant, &mut self.text);
        self.put(":")
    }
}

macro_rules! integers {
    ($($method:ident($type:ty)),*) => {$(
        fn $method(self, integer: $type) -> Done {
            self.integer(integer)
        }
    )*};
}

impl<'a> ser::Serializer for &'a mut Plain {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    integers!(serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64));
    integers!(serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64));
    integers!(serialize_i128(i128), serialize_u128(u128));

    fn serialize_bool(self, boolean: bool) -> Done {
        self.put(if boolean { "true" } else { "false" })
    }

    fn serialize_f32(self, number: f32) -> Done {
        self.float(number, number.is_finite())
    }

    fn serialize_f64(self, number: f64) -> Done {
        self.float(number, number.is_finite())
    }

    fn serialize_char(self, character: char) -> Done {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Done {
        quote(text, &mut self.text);
        Ok(())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Done {
        self.put("null")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Done {
        self.put("null")
    }

    fn serialize_unit_struct(self, _: &str) -> Done {
        self.put("null")
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Done {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, variant: &str, value: &T) -> Done
    where
        T: Serialize + ?Sized,
    {
        self.variant(variant)?;
        value.serialize(&mut *self)?;
        Compound { plain: self, closing: "}", started: true }.finish()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        self.compound(b'[', "]")
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>, Error> {
        self.compound(b'[', "]")
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Compound<'a>, Error> {
        self.compound(b'[', "]")
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Compound<'a>, Error> {
        self.variant(variant)?;
        self.compound(b'[', "]}")
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        self.compound(b'{', "}")
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<Compound<'a>, Error> {
        match name.starts_with(RAW_JSON) {
            true => Ok(Compound { plain: self, closing: "", started: false }),
            false => self.compound(b'{', "}"),
        }
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Compound<'a>, Error> {
        self.variant(variant)?;
        self.compound(b'{', "}}")
    }
}

/// An open array or object.
pub(super) struct Compound<'a> {
    plain: &'a mut Plain,
    /// One character for each level that it opened; none for raw JSON.
    closing: &'static str,
    started: bool,
}

impl Compound<'_> {
    fn separate(&mut self) {
        if std::mem::replace(&mut self.started, true) {
            self.plain.text.push(b',');
        }
    }

    fn item<T: Serialize + ?Sized>(&mut self, item: &T) -> Done {
        self.separate();
        item.serialize(&mut *self.plain)
    }

    fn key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        self.separate();
        let start = self.plain.text.len();
        key.serialize(&mut *self.plain)?;
        let text = &mut self.plain.text;
        match text.get(start) {
            Some(b'"') => {}
            Some(b'-' | b'0'..=b'9' | b't' | b'f') => {
                text.insert(start, b'"');
                text.push(b'"');
            }
            _ => {
                text.truncate(start);
                return Err(Error::custom("a map key must be a string, a number or a boolean"));
            }
        }
        self.plain.put(":")
    }

    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Done {
        if self.closing.is_empty() {
            let mut quoted = Plain::default();
            value.serialize(&mut quoted)?;
            let raw = Document::from_utf8(&quoted.text, Limits::default())?;
            return self.plain.put(raw.root().as_str().unwrap_or_default());
        }
        self.key(name)?;
        value.serialize(&mut *self.plain)
    }

    fn finish(self) -> Done {
        self.plain.depth -= self.closing.len();
        self.plain.put(self.closing)
    }
}

macro_rules! compound {
    ($($trait:ident::$method:ident($($name:ident)?) => $inner:ident;)*) => {$(
        impl ser::$trait for Compound<'_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &str,)? value: &T) -> Done {
                self.$inner($($name,)? value)
            }

            fn end(self) -> Done {
                self.finish()
            }
        }
    )*};
}

compound! {
    SerializeSeq::serialize_element() => item;
    SerializeTuple::serialize_element() => item;
    SerializeTupleStruct::serialize_field() => item;
    SerializeTupleVariant::serialize_field() => item;
    SerializeStruct::serialize_field(name) => field;
    SerializeStructVariant::serialize_field(name) => field;
}

impl ser::SerializeMap for Compound<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        self.key(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        value.serialize(&mut *self.plain)
    }

    fn end(self) -> Done {
        self.finish()
    }
}
