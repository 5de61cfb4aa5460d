//! The ledger's own times.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub(crate) const DAY_MILLIS: i64 = 86_400_000;

/// An instant on the ledger's clock, in whole milliseconds. It is written as RFC 3339, in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub(crate) i64);

impl Time {
    pub(crate) fn now() -> Self {
        Self(Timestamp::now().as_millisecond())
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        awr_model::Timestamp::parse(text).map(|time| Self(time.unix_millis()))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = (Timestamp::MIN.as_millisecond(), Timestamp::MAX.as_second() * 1000);
        let time = Timestamp::from_millisecond(self.0.clamp(first, last)).unwrap_or_default();
        write!(f, "{time:.3}")
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("expected a time such as 2026-08-19T12:00:00.000Z"))
    }
}
