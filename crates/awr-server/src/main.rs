#![doc = include_str!("../README.md")]

mod api;
mod auth;
mod commands;
mod http;
mod lines;
mod logging;
mod memory;
mod observe;
mod pages;
mod router;
mod state;
mod verify_page;
mod witnesses;

use std::io::{self, Write as _};
use std::process::ExitCode;

use clap::Parser as _;

#[tokio::main]
async fn main() -> ExitCode {
    memory::configure();
    let Err(error) = commands::Cli::parse().run().await else { return ExitCode::SUCCESS };
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}
