//! Where a ledger is.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::str::FromStr;

use sqlx::postgres::PgConnectOptions;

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

impl FromStr for Location {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once("://") {
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(text.to_owned())),
            None if !text.is_empty() => Ok(Self::Sqlite(text.into())),
            _ => Err(Error::Invalid(
                "the database must be a file's path or a postgres:// URL".into(),
            )),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(_) => f.write_str("the PostgreSQL database"),
        }
    }
}

/// `url`, demanding verified TLS if the server is on another machine and nothing chose a mode.
/// PostgreSQL's own default would send the password and the sealing key to anyone in between.
pub(super) fn secured(url: &str) -> Result<String, Error> {
    let options: PgConnectOptions = url.parse()?;
    let host = options.get_host().trim_matches(['[', ']']);
    let is_local = options.get_socket().is_some()
        || host.starts_with('/')
        || host == "localhost"
        || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    let query = url.split_once('?').map(|(_, query)| query);
    let is_chosen = std::env::var_os("PGSSLMODE").is_some()
        || query.is_some_and(|it| it.contains("sslmode=") || it.contains("ssl-mode="));
    Ok(match query {
        _ if is_local || is_chosen => url.to_owned(),
        Some(_) => format!("{url}&sslmode=verify-full"),
        None => format!("{url}?sslmode=verify-full"),
    })
}

#[cfg(test)]
mod tests {
    use super::secured;

    #[test]
    fn only_a_remote_server_with_no_mode_gets_one() {
        let added = |url: &str| secured(url).unwrap()[url.len()..].to_owned();
        assert_eq!(added("postgres://db.example.com/awr"), "?sslmode=verify-full");
        assert_eq!(added("postgres://localhost/awr?host=db.example.com"), "&sslmode=verify-full");
        for kept in ["127.0.0.1/awr", "[::1]/awr", "/awr?host=/run", "db/awr?sslmode=disable"] {
            assert_eq!(added(&format!("postgres://{kept}")), "");
        }
    }
}
