//! Handing a parsed value to any serializer.

use serde_core::ser::{Error, Serialize, Serializer};

use crate::{ErrorKind, Value};

/// Members keep their document order, and whole numbers are integers.
impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(text) = self.as_str() {
            serializer.serialize_str(text)
        } else if let Some(object) = self.as_object() {
            serializer.collect_map(object.iter())
        } else if let Some(array) = self.as_array() {
            serializer.collect_seq(array.iter())
        } else if let Some(integer) = self.as_i64() {
            serializer.serialize_i64(integer)
        } else if let Some(number) = self.as_f64() {
            // serde_json would write `null`, and say nothing.
            if !number.is_finite() {
                return Err(S::Error::custom(ErrorKind::NonFiniteNumber));
            }
            serializer.serialize_f64(number)
        } else if let Some(boolean) = self.as_bool() {
            serializer.serialize_bool(boolean)
        } else {
            serializer.serialize_unit()
        }
    }
}
