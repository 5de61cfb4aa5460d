//! A statement and its values.

use std::fmt::Write as _;

use sqlx::any::AnyArguments;
use sqlx::{Arguments as _, AssertSqlSafe};

use super::Dialect;
use crate::Error;

/// The types that both databases store alike.
pub(crate) enum Arg {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Vec<u8>),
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
arg_from!(i64 => Integer, Option<i64> => Integer, String => Text, Option<String> => Text, Vec<u8> => Bytes);

impl From<&str> for Arg {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// A statement with a `?` for each value. Its text can be made only of literals, so no input ever
/// becomes SQL.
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

    /// Adds `text` and its one value, if there is a value.
    pub(crate) fn push_if(self, text: &'static str, value: Option<impl Into<Arg>>) -> Self {
        match value {
            Some(value) => self.push(text).bind(value),
            None => self,
        }
    }

    /// Adds `shape` once for each of `rows`, with commas between.
    pub(super) fn list<const N: usize>(
        mut self,
        shape: &'static str,
        rows: impl IntoIterator<Item = [Arg; N]>,
    ) -> Self {
        for (index, row) in rows.into_iter().enumerate() {
            self.text.extend([if index > 0 { "," } else { "" }, shape]);
            self.args.extend(row);
        }
        self
    }

    /// Adds the list for an `IN`. Repeating values up to a power of two keeps the prepared
    /// statements few.
    pub(crate) fn one_of(self, values: &[impl Into<Arg> + Copy]) -> Self {
        let padded = values.iter().cycle().take(values.len().next_power_of_two());
        self.list("?", padded.map(|value| [(*value).into()]))
    }

    pub(super) fn finish(
        self,
        dialect: Dialect,
    ) -> Result<(AssertSqlSafe<String>, AnyArguments), Error> {
        let mut args = AnyArguments::default();
        for arg in self.args {
            match arg {
                Arg::Integer(value) => args.add(value),
                Arg::Text(value) => args.add(value),
                Arg::Bytes(value) => args.add(value),
            }
            .map_err(Error::storage)?;
        }
        let text = match dialect {
            Dialect::Postgres => numbered(&self.text),
            // SQLite may look at a bare parameter's value, and then plans again for each new one.
            Dialect::Sqlite => self.text.replace('?', "+?"),
        };
        Ok((AssertSqlSafe(text), args))
    }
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
