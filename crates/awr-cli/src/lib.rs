#![doc = include_str!("../README.md")]

mod diagnostic;
mod exit;
mod files;
mod inputs;
mod keys;
mod terminal;
mod verify;

pub use verify::main as awr_verify;

/// Receipts are many small allocations, which this serves sooner than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
