//! Free-form data.

use std::collections::BTreeMap;
use std::fmt;

use awr_jcs::Document;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::tape::Tape;

/// An object of the producer's own choosing.
pub type Metadata = BTreeMap<String, Json>;

/// Any JSON value.
///
/// `serde_json::Value` will not do: it turns `NaN` into `null`, and rewrites an object with a
/// member such as `$serde_json::private::RawValue` once any crate in the build turns that feature on.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Json {
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean(bool),
    /// A number. Writing one that is not finite fails.
    Number(#[serde(with = "super::wire")] f64),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<Json>),
    /// An object.
    Object(Metadata),
}

impl Json {
    /// Any serializable value as JSON.
    ///
    /// # Errors
    /// It has no JSON form: a number that is not finite, say, or a repeated map key.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Result<Self, awr_jcs::Error> {
        let document = Document::parse(awr_jcs::to_string(value)?)?;
        Self::deserialize(Tape(document.root())).map_err(serde::ser::Error::custom)
    }
}

macro_rules! from {
    ($($variant:ident: $($type:ty),*;)*) => {$($(
        impl From<$type> for Json {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

from! {
    Boolean: bool;
    Number: f64, i32, u32;
    String: String, &str;
    Array: Vec<Json>;
    Object: Metadata;
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, boolean: bool) -> Result<Json, E> {
        Ok(boolean.into())
    }

    fn visit_i64<E>(self, integer: i64) -> Result<Json, E> {
        Ok(Json::Number(integer as f64))
    }

    fn visit_u64<E>(self, integer: u64) -> Result<Json, E> {
        Ok(Json::Number(integer as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Json, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Json, A::Error> {
        Metadata::deserialize(MapAccessDeserializer::new(members)).map(Json::Object)
    }
}
