//! How members are written and read, where serde's own way would be wrong for a receipt.

use awr_digest::Encoding;
use awr_jcs::{ErrorKind, MAX_SAFE_INTEGER};
use awr_sig::Attests;
use serde::de::{DeserializeOwned, Error as _, Unexpected};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Json, Metadata, Time};
use crate::{ClaimLevel, Version};

/// The type of a member.
pub(super) trait Member: Sized {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

pub(super) fn serialize<S: Serializer>(member: &impl Member, to: S) -> Result<S::Ok, S::Error> {
    member.write(to)
}

pub(super) fn deserialize<'de, T: Member, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    T::read(from)
}

/// A type whose own serde form is right.
pub(super) trait Plain: Serialize + DeserializeOwned {}

impl Plain for bool {}
impl Plain for String {}
impl Plain for Time {}
impl Plain for Json {}
impl Plain for Metadata {}
impl<T: Plain> Plain for Vec<T> {}

impl<T: Plain> Member for T {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize(serializer)
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}

/// `None` is an absent member. `null` is not read as one, since it hashes differently.
impl<T: Member> Member for Option<T> {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Some(member) => member.write(serializer),
            None => serializer.serialize_none(),
        }
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::read(deserializer).map(Some)
    }
}

#[expect(clippy::cast_possible_truncation, reason = "it is whole, and in range")]
fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER as f64).then_some(number as i64)
}

impl Member for f64 {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match whole(*self) {
            Some(integer) => serializer.serialize_i64(integer),
            None if self.is_finite() => serializer.serialize_f64(*self),
            // serde_json would write `null`, and say nothing.
            None => Err(S::Error::custom(ErrorKind::NonFiniteNumber)),
        }
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}

/// `1.0`, `1e3` and `-0` are integers, which serde's `u64` denies.
impl Member for u64 {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(*self)
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        whole(number)
            .and_then(|integer| integer.try_into().ok())
            .ok_or_else(|| D::Error::invalid_value(Unexpected::Float(number), &"a count"))
    }
}

/// The words that lower crates define, which do not depend on serde.
macro_rules! by_name {
    ($($type:ty: $expected:literal),*) => {$(
        impl Member for $type {
            fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }

            fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let name = String::deserialize(deserializer)?;
                Self::named(&name)
                    .ok_or_else(|| D::Error::invalid_value(Unexpected::Str(&name), &$expected))
            }
        }
    )*};
}

by_name! {
    Attests: "ingested or observed",
    ClaimLevel: "a claim level",
    Encoding: "hex, base64 or base64url",
    Version: "a known schema version"
}
