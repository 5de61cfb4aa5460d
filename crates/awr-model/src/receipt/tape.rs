//! Reading types from a parsed document, with no second parse.

use awr_jcs::Value;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

pub(super) struct Tape<'a>(pub(super) Value<'a>);

impl<'de> IntoDeserializer<'de> for Tape<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Tape<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Some(text) = self.0.as_str() {
            visitor.visit_borrowed_str(text)
        } else if let Some(object) = self.0.as_object() {
            let members = object.iter().map(|(name, value)| (name, Tape(value)));
            visitor.visit_map(MapDeserializer::new(members))
        } else if let Some(array) = self.0.as_array() {
            visitor.visit_seq(SeqDeserializer::new(array.iter().map(Tape)))
        } else if let Some(number) = self.0.as_f64() {
            visitor.visit_f64(number)
        } else if let Some(boolean) = self.0.as_bool() {
            visitor.visit_bool(boolean)
        } else {
            visitor.visit_unit()
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0.as_str() {
            Some(word) => visitor.visit_enum(word.into_deserializer()),
            None => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
