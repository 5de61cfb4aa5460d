//! Checks Agent Work Receipts, offline.

fn main() -> std::process::ExitCode {
    awr_cli::awr_verify()
}
