//! Checks Agent Work Receipts, offline.

/// Receipts are many small allocations, which this serves sooner than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    awr_verify::main()
}
