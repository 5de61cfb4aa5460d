//! `awr schema`.

use awr_model::Version;
use awr_model::schema::{INTEGRITY_REPORT_SCHEMA, REVIEW_SCHEMA};

use crate::exit::{Exit, Failure};
use crate::output;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A version of the receipt, the review extension, or the integrity report
    #[arg(value_enum, default_value_t = Name::V0_3)]
    name: Name,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    #[value(name = "v0.1", alias = "0.1")]
    V0_1,
    #[value(name = "v0.2", alias = "0.2")]
    V0_2,
    #[value(name = "v0.3", alias = "0.3")]
    V0_3,
    Review,
    IntegrityReport,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    output::print(match args.name {
        Name::V0_1 => Version::V0_1.schema(),
        Name::V0_2 => Version::V0_2.schema(),
        Name::V0_3 => Version::V0_3.schema(),
        Name::Review => REVIEW_SCHEMA,
        Name::IntegrityReport => INTEGRITY_REPORT_SCHEMA,
    })?;
    Ok(Exit::Success)
}
