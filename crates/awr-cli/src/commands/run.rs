//! `awr run`.

use crate::exit::{Exit, Failure};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> Result<Exit, Failure> {
    Err(Failure::new(Exit::Internal, "TODO: this command is not built yet"))
}
