//! Making `sslrootcert` replace the system's roots, as it does for PostgreSQL's own programs.
//!
//! The driver always trusts the roots that `SSL_CERT_FILE` and `SSL_CERT_DIR` name, or else the
//! system's. A process cannot safely change its own environment, so it starts again with the right
//! one. Witnesses are checked against built-in roots, so this touches only the database.

use std::env;
use std::process::Command;

use anyhow::{Context as _, Result};
use awr_ledger::Location;

/// Returns only if this process trusts no more than it should.
pub(super) fn restrict(location: &Location) -> Result<()> {
    let Some(roots) = location.root_certificates()? else { return Ok(()) };
    if env::var_os("SSL_CERT_FILE").is_some_and(|file| file == roots)
        && env::var_os("SSL_CERT_DIR").is_none()
    {
        return Ok(());
    }
    let mut again = Command::new(env::current_exe()?);
    again.args(env::args_os().skip(1)).env("SSL_CERT_FILE", roots).env_remove("SSL_CERT_DIR");
    Err(replace_process(&mut again)).context("cannot start again with the roots of sslrootcert")
}

#[cfg(unix)]
fn replace_process(command: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_process(command: &mut Command) -> std::io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
