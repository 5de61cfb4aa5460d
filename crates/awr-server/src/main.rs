#![doc = include_str!("../README.md")]

mod api;
mod auth;
mod commands;
mod http;
mod lines;
mod logging;
mod observe;
mod pages;
mod router;
mod state;
mod verify_page;
mod witnesses;

use std::io::{self, Write as _};
use std::process::ExitCode;

use clap::Parser as _;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A freed block of this size goes back to the system at once. Otherwise each thread that has
/// read a huge receipt keeps its memory for some seconds more.
const RETURNED_KIB: std::ffi::c_long = 8 << 10;

#[tokio::main]
async fn main() -> ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, RETURNED_KIB);
    let Err(error) = commands::Cli::parse().run().await else { return ExitCode::SUCCESS };
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}
