//! `awr completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::exit::{Exit, Failure};
use crate::terminal;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The shell
    shell: Shell,

    /// The command to complete
    #[arg(value_enum, default_value_t = Binary::Awr)]
    binary: Binary,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Binary {
    Awr,
    AwrVerify,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let mut command = match args.binary {
        Binary::Awr => super::Cli::command(),
        Binary::AwrVerify => awr_verify::Args::command(),
    };
    // Written straight to a closed pipe, `generate` would panic.
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(args.shell, &mut command, name, &mut script);
    terminal::print_exactly(&script).map_err(Failure::output)?;
    Ok(Exit::Success)
}
