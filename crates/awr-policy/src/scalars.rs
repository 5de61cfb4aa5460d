//! The policy's values. Each is checked as it is read, so that a fault is shown at its place.

use awr_model::receipt::Cost;
use awr_model::{PublicKey, Timestamp};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Key(pub(crate) PublicKey);

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let help = "`awr key FILE --format base64url` prints the right form";
        PublicKey::parse(&text).map(Self).map_err(|error| format!("{error}; {help}"))
    }
}

/// An instant, as a TOML date-time or as a string.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Instant(pub(crate) Timestamp);

impl TryFrom<toml::Value> for Instant {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let instant = match value {
            toml::Value::String(text) => Timestamp::parse(&text),
            toml::Value::Datetime(time) => Timestamp::parse(&time.to_string()),
            _ => None,
        };
        instant.map(Self).ok_or("expected a date, a time and a zone, such as 2027-01-31T00:00:00Z")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Currency(pub(crate) String);

impl TryFrom<String> for Currency {
    type Error = &'static str;

    fn try_from(code: String) -> Result<Self, Self::Error> {
        let allowed = |letter| matches!(letter, 'A'..='Z' | '0'..='9' | '_' | '-');
        if code == Cost::UNKNOWN_CURRENCY {
            Err("XXX marks an unknown cost, which no limit can cover")
        } else if code.len() < 3 || !code.chars().all(allowed) {
            Err("expected a currency code in capitals, such as USD")
        } else {
            Ok(Self(code))
        }
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Amount(pub(crate) f64);

impl TryFrom<f64> for Amount {
    type Error = &'static str;

    fn try_from(amount: f64) -> Result<Self, Self::Error> {
        let sound = amount.is_finite() && amount >= 0.0;
        sound.then_some(Self(amount)).ok_or("expected a finite amount of 0 or more")
    }
}

/// A list or a table with at least one item. An empty one could be taken to mean "anything".
pub(crate) fn filled<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: Deserialize<'de>,
    for<'a> &'a T: IntoIterator,
{
    let items = T::deserialize(deserializer)?;
    let empty = (&items).into_iter().next().is_none();
    if empty { Err(serde::de::Error::custom("this needs at least one item")) } else { Ok(items) }
}
