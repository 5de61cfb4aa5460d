//! Copying a whole database, as it was at one moment, while others write to it.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use super::Database;
use super::postgres::Address;
use super::sql::sql;
use crate::Error;

impl Database {
    /// Writes the copy into the empty `file`, which is at `path`.
    pub(crate) async fn copy_into(&self, file: File, path: &Path) -> Result<(), Error> {
        if let Some(address) = self.address.clone() {
            let dump = tokio::task::spawn_blocking(move || pg_dump(&address, file));
            return dump.await.map_err(Error::storage)?;
        }
        // SQLite's other way, `.backup`, starts again after every write.
        let path = path.to_str().ok_or_else(|| Error::Invalid("the path is not UTF-8".into()))?;
        self.read().await?.run(sql("VACUUM INTO ?").bind(path)).await.map(drop)
    }
}

fn pg_dump(address: &Address, file: File) -> Result<(), Error> {
    let (url, password) = address.for_libpq();
    let mut command = Command::new("pg_dump");
    command.args(["--no-owner", "--no-privileges", "--no-password", "--dbname", &url]);
    if let Some(password) = password {
        command.env("PGPASSWORD", password);
    }
    let output = match command.stdin(Stdio::null()).stdout(file).output() {
        Ok(output) => output,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let help = "a backup of PostgreSQL needs pg_dump; install PostgreSQL's client programs";
            return Err(Error::Invalid(help.into()));
        }
        Err(error) => return Err(Error::storage(error)),
    };
    if !output.status.success() {
        return Err(Error::storage(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(())
}
