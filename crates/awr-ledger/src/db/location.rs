//! Where a ledger is.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use super::postgres::Address;
use crate::Error;

/// Where a ledger is. It displays without a URL's password.
#[derive(Clone)]
pub enum Location {
    /// In this file.
    Sqlite(PathBuf),
    /// At this `postgres://` URL.
    Postgres(String),
}

/// What to do when a SQLite file does not exist.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    /// Make it.
    Create,
    /// Fail, since the path is probably mistyped.
    Refuse,
}

impl Location {
    /// The file that `sslrootcert` or `PGSSLROOTCERT` names, if a PostgreSQL server must be vouched
    /// for by one. The driver trusts the system's roots as well, unless the process was started
    /// with this file in `SSL_CERT_FILE` and with no `SSL_CERT_DIR`.
    ///
    /// # Errors
    /// The URL cannot be used.
    pub fn root_certificates(&self) -> Result<Option<PathBuf>, Error> {
        match self {
            Self::Sqlite(_) => Ok(None),
            Self::Postgres(url) => Ok(Address::from_environment(url)?.roots),
        }
    }
}

impl FromStr for Location {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.starts_with("postgres://") || text.starts_with("postgresql://") {
            Ok(Self::Postgres(text.to_owned()))
        } else if is_path(text) {
            Ok(Self::Sqlite(text.into()))
        } else {
            // The text may hold a password, so it is not repeated.
            Err(Error::Invalid(
                "the database must be a file's path or a postgres:// URL; \
                 start a path with ./ if its first name has : or ="
                    .into(),
            ))
        }
    }
}

/// Whether `text` is no other way to name a database, as `sqlite:awr.db` and `host=db` are.
fn is_path(text: &str) -> bool {
    let first_name = text.split(['/', '\\']).next().unwrap_or_default();
    let is_drive = cfg!(windows) && first_name.len() == 2;
    !text.trim().is_empty()
        && !text.contains("://")
        && (is_drive || !first_name.contains([':', '=']))
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(_) => f.write_str("the PostgreSQL database"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Location;

    #[test]
    fn another_way_to_name_a_database_is_no_file_name() {
        let others =
            ["host=db password=s3", " dbname = x", "sqlite:awr.db", "file:x", ":memory:", ""];
        for text in others.into_iter().chain(["postgres:/db/awr", "mysql://db", "jdbc:h2:x"]) {
            let error = text.parse::<Location>().err().expect(text);
            assert!(!error.to_string().contains("s3"));
        }
        for text in ["awr.db", "./a=b.db", "/var/lib/a:b/awr.db"] {
            assert!(matches!(text.parse(), Ok(Location::Sqlite(_))), "{text}");
        }
    }
}
