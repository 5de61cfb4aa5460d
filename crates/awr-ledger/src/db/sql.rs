//! A statement and its values.

use std::fmt::Write as _;

use sqlx::postgres::PgArguments;
use sqlx::sqlite::SqliteArguments;
use sqlx::{Arguments, AssertSqlSafe, Encode, Type};

use crate::Error;

/// The types that both databases store alike.
#[derive(Clone)]
pub(crate) enum Arg {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

macro_rules! arg_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Arg {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
arg_from!(i64 => Integer, String => Text, Vec<u8> => Bytes);
arg_from!(Option<i64> => Integer, Option<String> => Text, Option<Vec<u8>> => Bytes);

impl From<&str> for Arg {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// A statement with a `?` for each value. Its text can be made only of literals, so no input ever
/// becomes SQL.
#[derive(Clone)]
pub(crate) struct Sql {
    text: String,
    args: Vec<Arg>,
}

pub(crate) fn sql(text: &'static str) -> Sql {
    Sql { text: text.to_owned(), args: Vec::new() }
}

impl Sql {
    pub(crate) fn push(mut self, text: &'static str) -> Self {
        self.text.push_str(text);
        self
    }

    pub(crate) fn bind(mut self, value: impl Into<Arg>) -> Self {
        self.args.push(value.into());
        self
    }

    /// Adds the text and the values of `more`.
    pub(crate) fn append(mut self, more: Self) -> Self {
        self.text.push_str(&more.text);
        self.args.extend(more.args);
        self
    }

    /// Adds `text` and its one value, if there is a value.
    pub(crate) fn push_if(self, text: &'static str, value: Option<impl Into<Arg>>) -> Self {
        match value {
            Some(value) => self.push(text).bind(value),
            None => self,
        }
    }

    /// Adds `(?, ?, …)` with these values.
    pub(super) fn tuple(mut self, values: impl IntoIterator<Item = Arg>) -> Self {
        for (index, value) in values.into_iter().enumerate() {
            self.text.push_str(if index == 0 { "(?" } else { ",?" });
            self.args.push(value);
        }
        self.push(")")
    }

    /// Adds ` IN (…)` for values, of which there must be some. Repeating them up to a power of
    /// two keeps the prepared statements few.
    pub(crate) fn one_of(self, values: &[impl Into<Arg> + Copy]) -> Self {
        let padded = values.iter().cycle().take(values.len().next_power_of_two());
        self.push(" IN ").tuple(padded.map(|value| (*value).into()))
    }

    pub(super) fn for_sqlite(self) -> Result<(AssertSqlSafe<String>, SqliteArguments), Error> {
        // SQLite may look at a bare parameter's value, and then plans again for each new one.
        Ok((AssertSqlSafe(self.text.replace('?', "+?")), encode(self.args)?))
    }

    pub(super) fn for_postgres(self) -> Result<(AssertSqlSafe<String>, PgArguments), Error> {
        Ok((AssertSqlSafe(numbered(&self.text)), encode(self.args)?))
    }
}

fn encode<A: Arguments>(args: Vec<Arg>) -> Result<A, Error>
where
    for<'q> Option<i64>: Encode<'q, A::Database> + Type<A::Database>,
    for<'q> Option<String>: Encode<'q, A::Database> + Type<A::Database>,
    for<'q> Option<Vec<u8>>: Encode<'q, A::Database> + Type<A::Database>,
{
    let mut encoded = A::default();
    for arg in args {
        let added = match arg {
            Arg::Integer(value) => encoded.add(value),
            Arg::Text(value) => encoded.add(value),
            Arg::Bytes(value) => encoded.add(value),
        };
        added.map_err(Error::storage)?;
    }
    Ok(encoded)
}

/// Turns each `?` into `$1`, `$2` and so on.
fn numbered(text: &str) -> String {
    let mut parts = text.split('?');
    let mut numbered = parts.next().unwrap_or_default().to_owned();
    for (number, part) in (1..).zip(parts) {
        let _ = write!(numbered, "${number}{part}");
    }
    numbered
}
