//! Makes, signs, gates and reports on Agent Work Receipts.

/// Receipts are many small allocations, which this serves sooner than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    awr_cli::main()
}
