#![doc = include_str!("../README.md")]

mod api;
mod app;
mod commands;
mod http;
mod log;
mod pages;

use std::io::{self, Write as _};
use std::process::ExitCode;

use clap::Parser as _;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = commands::Cli::parse().run().await else { return ExitCode::SUCCESS };
    // A reader such as `head` that has seen enough is no fault.
    if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}
