//! `awr policy`.

use std::ffi::OsString;
use std::path::PathBuf;

use awr_model::jcs::Printable;
use awr_model::receipt::{ActorId, parse_id};

use crate::exit::{Exit, Failure};
use crate::secret::Source;
use crate::{files, output};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a commented starter policy that trusts one key
    Init(Init),
}

// A PEM key pasted by mistake starts with a hyphen, and clap would repeat what it refuses.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("source").required(true)))]
struct Init {
    /// The key's file, private or public. Only the public half is written
    #[arg(long, value_name = "FILE", group = "source", allow_hyphen_values = true)]
    key: Option<PathBuf>,

    /// The same as --key
    #[arg(value_name = "FILE", group = "source", allow_hyphen_values = true)]
    file: Option<PathBuf>,

    /// The environment variable that holds the key
    #[arg(long, value_name = "NAME", group = "source", allow_hyphen_values = true)]
    key_env: Option<OsString>,

    /// The id that the key signs under [default: its RFC 7638 thumbprint]
    #[arg(long, value_name = "KID", allow_hyphen_values = true, value_parser = parse_id)]
    key_id: Option<String>,

    /// An actor whose receipts the key may vouch for [default: agent:<key id>, as in awr run]
    #[arg(long, alias = "actor", value_name = "TYPE:ID")]
    speaks_for: Vec<ActorId>,

    /// Write to this new file [default: standard output]
    #[arg(long, short, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(Args { command: Command::Init(args) }: Args) -> Result<Exit, Failure> {
    let file = args.key.as_deref().or(args.file.as_deref());
    let (key, own_id) = Source::of(file, args.key_env.as_deref())
        .expect("clap requires one")
        .public_half_and_id()?;
    let key_id = args.key_id.unwrap_or(own_id);
    let mut actors: Vec<_> =
        args.speaks_for.iter().map(|it| quoted(&format!("{}:{}", it.kind, it.id))).collect();
    if actors.is_empty() {
        actors.push(quoted(&format!("agent:{key_id}")));
    }
    let text = format!(
        include_str!("starter.toml.in"),
        key_id = quoted(&key_id),
        key = key,
        actors = actors.join(", ")
    );
    match args.output.filter(|path| !files::is_stdin(path)) {
        Some(path) => output::create(&path, &text)?,
        None => output::print(&text)?,
    }
    Ok(Exit::Success)
}

/// A TOML string. TOML reads every escape that `Printable` writes.
fn quoted(text: &str) -> String {
    format!("\"{}\"", Printable::new(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}
