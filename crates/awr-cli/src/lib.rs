#![doc = include_str!("../README.md")]

mod commands;
mod diagnostic;
mod exit;
mod files;
mod inputs;
mod keys;
mod output;
mod policy_file;
mod secret;
mod spans;
mod terminal;
mod tree;
mod verify;

pub use commands::main as awr;
pub use verify::main as awr_verify;

/// Receipts are many small allocations, which this serves sooner than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
