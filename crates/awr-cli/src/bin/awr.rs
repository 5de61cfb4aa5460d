//! Makes, signs, gates and reports on Agent Work Receipts.

fn main() -> std::process::ExitCode {
    awr_cli::awr()
}
