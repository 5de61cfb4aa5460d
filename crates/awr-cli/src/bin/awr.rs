//! Makes, signs, gates and reports on Agent Work Receipts.

use std::ffi::OsString;
use std::process::ExitCode;

use awr_verify::exit::{self, Exit, Failure};

/// Receipts are many small allocations, which this serves sooner than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // People type this for `awr-verify`. A hidden subcommand would still show in shell completions.
    if std::env::args_os().nth(1).is_some_and(|first| first == "verify") {
        return exit::main(name_the_other_program);
    }
    awr_cli::main()
}

/// Takes any arguments, so that the one error is about the command's name.
#[derive(clap::Parser)]
#[command(disable_help_flag = true)]
struct Anything {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    _arguments: Vec<OsString>,
}

fn name_the_other_program(_: Anything) -> Result<Exit, Failure> {
    Err(Failure::new(Exit::Usage, "verifying is a program of its own, not a subcommand of awr")
        .help("run `awr-verify` with the same arguments; it was installed with awr"))
}
