//! A time as a receipt spells it.

use std::fmt;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// A date and time. It keeps its spelling, which the content hash covers.
///
/// A clock's instant becomes UTC, cut to the millisecond, which is all that the contract compares.
///
/// ```
/// use std::time::{Duration, UNIX_EPOCH};
/// use awr_model::Time;
///
/// let time = Time::from(UNIX_EPOCH + Duration::from_micros(1_800_000_000_250_900));
/// assert_eq!(time.as_str(), "2027-01-15T08:00:00.250Z");
/// assert_eq!(time.instant(), Time::from("2027-01-15T09:00:00.25+01:00").instant());
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Time(String);

impl Time {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The instant, by which times compare. Every time in a valid receipt has one.
    pub fn instant(&self) -> Option<Timestamp> {
        Timestamp::parse(&self.0)
    }
}

impl From<jiff::Timestamp> for Time {
    fn from(instant: jiff::Timestamp) -> Self {
        Self(format!("{instant:.3}"))
    }
}

/// An instant outside the years 0 to 9999 gives a text that validation refuses.
impl From<SystemTime> for Time {
    fn from(instant: SystemTime) -> Self {
        jiff::Timestamp::try_from(instant).map_or_else(|_| Self(format!("{instant:?}")), Self::from)
    }
}

impl From<&str> for Time {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Time {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&Time> for Time {
    fn from(time: &Time) -> Self {
        time.clone()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
